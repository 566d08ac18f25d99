"""Usual mistakes with objects, generators and loops: the line and the cause that a student is given."""

import shlex
import sys

import pytest
from exercises import calls, exercise
from helpers import bundled
from java_helpers import in_class
from test_hints import hinted

from grader.feedback.text import command_line
from grader.languages.java.edits.generation import edits

pytestmark = pytest.mark.usefixtures("search_for_fixes")

FLATTEN = """\
def flatten(things):
    for thing in things:
        if type(thing) is list:
            {}
        else:
            yield thing
"""
ACCOUNT = """\
class Account:
    changes = []

    def __init__(self, start):
        self.start = start

    def deposit(self, amount):
        self.changes.append(amount)

    def withdraw(self, amount):
        if amount > self.balance():
            raise ValueError("no")
        self.changes.append(-amount)

    def balance(self):
        return self.start + sum(self.changes)

    def history(self):
        return self.changes[:]
"""
OWN_LIST = ACCOUNT.replace("    changes = []\n", "").replace("= start\n", "= start\n        self.changes = []\n")


@pytest.mark.parametrize(
    ("assignment", "source", "code", "line", "kind"),
    [
        ("flatten", FLATTEN.format("flatten(thing)"), "result-ignored", 4, "return"),
        ("flatten", FLATTEN.format("for part in flatten(thing):\n                yield thing"), "wrong-combination", 5, "name"),
        ("account", ACCOUNT, "shared-value", 2, "move"),
        ("account", OWN_LIST.replace("raise", "return"), "error-not-raised", 12, "raise"),
    ],
    ids=["unread generator", "yields the list", "class variable", "returns the error"],
)  # fmt: skip
def test_the_only_finding_has_the_cause_and_its_line(assignment, source, code, line, kind):
    [root] = hinted(source, bundled(assignment)).findings
    assert (root.code, root.line, root.fix.kinds) == (code, line, (kind,))


def test_a_return_after_a_recursive_call_is_no_base_case():
    right = "def pad(n):\n    if n == 0:\n        return []\n    rest = pad(n - 1)\n    return rest + [n]\n"
    wrong = right.replace("rest + [n]", "[n]")
    root = hinted(wrong, exercise(right, calls("pad(0)", "pad(3)", "pad(5)"))).findings[0]
    assert (root.code, root.line) == ("wrong-combination", 5)


def test_a_loop_that_skips_its_only_call_is_no_base_case():
    right = "def size(t):\n    n = 1\n    for i in range(0, len(t)):\n        n += size(t[i])\n    return n\n"
    task = exercise(right, calls("size([])", "size([[]])", "size([[[], []], []])"))
    root = hinted(right.replace("range(0", "range(1"), task).findings[0]
    assert (root.code, root.line) == ("wrong-combination", 3)


def test_an_error_in_a_plain_helper_does_not_blame_the_base_case():
    right = (
        "def add(n, m):\n    return n + m\ndef total(n):\n    if n == 0:\n        return 0\n"
        "    return add(total(n - 1), n)\n"
    )
    root = hinted(right.replace("n + m", "n + m[0]"), exercise(right, calls("total(2)", "total(4)"))).findings[0]
    assert (root.code, root.line) == ("exception", 2)
    assert "base case" not in (root.message + root.idea).lower()


@pytest.mark.parametrize(("right", "wrong"), [("log(-n)", "log(n)"), ("null) return new Box(n)", "null) return null")])
def test_java_gets_a_sign_and_an_answer_from_another_return(right, wrong):
    correct = in_class(
        "static Box f(Box b, int n) {\nif (b == null) return new Box(n);\nlog(-n);\n"
        "if (n < 0) return new Box(n);\nreturn f(b.next, n); }"
    )
    source = correct.replace(right, wrong)
    assert correct in [edit.apply(source) for edit in edits(source)]


@pytest.mark.skipif(sys.platform == "win32", reason="its shells quote in another way")
def test_a_call_with_text_in_it_is_quoted_so_that_it_can_be_read():
    assert command_line("trace", "f('a')") == """trace "f('a')\""""
    for call in ("f('$HOME')", "f('`id`')", "f('a!')", "f('\\n')", """f('"')"""):
        assert command_line(call) == shlex.quote(call)
