"""What the grader does to a maze file changes no verdict: tracing, and giving it mazes of other sizes."""

import pytest
from helpers import REFERENCE, codes, edited, grade_text, small_maze_assignment, starting_with

from grader.assignment.exercise import Exercise


@pytest.fixture
def small():
    cases = '[{name: a, grid: "0000/0110/0101/0100"}, {name: b, grid: "000/010/000"}, {name: c, grid: "00/11"}]'
    return Exercise(small_maze_assignment(cases=cases))


@pytest.mark.parametrize(
    "line",
    [
        "assert type(maze) is list and type(maze[0]) is list is maze.__class__",
        "assert type(maze)(map(type(maze[0]), maze))[0][0] == maze[0][0]",
        "import marshal; assert marshal.loads(marshal.dumps(maze)) == maze",
        "assert maze[0] is next(iter(maze)) and maze[0][:] == maze[:1][0] and not hasattr(maze, 'position')",
        "maze[0][0] += 0; maze[0] = maze[0]; del maze[0][N:]",
        "cells: list[list[int]] = maze; assert list[int].__args__ == (int,)",
    ],
)
def test_a_traced_maze_is_a_plain_list(small, line):
    report = grade_text(starting_with(line), small)
    assert (report.findings, report.score) == ((), 100)
    assert report.results[0].run.trace


def sized(head, *edits):
    """The reference with a maze of its own, and `size` for N."""
    body = REFERENCE.partition("\n\n")[2].replace("N - 1", "size - 1").replace(">= N", ">= size")
    return f"{head}\n{edited(body, *edits)}"


EIGHT = "size = 8\nmaze = [[0] * 8 for _ in range(8)]"
BOUNDS = "x < 0 or y < 0 or x >= size or y >= size"
FOLLOWS = {
    "plain": sized(EIGHT),
    "after the maze": sized("maze = [[0, 0], [1, 0]]\nsize = 2"),
    "beside an unused N": sized("N = 8\n" + EIGHT),
    "maze made from it, row by row": sized("size = 5\nmaze = []\nfor _ in range(size): maze.append([0] * size)"),
    "through a derived name": sized(EIGHT + "\nlast = size - 1", "size - 1", "last", ">= size", "> last"),
    "in a helper": sized(EIGHT + "\ndef on(i, side): return i in range(side)", BOUNDS, "not (on(x, size) and on(y, size))", "x == size - 1 and y == size - 1", "x + y == 2 * len(maze) - 2"),
    "in a class": sized("class Setup:\n size = 6\n maze = [[0] * 6] * 6", "size", "Setup.size"),
    "as large as a colour": sized("size = 3\nmaze = [[0] * 3] * 3"),
    "beside a colour in a variable": sized("size = 3\nmaze = [[0] * 3] * 3", "if maze[x][y] != PATHWAY_COLOUR", "here = maze[x][y]\n    if 0 < here <= PATH_COLOUR"),
    "beside a count of directions": sized("size = WAYS = 4\nmaze = [[0] * 4] * 4\nSTEPS = (0, 1), (1, 0), (0, -1), (-1, 0)", "for next_x, next_y in ((x - 1, y), (x, y + 1), (x + 1, y), (x, y - 1)):", "for d in range(WAYS):\n        next_x, next_y = x + STEPS[d][0], y + STEPS[d][1]"),
}  # fmt: skip


@pytest.mark.parametrize("style", FOLLOWS)
def test_a_size_under_another_name_follows_the_case(small, style):
    report = grade_text(FOLLOWS[style], small)
    assert (report.findings, report.score) == ((), 100)


@pytest.mark.parametrize("source", [sized(EIGHT, "size", "8"), sized("size = 8\nmaze = [[0]]")])
def test_a_literal_or_a_number_that_is_not_the_size_of_the_own_maze_stays(source):
    assert codes(grade_text(source)) == ["hard-coded-size"]


@pytest.mark.parametrize(
    "call", ["findMazePath(x, y)", "findMazePath(x + 1, y)", "maze[0][0] < 9 and findMazePath(x, y)"]
)
def test_calling_itself_for_ever_earns_no_recursion_points(small, call):
    report = grade_text(f"def findMazePath(x, y):\n    return {call}", small)
    assert report.score == 0


def test_a_search_that_only_forgets_to_mark_keeps_its_recursion_points(small):
    report = grade_text(edited(REFERENCE, "    maze[x][y] = PATH_COLOUR\n", ""), small)
    assert [each.score for each in report.criteria if each.name == "recursion"] == [15]
