import shutil

import pytest
import yaml
from helpers import REFERENCE, SAMPLES, bundled, codes, edited, grade_text, need

EXPECTED = yaml.safe_load((SAMPLES / "expected.yaml").read_text())


def test_every_sample_is_labelled():
    assert {file.name for file in SAMPLES.iterdir() if file.is_file()} - {"expected.yaml"} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_gets_its_finding(name):
    need(name.endswith(".py") or shutil.which("javac"), "no JDK on PATH")
    report, label = grade_text((SAMPLES / name).read_bytes(), name=name), EXPECTED[name]
    if label == "passes":
        assert (report.findings, report.score) == ((), 100)
        return
    first = report.findings[0]
    assert (first.code, first.line) == (label["finding"], label.get("line", first.line))
    assert report.score < 100
    assert first.title and first.message and first.next_step
    if first.case:
        grid = report.example.result.case.data
        assert len(grid) <= 5
        assert grid not in [case.data for case in bundled("maze").cases if case.hidden]


def test_a_mistake_that_no_probe_shows_is_shrunk_from_a_public_case():
    tires = edited(REFERENCE, "N - 1 and y == N - 1:", "N - 1 and y == N - 1 or x == 5 and y == 1:")
    first, second = grade_text(tires), grade_text(tires)
    assert codes(first) == ["wrong-exit"]
    assert len(first.example.result.case.data) == 6
    assert first.example == second.example


def test_a_separate_slip_is_named_after_the_root_cause():
    source = edited((SAMPLES / "leaves_the_exit_open.py").read_text(), "(-1, 0), ", "")
    assert codes(grade_text(source)) == ["missing-direction", "exit-not-coloured"]


def test_a_search_of_its_own_grid_is_told_so():
    [finding] = grade_text(REFERENCE.replace("maze", "grid").replace("N", "SIZE")).findings
    assert "never reads `maze`" in finding.message


RETURNS_A_TRAIL = """
def trail(x, y, seen):
    if x in range(N) and y in range(N) and not maze[x][y] and (x, y) not in seen:
        if x + y == 2 * N - 2:
            return []
        for step in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if (onward := trail(*step, seen | {(x, y)})) is not None:
                return [(x, y), *onward]
        maze[x][y] = 2
def findMazePath(x, y):
    found = trail(x, y, set())
    for x, y in found or ():
        maze[x][y] = 3
    return found is not None
"""
OTHER_STYLES = {
    "through-wall": "seen = set()\n" + edited(REFERENCE, "maze[x][y] != PATHWAY_COLOUR:\n        return False", "(x, y) in seen:\n        return False\n    seen.add((x, y))"),
    "walled-exit": edited(REFERENCE, "        if findMazePath(", "        if next_x == next_y == N - 1:\n            maze[-1][-1] = 3\n            return True\n        if findMazePath("),
    "missing-bounds-check": edited(REFERENCE, "findMazePath(next_x, next_y)", "findMazePath(next_x % N, next_y % N)"),
    "maze-not-coloured": edited((SAMPLES / "correct_tests_before_calling.py").read_text(), "    def explore", "    maze = [row[:] for row in globals()['maze']]\n    def explore"),
    "illegal-move": edited(REFERENCE, "next_x, next_y in ((x - 1, y), (x, y + 1), (x + 1, y), (x, y - 1)):", "a, b in ((-1, 0), (0, 1), (1, 0), (0, -1)):\n        next_x, next_y = x, y = x + a, y + b"),
    "wrong-answer": edited(REFERENCE, "if findMazePath(next_x, next_y):", "if findMazePath:"),
    "exit-not-coloured": RETURNS_A_TRAIL,
}  # fmt: skip


@pytest.mark.parametrize("code", OTHER_STYLES)
def test_the_same_mistake_in_another_style(code):
    assert codes(grade_text(OTHER_STYLES[code])) == [code]
