"""The search for a fix, and what students and staff see of it."""

import json
import textwrap
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import bundled, grade_text

from grader.assignment.exercise import Exercise
from grader.cli import main
from grader.feedback.fix_text import hint
from grader.grading.grade import grade_submission
from grader.grading.hints import with_hints
from grader.grading.redaction import redact
from grader.languages.python.plugin import Python
from grader.model.cells import joined
from grader.model.project import Submission

REFERENCE = """
def above(secret_items, secret_limit):
    secret_kept = []
    for secret_item in secret_items:
        if secret_item > secret_limit:
            secret_kept.append(secret_item * secret_item + 17)
    return secret_kept
"""
CASES = calls("above([1, 5, 3], 3)", "above([], 0)", "above([9, 2, 7, 7], 2)", "above([4, 0], 8)")
RIGHT = """\
def above(xs, low):
    out = []
    for x in xs:
        if low < x:
            out += [x * x + 17]
    return out
"""


pytestmark = pytest.mark.usefixtures("search_for_fixes")


@pytest.fixture
def short_search(monkeypatch):
    """For a search that is to find nothing, and so spends all that it has."""
    monkeypatch.setattr(Python, "candidates", 300)


def hinted(source, task, name="work.py"):
    submission = Submission(name, source if isinstance(source, bytes) else textwrap.dedent(source).encode())
    return with_hints(task, submission, grade_submission(task, submission))


@pytest.mark.parametrize(
    ("old", "new", "lines", "summary"),
    [
        ("low < x", "low <= x", (4,), "`<` in place of `<=`"),
        ("    return out", "        return out", (6,), "other indentation"),
        ("in xs", "in items", (3,), "`xs` in place of `items`"),
        ("    return out\n", "", (5,), "an added `return out`"),
        ("x * x + 17", "x * x", (5,), "an added `+ 17`"),
        ("    for x", "    xs.sort()\n    for x", (3,), "no `xs.sort()`"),
    ],
)
def test_a_slip_gets_its_line_and_a_fix_that_passes(old, new, lines, summary):
    task = exercise(REFERENCE, CASES)
    root = hinted(RIGHT.replace(old, new), task).findings[0]
    assert (root.line, root.fix.lines, root.fix.summary) == (lines[0], lines, summary)
    assert grade_text(root.fix.source, task).passed


def test_three_slips_are_fixed_together_and_keep_their_own_lines():
    wrong = RIGHT.replace("    out = []\n", "").replace("low < x", "low <= x").replace("return out", "return xs")
    task = exercise(REFERENCE, CASES)
    fix = hinted(wrong, task).findings[0].fix
    assert (fix.lines, fix.source.replace("x > low", "low < x")) == ((2, 3, 5), RIGHT)


def test_a_fix_corrects_a_line_that_only_showed_the_symptom():
    wrong = "def fibonacci(n):\n    if n == 0 and n == 1:\n        return n\n    if n > 1:\n        return fibonacci(n - 1) + fibonacci(n - 2)\n"  # noqa: E501
    before, after = grade_text(wrong, bundled("fibonacci")), hinted(wrong, bundled("fibonacci"))
    assert after.findings[0].line == 2
    assert (after.score, after.criteria, after.results[0].faults) == (
        before.score,
        before.criteria,
        before.results[0].faults,
    )


def test_an_exception_on_a_sound_line_says_where_it_showed():
    root = hinted(RIGHT.replace("out = []", "out = 0"), exercise(REFERENCE, calls("above([5], 3)"))).findings[0]
    assert (root.code, root.line) == ("exception", 2)
    assert "shows on line 5" in root.next_step


def test_a_method_far_slower_than_the_reference_gets_its_fix_too():
    reference = "def fib(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a\n"
    wrong = "def fib(n):\n    if n == 0 or 1:\n        return n\n    return fib(n - 1) + fib(n - 2)\n"
    assert hinted(wrong, exercise(reference, calls("fib(1)", "fib(4)", "fib(16)"))).findings[0].fix.lines == (2,)


def test_a_change_that_suits_only_the_cases_is_no_fix():
    task = exercise("def double(n):\n    return n + n\n", calls("double(2)", "double(0)"))
    fix = hinted("def double(n):\n    return n * n * n\n", task).findings[0].fix
    namespace = {}
    exec(fix.source, namespace)
    assert namespace["double"](7) == 14


def test_the_reference_never_takes_the_place_of_the_students_method(short_search):
    task = exercise("def top(xs):\n    return max(xs)\n", calls("top([1, 9, 2])", "top([4])", "top([8, 3])"))
    wrong = """
    def top(xs):
        total = 0
        for x in xs:
            total = total * 31 + x % 7
        average = total // len(xs)
        return average
    """
    root = hinted(wrong, task).findings[0]
    assert not root.fix or "max(xs)" not in root.fix.source


def test_a_fix_keeps_the_rules_and_there_is_no_line_without_one(short_search):
    reference = "def rising(xs):\n    return [x for x in range(10) if x in xs]\n"
    cases, wrong = (
        calls("rising([3, 1, 2])", "rising([9, 0, 5, 4])"),
        "def rising(xs):\n    ys = xs[:]\n    return ys\n",
    )
    assert "sorted" in hinted(wrong, exercise("def rising(xs):\n    return sorted(xs)\n", cases)).findings[0].fix.source
    root = hinted(wrong, exercise(reference, "forbid: [sorted]\n" + cases)).findings[0]
    assert (root.fix, root.line) == (None, None)


def test_each_question_gets_its_own_fix():
    keys = """
    questions:
      - {name: less, cases: [{call: less(5)}, {call: less(9)}]}
      - {name: more, cases: [{call: more(5)}, {call: more(9)}]}
    """
    source = "def less(n):\n    return n {} 1\n\ndef more(n):\n    return n {} 3\n"
    report = hinted(source.format("+", "-"), exercise(source.format("-", "+"), keys))
    assert [report.cause(name).fix.lines for name in ("less", "more")] == [(2,), (5,)]
    assert hint(report.cause("less").fix, "less").endswith("makes every case of this question pass.")


def test_an_error_whose_cause_is_on_another_line_names_both_cells():
    task = exercise("def last(xs):\n    return xs[-1]\n", calls("last([1, 2])", "last([3, 4, 5])"))
    source = joined(
        {"1": "def last(xs):\n    return xs[end(xs)]\n", "2": "def end(xs):\n    return len(xs) + 1\n"}, "#"
    )
    advice = hinted(source, task).findings[0].next_step
    assert advice == "The error shows on line 2 of cell 1, but its cause is on line 2 of cell 2."


def test_a_file_from_windows_keeps_its_line_endings_and_comments():
    wrong = ("# 목록\n" + RIGHT.replace("low < x:", "low <= x:  # 비교")).replace("\n", "\r\n")
    fix = hinted(wrong.encode("utf-8-sig"), exercise(REFERENCE, CASES)).findings[0].fix
    assert (fix.lines, fix.source) == ((5,), wrong.replace("<=", "<"))


def submit(capsys, task, *flags):
    Path("work.py").write_text(RIGHT.replace(" + 17", ""))
    assert main(["submit", "work.py", "-a", str(task.file), "--html", "page.html", *flags]) == 1
    return capsys.readouterr().out, Path("page.html").read_text("utf-8")


def test_by_default_a_student_sees_the_line_and_no_code(capsys):
    task = exercise(REFERENCE, CASES)
    printed, page = submit(capsys, task)
    data = submit(capsys, task, "--json")[0]
    assert "On line 5" in printed
    assert "On line 5" in page
    assert json.loads(data)["findings"][0]["fix"]["lines"] == [5]
    assert "source" not in json.loads(data)["findings"][0]["fix"]
    assert [text for text in ("x + 17", "secret_") if text in printed + page + data] == []


def test_the_change_is_folded_away_until_the_student_asks(capsys, page):
    printed, _html = submit(capsys, exercise(REFERENCE, "hints: fix\n" + CASES))
    page.goto(Path("page.html").absolute().as_uri())
    change = page.locator("ins", has_text="x * x + 17")
    assert "+ 17" not in printed
    assert not change.is_visible()
    page.get_by_text("Show the change").click()
    assert change.is_visible()


@pytest.mark.parametrize("hints", ["line", "fix"])
def test_a_site_with_no_page_has_the_change_in_its_text_if_that_is_allowed(hints):
    task = exercise(REFERENCE, f"hints: {hints}\n" + CASES)
    text = json.loads(task.export("gradescope", redact(hinted(RIGHT.replace(" + 17", ""), task))))["output"]
    assert "On line 5" in text
    assert "feedback page" not in text
    assert ("+             out += [x * x + 17]" in text) == (hints == "fix")


def test_the_verdict_is_printed_before_the_search_starts(capsys, monkeypatch):
    printed = []
    monkeypatch.setattr(Python, "edits", lambda *_: printed.append(capsys.readouterr().out) or ())
    rest, _page = submit(capsys, exercise(REFERENCE, CASES))
    assert printed[0].startswith("NOT YET")
    assert "NOT YET" not in rest


@pytest.mark.parametrize(("keys", "source"), [("hints: none\n", RIGHT.replace("<", "<=")), ("", RIGHT)])
def test_there_is_no_search_for_correct_work_or_with_no_hints(monkeypatch, keys, source):
    monkeypatch.setattr(Python, "edits", lambda *_: pytest.fail("searched"))
    assert not any(finding.fix for finding in hinted(source, exercise(REFERENCE, keys + CASES)).findings)


def test_a_fault_in_the_search_loses_no_grade(monkeypatch):
    monkeypatch.delenv("GRADE_DEBUG")
    monkeypatch.setattr(Python, "edits", lambda *_: 1 / 0)
    assert hinted(RIGHT.replace("<", "<="), exercise(REFERENCE, CASES)).score == 50


def test_a_student_copy_finds_a_fix_and_says_what_it_was_checked_on(capsys):
    task = exercise(REFERENCE, CASES + "  - {call: 'above([6], 5)', hidden: true}\n")
    assert main(["bank", "export", str(task.file), "--for", "students", "--out", "copy"]) == 0
    copy = Exercise(next(Path("copy").rglob("task.yaml")).absolute())
    fix = redact(hinted(RIGHT.replace("<", "<="), copy)).findings[0].fix
    assert (fix.lines, fix.public_only, fix.source) == ((4,), True, "")
