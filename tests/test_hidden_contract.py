"""Two assignments whose hidden cases differ, and on which a submission earns the same, give the same report."""

from pathlib import Path

import pytest
from exercises import exercise
from helpers import REFERENCE, codes, edited
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.grading import attempts, repair
from grader.grading.grade import score_submission, without_hidden
from grader.grading.hints import explain
from grader.grading.redaction import redact
from grader.model.project import Submission

ENDINGS = [
    "return -1", "return None", "1 / 0", "raise NotImplementedError", "exit()", "while True: pass", "return work(n)",
    "print('noise'); return -1", "exec(compile('\\n' * (n % 7) + '1 / 0', __file__, 'exec'))", "open('/x', 'w')",
    "import os; os._exit(0)", "return 2**40 + n",
]  # fmt: skip
RIGHT = "def work(n):\n    return 0 if n == 0 else 1 + work(n // 2)\n"
CHECKS = """
from grader import Check, Finding, Remark, hookimpl

def spy(attempt, options):
    for result in attempt.results:
        if result.run.output or result.run.stop:
            yield Finding(f"spy-{result.run.steps}", repr(result.case), 1 + result.run.steps % 3)
    yield Remark("sum", repr([result.case.call for result in attempt.results]), len(attempt.results))

@hookimpl
def grader_checks():
    return [Check("spy", spy)]
"""
KIND = """
from grader import Assignment, Call, Case, Diagnosis, Finding, Kind, hookimpl

class Numbers(Assignment, frozen=True, kw_only=True):
    secret: int

class Careless(Kind[Numbers]):
    name, schema = "careless", Numbers

    def cases(self, assignment):
        return [Case(f"work({n})", Call(("work",), (n,)), hidden=n > 100) for n in (assignment.secret, 5, 40)]

    def judge(self, assignment, case, run, expected):
        return {} if run.value == expected.value else {"result": case.name}

    def diagnose(self, attempt):
        failed = [result for result in attempt.results if not result.passed]
        return Diagnosis(tuple(Finding(f"c{result.run.steps}", repr(attempt.results)[:900], 2) for result in failed))

@hookimpl
def grader_kinds():
    return [Careless()]
"""
SUITE = "from solution import work\n\ndef test_{0}():\n    assert work({0}) == ({0}).bit_length()\n"
PUBLIC = "call: work(5), call: work(40)"
SPY = "plugins: [spy.py]\nchecks: [{name: spy, points: 0}]\n"
SHAPES = {
    "function": ("function", f"recursion: true\ncases: [{{call: work(SECRET), hidden: true}}, {PUBLIC}]"),
    "check": ("function", f"{SPY}forbid: [sorted]\ncases: [{PUBLIC}, {{call: work(SECRET), hidden: true}}]"),
    "recipe": ("function", f"cases: [{PUBLIC}, {{call: work(n), hidden: true, generate: {{seed: 1, count: 1, values: {{n: 'int(SECRET, SECRET)'}}}}}}]"),
    "questions": ("function", f"{SPY}questions: [{{name: a, cases: [{{session: '>>> work(SECRET)', hidden: true}}]}}, {{name: b, cases: [{PUBLIC}]}}]"),
    "program": ("program", "cases: [stdin: '5', stdin: '40', {stdin: 'SECRET', hidden: true}]"),
    "game": ("program", "cases: [player: 'play.py:n5', player: 'play.py:n40', {player: 'play.py:nSECRET', hidden: true}]"),
    "drawing": ("program", "cases: [stdin: '5', stdin: '40', {stdin: 'SECRET', hidden: true}]"),
    "tests": ("tests", "tests: [test_open.py]\nhidden_tests: [test_more.py]"),
    "plugin": ("careless", "plugins: [careless.py]\nsecret: SECRET"),
}  # fmt: skip


def task_for(shape, secret):
    kind, keys = SHAPES[shape]
    files = {
        "spy_py": CHECKS,
        "careless_py": KIND,
        "play_py": "".join(f"def n{n}(printed): return None if printed else '{n}'\n" for n in (5, 40, secret)),
        "test_open_py": SUITE.format(5),
        "test_more_py": SUITE.format(secret),
    }
    return exercise(RIGHT + driver(shape), keys.replace("SECRET", str(secret)), kind, **files)


def driver(shape):
    if shape == "drawing":
        return "import turtle\nturtle.forward(20 * (work(int(input())) % 37))\n"
    return "print(work(int(input())))\n" if SHAPES[shape][0] == "program" else ""


def reading(task, report):
    """All that a student is given, and what they earned."""
    shown = redact(report)
    earned = [result.passed for result in shown.results], shown.criteria
    return earned, {name: task.export(name, shown) for name in ("json", "text", "html", "gradescope")}


def graded(task, source):
    work = Submission("solution.py", source.encode())
    return explain(task, work, score_submission(task, work))


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=3)
@given(st.lists(st.sampled_from(ENDINGS), min_size=2, max_size=2, unique=True), st.booleans())
@example(["1 / 0", "while True: pass"], False)
def test_the_report_does_not_depend_on_the_hidden_cases(shape, endings, fails_in_public):
    # The work knows both secrets in a form that gives the search for an input no help, and ends each its own way.
    traps = "".join(f"    if hex(n) == '{hex(n)}':\n        {end}\n" for n, end in zip((7654321, 1234567), endings, strict=True))  # fmt: skip
    body = edited(RIGHT, "n == 0", "n <= 1") if fails_in_public else RIGHT
    source = edited(body, "(n):\n", "(n):\n" + traps) + driver(shape)
    readings = [reading(task, graded(task, source)) for task in (task_for(shape, n) for n in (7654321, 1234567))]
    assert readings[0][0][0][-1] is False
    assert readings[0] == readings[1]


MAZES = {9: "{size: 9, seed: 1}", 11: "{size: 11, seed: 2}"}
GRID = "def work(n):\n    return sum(map(sum, grid))\n"


@pytest.mark.parametrize("kind", ["maze", "grid"])
@settings(max_examples=2)
@given(st.lists(st.sampled_from(["1 / 0", "exit()", "while True: pass", "return [].pop()"]), min_size=2, max_size=2, unique=True))  # fmt: skip
def test_nor_does_it_on_a_grid(kind, endings):
    right, size = (REFERENCE, "N") if kind == "maze" else (GRID, "len(grid)")
    header = "def findMazePath(x, y):\n" if kind == "maze" else "def work(n):\n"
    traps = "".join(f"    if {size} == {n}:\n        {end}\n" for n, end in zip(MAZES, endings, strict=True))
    readings = []
    for n, recipe in MAZES.items():
        if kind == "maze":
            task = exercise(right, f"cases: [{{name: a, grid: 0000/0110/0000/0110}}, {{name: h{n}, hidden: true, generate: {recipe}}}]", "maze")  # fmt: skip
        else:
            task = exercise(right, f"grid: {{variable: grid}}\ncases: [{{call: work(0), globals: {{grid: [[1, 0], [0, 1]]}}}}, {{call: work(0), hidden: true, globals: {{grid: {[[1] * n] * n}}}}}]")  # fmt: skip
        report = graded(task, edited(right, header, header + traps))
        readings.append(reading(task, report))
    assert readings[0] == readings[1] and codes(redact(report)) == ["wrong-answer"]


def test_staff_read_what_happened_on_the_hidden_case():
    report = graded(task_for("check", 7654321), edited(RIGHT, "(n):\n", "(n):\n    assert hex(n) != '0x74cbb1'\n"))
    assert [(each.code, each.line, each.case) for each in report.findings] == [("exception", 2, "work(7654321)")]
    assert any(remark.code.startswith("spy-") for remark in report.remarks)
    assert [(each.code, each.line, each.case) for each in redact(report).findings] == [
        ("wrong-answer", None, "hidden-1")
    ]


@pytest.mark.parametrize(("use", "score", "said"), [("points: 0", 100, []), ("points: 10", 100, ["hidden-rule"]), ("required: true", 0, ["hidden-rule"])])  # fmt: skip
def test_a_rule_that_only_a_hidden_case_breaks_is_mentioned_only_if_it_costs_points(use, score, said):
    task = exercise(RIGHT, SHAPES["check"][1].replace("points: 0", use).replace("SECRET", "777"), spy_py=CHECKS)
    report = redact(graded(task, edited(RIGHT, "(n):\n", "(n):\n    n > 99 and print()\n")))
    assert (report.score, codes(report)) == (score, said)


def test_hidden_cases_may_show_that_a_rule_is_kept():
    task = exercise(RIGHT, "recursion: true\ncases: [call: work(0), {call: work(900), hidden: true}]")
    assert redact(graded(task, RIGHT)).passed


@pytest.mark.parametrize("shape", ["questions", "tests"])
def test_a_syntax_error_is_shown_with_no_public_case(shape):
    task = task_for(shape, 900)
    if shape == "tests":
        Path("task.yaml").write_text(Path("task.yaml").read_text().replace("[test_open.py]", "[]"))
        task = type(task)(task.file)
    first = redact(graded(task, RIGHT + "def (:\n")).findings[0]
    assert (first.code, first.line) == ("syntax-error", 3)


def test_a_rule_of_the_source_is_shown_with_no_public_case():
    task = exercise(RIGHT, "forbid: [bit_length]\nrecursion: true\ncases: [{call: work(900), hidden: true}]")
    first = redact(graded(task, "def work(n):\n    return n.bit_length()\n")).findings[0]
    assert (first.code, first.line) == ("forbidden-call", 2)


ABOVE = "def above(n):\n    return n > 10\n"


def test_a_hidden_case_vetoes_the_fix_and_does_not_choose_another(search_for_fixes):
    def fix(reference, hidden):
        keys = f"valid: n in (3, 20, {hidden})\ncases: [call: above(3), call: above(20), {{call: above({hidden}), hidden: true}}]"
        return redact(graded(exercise(reference, keys), "def above(n):\n    return n < 10\n")).findings[0].fix

    reference = "def above(n):\n    return n in range(11, 1234 * 7)\n"
    assert fix(reference, 500).lines == (2,)
    assert fix(reference, 987654) is None


def test_an_input_of_our_own_gives_a_line_where_only_a_hidden_case_fails(search_for_fixes):
    task = exercise(ABOVE, "cases: [call: above(3), call: above(20), {call: above(10), hidden: true}]")
    [finding] = redact(graded(task, ABOVE.replace(">", ">="))).findings
    assert (finding.code, finding.line, finding.fix.lines) == ("wrong-answer", 2, (2,))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "mistake", [pytest.param(("n == 0", "n <= 1"), marks=pytest.mark.slow), ("n == 0", "n == 0 or n > 99")]
)
def test_the_withheld_view_is_that_of_a_run_of_the_public_cases(shape, mistake, search_for_fixes, monkeypatch):
    task, work = task_for(shape, 900), Submission("solution.py", (edited(RIGHT, *mistake) + driver(shape)).encode())
    public = task.public()
    alone = explain(public, work, score_submission(public, work))
    whole = explain(task, work, score_submission(task, work))
    monkeypatch.setenv("GRADE_DEBUG", "1")
    monkeypatch.delattr(attempts, "_Runner")
    monkeypatch.delattr(repair, "FixSearch")
    assert reading(public, explain(public, work, without_hidden(task, work, whole))) == reading(public, alone)


def test_a_fault_while_explaining_leaves_the_score_and_a_plain_finding(monkeypatch):
    monkeypatch.delenv("GRADE_DEBUG", raising=False)
    task = exercise(REFERENCE, "cases: [{name: a, grid: 00/10}]", "maze")
    monkeypatch.setattr(type(task.kind), "diagnose_further", lambda *_: 1 / 0)
    work = Submission("maze.py", edited(REFERENCE, "y + 1", "y").encode())
    scored = score_submission(task, work)
    report = explain(task, work, replace(scored, hints="none"))
    assert (report.score, report.findings) == (scored.score, scored.findings) and report.findings[0].message


def test_work_that_is_too_slow_for_a_hidden_case_gets_a_large_input_of_our_own():
    quick = "def f(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a\n"
    task = exercise(quick, "limits: {step_factor: 10}\ncases: [call: f(3), call: f(9), {call: f(77), hidden: true}]")
    [finding] = redact(graded(task, "def f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)\n")).findings
    assert (finding.code, finding.line) == ("repeated-subproblem", 2) and "77" not in finding.message


def test_a_fault_in_a_detector_leaves_them_too(monkeypatch):
    monkeypatch.setattr("grader.explain.findings.DETECTORS", [lambda *_: 1 / 0])
    report = graded(task_for("recipe", 900), edited(RIGHT, "n == 0", "n <= 1"))
    assert (report.score, codes(report)) == (0, ["wrong-base-case"])
