"""The smallest input, the first wrong call, and the name of the mistake."""

import shutil
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import bundled, grade_text, need

from grader.assignment.exercise import Exercise
from grader.bank.checker import Checker
from grader.bank.handout.files import write
from grader.bank.handout.students import student_copy
from grader.bank.input_checks import check_own_inputs
from grader.bank.log import CheckLog
from grader.errors import AssignmentError
from grader.explain.cause_from_fix import cause_from_fix
from grader.explain.lessons import LESSONS, STUCK, Lesson
from grader.grading.causes import with_causes
from grader.grading.redaction import redact
from grader.model.edits import Edit, Repair
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.verdicts import Finding

TOTAL = "def total(xs):\n    if not xs:\n        return 0\n    return xs[0] + total(xs[1:])\n"
HALVES = "def total(xs):\n    if not xs:\n        return 0\n    cut = len(xs) // 2\n    a = total(xs[:cut])\n    return a + total(xs[cut:])"
LISTS = calls("total([5, 3, 8, 2, 9, 4])", "total([7, 6, 4])")
NODES = """
class Tree:
    def __init__(self, label, branches=()):
        self.label, self.branches = label, list(branches)
class Link:
    def __init__(self, first, rest=None):
        self.first, self.rest = first, rest
"""
HEIGHT = "def height(t):\n    if not t.branches:\n        return 0\n    return 1 + max(height(b) for b in t.branches)"


def explained(task, work, name="work.py"):
    report = grade_text(work, task, name)
    with writing(task.registry.language_of(name).notation):
        after = with_causes(task, Submission(name, work.encode()), report)
    assert (after.score, after.criteria, after.results) == (report.score, report.criteria, report.results)
    return redact(after)


def shown_input(report):
    return report.example.rerun[1]


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "words"),
    [
        ("return 0", "return 1", "wrong-base-case", 3, "`total([])` gave `1` on line 3; it should give `0`."),
        ("not xs", "len(xs) < 2", "wrong-base-case", 3, "`total([4])` gave `0` on line 3; it should give `4`."),
        ("not xs", "xs or True", "wrong-base-case", 3, "`total([6, 4])` gave `0` on line 3"),
        ("] + t", "] * t", "wrong-combination", 4, "right answers: `total([])` → `0`"),
        ("[1:]", "[2:]", "wrong-subproblem", 4, "`total([6, 4])` gave `6`"),
    ],
)
def test_the_first_wrong_call(old, new, code, line, words):
    [found] = explained(exercise(TOTAL, LISTS), TOTAL.replace(old, new)).findings
    assert (found.code, found.line) == (code, line)
    assert words in found.message


@pytest.mark.parametrize(
    ("name", "work"),
    [
        ("work.py", 'def total(xs):\n    """Adds.\n\n    >>> total([1])\n    1\n    """\n    return sum(xs) + 1\n'),
        ("work.c", "int total(int xs[], int n) {\n  /*\n   * Write total(xs).\n   */\n  return -1; // total(xs)\n}\n"),
    ],
    ids=["python", "c"],
)
def test_a_call_in_a_docstring_or_a_comment_makes_no_recursion(name, work):
    if name.endswith(".c"):
        need(shutil.which("gcc") or shutil.which("clang"), "no C compiler is installed")
    types = 'types: {total: {parameters: {xs: "int[]"}, returns: int}}\n'
    task = exercise("def total(xs):\n    return sum(xs)\n", types + LISTS)
    assert [found.code for found in explained(task, work, name).findings] == ["wrong-answer"]


def test_the_example_marks_wrong_and_right_calls():
    example = explained(exercise(TOTAL, LISTS), TOTAL.replace("] + t", "] * t")).example
    trace = example.result.run.trace
    assert {trace[place].args[0]: value for place, value in example.expected.items()} == {"[6, 4]": "10", "[4]": "4"}
    assert (trace[example.wrong_call].args, [trace[place].args for place in example.right_calls]) == (
        ("[4]",),
        [("[]",)],
    )


@pytest.mark.parametrize(
    "work",
    [
        "def total(xs, t=0):\n    return total(xs[1:], t - xs[0]) if xs else t",
        "def go(xs, i):\n    return xs[i] + go(xs, i + 1) if i < len(xs) else 1\ndef total(xs):\n    return go(xs, 0)",
        "t = [0]\ndef total(xs):\n    if xs:\n        t[0] -= xs[0]\n        total(xs[1:])\n    return t[0]",
        "def total(xs):\n    return sum(xs[1:])",
    ],
    ids=["accumulator", "helper", "state", "no recursion"],
)
def test_where_the_reference_cannot_answer_no_line_is_blamed(work):
    [found] = explained(exercise(TOTAL, LISTS), work).findings
    assert (found.code, found.line) == ("wrong-answer", None)


@pytest.mark.parametrize(
    ("reference", "keys", "work", "smallest"),
    [
        ("def f(n): return n", calls("f(90)", "f(40)"), "def f(n): return n % 7", "f(40)"),
        ("def f(n): return n", "valid: n >= 10\n" + calls("f(90)"), "def f(n): return n % 7", "f(10)"),
        ("def f(n): return n", "valid: {f: n % 2}\n" + calls("f(91)"), "def f(n): return n % 8", "f(9)"),
        ("def f(s): return s", calls("f('banana!')"), "def f(s): return s.replace('n', '')", "f('an')"),
        (
            "def f(xs, n): return sum(xs[:n])",
            calls("f([3, 1, 9, 2, 5], 5)", "f([2, 4, 6], 3)"),
            "def f(xs, n): return sum(x % 9 for x in xs)",
            "f([9, 5], 2)",
        ),
        (
            "def f(g): return sum(map(sum, g))",
            calls("f([[1, 2, 3], [4, 5, 6], [7, 8, 9]])"),
            "def f(g): return sum(g[0])",
            "f([[5, 6], [8, 9]])",
        ),
    ],
)
def test_the_smallest_input_stays_within_the_task(reference, keys, work, smallest):
    assert shown_input(explained(exercise(reference, keys), work)) == smallest


def test_a_sorted_list_stays_sorted():
    task = exercise("def f(xs): return xs[-1]", calls("f([100, 250, 400, 900])"))
    [items] = explained(task, "def f(xs): return xs[0]").example.result.case.call.args
    assert len(items) == 2 and items[0] < items[1] < 100


@pytest.mark.parametrize(
    ("read", "stdin", "smallest"),
    [
        ("input(); xs = list(map(int, input().split()))", r"6\n4 1 8 -3 2 7", "2\n-1 0\n"),
        ("xs = [int(input()) for _ in range(int(input()))]", r"5\n4\n8\n-3\n2\n7", "2\n0\n-1\n"),
        ("xs = list(map(int, input().split()))", "4 1 8 -3 2 7", "-1 0\n"),
    ],
)
def test_a_programs_input_keeps_its_counts(read, stdin, smallest):
    task = exercise(f"{read}\nprint(sum(xs))", f'cases: [{{stdin: "{stdin}"}}]', "program")
    assert explained(task, f"{read}\nprint(sum(map(abs, xs)))").example.result.case.call.stdin == smallest


def test_a_tree_shrinks_to_its_wrong_call():
    keys = "given: nodes.py\n" + calls("height(Tree(1, [Tree(2, [Tree(3), Tree(4, [Tree(5)])]), Tree(6)]))")
    report = explained(exercise(HEIGHT, keys, nodes_py=NODES), HEIGHT.replace("max", "min"))
    assert (report.findings[0].code, report.findings[0].line) == ("wrong-combination", 4)
    assert shown_input(report).count("Tree") == 4


def test_a_tree_of_our_own_may_have_more_branches_than_any_public_one():
    keys = "given: nodes.py\n" + calls("height(Tree(1, [Tree(2, [Tree(3)])]))")
    keys += "  - {call: 'height(Tree(7, [Tree(8, [Tree(9)]), Tree(5, [Tree(6)])]))', hidden: true}"
    report = explained(exercise(HEIGHT, keys, nodes_py=NODES), HEIGHT.replace("max", "sum"))
    assert shown_input(report) == "height(Tree(1, [Tree(2, [Tree(3)]), Tree(2, [Tree(3)])]))"


def test_a_linked_list_shrinks():
    size = "def size(s):\n    return 1 + size(s.rest) if s else 0"
    task = exercise(size, "given: nodes.py\n" + calls("size(Link(5, Link(6, Link(7, Link(8)))))"), nodes_py=NODES)
    report = explained(task, size.replace("1 +", "2 +"))
    assert (report.findings[0].code, shown_input(report)) == ("wrong-combination", "size(Link(8))")


def test_a_generator_is_not_blamed_for_a_base_case():
    down = "def down(n):\n    if n:\n        yield n\n        yield from down(n - 1)"
    found = explained(exercise(down, calls("down(3)")), down.replace("yield from ", "")).findings[0]
    assert (found.code, found.line) == ("wrong-answer", None)


def test_state_left_over_from_another_object():
    box = "class Box:\n    def __init__(self): self.items = []\n    def add(self, x): self.items.append(x)\n    def size(self): return len(self.items)"
    steps = ["a = Box()", "a.add(1)", "a.add(2)", "a.size()", "b = Box()", "b.size()"]
    task = exercise(box, "cases:\n  - session: |\n" + "".join(f"      >>> {step}\n" for step in steps))
    report = explained(task, box.replace("(self): self.items = []", "(self, items=[]): self.items = items"))
    assert (report.findings[0].code, len(report.example.result.case.call.script)) == ("shared-value", 4)


def test_one_list_stored_many_times():
    task = exercise("def f(n): return [[i] for i in range(n)]", calls("f(3)"))
    work = "def f(n):\n    row, rows = [0], []\n    for row[0] in range(n): rows.append(row)\n    return rows"
    assert explained(task, work).findings[0].code == "shared-value"


def test_an_input_of_our_own_is_the_same_whatever_is_hidden():
    work = TOTAL.replace("xs[0] +", "abs(xs[0]) +")
    hidden = ["[-7771, 3]", "[2, 2, -1]"]
    one, other = (
        explained(exercise(TOTAL, LISTS + f"  - {{call: 'total({xs})', hidden: true}}"), work) for xs in hidden
    )
    assert (one.findings, one.example) == (other.findings, other.example)
    assert one.findings[0].code == "wrong-combination" and "check that the task allows it" in one.findings[0].message


def test_an_input_of_our_own_may_equal_a_hidden_case():
    keys = "cases: [{call: f(1)}, {call: f(3)}, {call: f(5), hidden: true}]"
    report = explained(exercise("def f(n): return n", keys), "def f(n): return n % 5")
    assert shown_input(report) == "f(5)" and "`f(5)` should return `5`" in report.findings[0].message


def test_a_grid_of_our_own():
    keys = "cases:\n  - {call: f(), globals: {g: [[1, 0], [0, 0]]}}\n  - {call: f(), globals: {g: [[0], [1]]}, hidden: true}"
    report = explained(exercise("def f(): return sum(map(sum, g))", keys), "def f(): return sum(g[0])")
    grid = report.example.result.case.call.globals["g"]
    assert (grid[0], sorted(grid[1]), report.example.rerun) == ([0, 0], [0, 1], ())
    assert f"`g = {grid}`" in report.findings[0].message


def test_java_overflow_is_found_beyond_the_public_cases():
    need(shutil.which("javac"), "no JDK is on PATH")
    work = """class S { static int[] m = new int[70];
        static long countClimbs(int n) { return n <= 0 ? (n == 0 ? 1 : 0)
            : m[n] != 0 ? m[n] : (m[n] = (int) (countClimbs(n - 1) + countClimbs(n - 2) + countClimbs(n - 3))); } }"""
    report = explained(bundled("stairs"), work, "S.java")
    assert (report.findings[0].code, shown_input(report)) == ("overflow", "countClimbs(37)")


def test_a_student_copy_knows_the_references_inner_calls():
    write(student_copy(exercise(TOTAL, LISTS)), Path("copy"))
    [found] = explained(Exercise(Path("copy/task.yaml")), TOTAL.replace("not xs", "len(xs) < 2")).findings
    assert (found.code, found.line) == ("wrong-base-case", 3) and "`total([4])` gave `0`" in found.message
    assert "xs[0]" not in Path("copy/task.expected.json").read_text()


def test_a_condition_that_is_no_expression_is_refused():
    with pytest.raises(AssignmentError, match=r"task\.yaml:5: "):
        exercise(TOTAL, "valid: len(xs) >\n" + LISTS)


def test_the_call_that_repeats_is_blamed_and_not_the_one_that_ends():
    [found] = explained(exercise(TOTAL, LISTS), HALVES).findings
    assert (found.title, found.line) == (STUCK.title, 6) and "no base case answers `total([" in found.message


@pytest.mark.parametrize(
    ("work", "words"),
    [
        ("def f(xs):\n    i = 2\n    return xs[i]", "When line 3 ran, `xs` was `[4, 5]`, `i` was `2`."),
        ("def f(xs):\n    return [x / (x - 5) for x in xs]", "`x` was `5`, `xs` was `[4, 5]`"),
        ("def f(xs):\n    if xs =! []: pass", "`!=`"),
        ("def f(xs):\n    if len(xs) => 1: pass", "`>=`"),
        ("n = 0\ndef f(xs):\n    n += 1", "`global n`"),
        ("def f(xs):\n    n += 1", "Give `n` a value"),
        ("class B:\n    n = 0\n    def add(self): n += 1\ndef f(xs): B().add()", "Write `self.n`"),
        ("class B:\n    def one(self): pass\n    def add(self): one()\ndef f(xs): B().add()", "Write `self.one`"),
    ],
)
def test_an_error_shows_its_values_and_fitting_advice(work, words):
    [found] = grade_text(work, exercise("def f(xs): return 1", calls("f([4, 5])"))).findings
    assert words in found.message + found.next_step


def test_long_values_are_cut_where_they_differ():
    task = exercise("def f(): return ['a' * 300, 'b']", calls("f()"))
    report = grade_text("def f(): return ['a' * 300, 'c']", task)
    for text in report.findings[0].message, task.kind.describe(task.assignment, report.results[0]):
        assert "aaa', 'b']" in text and "aaa', 'c']" in text


def test_the_arguments_that_differ_are_shown_and_not_the_result():
    task = exercise("def f(n, xs): return xs.sort() or True", "compare: [result, arguments]\n" + calls("f(1, [2, 1])"))
    lines = task.kind.describe(task.assignment, grade_text("def f(n, xs): return True", task).results[0]).splitlines()
    assert lines[1:] == ["argument 2 after the call:", "expected: [1, 2]", "got:      [2, 1]"]


@pytest.mark.parametrize(
    ("label", "agrees"), [("wrong-answer", True), ("wrong-base-case, line: 3", True), ("wrong-combination", False)]
)
def test_a_samples_label_may_name_the_cause(search_for_fixes, label, agrees):
    for folder in ("assignments", "submissions/total"):
        Path(folder).mkdir(parents=True)
    exercise(TOTAL, LISTS)
    Path("assignments/total.yaml").write_text(Path("task.yaml").read_text().replace("solution.py", "../solution.py"))
    Path("submissions/total/one.py").write_text(TOTAL.replace("return 0", "return 1"))
    Path("submissions/total/expected.yaml").write_text(f"one.py: {{finding: {label}}}")
    assert (not Checker(Path("assignments/total.yaml").absolute()).sample("one.py").problems) == agrees


def test_bank_check_notes_an_overlap_and_refuses_a_case_outside_valid():
    def checked(valid):
        outcome = CheckLog()
        cases = "cases: [{call: f(9)}, {call: f(12), hidden: true}, {call: f(7777), hidden: true}]"
        check_own_inputs(exercise("def f(n): return n", f"valid: {valid}\n{cases}"), outcome)
        return outcome

    sound = checked("n > 0")
    assert not sound.problems and "`f(12)`" in sound.notes[0] and "7777" not in sound.notes[0]
    assert checked("n < 100").problems == ["The case `f(7777)` does not meet `valid`. Fix the condition, or the case."]
    assert "names no parameter" in checked("m > 0").problems[0]


@pytest.mark.parametrize(
    ("code", "kind", "part", "text", "named"),
    [
        ("wrong-answer", "insert", "undo", "path.pop()", "missing-undo"),
        ("wrong-answer", "copy", "", "path[:]", "shared-value"),
        ("wrong-answer", "widen", "", "long", "overflow"),
        ("wrong-answer", "type", "", "tuple(xs)", "wrong-answer"),
        ("wrong-combination", "bound", "subproblem", "n - 1", "wrong-subproblem"),
        ("missing-return", "operator", "base-case", "or", "wrong-base-case"),
        ("result-ignored", "return", "combination", "return ", "result-ignored"),
        ("exception", "guard", "base-case", "if not xs: return 0", "wrong-base-case"),
        ("exception", "name", "base-case", "False", "exception"),
        ("wrong-combination", "name", "", "j", "wrong-answer"),
        ("missing-direction", "bound", "subproblem", "x - 1", "missing-direction"),
    ],
)
def test_a_fix_names_the_cause(code, kind, part, text, named):
    repair = Repair("", (Edit(0, 0, text, 2, kind, part=part),), "")
    assert cause_from_fix(Finding(code, "", 5), repair).code == named


def test_a_fix_says_why_a_recursion_is_stuck():
    repair = Repair("", (Edit(0, 0, "", 2, "guard", part="base-case"),), "")
    found = cause_from_fix(Finding("infinite-recursion", "", 6, STUCK.title), repair)
    assert (found.code, Lesson(found.title, found.idea, found.next_step)) == (
        "infinite-recursion",
        LESSONS["wrong-base-case"],
    )


def test_a_date_is_not_shrunk_to_something_that_is_no_date():
    task = exercise("print(input().replace('/', '-'))", "cases: [{stdin: 1/1/1970}, {stdin: 3 May 2001}]", "program")
    assert explained(task, "print(input())").example.result.case.call.stdin == "1/1/1970\n"
