"""A mistake in any file of a project is named with that file and its own line."""

import shutil
from pathlib import Path

import pytest
from helpers import edited, need

import grader
from grader.feedback.data import as_data

MAIN = """from parts.weights import weight


def total(xs):
    if not xs:
        return 0
    return weight(xs[0]) + total(xs[1:])
"""
WEIGHTS = """# How much an item weighs.
FACTOR = 3


def steps(n):
    if n == 0:
        return 0
    return 1 + steps(n - 1)


def weight(x):
    heavy = steps(x) * FACTOR
    return heavy
"""
KEYS = {
    "function": "cases: [call: 'total([1, 2])', call: 'total([4, 0, 5])', call: 'total([])']",
    "tests": "tests: [test_total.py]",
}
SUITE = "from main import total\n" + "".join(
    f"\ndef test_{n}():\n    assert total({list(range(n))}) == {3 * sum(range(n))}\n" for n in (0, 3, 5)
)


def graded(kind, weights, extra=""):
    for folder, text in (("solution", WEIGHTS), ("work", weights)):
        Path(folder, "parts").mkdir(parents=True)
        Path(folder, "main.py").write_text(MAIN)
        if text:
            Path(folder, "parts/weights.py").write_text(text)
    Path("test_total.py").write_text(SUITE)
    Path("task.yaml").write_text(f"format: 1\ntitle: T\nkind: {kind}\nreference: solution\n{KEYS[kind]}\n{extra}")
    return grader.grade("work", "task.yaml")


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("    return heavy", "    heavy", "missing-return", 13),
        ("n - 1", "n", "infinite-recursion", 8),
        ("* FACTOR", "* [FACTOR][x]", "exception", 12),
        ("def weight(x):", "def weight(x)", "syntax-error", 11),
    ],
)
def test_what_a_run_shows_is_placed_in_its_file(kind, old, new, code, line):
    report = graded(kind, edited(WEIGHTS, old, new))
    first = report.findings[0]
    assert (first.code, first.file, first.line) == (code, "parts/weights.py", line)
    assert "100000" not in repr(first) and "parts/weights.py" in as_data(report)["findings"][0]["message"]


@pytest.mark.parametrize("kind", KEYS)
def test_a_wrong_answer_from_a_helper_is_not_pinned_on_its_caller(kind):
    first = graded(kind, edited(WEIGHTS, "* FACTOR", "+ FACTOR")).findings[0]
    assert (first.code, first.line) == ("wrong-answer", None)


@pytest.mark.parametrize("kind", KEYS)
def test_the_fix_is_in_the_file_with_the_mistake(kind, search_for_fixes):
    first = graded(kind, edited(WEIGHTS, "* FACTOR", "+ FACTOR"), "hints: fix").findings[0]
    assert (first.file, first.line) == ("parts/weights.py", 12)
    assert (first.fix.file, first.fix.lines, first.fix.source) == ("parts/weights.py", (12,), WEIGHTS)


@pytest.mark.parametrize("kind", KEYS)
def test_a_missing_file_is_named(kind):
    first = graded(kind, "").findings[0]
    assert (first.code, first.line) == ("file-missing", None) and "`parts/weights.py`" in first.message


def test_a_method_that_calls_a_lists_method_of_its_name_is_not_taken_for_recursion(search_for_fixes):
    bag = "class Bag:\n    def __init__(self):\n        self.items = [1]\n\n    def remove(self, x):\n"
    bag += (
        "        if x not in self.items:\n            return False\n        self.items.remove(x)\n        return True\n"
    )
    Path("bag.py").write_text(bag)
    Path("work.py").write_text(edited(bag, "False", "True"))
    cases = "cases: [call: 'Bag().remove(1)', call: 'Bag().remove(2)']"
    Path("task.yaml").write_text(f"format: 1\ntitle: T\nkind: function\nreference: bag.py\n{cases}")
    first = grader.grade("work.py", "task.yaml").findings[0]
    assert (first.code, first.line) == ("wrong-answer", 7)


JAVA = {
    "Total.java": "public class Total {\n    static int total(int n) {\n        return n + Weights.weight(n);\n    }\n}\n",
    "Weights.java": "class Weights {\n    static int weight(int n) {\n\n        return n * 3;\n    }\n}\n",
}


def test_a_java_fix_is_in_the_file_with_the_mistake(search_for_fixes):
    need(shutil.which("javac"), "no JDK is on PATH")
    for folder, sign in (("solution", "*"), ("work", "/")):
        Path(folder).mkdir()
        for name, text in JAVA.items():
            Path(folder, name).write_text(text.replace("*", sign))
    keys = "cases: [call: total(1), call: total(7), call: total(0)]"
    Path("task.yaml").write_text(f"format: 1\ntitle: T\nkind: function\nreference: solution\n{keys}")
    first = grader.grade("work", "task.yaml").findings[0]
    assert (first.file, first.line, first.fix.file) == ("Weights.java", 4, "Weights.java")
