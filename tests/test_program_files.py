"""Programs with arguments, input files, written files and a tolerance."""

import pytest
from exercises import exercise
from helpers import edited, grade_text

from grader import AssignmentError
from grader.kinds.printed import TextComparison

MEAN = """
import sys
numbers = [float(word) for word in open(sys.argv[1]).read().split()]
mean = sum(numbers) / len(numbers)
print(len(numbers), "numbers, mean", mean)
out = open(sys.argv[2], "w")
out.write(f"mean={mean}\\n")
"""
KEYS = """
tolerance: 1e-3
writes: [out.txt]
cases:
  - {args: [in.txt, out.txt], files: {in.txt: 1 2 2}}
  - {args: "'my data.txt' out.txt", files: [my data.txt]}
  - args: [in.txt, out.txt]
    files: {in.txt: "{xs}"}
    generate: {seed: 1, values: {xs: "list(int(1, 9), 7)"}}
"""


@pytest.fixture
def task():
    return exercise(MEAN, KEYS, "program", **{"my data_txt": "10 20 25"})


def test_numbers_may_differ_within_the_tolerance(task):
    assert grade_text(edited(MEAN, "sum(numbers) / len(numbers)", "round(sum(numbers) / len(numbers), 4)"), task).passed


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{mean}", "{mean:.1f}", "Line 1 of the file `out.txt` should be `mean=1.66"),
        ("sys.argv[2]", "'other.txt'", "`out.txt` was not written"),
        ("print(len(numbers)", "print(len(numbers) + 1", "Line 1 of the output"),
    ],
)
def test_a_wrong_file_or_number_fails(task, old, new, words):
    report = grade_text(edited(MEAN, old, new), task)
    assert not report.results[0].passed and words in next(iter(report.results[0].faults.values()))


def test_a_file_that_the_reference_does_not_write_is_the_authors_mistake():
    with pytest.raises(AssignmentError, match="not written"):
        _ = exercise("print(1)", "cases: [writes: [out.txt]]", "program").expected


@pytest.mark.parametrize(
    ("wanted", "got", "alike"),
    [("x=0.333", "x=0.3333", True), ("2.0", "2", True), ("-0.0", "0.0", True), ("1e-3", "0.001", True), (".5", "0.5", True),
     ("10000", "10001", False), ("1.0", "-1.0", False), ("a 1.0", "b 1.0", False), ("1.0", "1.0 1.0", False)],
)  # fmt: skip
def test_the_tolerance_is_for_numbers_alone(wanted, got, alike):
    assert TextComparison(tolerance=1e-3).same(wanted, got) == alike
