"""A finding has a line only on evidence, and says nothing that the runs did not show."""

import textwrap

import pytest
from exercises import calls, exercise
from helpers import bundled, codes, edited

from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.inputs.shrinking import smaller_calls
from grader.model.calls import Call
from grader.model.project import Submission

pytestmark = pytest.mark.usefixtures("search_for_fixes")

ACCOUNT = """\
class Account:
    def __init__(self, start):
        self.money = start
        self.changes = []
    def deposit(self, amount):
        self.money += amount
        self.changes.append(amount)
    def withdraw(self, amount):
        if amount > self.balance():
            raise ValueError("too little")
        self.money -= amount
        self.changes.append(-amount)
    def balance(self):
        return self.money
    def history(self):
        return self.changes
"""
HANOI = """\
def move(n, a, b, c):
    if n > 0:
        move(n - 1, a, c, b)
        print(a, c)
        move(n - 1, b, a, c)
move(int(input()), "A", "B", "C")
"""


def explained(source, task):
    work = Submission("work.py", textwrap.dedent(source).encode())
    return explain(task, work, score_submission(task, work))


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "words"),
    [
        ("self.money", "self.balance", "field-hides-method", 3, "hides the method"),
        ("def history(self)", "def history()", "missing-self", 15, "no `self` parameter"),
        ("> self.balance()", "> balance()", "missing-self", 9, "needs `self.`"),
        ("self.money += amount", "total = self.money + amount", "field-not-set", 6, "`total` is a local"),
        ("self.money = start", "start = self.money", "field-not-set", 3, "right to left"),
        ("        self.changes = []\n", "", "field-not-set", 3, "never gives `self.changes`"),
        ("__init__", "__int__", "field-not-set", 2, "`__int__` never runs"),
        ("raise Value", "Value", "error-not-raised", 10, "does not raise it"),
    ],
)
def test_a_slip_with_a_class_gets_its_line_and_its_reason(old, new, code, line, words):
    source = edited(ACCOUNT, old, new).replace(
        "> self.balance()", "> self.balance" if "hides" in code else "> self.balance()"
    )
    [finding] = explained(source, bundled("account")).findings
    assert (finding.code, finding.line) == (code, line) and words in finding.message


@pytest.mark.parametrize("search", [True, False])
def test_printing_a_call_that_returns_nothing_blames_the_print(search, monkeypatch):
    monkeypatch.setenv("GRADE_NO_SEARCH", "" if search else "1")
    source = edited(HANOI, 'move(int(input()), "A", "B", "C")', 'print(move(int(input()), "A", "B", "C"))')
    [finding] = explained(source, bundled("hanoi")).findings
    assert (finding.code, finding.line) == ("prints-none", 6)


def test_the_wrong_format_is_no_wrong_base_case(monkeypatch):
    monkeypatch.setenv("GRADE_NO_SEARCH", "1")
    source = "def down(n):\n if n == 0:\n  print({!r})\n else:\n  print(n)\n  down(n - 1)"
    task = exercise(source.format("Go!"), "compare: [printed]\n" + calls("down(3)", "down(0)"))
    assert codes(explained(source.format("go"), task)) == ["wrong-answer"]


def test_the_caller_of_a_wrong_helper_is_not_blamed(monkeypatch):
    monkeypatch.setenv("GRADE_NO_SEARCH", "1")
    task = exercise(
        "def total(xs):\n return xs[0] + total(xs[1:]) if xs else 0", calls("total([3, 4, 5])", "total([])")
    )
    source = "def add(a, b):\n return a * b\ndef total(xs):\n if not xs: return 0\n return add(xs[0], total(xs[1:]))"
    [finding] = explained(source, task).findings
    assert (finding.code, finding.line) == ("wrong-answer", None) and "right answers" not in finding.message
    assert "cannot tell which line" in finding.next_step and "replay" in finding.next_step


def test_the_grader_does_not_claim_to_have_looked_for_a_line_when_hints_are_off():
    task = exercise("def twice(n):\n return 2 * n", "hints: none\n" + calls("twice(3)"))
    [finding] = explained("def twice(n):\n m = n + 2\n return m", task).findings
    assert "Hints are turned off" in finding.next_step and "cannot tell" not in finding.next_step


def test_a_return_that_only_hands_over_a_variable_is_not_marked(monkeypatch):
    monkeypatch.setenv("GRADE_NO_SEARCH", "1")
    source = "def factorial(n):\n if n < 2: return 1\n product = n + factorial(n - 1)\n return product"
    [finding] = explained(source, bundled("factorial")).findings
    assert (finding.code, finding.line) == ("wrong-combination", None)


def test_work_that_breaks_a_rule_still_gets_the_line_of_its_wrong_answer():
    report = explained("def factorial(n):\n r = 1\n for i in range(1, n):\n  r *= i\n return r", bundled("factorial"))
    assert codes(report) == ["wrong-answer", "not-recursive"] and report.findings[0].line == 3


def test_a_dropped_result_is_no_missing_return():
    task = exercise("def least(xs):\n return min(xs)", calls("least([3, 1, 2])", "least([5, 4])", "least([1, 9])"))
    [finding] = explained("def least(items):\n sorted(items)\n return items[0]", task).findings
    assert (finding.code, finding.line) == ("result-not-kept", 2)


def test_a_case_with_a_wrong_answer_is_not_called_missing():
    task = exercise(
        "def f(xs):\n n = 0\n for x in xs: n += x > 2\n return n", calls("f([])", "f([2, 3])", "f([5, 1, 2])")
    )
    source = "def f(xs):\n if xs == []:\n  return None\n return sum(x >= 2 for x in xs)"
    assert "guard" not in explained(source, task).findings[0].fix.kinds


@pytest.mark.parametrize(
    ("reference", "source", "line"),
    [
        ("return min(xs)", "low = 0\n for x in xs:\n  if x < low: low = x\n return low", 2),
        ("return 'n: %d' % len(xs)", "n = len(xs)\n return 'n: {n}'", 3),
        ("return xs[-1]", "def last(): return xs[-1]\n return last", 3),
        ("return sum(x in (3, 4, 9) for x in xs)", "n = 0\n for x in xs:\n  if x == 3 or 4 or 9:\n   n += 1\n return n", 4),
        ("return {0: 'z', 1: 'o'}.get(min(xs), 'm')", "if min(xs) < 2:\n  return 'o'\n elif min(xs) < 1:\n  return 'z'\n return 'm'", 4),
    ],
)  # fmt: skip
def test_a_usual_slip_gets_a_fix_on_its_own_line(reference, source, line):
    task = exercise(f"def f(xs):\n {reference}", calls("f([3, 1, 2])", "f([5, 4])", "f([7, 0, 9, 8])"))
    assert line in explained(f"def f(xs):\n {source}", task).findings[0].fix.lines


def test_a_shrunk_session_keeps_the_step_that_makes_its_object():
    call = Call(("Tally",), script=("t = Tally()", "t.add(1)", "t.total()"), stepwise=True)
    smaller = [smaller.script for smaller in smaller_calls(call)]
    assert smaller and all(script[0] == "t = Tally()" for script in smaller)
