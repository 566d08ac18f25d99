import shutil

import pytest
import yaml
from helpers import REFERENCE, SAMPLES, bundled, codes, edited, grade_text, need, small_maze_assignment

from grader.assignment.exercise import Exercise
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.grading.opening import open_work
from grader.kinds.maze import root_cause

EXPECTED = yaml.safe_load((SAMPLES / "expected.yaml").read_text())
# These get the line of their label from the search for a fix, which test_bank_bundled.py runs.
LINE_BEFORE_THE_SEARCH = {
    "colours_a_copy.py": None,
    "counts_the_wrong_way.py": None,
    "never_goes_up.py": None,
    "never_marks.py": 20,
    "swaps_the_colours.py": None,
}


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
    assert (first.code, first.line) == (label["finding"], LINE_BEFORE_THE_SEARCH.get(name, label["line"]))
    assert report.score < 100
    assert first.title and first.message and first.next_step
    if first.case:
        grid = report.example.result.case.data
        assert len(grid) <= 5
        assert grid not in [case.data for case in bundled("maze").cases if case.hidden]


def test_the_verdict_is_final_and_comes_before_the_search_for_a_cause(monkeypatch):
    events, search = [], root_cause.RootCauseSearch
    monkeypatch.setattr(root_cause, "RootCauseSearch", lambda *args: events.append("search") or search(*args))
    work = open_work(SAMPLES / "never_goes_up.py", "maze")
    events.append(score_submission(*work))
    report = explain(*work, events[0])
    verdict, after = events
    assert (verdict.passed, verdict.criteria, after) == (False, report.criteria, "search")
    assert codes(report) == ["missing-direction"]


def test_a_mistake_that_no_probe_shows_is_shrunk_from_a_public_case():
    tires = edited(REFERENCE, "N - 1 and y == N - 1:", "N - 1 and y == N - 1 or x == 5 and y == 1:")
    first, second = grade_text(tires), grade_text(tires)
    assert codes(first) == ["wrong-exit"]
    assert len(first.example.result.case.data) == 6
    assert first.example == second.example


def test_a_separate_slip_is_named_after_the_root_cause():
    source = edited((SAMPLES / "leaves_the_exit_open.py").read_text(), "(-1, 0), ", "")
    assert codes(grade_text(source)) == ["missing-direction", "exit-not-coloured"]


@pytest.mark.parametrize(
    ("edits", "found"),
    [
        (("x < 0 or y < 0 or x >= N or y >= N", "0 <= x < N and 0 <= y < N"), [("wrong-base-case", 11)]),
        (("!= PATHWAY_COLOUR", '!= "."'), [("wrong-base-case", 13)]),
        (("PATHWAY_COLOUR:\n        return False", "PATHWAY_COLOUR:\n        return True"), [("wrong-base-case", 14)]),
        (("BLOCKED_COLOUR\n    return False", "BLOCKED_COLOUR\n    return True"), [("wrong-combination", 22)]),
        (("maze[x][y] = PATH_", "maze[y][x] = PATH_"), [("missing-visited-mark", 15)]),
        (("= 2\nPATH_COLOUR = 3", "= 3\nPATH_COLOUR = 2", "N - 1:\n", "N - 1:\n        maze[x][y] = 0\n"), [("colours-swapped", None), ("exit-not-coloured", 18)]),
    ],
)  # fmt: skip
def test_a_wrong_guard_or_mark_is_found_on_its_own_line(edits, found):
    report = grade_text(edited(REFERENCE, *edits))
    assert codes(report) == [code for code, _line in found]
    assert all(line in (None, each.line) for each, (_code, line) in zip(report.findings, found, strict=True))
    assert not report.example.result.case.hidden


def test_a_mistake_that_only_hidden_cases_show_gets_a_maze_of_our_own():
    hides = Exercise(
        small_maze_assignment(cases="[{name: a, grid: 00/00}, {name: b, hidden: true, generate: {size: 6, seed: 1}}]")
    )
    report = grade_text(edited(REFERENCE, "y >= N:", "y >= N or N == 6 and x == 3:"), hides)
    assert [result.passed for result in report.results] == [True, False]
    assert report.example.rerun[0] == "--maze" and report.example.result.case.data != hides.cases[1].data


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
