import re
from pathlib import Path

import pytest
from exercises import exercise
from helpers import ROOT, cli, codes, grade_text

from grader.assignment.exercise import Exercise
from grader.kinds.printed import Comparison

TOTAL = "input()\nprint(sum(map(int, input().split())))\n"
SUM = "print(sum(map(int, xs.split())))"


@pytest.fixture
def task():
    Path("total.py").write_text(TOTAL)
    Path("sum.yaml").write_text(
        re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "program.md").read_text(), re.DOTALL)[0]
    )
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
    assert shown in Comparison("exact").diff("a b\n", got)


def test_a_difference_far_along_a_line_is_shown():
    assert "xxx2" in Comparison().explain("x" * 500 + "1", "x" * 500 + "2")


def test_tracing_an_input_of_your_own(task):
    traced = cli("trace", "total.py", "-a", "sum.yaml", "--input", r"2\n20 22")
    assert traced.returncode == 0 and "\n42\n" in traced.stdout
