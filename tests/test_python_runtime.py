"""Full stacks, the end of a program, ordered dicts and time zones are as in plain Python."""

import subprocess
import sys

import pytest
from exercises import calls, exercise
from helpers import codes, grade_text

DOWN = "def down(n):\n    return down(n + 1)\n"
PLAIN = "def safe(n):\n    return n\n"
CATCHES = DOWN + "def safe(n):\n    try:\n        return down(n)\n    except{}:\n        return n\n"
SUPPRESSES = DOWN + "import contextlib\ndef safe(n):\n with contextlib.suppress(RecursionError): down(n)\n return n\n"


@pytest.mark.parametrize("work", [*map(CATCHES.format, (" RecursionError", " (KeyError, Exception)", "")), SUPPRESSES])
def test_work_may_catch_a_recursion_error(work):
    assert grade_text(work, exercise(PLAIN, calls("safe(1)", "safe(2)"))).score == 100


def test_a_reference_may_catch_a_recursion_error():
    work = CATCHES.format(" RecursionError")
    assert grade_text(work, exercise(work, calls("safe(1)"))).score == 100


@pytest.mark.parametrize(
    "work",
    [
        CATCHES.format(" ValueError"),
        CATCHES.format(" RecursionError").replace("return n\n", "raise\n"),
        "def safe(n):\n    try:\n        return safe(n)\n    except RecursionError:\n        return safe(n)\n",
    ],
)
def test_a_recursion_that_is_not_caught_for_good_is_endless(work):
    assert codes(grade_text(work, exercise(PLAIN, calls("safe(1)")))) == ["infinite-recursion"]


def test_a_suite_may_expect_a_recursion_error():
    tests = """
        import pytest
        from solution import down, count

        def test_endless():
            with pytest.raises(RecursionError):
                down(0)

        def test_deep():
            with pytest.raises(RecursionError):
                count(3000)
    """
    work = DOWN + "def count(n):\n    return n and 1 + count(n - 1)\n"
    task = exercise(work, "tests: [test_it.py]", "tests", test_it_py=tests)
    assert grade_text(work, task).score == 100
    assert [result.passed for result in grade_text(DOWN + "count = abs\n", task).results] == [True, False]


NOISY = "class A:\n def __init__(self, n): self.n = n\n def __del__(self): print(WORD, self.n)\nWORD = 'bye'\n"
ENDINGS = {
    "globals": NOISY + "b = A(input())\na = [A(2)]\nprint('end')",
    "a cycle and an exit": NOISY + "a = A(input())\na.me = a\nraise SystemExit",
    "handlers come first": NOISY + "a = A(input())\n__import__('atexit').register(print, 'exit')",
    "a class that typing keeps": NOISY.replace("(WORD, ", "(") + "import typing\na: typing.List[A] = [A(input())]",
    "a finalizer": "import weakref\nclass A: pass\na = A()\nweakref.finalize(a, print, input())",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_program_ends_as_under_plain_python(ending):
    work = ENDINGS[ending]
    report = grade_text(work, exercise("print(input())", "cases: [stdin: x, stdin: z]", "program"))
    for result in report.results:
        plain = subprocess.run(
            [sys.executable, "-c", work], input=result.case.call.stdin, capture_output=True, text=True
        )
        assert result.run.output == plain.stdout != ""


ORDERED = "from collections import OrderedDict\ndef f():\n    d = {}(a=1, b=2)\n    {}\n    return d\n"


@pytest.mark.parametrize(
    ("kind", "keys", "passes"),
    [("OrderedDict", "", False), ("dict", "", True), ("OrderedDict", "order: any-nested\n", True)],
)
def test_order_counts_between_two_ordered_dicts(kind, keys, passes):
    task = exercise(ORDERED.format("OrderedDict", "d.move_to_end('a')"), keys + calls("f()"))
    assert grade_text(ORDERED.format(kind, "d['a'] = d.pop('a')"), task).passed
    report = grade_text(ORDERED.format(kind, "pass"), task)
    assert report.passed == passes
    assert passes or "their order is not" in report.findings[0].message


def test_time_zones_can_be_read():
    work = """
        from datetime import datetime
        from zoneinfo import ZoneInfo
        def hours(zone):
            return datetime(2020, 1, 1, tzinfo=ZoneInfo(zone)).utcoffset().seconds // 3600
    """
    task = exercise(work, "cases: [{call: hours('Asia/Seoul'), returns: 9}]")
    assert grade_text(task.reference.source, task).score == 100
