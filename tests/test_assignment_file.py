from pathlib import Path

import pytest
from helpers import REFERENCE, edited, grade_text

from grader import AssignmentError
from grader.assignment.exercise import Exercise

GOOD = """format: 1
kind: maze
title: 미로
reference: solution.py
limits:
  seconds: 2
cases:
  - name: one
    grid: |
      001
      101
      100
"""
GRID = "|\n      001\n      101\n      100"


def load(text):
    Path("solution.py").write_text(REFERENCE)
    Path("a.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Exercise(Path("a.yaml"))


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ("limits:", "limts:", 5, "Did you mean `limits`?"),
        ("seconds", "Seconds", 6, "Did you mean `seconds`?"),
        ("    grid", "    grud", 9, "Did you mean `grid`?"),
        ("seconds: 2", "seconds: two", 6, "must be a whole number, not text"),
        ("seconds: 2", "seconds: 0", 6, "at least 1"),
        ("      101\n", "      10\n", 11, "This row has 2 cells, the others 3"),
        ("      101\n", "", 10, "make it square"),
        ("      101\n", "      1x1\n", 11, "Use 0 for an open cell"),
        (GRID, "\n      - 001\n      - 1011\n      - 100", 11, "This row has 4 cells"),
        ("limits:", "title: Again\nlimits:", 5, "already set on line 3"),
        ("solution.py", "absent.py", 4, "There is no file absent.py"),
        ("kind: maze", "kind: mase", 2, "Did you mean `maze`?"),
        ("format: 1", "format: 2", 1, "`format` must be 1"),
        ("title: 미로\n", "", 1, "`title` is missing"),
        ("limits:", "files: {a/b.txt: x}\nlimits:", 5, "not written as `files` needs"),
        ("limits:", "order: sorted\nlimits:", 5, "must be any or exact"),
        ("limits:", "colours: {path: 2}\nlimits:", 5, "a value of its own"),
        ("limits:", "checks: [{name: recursoin}]\nlimits:", 5, "Did you mean `recursion`?"),
        ("  seconds", "\tseconds", 6, "Indent with spaces"),
        ("cases:\n", "cases:\n  - {name: one, grid: '0'}\n", 9, "Rename one"),
        ("cases:\n", "cases:\n  - {name: two}\n", 8, "either `grid` or `generate`"),
        ("title: 미로", "title: !!python/object/apply:os.mkdir [ran]", 3, "plain data"),
        ("title: 미로", "title: " + "[" * 200 + "]" * 200, 3, "nested more than"),
        ("title: 미로", "title: &a [*a]", 3, "Aliases expand"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_gives_file_line_and_fix(old, new, line, advice):
    with pytest.raises(AssignmentError) as caught:
        load(edited(GOOD, old, new))
    assert str(caught.value).startswith(f"a.yaml:{line}: ")
    assert advice in str(caught.value)
    assert not Path("ran").exists()


def test_an_alias_bomb_is_refused():
    levels = "".join(f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]\n" for n in range(12))
    with pytest.raises(AssignmentError, match="Aliases expand"):
        load("k0: &k0 x\n" + levels)


def test_a_control_character_is_named_with_its_line():
    with pytest.raises(AssignmentError, match=r"a\.yaml:4: .*U\+0007"):
        load(edited(GOOD, "solution.py", "solution\a.py"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GOOD.replace("\n", "\r\n"),
        GOOD.encode("utf-16"),
        GOOD.encode("cp949"),
        edited(GOOD, GRID, "[001, 101, 100]"),
        edited(GOOD, GRID, "[[0, 0, 1], [1, 0, 1], [1, 0, 0]]"),
        edited(GOOD, GRID, "001 101 100"),
        edited(GOOD, GRID, "|\n      0 0 1\n\n      1, 0, 1\n      1\t0\t0"),
    ],
    ids=range(7),
)
def test_other_ways_to_save_or_type_it_mean_the_same(text):
    assert load(text).cases == load(GOOD).cases


def test_a_wrong_reference_is_the_assignments_mistake():
    load(GOOD)
    Path("solution.py").write_text(REFERENCE.replace("return True", "return False"))
    with pytest.raises(AssignmentError, match=r"a\.yaml:4: The reference fails the case `one`"):
        grade_text(REFERENCE, Exercise(Path("a.yaml")))
