import json
from pathlib import Path

import jsonschema
import pytest
from helpers import ROOT, cli, grade_text

from grader.assignment.document import Document
from grader.assignment.exercise import Exercise
from grader.bank.checker import Checker
from grader.cli import main

SCHEMA = json.loads((ROOT / "assignment.schema.json").read_text())
DIGITS = 'def digit_sum(n):\n    """자릿수의 합.\n\n    >>> digit_sum(1234)\n    10\n    """\n    return n if n < 10 else n % 10 + digit_sum(n // 10)\n'


def new(source, name="task"):
    Path("solution.py").write_bytes(source.encode())
    return main(["bank", "new", name, "--from", "solution.py"])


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
        ("def f(tree):\n    return tree.left", "task", "Add a call with literal arguments"),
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
    for file in (ROOT / "assignments").iterdir():
        validator.validate(Document(file).data)
    gcd = Document(ROOT / "assignments/gcd.yaml").data
    for mistake in {"recursoin": True}, {"kind": "funktion"}, {"kind": "maze"}, {"cases": [{"hidden": True}]}:
        assert not validator.is_valid(gcd | mistake)


def test_a_solutions_package_is_copied_with_it():
    Path("aid").mkdir()
    Path("aid/factor.py").write_text("TWO = 2")
    assert new("from aid.factor import TWO\ndef twice(n):\n    return TWO * n") == 0
    assert grade_text("def twice(n): return n + n", Exercise(Path("assignments/task.yaml"))).passed
