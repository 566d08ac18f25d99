import json
from pathlib import Path

import jsonschema
import pytest
from helpers import ROOT, cli, grade_text

from grader.assignment.document import Document
from grader.assignment.exercise import Exercise
from grader.bank.checker import Checker
from grader.bank.mutation import Mutation
from grader.cli import main

SCHEMA = json.loads((ROOT / "assignment.schema.json").read_text())
DIGITS = 'def digit_sum(n):\n    """자릿수의 합.\n\n    >>> digit_sum(1234)\n    10\n    """\n    return n if n < 10 else n % 10 + digit_sum(n // 10)\n'


@pytest.fixture(autouse=True)
def few_inputs_of_hints(monkeypatch):
    """Listing the inputs that hints may show is slow, and gives only a note, which test_causes.py looks at."""
    monkeypatch.setattr("grader.bank.input_checks.SHRINK_STEPS", 100)


def new(source, name="task", *flags):
    Path("solution.py").write_bytes(source.encode())
    return main(["bank", "new", name, "--from", "solution.py", *flags])


@pytest.mark.parametrize(
    ("source", "other_way", "wrong"),
    [
        (
            "\ufeff" + DIGITS.replace("\n", "\r\n"),
            "def digit_sum(n): return n and n % 10 + digit_sum(n // 10)",
            "def digit_sum(n): return sum(map(int, str(n)))",
        ),
        (
            "def mean(xs):\n    return total(xs) / len(xs)\ndef total(xs):\n    return sum(xs)",
            "def mean(xs): return sum(x / len(xs) for x in xs)",
            "def mean(xs): return sum(xs) // len(xs)",
        ),
        ("def shout(text):\n    print(text.upper())", "def shout(s): print(s.swapcase())", "def shout(s): print(s)"),
        ("def flip(xs):\n    xs.reverse()", "def flip(xs): xs[:] = xs[::-1]", "def flip(xs): xs = xs[::-1]"),
        ("a, b = map(int, input().split())\nprint(a + b)", "print(sum(map(int, input('? ').split())))", "print(30)"),
        (
            "def longest(text):\n    return max(map(len, text.split()), default=0)",
            "def longest(s): return max(len(word) for word in s.split(' '))",
            "def longest(s): return len(s)",
        ),
        (
            "print(max(int(input()) for _ in range(int(input()))))",
            "print(max(map(int, open(0).read().split()[1:])))",
            "input()\nprint(max(int(input()) for _ in range(3)))",
        ),
    ],
    ids=["recursive", "float with a helper", "printing", "in place", "program", "words", "counted lines"],
)
def test_a_solution_becomes_a_sound_assignment(source, other_way, wrong):
    assert new(source) == 0
    file = Path("assignments/task.yaml")
    checker, exercise = Checker(file), Exercise(file)
    assert (checker.basics().problems, checker.mutants().problems) == ([], [])
    assert {case.hidden for case in exercise.cases} == {True, False}
    assert (grade_text(other_way, exercise).passed, grade_text(wrong, exercise).passed) == (True, False)
    schema = file.parent / file.read_text("utf-8").splitlines()[0].partition("$schema=")[2]
    jsonschema.validate(Document(file).data, json.loads(schema.read_text()))


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("\ndef f(n:", "task", "solution.py:2: Not valid Python"),
        ("def f(tree):\n    return tree.left", "task", "Add a doctest, or a call such as"),
        ("", "task", "no input for which it prints"),
        (DIGITS, "../task", "cannot be an ID"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(source, name, message, capsys):
    assert new(source, name) == 2
    assert message in capsys.readouterr().err
    assert [file.name for file in Path().iterdir()] == ["solution.py"]


@pytest.mark.parametrize("file", ["assignments/task.yaml", "reference/task.py"])
def test_nothing_is_overwritten(file):
    Path(file).parent.mkdir()
    Path(file).write_text("mine")
    assert (new(DIGITS), Path(file).read_text()) == (2, "mine")


def test_the_committed_schema_is_fresh():
    assert json.loads(cli("bank", "schema").stdout) == SCHEMA, "Run: grade bank schema > assignment.schema.json"


def test_the_schema_takes_the_bundled_bank_and_refuses_mistakes():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    validator = jsonschema.Draft7Validator(SCHEMA)
    for file in (ROOT / "assignments").glob("*.yaml"):
        validator.validate(Document(file).data)
    gcd = Document(ROOT / "assignments/gcd.yaml").data
    for mistake in {"recursoin": True}, {"kind": "funktion"}, {"kind": "maze"}, {"cases": [{"hidden": True}]}:
        assert not validator.is_valid(gcd | mistake)


def test_a_solutions_package_is_copied_with_it():
    Path("aid").mkdir()
    Path("aid/factor.py").write_text("TWO = 2")
    assert new("from aid.factor import TWO\ndef twice(n):\n    return TWO * n") == 0
    assert grade_text("def twice(n): return n + n", Exercise(Path("assignments/task.yaml"))).passed


HOMEWORK = """
import random
import time

class Tree:
    def __init__(self, label, branches=()):
        self.label, self.branches = label, list(branches)

def height(t):
    '''The longest path.

    >>> height(Tree(1, [Tree(2, [Tree(3, [Tree(4)])]), Tree(5)]))
    3
    '''
    return 1 + max(map(height, t.branches)) if t.branches else 0

def make_adder(n):
    '''
    >>> add = make_adder(2)
    >>> add(3)
    5
    >>> from checker import check
    >>> add(4)
    7
    '''
    return lambda k: n + k

def scale(xs, *, by, start=0):
    random.random()
    return [start + by * x for x in xs]

def left(node):
    return node.left

def roll(n):
    return [time.time_ns() for _ in range(n + 1)]

class Stack:
    def __init__(self):
        self._items = []
    def push(self, n):
        self._items.append(n)
    def pop(self):
        return self._items.pop()
    def __len__(self):
        return len(self._items)
"""


@pytest.mark.slow
def test_each_function_and_class_becomes_a_question_and_the_rest_is_told(capsys):
    assert new(HOMEWORK) == 0
    said, exercise = capsys.readouterr().out, Exercise(Path("assignments/task.yaml"))
    assert [question.name for question in exercise.questions] == ["height", "make_adder", "scale", "Stack"]
    for told in (
        "`Tree` is given",
        "Left out `left`",
        "Left out `roll`",
        "`scale` uses chance",
        "step `from checker import check`",
        "step `add(4)`",
    ):
        assert told in said
    assert Checker(exercise.file).basics().problems == []
    own = HOMEWORK.replace("_items", "data").replace("class Tree", "class Unused")
    assert grade_text(own, exercise).passed
    report = grade_text(own.replace("pop()", "pop(0)").replace("n + k", "n * k"), exercise)
    assert {finding.question for finding in report.findings} <= {"make_adder", "Stack"} and report.cause("make_adder")
    assert not grade_text(own.replace("append(n)", "append(0)"), exercise).passed


def test_an_existing_test_file_is_taken_as_it_is():
    Path("test_digits.py").write_text(
        "from digits import digit_sum\n\ndef test_it():\n    assert digit_sum(19) == 10\n"
    )
    Path("solution.py").write_text(DIGITS, "utf-8")
    assert main(["bank", "new", "task", "--from", "solution.py", "--tests", "test_digits.py"]) == 0
    exercise = Exercise(Path("assignments/task.yaml"))
    assert (grade_text(DIGITS, exercise).score, grade_text("def digit_sum(n): return n", exercise).score) == (100, 0)


def test_a_program_that_must_recurse_says_so(capsys):
    assert new("def f(n):\n    return n and f(n - 1)\nprint(f(3))", "task", "--kind", "program") == 0
    assert Exercise(Path("assignments/task.yaml")).assignment.recursion
    assert "Recursion is required" in capsys.readouterr().out


def test_a_language_that_cannot_read_a_solution_says_so(capsys):
    Path("Task.java").write_text("class Task {}")
    assert main(["bank", "new", "task", "--from", "Task.java"]) == 2
    assert "a solution in java" in capsys.readouterr().err


def test_a_helper_that_a_doctest_imports_is_copied_and_its_own_examples_earn_nothing():
    Path("rules.py").write_text('def small(n):\n    """\n    >>> small(1)\n    True\n    """\n    return n < 20\n')
    source = DIGITS.replace(
        "    10\n", "    10\n    >>> from rules import small\n    >>> small(digit_sum(99))\n    True\n"
    )
    assert new(source, "task", "--tests", "solution.py") == 0
    exercise = Exercise(Path("assignments/task.yaml"))
    assert (grade_text(DIGITS, exercise).score, grade_text("def digit_sum(n): return n", exercise).score) == (100, 0)


def test_a_starting_file_beside_the_solution_is_not_taken_for_a_helper():
    Path("digits.py").write_text("def digit_sum(n): ...")
    Path("tools").mkdir()
    Path("tools/__init__.py").write_text("TEN = 10")
    test = "from tools import TEN\nfrom digits import digit_sum\ndef test_it():\n    assert digit_sum(19) == TEN\n"
    Path("test_digits.py").write_text(test)
    assert new(DIGITS, "task", "--tests", "test_digits.py") == 0
    assert Exercise(Path("assignments/task.yaml")).assignment.module == "digits"
    assert not Path("assignments/task/digits.py").exists()


@pytest.mark.parametrize(("work", "cut_short"), [(60_000, False), (5, True)])
def test_work_on_mutants_is_bounded(work, cut_short, monkeypatch, capsys):
    monkeypatch.setattr("grader.bank.scaffold.WORK", work)
    monkeypatch.setattr("grader.bank.more_inputs.ALIKE", 8)
    monkeypatch.setattr("grader.bank.more_inputs.UNLIKE", 0)
    assert new("def odd(n):\n    return 2 * n + 1") == 0
    out, err = capsys.readouterr()
    assert ("would take too long" in out) == cut_short
    assert "Adding cases to `odd`" in err and "Round 1: trying" in err
    assert grade_text("def odd(n): return n + n + 1", Exercise(Path("assignments/task.yaml"))).passed


def test_no_mutant_is_run_where_no_case_could_be_added(capsys):
    assert new('class Box:\n    """\n    >>> Box().size\n    1\n    """\n    size = 1\n') == 0
    assert "Round 1" not in capsys.readouterr().err


def test_a_mutant_is_tried_on_the_functions_that_reach_it():
    Path("three.py").write_text(
        "def a(n):\n    return n + 1\ndef b(n):\n    return 2 * a(n)\ndef c(n):\n    return -n\n"
    )
    Path("three.yaml").write_text(
        "{format: 1, title: T, kind: function, reference: three.py, cases: [call: a(1), call: b(1), call: c(1)]}"
    )
    exercise = Exercise(Path("three.yaml"))

    def tried(old, new):
        mutant = exercise.reference.with_file(exercise.reference.main, exercise.reference.source.replace(old, new))
        return [case.name for case, _run in Mutation(exercise).near(mutant, exercise.solved_cases)]

    assert tried(b"n + 1", b"n - 1") == ["a(1)", "b(1)"]
    assert tried(b"-n", b"n") == ["c(1)"]
