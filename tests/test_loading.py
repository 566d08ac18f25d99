"""Helpers and input at the top of a Python file."""

import pytest
from exercises import calls, exercise
from helpers import grade_text

RIGHT = "def f(n):\n    return n + 1\n"


@pytest.mark.parametrize(
    "line",
    ["import helper", "import importlib; helper = importlib.import_module('helper')", "from pack import helper"],
)
def test_a_helper_may_be_imported_inside_a_function(line):
    files = dict.fromkeys(["helper.py", "pack/helper.py"], b"ONE = 1\ndef add(a, b):\n    return a + b\n")
    source = f"def f(n):\n    {line}\n    return helper.add(n, helper.ONE)\n"
    assert grade_text(source, exercise(RIGHT, calls("f(1)", "f(2)")), files=files).passed


def test_the_driver_of_a_helper_that_is_imported_late_is_left_out():
    files = {"helper.py": b"def add(a, b):\n    return a + b\nprint(add(1, int(input())))\n"}
    task = exercise(RIGHT, "compare: [result, printed]\n" + calls("f(1)"))
    assert grade_text("def f(n):\n    from helper import add\n    return add(n, 1)\n", task, files=files).passed


@pytest.mark.parametrize(
    ("top", "line"),
    [
        ("size = int(input())\nmemo = [1] * size\n", 1),
        ("import sys\nsize = int(sys.stdin.readline())\nmemo = [1] * size\n", 2),
        ("import sys\nwords = sys.stdin.read().split()\nsize = int(words[0])\nmemo = [1] * size\n", 2),
        ("def main():\n    global memo\n    memo = [1] * int(input())\nmain()\n", 3),
    ],
)
def test_a_name_that_comes_from_skipped_input_is_not_blamed(top, line):
    [finding] = grade_text(top + "def f(n):\n    return n + memo[0]\n", exercise(RIGHT, calls("f(1)"))).findings
    assert finding.line == line and "skipped" in finding.message and "NameError" not in finding.message


def test_a_misspelt_name_is_still_blamed_beside_skipped_input():
    source = "def f(n):\n    return n + oen\nprint(f(int(input())))\n"
    [finding] = grade_text(source, exercise(RIGHT, calls("f(1)"))).findings
    assert finding.line == 2 and "oen" in finding.message
