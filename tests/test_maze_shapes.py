"""Mazes that are rectangles, are made of characters, have their own start and exit, or are passed in."""

import shutil
from functools import partial
from pathlib import Path

import pytest
from exercises import exercise
from helpers import REFERENCE, codes, edited, grade_text, need

from grader.cli import main
from grader.errors import AssignmentError

maze = partial(exercise, kind="maze")

WIDE = edited(REFERENCE, "y >= N", "y >= M", "y == N - 1", "y == M - 1")
WIDE_KEYS = """
shape: rectangle
cases:
  - {name: wide, grid: 00010/01000}
  - {name: tall, grid: 00/10/00/01/00}
  - {name: shut, grid: 000001/000010}
  - {name: drawn, generate: {size: [5, 9], seed: 1}}
"""
MARKED = """
def solve(grid, row, col):
    if grid[row][col] == "E":
        return True
    if grid[row][col] not in " S":
        return False
    grid[row][col] = "*"
    for down, right in (0, 1), (1, 0), (0, -1), (-1, 0):
        if solve(grid, row + down, col + right):
            return True
    grid[row][col] = "."
    return False
"""
MARKED_KEYS = """
function: solve
shape: rectangle
colours: {pathway: " ", wall: "#", blocked: ".", path: "*", start: S, exit: E}
arguments: {grid: maze, row: start_row, col: start_column}
cases:
  - name: rooms
    grid: |
      #########
      #E#   # #
      # # #   #
      #   #S# #
      #########
  - name: shut
    grid: |
      #######
      #S  #E#
      #   ###
      #   # #
      #######
"""
MARKED_JAVA = """
public class Walk {
    static boolean solve(char[][] grid, int row, int col) {
        if (grid[row][col] == 'E') return true;
        if (grid[row][col] != ' ' && grid[row][col] != 'S') return false;
        grid[row][col] = '*';
        if (solve(grid, row + 1, col) || solve(grid, row - 1, col) || solve(grid, row, col + 1) || solve(grid, row, col - 1)) return true;
        grid[row][col] = '.';
        return false;
    }
}
"""
TOLD = edited(REFERENCE, "x == N - 1 and y == N - 1", "(x, y) == (GOAL_X, GOAL_Y)")
TOLD_KEYS = """
globals: {maze: maze, N: rows, GOAL_X: exit_row, GOAL_Y: exit_column}
cases:
  - {name: inward, grid: S0000/11110/00E10/01110/00000}
  - {name: back, grid: 0000/0110/0000/0100, start: [-1, -1], exit: [0, 1]}
  - {name: shut, grid: E100/1000/00S0/0000}
"""
UPWARD = edited(REFERENCE, "x == N - 1 and", "x == 0 and")
UPWARD_KEYS = (
    "start: [-1, 0]\nexit: [0, -1]\ncases: [{name: a, grid: 0000/0110/0010/1010}, {name: b, grid: 0000/0110/0010/0010}]"
)
SHAPES = {"wide": (WIDE, WIDE_KEYS), "marked": (MARKED, MARKED_KEYS), "told": (TOLD, TOLD_KEYS), "upward": (UPWARD, UPWARD_KEYS)}  # fmt: skip


@pytest.mark.parametrize(
    ("shape", "old", "new"),
    [
        ("wide", "(x - 1, y), (x, y + 1)", "(x, y + 1), (x - 1, y)"),
        ("marked", '"E":\n', '"E":\n        grid[row][col] = "*"\n'),
        ("marked", "    return False\n    grid", "    return False\n    assert type(grid) is list\n    grid"),
        ("told", "(x + 1, y), (x, y - 1)", "(x, y - 1), (x + 1, y)"),
        ("upward", "(x + 1, y), (x, y - 1)", "(x, y - 1), (x + 1, y)"),
    ],
)
def test_other_correct_work_passes(shape, old, new):
    reference, keys = SHAPES[shape]
    report = grade_text(edited(reference, old, new), maze(reference, keys))
    assert (report.findings, report.score) == ((), 100)


def test_own_names_for_rows_and_columns_follow_their_own_axes():
    own = "maze = [[0, 0], [0, 0]]\nwidth = height = 2\n" + WIDE.partition("\n\n")[2]
    own = edited(own, ">= N", ">= height", "N - 1", "height - 1", ">= M", ">= width", "M - 1", "width - 1")
    assert grade_text(own, maze(WIDE, WIDE_KEYS)).score == 100


@pytest.mark.parametrize(
    ("shape", "old", "new", "code"),
    [
        ("wide", "y >= M", "y >= N", "missing-bounds-check"),
        ("wide", ", (x, y - 1)", "", "missing-direction"),
        ("marked", '    grid[row][col] = "*"\n', "", "missing-visited-mark"),
        ("marked", '    grid[row][col] = "."\n', "", "dead-end-not-blocked"),
        ("marked", '= "."', '= " "', "dead-end-reopened"),
        ("told", "(GOAL_X, GOAL_Y)", "(N - 1, N - 1)", "wrong-exit"),
        ("upward", "x == 0 and", "x == N - 1 and", "wrong-exit"),
    ],
)
def test_a_mistake_is_shown_on_a_small_maze_that_keeps_to_the_task(shape, old, new, code):
    reference, keys = SHAPES[shape]
    task = maze(reference, keys)
    Path("work.py").write_text(edited(reference, old, new))
    report = grade_text(Path("work.py").read_text(), task)
    grid = report.example.result.case.data
    assert codes(report)[0] == code and max(len(grid), len(grid[0])) <= 4
    assert main(["trace", "work.py", "-a", "task.yaml", *report.example.rerun]) == 1
    assert main(["trace", "solution.py", "-a", "task.yaml", *report.example.rerun]) == 0


def test_shrinking_keeps_the_wall_and_both_marks():
    task = maze(MARKED, MARKED_KEYS)
    report = grade_text(
        edited(MARKED, '== "E":', '== "E" or (col, len(grid)) == (6, 5) and grid[row][col] == " ":'), task
    )
    rows = task.assignment.format_maze(report.example.result.case.data).split("/")
    assert codes(report) == ["wrong-exit"]
    assert len(rows[0]) < 9 and {row[0] + row[-1] for row in rows} == {"##"} and set(rows[0] + rows[-1]) == {"#"}
    assert sorted(set("".join(rows))) == sorted(" #SE")


def test_java_gets_a_grid_of_chars_as_an_argument():
    need(shutil.which("javac"), "no JDK on PATH")
    task = maze(MARKED, MARKED_KEYS)
    assert grade_text(MARKED_JAVA, task, "Walk.java").score == 100
    reopens = grade_text(edited(MARKED_JAVA, "= '.'", "= ' '"), task, "Walk.java").findings[0]
    assert (reopens.code, reopens.line) == ("dead-end-reopened", 8)


@pytest.mark.parametrize("shape", ["marked", "told"])
def test_a_stub_runs_on_the_first_public_maze(shape):
    reference, keys = SHAPES[shape]
    task = maze(reference, keys)
    stub = task.stub(task.language)
    assert codes(grade_text(stub, task)) == ["not-implemented"]
    tried = []
    exec(
        edited(stub, "raise NotImplementedError", "tried.append((locals(), globals()))"),
        {"__name__": "__main__", "tried": tried},
    )
    [(arguments, variables)], call = tried, task.cases[0].call
    assert tuple(arguments.values()) == call.args and {name: variables[name] for name in call.globals} == call.globals


def test_a_java_stub_compiles_with_its_maze():
    need(shutil.which("javac"), "no JDK on PATH")
    reference = edited(MARKED, "(grid, ", "(", "grid[", "maze[")
    task = maze(reference, edited(MARKED_KEYS, "arguments: {grid: maze, ", "arguments: {").replace("#", "'"))
    stub = task.stub(task.registry.languages["java"])
    assert grade_text(stub, task, "Task.java").results[0].run.stop.reason == "unimplemented"
    assert "static int M = 9;" in stub and "solve(3, 5)" in stub and "{'\\'', 'E', '\\''," in stub


def test_a_stub_shows_no_hidden_maze():
    task = maze(REFERENCE, "cases: [{name: a, hidden: true, grid: 011/001/100}]")
    assert all("0, 1, 1" not in task.stub(language) for language in task.registry.languages.values())


@pytest.mark.parametrize(
    ("keys", "line", "words"),
    [
        ("cases:\n- name: a\n  grid: 000/000", 7, "make it square"),
        ("cases:\n- name: a\n  generate: {size: [3, 4], seed: 1}", 7, "shape: rectangle"),
        ("cases:\n- name: a\n  grid: 0E/00", 7, "not told where `exit` is"),
        ("cases:\n- name: a\n  grid: |\n    S0\n    S0", 9, "more than one S"),
        ("start: [4, 0]\ncases:\n- name: a\n  grid: 00/00", 8, "outside"),
        ("colours: {exit: 9}\ncases:\n- name: a\n  grid: 00/01", 8, "two open cells"),
        ("colours: {wall: '#'}\ncases: [{name: a, grid: 00/00}]", 5, "all as characters"),
        ("globals: {N: rows}\ncases: [{name: a, grid: 00/00}]", 5, "exactly one name"),
    ],
)
def test_a_mistake_in_the_assignment_gets_its_line(keys, line, words):
    with pytest.raises(AssignmentError, match=f"task.yaml:{line}: .*{words}"):
        maze(REFERENCE, keys)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949", "cp1252"])
def test_a_maze_file_as_windows_saves_it(encoding, capsys):
    wall = "×" if encoding == "cp1252" else "■"
    maze(MARKED.replace("#", wall), MARKED_KEYS.replace("#", wall))
    Path("mine.txt").write_bytes("#####\r\n#S E#\r\n#####\r\n\r\n".replace("#", wall).encode(encoding))
    assert main(["trace", "solution.py", "-a", "task.yaml", "--maze", "mine.txt"]) == 0
    assert " 1 # S . E #" in capsys.readouterr().out
