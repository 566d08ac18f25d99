"""The recursion check on methods, generators, linked lists and trees."""

from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import codes, grade_text

GIVEN = """
class Link:
    def __init__(self, first, rest=None):
        self.first, self.rest = first, rest
class Tree:
    def __init__(self, label, branches=()):
        self.label, self.branches = label, list(branches)
def link(items):
    return Link(items[0], link(items[1:])) if items else None
"""
LISTS = [f"link({list(range(3, 3 + size))})" for size in (1, 2, 4, 9, 20)]
TREES = ["Tree(4)", "Tree(1, [Tree(2), Tree(5)])", "Tree(1, [Tree(2, [Tree(3, [Tree(7, [Tree(6)])])]), Tree(9)])"]
NODE = "class Node:\n    def __init__(self, rest=None): self.rest = rest\n"
CHAINS = ["Node()", "Node(Node())", "Node(Node(Node(Node(Node(Node(Node(Node())))))))"]
TASKS = {
    "total": ("def f(s): return s.first + f(s.rest) if s else 0", calls(*(f"f({each})" for each in LISTS))),
    "last": ("def f(s): return f(s.rest) if s.rest else s.first", calls(*(f"f({each})" for each in LISTS))),
    "double": (
        "def f(s):\n    if s:\n        s.first *= 2\n        f(s.rest)",
        "compare: [arguments]\n" + calls(*(f"f({each})" for each in LISTS)),
    ),
    "sum": ("def f(t): return t.label + sum(map(f, t.branches))", calls(*(f"f({each})" for each in TREES))),
    "labels": (
        "def f(t):\n    yield t.label\n    for b in t.branches: yield from f(b)",
        calls(*(f"list(f({each}))" for each in TREES)),
    ),
    "method": (
        NODE + "    def size(self): return 1 + (self.rest.size() if self.rest else 0)",
        "cases:\n" + "".join(f"  - session: |\n      >>> n = {each}\n      >>> n.size()\n" for each in CHAINS),
    ),
}
TOTAL_LOOP = "def f(s):\n    n = 0\n    while s: n, s = n + s.first, s.rest\n    return n"
SIZE_LOOP = "        n, at = 0, self\n        while at: n, at = n + 1, at.rest\n        return n"
STACK = "def g(t):\n    todo = [t]\n    while todo:\n        t = todo.pop()\n        yield t.label\n        todo += t.branches[::-1]\n"


def graded(task, work):
    reference, keys = TASKS[task]
    Path("nodes.py").write_text(GIVEN)
    return grade_text(work or reference, exercise(reference, "recursion: true\ngiven: nodes.py\n" + keys))


@pytest.mark.parametrize(
    ("task", "work"),
    [
        *((task, "") for task in TASKS),
        ("total", "def f(s, n=0): return f(s.rest, n + s.first) if s else n"),
        (
            "total",
            "def g(s):\n    if s:\n        yield s.first\n        yield from g(s.rest)\ndef f(s): return sum(g(s))",
        ),
        ("double", "def f(s):\n    if s is None: return s\n    s.first, s.rest = 2 * s.first, f(s.rest)\n    return s"),
        ("sum", "def g(ts): return f(ts[0]) + g(ts[1:]) if ts else 0\ndef f(t): return t.label + g(t.branches)"),
        ("labels", "def f(t): return [t.label] + [x for b in t.branches for x in f(b)]"),
        ("method", NODE + "    def size(self, n=1): return self.rest.size(n + 1) if self.rest else n"),
    ],
)
def test_real_recursion_passes(task, work):
    report = graded(task, work)
    assert (codes(report), report.score) == ([], 100)


@pytest.mark.parametrize(
    ("task", "work"),
    [
        ("total", TOTAL_LOOP),
        ("total", TOTAL_LOOP + " + len(link([1, 2, 3]).__dict__) - 2"),
        ("total", "def d(s): return s and d(s.rest)\n" + TOTAL_LOOP.replace("n = 0", "n = 0; d(s)")),
        ("total", "def d(k): return k and 1 + d(k - 1)\n" + TOTAL_LOOP + " + d(3) - 3"),
        ("sum", STACK + "def f(t): return sum(g(t))"),
        ("labels", STACK + "def f(t): yield from g(t)"),
        ("method", NODE + "    def size(self):\n" + SIZE_LOOP),
        ("method", NODE + "    def size(self):\n        if self.rest: self.rest.size()\n" + SIZE_LOOP),
    ],
)
def test_a_loop_is_not_recursion(task, work):
    report = graded(task, work)
    assert (codes(report), report.score) == (["not-recursive"], 85)
