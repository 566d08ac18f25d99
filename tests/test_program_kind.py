import shutil
from pathlib import Path

import pytest
from exercises import exercise
from helpers import cli, codes, grade_text, need
from manual import example

from grader.assignment.exercise import Exercise
from grader.kinds.printed import TextComparison

TOTAL = "input()\nprint(sum(map(int, input().split())))\n"
SUM = "print(sum(map(int, xs.split())))"


@pytest.fixture
def task():
    Path("total.py").write_text(TOTAL)
    Path("sum.yaml").write_text(example("write/programs.md", "# total.yaml"))
    return Exercise(Path("sum.yaml"))


@pytest.mark.parametrize(
    "work",
    [
        f"input('How many? ')\nxs = input('Numbers: ')\n{SUM}",
        f"print('n', end=' ')\ninput()\nprint('Numbers:')\nxs = input()\n{SUM}",
        f"import sys\nsys.stdin.readline()\nxs = sys.stdin.read()\nprint('debug', file=sys.stderr)\n{SUM}\nsys.exit(0)\nprint(1)",
        f"_, xs = open(0)\n{SUM}\nprint()",
        f"import sys, io\nsys.stdout = io.TextIOWrapper(sys.stdout.detach(), 'utf-8')\n_, xs = sys.stdin.buffer\n{SUM}",
        f"import threading\ndef main():\n    input()\n    xs = input()\n    {SUM}\nif __name__ == '__main__':\n    threading.Thread(target=main).start()",
    ],
)
def test_habits_cost_nothing(task, work):
    assert codes(grade_text(work, task)) == []


@pytest.mark.parametrize(
    ("work", "code", "words"),
    [
        (f"input()\nxs = input()\nprint('Sum:', end=' ')\n{SUM}", "wrong-answer", "`Sum:·6`"),
        ("input('6')", "wrong-answer", ""),
        ("n = input('n')", "wrong-answer", "Nothing was printed"),
        ("", "wrong-answer", "Nothing was printed"),
        (TOTAL + "more = input()", "exception", "EOFError"),
        ("def total(xs):\n    sum(xs)\ninput()\nprint(total([1]))", "missing-return", "total([1])"),
    ],
)
def test_wrong_programs(task, work, code, words):
    report = grade_text(work, task)
    assert codes(report) == [code] and words in report.findings[0].message


def test_a_prompt_of_the_reference_is_not_demanded():
    task = exercise("print('n: ', end='')\nprint(2 * int(input()))", "cases: [{stdin: 4}]", "program")
    assert [grade_text(f"print({factor} * int(input()))", task).passed for factor in (2, 3)] == [True, False]


ASK = "print('Number, -1 stops:')\n"
DOUBLE = "print(2 * int(input()))\n"


def notes(task):
    return [note for case, run in task.solved_cases for note in task.kind.review(case, run)]


def test_a_whole_line_that_asks_for_the_first_input_is_not_demanded():
    task = exercise((ASK + DOUBLE) * 2, 'cases: [{stdin: "4\\n5"}]', "program")
    works = DOUBLE * 2, "print('Type numbers')\n" + DOUBLE * 2, ASK + "input()\n" + ASK + DOUBLE
    assert [grade_text(work, task).passed for work in works] == [True, True, False] and not notes(task)


@pytest.mark.parametrize(("start", "passes"), [("", True), ("in.nextLine();", False)])
def test_a_java_line_is_a_prompt_only_before_the_first_read(start, passes):
    need(shutil.which("javac"), "no JDK is on PATH")
    main = f'var in = new java.util.Scanner(System.in); {start} System.out.println("Ready:"); in.nextLine();'
    Path("Main.java").write_text(
        f"public class Main {{ public static void main(String[] args) {{ {main} System.out.println(1); }} }}"
    )
    Path("a.yaml").write_text('{format: 1, title: A, kind: program, reference: Main.java, cases: [{stdin: "a\\nb"}]}')
    assert grade_text("print(1)", Exercise(Path("a.yaml"))).passed == passes


@pytest.mark.parametrize(
    ("start", "keys", "noted"),
    [
        ("print(input(), 'is even. Next:')", "", "4 is even. Next:"),
        ("import sys\nprint(sys.argv[1], 'is even. Next:')", ", args: [2]", "2 is even. Next:"),
        ("print(open('n').read(), 'is even. Next:')", ", files: {n: two}", "two is even. Next:"),
        ("print('Is it 50?')", "", "Is it 50?"),
        ("print('<ul>')", "", "<ul>"),
        ("print(1, 4, 9)", "", "1 4 9"),
        ("print('Is it a cat?')\ninput()\nprint('Is it a dog?')", "", "Is it a cat?"),
        ("print(1, 4, 9)\nprint('Number:')", "", ""),
    ],
)
def test_what_may_be_an_answer_before_a_read_is_demanded(start, keys, noted):
    reference = f"{start}\n{DOUBLE}"
    task = exercise(reference, f'cases: [{{stdin: "4\\n4"{keys}}}]', "program")
    [result] = grade_text(reference.replace("print(", "slice(", 1), task).results
    assert not result.passed and not result.run.stop
    assert [repr(noted) in note for note in notes(task)] == [True] * bool(noted)


@pytest.mark.parametrize(
    ("prompt", "message", "diff"),
    [
        ("Numbers:", "Line 3 of the output should be `b`, but it is `x`.", ["  a↵", "- b↵", "+ x↵"]),
        (
            "Numbers",
            "Line 1 of the output should be `Numbers`, but it is `Type·it`.",
            ["- Numbers↵", "+ Type·it↵", "  a↵"],
        ),
    ],
)
def test_feedback_quotes_the_lines_as_they_were_printed(prompt, message, diff):
    task = exercise(f"print('{prompt}')\ninput()\nprint('a\\nb')", "cases: [{stdin: 4}]", "program")
    [result] = grade_text("print('Type it')\ninput()\nprint('a\\nx')", task).results
    shown = task.kind.describe(task.assignment, result)
    assert result.faults["output"] == message and "\n".join(diff) in shown and "Type" in shown


def test_output_beside_a_message_of_accept_shows_what_cannot_be_seen():
    judge = "def judge(args, got, expected):\n    return got == expected"
    task = exercise("print('a b c')", "cases: [{}]\naccept: judge.py:judge", "program", judge_py=judge)
    [result] = grade_text("print('a\\xa0b c')", task).results
    assert task.kind.describe(task.assignment, result).endswith("\na<U+00A0>b c")


def test_answers_between_reads_are_not_taken_for_prompts():
    echo = "for _ in range(2):\n    print(input(), end=' ')"
    task = exercise(echo, 'cases: [{stdin: "a\\nb"}]', "program")
    assert [grade_text(work, task).passed for work in (echo, "input()\nprint(input())")] == [True, False]


@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        ("", r"A b  \r\n\n", r" A b"),
        ("whitespace: exact", r"A b\n", r"A b"),
        ("whitespace: any", r" A\n\tb", r"Ab"),
        ("ignore_case: true", r"a B", r"a c"),
    ],
)
def test_options(keys, right, wrong):
    task = exercise("print('A b')", f"cases: [{{}}]\n{keys}", "program")
    assert [grade_text(f"print(end='{text}')", task).passed for text in (right, wrong)] == [True, False]


@pytest.mark.parametrize(
    ("got", "shown"),
    [
        ("a b \n", "+ a·b·↵"),
        ("a\tb\n", "+ a→b↵"),
        ("a\xa0b\n", "+ a<U+00A0>b↵"),
        ("а b\n", "+ <U+0430>·b↵"),
        ("a b", "+ a·b"),
        ("a b\n\n", "+ ↵"),
    ],
)
def test_the_diff_shows_what_cannot_be_seen(got, shown):
    assert shown in TextComparison("exact").diff("a b\n", got)


def test_the_diff_stays_in_step_after_an_extra_or_a_missing_line():
    assert TextComparison().diff("a\nb\nc\nd\n", "x\na \nb\nd\n")[1:] == ["+ x↵", "  a·↵", "  b↵", "- c↵", "  d↵"]


def test_a_difference_far_along_a_line_is_shown():
    assert "xxx2" in TextComparison().explain("x" * 500 + "1", "x" * 500 + "2")


def test_tracing_an_input_of_your_own(task):
    traced = cli("trace", "total.py", "-a", "sum.yaml", "--input", r"2\n20 22")
    assert traced.returncode == 0 and "\n42\n" in traced.stdout
