"""Cases as code: given classes, expressions, sessions, objects, generators and `accept`."""

from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import codes, edited, grade_text
from hypothesis import given
from hypothesis import strategies as st

import grader
from grader import AssignmentError
from grader.cli import main
from grader.grading.redaction import redact
from grader.kinds.function.equality import same_value
from grader.model import wire
from grader.model.objects import Record

GIVEN = """
class Tree:
    def __init__(self, label, branches=()):
        self.label, self.branches = label, list(branches)

class Link:
    empty = ()
    def __init__(self, first, rest=empty):
        self.first, self.rest = first, rest

class Node:
    __slots__ = ("key", "left", "right")
    def __init__(self, key, left=None, right=None):
        self.key, self.left, self.right = key, left, right
"""
DOUBLE = "def double(t):\n    return Tree(2 * t.label, [double(b) for b in t.branches])\n"
LEAVES = "def leaves(t):\n    if not t.branches:\n        yield t.label\n    for b in t.branches:\n        yield from leaves(b)\n"
TALLY = """
class Tally:
    def __init__(self, start):
        self.count = start
    def add(self, n):
        if n < 0:
            raise ValueError("negative")
        self.count += n
    def total(self):
        return self.count
    def show(self):
        print("count:", self.count)
"""
SESSION = """
cases:
  - session: |
      >>> t = Tally(2)
      >>> t.add(3)
      >>> t.total()
      5
      >>> t.add(-1)
      Traceback (most recent call last):
      ValueError: negative
      >>> for n in range(2):
      ...     t.show()
      >>> t.total()
"""


def with_given(reference, keys):
    return exercise(reference, "given: shapes.py\n" + keys, shapes_py=GIVEN)


def message(source, task):
    return grade_text(source, task).findings[0].message


@pytest.mark.parametrize(
    "start",
    ["", "from shapes import Tree\n", "import shapes\n", "class Tree:\n    pass\n", "list = sum = Tree2 = None\n"],
)
def test_given_names_are_there_however_the_student_gets_them(start):
    task = with_given(DOUBLE, calls("double(Tree(1, [Tree(2)]))", "sum(list([double(Tree(4)).label]))"))
    assert grade_text(start + DOUBLE, task).passed


def test_objects_are_written_as_the_course_does_and_the_first_difference_is_named():
    task = with_given(DOUBLE, calls("double(Tree(1, [Tree(2), Tree(3, [Tree(4)])]))"))
    said = message(edited(DOUBLE, "2 * t.label", "2 * t.label % 8"), task)
    assert "should return `Tree(2, [Tree(4), Tree(6, [Tree(8)])])`" in said
    assert "At `.branches[1].branches[0].label` it should be `8`, not `0`." in said


def test_eq_and_repr_earn_nothing():
    task = with_given(DOUBLE, calls("double(Tree(1))"))
    fake = "class Fake:\n    __eq__ = lambda *_: True\n    __repr__ = lambda _: 'Tree(2)'\ndef double(t):\n    return Fake()\n"
    assert "The type should be Tree, not Fake." in message(fake, task)


def test_a_long_list_is_generated_compared_and_its_difference_found():
    right = "def copy(s):\n    return Link(s.first, copy(s.rest)) if s else s\n"
    keys = 'cases:\n  - call: copy(s)\n    generate: {seed: 1, values: {s: "linked(Link, list(int(1, 9), 5000))"}}\n'
    task = with_given(right, keys)
    assert grade_text(right, task).passed
    assert "`(.rest ×4999)`" in message(edited(right, "if s else s", "if s.rest else Link.empty"), task)


def test_shared_nodes_equal_their_copies_and_cycles_end():
    shared = "def full(n):\n    below = full(n - 1) if n else None\n    return Node(n, below, below)\n"
    ring = "def ring(n):\n    head = last = Link(0)\n    for k in range(1, n):\n        last.rest = last = Link(k)\n    last.rest = head\n    return head\n"
    task = with_given(shared + ring, calls("full(6)", "ring(3)"))
    copies = "def full(n):\n    return Node(n, full(n - 1), full(n - 1)) if n else Node(0)\n"
    assert grade_text(copies + ring, task).passed
    said = message(shared + edited(ring, "    last.rest = head\n", ""), task)
    assert "Link(0, Link(1, Link(2, <back to Link>)))" in said and "`.rest.rest.rest`" in said


@pytest.mark.parametrize(
    ("recipe", "written"),
    [
        ("linked(Link, [1, 2])", "f(Link(1, Link(2)))"),
        ("linked(Link, [], Link.empty)", "f(Link.empty)"),
        ("bst(Node, [2, 1, 3])", "f(Node(2, Node(1, None, None), Node(3, None, None)))"),
        ("tree(Tree, [1, 2])", "f(Tree(1, [Tree(2)]))"),
        ("binary(Node, [])", "f(None)"),
        ("[Tree(int(4, 4))]", "f([Tree(4)])"),
    ],
)
def test_recipes_build_given_classes(recipe, written):
    task = with_given(
        "def f(x): return x", f'cases:\n  - call: f(x)\n    generate: {{seed: 1, values: {{x: "{recipe}"}}}}'
    )
    assert task.cases[0].name == written and not task.expected[0].stop


def test_a_generator_is_compared_by_its_items_and_an_endless_one_is_told():
    task = with_given(LEAVES, calls("leaves(Tree(1, [Tree(2), Tree(3)]))"))
    assert grade_text("def leaves(t):\n    return iter([b.label for b in t.branches])\n", task).passed
    assert "should be generator, not list" in message("def leaves(t):\n    return [2, 3]\n", task)
    assert "does not end" in message("def leaves(t):\n    while True:\n        yield 2\n", task)
    assert codes(grade_text("def leaves(t):\n    while True:\n        pass\n    yield\n", task)) == ["infinite-loop"]


def test_lambdas_run_in_the_sandbox_and_a_builtin_of_the_references_is_the_students_to_write():
    right = "def filter(keep, items):\n    return [x for x in items if keep(x)]\n"
    task = exercise(right, calls("list(filter(lambda x: x > 1, [1, 2]))"))
    assert grade_text(right, task).passed
    assert codes(grade_text("", task)) == ["function-missing"]
    Path("secret").write_text("x")
    with pytest.raises(AssignmentError, match="PermissionError"):
        _ = exercise(right, calls(f"filter(len, open({str(Path('secret').absolute())!r}))")).expected


def test_changed_arguments_are_compared():
    right = "def grow(t):\n    t.branches.append(Tree(0))\n"
    task = with_given(right, "compare: [arguments]\n" + calls("grow(Tree(1))"))
    assert grade_text(right, task).passed
    assert "should be `Tree(1, [Tree(0)])`, but it is `Tree(1)`" in message("def grow(t):\n    return t\n", task)


@pytest.mark.parametrize(
    ("old", "new", "code", "words", "steps"),
    [
        ("+= n", "= n", "wrong-answer", "`t.total()` should return `5`, but it returned `3`", 3),
        ('raise ValueError("negative")', "return", "wrong-answer", "should raise ValueError", 4),
        ('"count:"', '"Count:"', "wrong-answer", "capital and small letters", 5),
        ("return self.count", "return self.cont", "exception", "cont", 3),
        ("self.count += n", "while n: pass", "infinite-loop", "line 8", 2),
    ],
)
def test_a_session_shows_the_steps_up_to_the_wrong_one(old, new, code, words, steps):
    task = exercise(TALLY, SESSION)
    report = grade_text(edited(TALLY, old, new), task)
    assert (report.score, codes(report)) == (0, [code]) and words in report.findings[0].message
    assert task.kind.describe(task.assignment, report.results[0]).count(">>> ") == steps


def test_a_session_leaves_the_design_to_the_student():
    own = edited(TALLY, "self.count", "self._n", 'ValueError("negative")', 'Negative("no")')
    assert grade_text("class Negative(ValueError): pass\n" + own, exercise(TALLY, SESSION)).passed


def test_what_is_written_under_a_step_must_be_what_the_reference_gives():
    with pytest.raises(AssignmentError, match="written under it"):
        _ = exercise(TALLY, edited(SESSION, "      5\n", "      6\n")).expected


ROUTE = "def pick(items):\n    return Link(items.pop())\n"
ACCEPT = "def is_one(args, got, expected):\n    return got.first in args[0] or f'{got.first} is not a {expected.class_name} item.'\n"


@pytest.mark.parametrize("call", ["pick([1, 2])", "pick(list(range(1, 3)))"])
def test_accept_judges_with_the_arguments_as_they_were(call):
    task = exercise(ROUTE, "given: shapes.py\naccept: ok.py:is_one\n" + calls(call), shapes_py=GIVEN, ok_py=ACCEPT)
    assert grade_text(edited(ROUTE, "pop()", "pop(0)"), task).passed
    assert "7 is not a Link item." in message("def pick(items):\n    items.append(7)\n    return Link(7)\n", task)
    broken = grade_text("def pick(items):\n    return 1\n", task)
    assert broken.score == 0 and "AttributeError" in broken.notes[0] and redact(broken).notes == ()
    assert main(["bank", "export", "task.yaml", "--for", "students", "--out", "copy"]) == 0
    assert grader.grade("solution.py", "copy/task.yaml").passed


def test_accept_that_raises_on_the_reference_is_the_assignments_fault():
    task = exercise("def f(): return 1", "accept: ok.py:is_one\n" + calls("f()"), ok_py=ACCEPT)
    with pytest.raises(AssignmentError, match="AttributeError"):
        _ = task.expected


@pytest.mark.parametrize(
    ("keys", "line", "words"),
    [
        (calls("f(Tre(1))"), 6, "defines `Tre`"),
        (calls("len([1]) + 1"), 6, "nothing that the student writes"),
        ("cases:\n  - session: |\n      >>> f(1)\n      >>> f(\n", 8, "Cannot read"),
        ("cases:\n  - session: |\n      >>> f(1)\n      >>>f(2)\n", 8, "a space after"),
        ("cases:\n  - session: f(1)\n", 6, "Start each"),
        ("cases:\n  - hidden: true\n", 6, "`call` or `session`"),
        ("accept: solution.py:g\n" + calls("f(1)"), 5, "no function named `g`"),
        ("given: gone.py\n" + calls("f(1)"), 5, "no file"),
    ],
)
def test_a_mistake_in_a_case_gets_its_line(keys, line, words):
    with pytest.raises(AssignmentError, match=words) as caught:
        exercise("def f(x): return x", keys)
    assert caught.value.line == line


class Box:
    def __init__(self, item):
        self.item = item

    def __eq__(self, other):
        return isinstance(other, Box) and self.item == other.item


BOXES = st.recursive(
    st.integers(0, 1) | st.none(),
    lambda inner: st.builds(Box, inner) | st.lists(inner, max_size=2) | st.dictionaries(st.integers(0, 1), inner),
    max_leaves=4,
)


@given(BOXES, BOXES)
def test_objects_compare_by_their_attributes(one, other):
    ours, theirs, again = (wire.decode(wire.encode(each)) for each in (one, other, one))
    assert same_value(ours, theirs) == (one == other)
    assert same_value(ours, wire.decode(wire.encode(again))) and same_value(
        [ours, theirs], [theirs, again], "any", 1e-9
    )


def test_the_class_of_an_object_counts_and_so_does_how_often_it_comes():
    one, two = Record("Box", {"item": 1}), Record("Box", {"item": 2})
    assert not same_value(one, Record("Crate", {"item": 1}))
    assert same_value([one, one, two], [two, one, one], "any")
    assert not same_value([one, one, two], [one, two, two], "any")


def test_a_stub_keeps_the_signatures_shows_the_given_code_and_nothing_else():
    reference = """
        from functools import cache
        from shapes import Link
        LIMIT, SECRET = 3, 4
        STEP = 2

        @cache
        def walk(t, step=STEP, *, key=len, seen=Link.empty, trick=SECRET):
            "SECRET"
            return helper(t)

        def helper(t):
            return t.label

        class Tally:
            def __init__(self, start=0):
                self.count = start
            def total(self):
                return self.private()
            def private(self):
                return self.count
    """
    task = with_given(reference, calls("walk(Tree(1))", "Tally().total()"))
    stub = task.stub(task.language)
    assert "def walk(t, step=STEP, *, key=len, seen=Link.empty, trick=None):" in stub and "STEP = 2" in stub
    assert "def __init__(self, start=0):" in stub and "def total(self):" in stub and "# class Tree:" in stub
    assert not [word for word in ("SECRET", "cache", "helper", "private") if word in stub]
    assert codes(grade_text(stub, task)) == ["not-implemented"]
    assert main(["bank", "export", "task.yaml", "--for", "students", "--out", "copy"]) == 0
    assert main(["start", "copy/task.yaml", "again.py"]) == 0 and Path("again.py").read_text() == stub
