"""What turned up when published homework was ported."""

import shutil
from pathlib import Path

import pytest
from exercises import exercise
from helpers import grade_text, need
from java_helpers import jdk  # noqa: F401

from grader.assignment.exercise import Exercise
from grader.bank.checker import Checker
from grader.cli import main

PURSE = """
    class Purse:
        def __init__(self, coins):
            if coins < 0:
                raise ValueError
            self.coins = coins
        def add(self, more):
            self.coins += more
            return self.coins
    """


def test_a_later_question_is_drawn_with_its_own_keys():
    search = """
        def findMazePath(x, y):
            blocked, path = (2, 3) if N == 2 else (3, 2)
            if not (0 <= x < N and 0 <= y < N) or maze[x][y]:
                return False
            maze[x][y] = path
            if x == y == N - 1 or any(findMazePath(x + a, y + b) for a, b in [(0, 1), (1, 0), (0, -1), (-1, 0)]):
                return True
            maze[x][y] = blocked
            return False
        """
    usual = "  - {name: usual, cases: [{name: a, grid: 00/00}, {name: b, grid: 01/10}]}\n"
    swapped = (
        "  - name: swapped\n    colours: {pathway: 0, wall: 1, blocked: 3, path: 2}\n"
        "    cases: [{name: c, grid: 000/110/110}, {name: d, grid: 000/111/000}]\n"
    )
    task = exercise(search, f"questions:\n{usual}{swapped}", "maze")
    alone = task.only("swapped")
    report = grade_text(search.replace("N == 2", "True"), alone)
    assert not report.passed
    for name in "html", "gradescope":
        assert task.export(name, report) == alone.export(name, report)


def test_the_check_notes_what_a_session_demands_without_saying_so():
    keys = """
        cases:
          - session: |
              >>> p = Purse(1)
              >>> p.add(2)
              >>> _ = p.add(3)
              >>> p.coins
              6
              >>> Purse(-4)
              >>> Purse(-1)
              Traceback (most recent call last):
              ValueError
          - session: ">>> Purse(1).add(5)"
        """
    outcome = Checker(exercise(PURSE, keys).file).basics()
    returns, raises = outcome.notes
    assert "task.yaml:6: The reference returns `3` at `p.add(2)`" in returns
    assert "raises ValueError at `Purse(-4)`" in raises
    assert not outcome.problems


@pytest.mark.parametrize(("slip", "error"), [("self.coin", "AttributeError"), ("coins", "UnboundLocalError")])
def test_a_bug_in_the_reference_fails_the_check_unless_the_step_asks_for_it(slip, error):
    steps = f">>> Purse(1).add(2)\\nTraceback (most recent call last):\\n{error}\\n>>> Purse(1).add(3)"
    task = exercise(PURSE.replace("self.coins +=", f"{slip} +="), f'cases: [{{session: "{steps}"}}]')
    [problem] = Checker(task.file).basics().problems
    assert f"raises {error} at `Purse(1).add(3)`" in problem


@pytest.mark.parametrize(("keys", "passes"), [("", True), ("[result]", True), ("[result, printed]", False)])
def test_a_session_can_leave_printing_out(keys, passes):
    task = exercise(PURSE, f'cases: [{{session: ">>> Purse(1).add(2)\\n3", compare: {keys}}}]')
    chatty = PURSE.replace("self.coins = coins", "self.coins = coins; print('Loading')")
    assert grade_text(chatty, task).passed == passes
    assert not grade_text(chatty.replace("+=", "-="), task).passed


def test_a_plain_call_may_name_a_java_constructor(jdk):  # noqa: F811
    keys = (
        "types: {Purse: {parameters: {coins: int}}}\ncases: [{call: Purse(2)}, {call: Purse(-1), raises: ValueError}]"
    )
    task = exercise(PURSE, keys)
    work = "class Purse { int coins; Purse(int c) { if (c < 0) throw new IllegalArgumentException(); coins = c; } }"
    assert grade_text(work, task, "Purse.java").passed
    assert grade_text(work.replace("c < 0", "c < -5"), task, "Purse.java").score == 50


def test_one_argument_needs_no_quotes():
    task = exercise("import sys; print(sys.argv[1])", "cases: [{args: 3}, {args: 1.50}, {args: [007]}]", "program")
    assert [run.output for run in task.expected] == ["3\n", "1.50\n", "007\n"]


def test_accept_judges_the_output_of_a_program():
    judge = """
        def divides(args, got, expected):
            assert got.isdigit()
            return 1 < int(got) < int(args[-1]) and int(args[-1]) % int(got) == 0 or "That is no factor."
        """
    reference = "n = int(input())\nprint(next(d for d in range(2, n) if n % d == 0))"
    task = exercise(reference, "accept: judge.py:divides\ncases: [{stdin: 15}, {stdin: 14}]", "program", judge_py=judge)
    largest = 'print("Number?")\n' + reference.replace("2, n", "n - 1, 1, -1") + "\nprint()"
    assert grade_text(largest, task).passed
    wrong = grade_text("print(5)", task)
    assert wrong.score == 50
    assert "That is no factor." in wrong.findings[0].message
    assert "AssertionError" in grade_text("print('five')", task).notes[0]
    assert main(["bank", "export", "task.yaml", "--for", "students"]) == 0
    assert grade_text(largest, Exercise(Path("task-students/task.yaml").absolute())).passed


def test_the_check_notes_a_case_that_an_empty_program_passes():
    reference = "import sys\nprint(sys.argv[1]) if sys.argv[1:] else sys.exit('Too few')"
    task = exercise(reference, "cases:\n  - args: a\n  - name: none", "program")
    (note,) = Checker(task.file).basics().notes
    assert "task.yaml:7: The reference prints and writes nothing" in note


def new(source):
    Path("solution.py").write_text(source)
    assert main(["bank", "new", "task", "--from", "solution.py"]) == 0
    return Exercise(Path("assignments/task.yaml").absolute())


def test_a_step_that_is_left_out_does_not_cost_the_hidden_cases():
    task = new(
        'def twice(n):\n    """\n    >>> twice(4)\n    8\n    >>> import course_rules\n    """\n    return 2 * n'
    )
    assert any(case.hidden for case in task.cases)
    assert not grade_text("def twice(n): return 8", task).passed


def test_a_class_that_an_example_only_shows_is_given():
    box = "class Box:\n    def __init__(self, item):\n        self.item = item\n"
    task = new(box + 'def boxed(n):\n    """\n    >>> boxed(4)\n    Box(4)\n    """\n    return Box(n)')
    assert grade_text("def boxed(n): return Box(n)", task).passed


def test_a_program_can_be_held_to_refusing_bad_arguments():
    need(shutil.which("javac"), "no JDK is on PATH")
    right = "import sys\nif not sys.argv[1:]:\n    sys.exit('Too few arguments')\nprint(sys.argv[1])\n"
    task = exercise(right, "cases: [args: a, {name: none, refuses: true}]", "program")
    assert grade_text(right.replace("sys.exit('Too few arguments')", "print('No.'); exit(2)"), task).passed
    assert grade_text(right.replace("'Too few arguments'", "0"), task).score == 50
    java = "class A { public static void main(String[] a) { if (a.length == 0) System.exit(1); System.out.println(a[0]); } }"
    assert grade_text(java, task, "A.java").passed


@pytest.mark.parametrize("line", ["m = n", "n += 0", "(m := n)", "m: int = n"])
def test_assignment_can_be_forbidden(line):
    right = "def f(n, step=1):\n    return f(n - step, step=1) if n else 0\n"
    task = exercise(right, "forbid: ['=']\ncases: [call: f(2)]")
    assert grade_text(right + "shown = f(3)\n", task).passed
    [finding] = grade_text(right.replace(":\n", f":\n    {line}\n"), task).findings
    assert (finding.code, finding.line) == ("forbidden-call", 2)


def test_an_allowed_package_brings_its_distribution_and_requirements_but_no_extras(monkeypatch):
    site = Path("site").absolute()
    for name, modules, required in (
        ("Big_Shapes", ["shapes", "_shapes_core"], ["shape.units (>=1)", "absent", "shape-plots; extra == 'plots'"]),
        ("shape_units", ["shape_units", "answers"], ["big-shapes", "recursion-grader"]),
        ("shape_plots", ["shape_plots"], []),
    ):
        (info := site / f"{name}-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {name}\n" + "".join(f"Requires-Dist: {each}\n" for each in required))
        (info / "RECORD").write_text("".join(f"{module}.py,,\n" for module in modules))
        for module in modules:
            (site / f"{module}.py").write_text("import _shapes_core, shape_units\nSIDES = 4")
    monkeypatch.syspath_prepend(site)
    Path("answers.py").touch()
    monkeypatch.syspath_prepend(Path.cwd())
    work = "def sides():\n    import shapes\n    return shapes.SIDES"
    task = exercise(work, "imports: [shapes]\ncases: [{call: sides(), returns: 4}]")
    assert grade_text(work, task).passed
    for other in "shape_plots", "yaml", "answers":
        assert not grade_text(work.replace("import", f"import {other},"), task).passed
