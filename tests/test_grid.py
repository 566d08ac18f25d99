"""The `grid` keys of a function exercise."""

import pytest
from exercises import exercise
from helpers import ROOT, bundled, codes, edited, grade_text

from grader.errors import AssignmentError
from grader.kinds.grid.pieces import placed_cells

BLOB = (ROOT / "reference/count-cells.py").read_text()
FILL = """
def fill(picture, row, col):
    if row < 0 or col < 0 or row >= len(picture) or col >= len(picture[0]):
        return
    if picture[row][col] != ".":
        return
    picture[row][col] = "o"
    for down, right in (0, 1), (1, 0), (0, -1), (-1, 0):
        fill(picture, row + down, col + right)
"""
FILL_KEYS = """
grid: {argument: 1, walls: ["#"], moves: 4}
compare: [arguments]
cases:
  - call: fill([[".", ".", "#", "."], ["#", ".", "#", "."], [".", "#", ".", "."]], 1, 1)
  - call: fill([[".", "."], [".", "."]], 0, 0)
  - call: fill([], 0, 0)
"""


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ('    picture[row][col] = "o"', "", "missing-visited-mark", 9),
        ("row < 0 or col < 0 or ", "", "missing-bounds-check", 5),
        ("row >= len", "row > len", "missing-bounds-check", 5),
        ('!= "."', '== "o"', "through-wall", 9),
        ("(-1, 0):", "(-1, 0), (1, 1):", "illegal-move", 9),
        (", (-1, 0):", ":", "missing-direction", 9),
    ],
)
def test_an_instructors_grid_gets_the_codes_of_a_search(old, new, code, line):
    first = grade_text(edited(FILL, old, new), exercise(FILL, FILL_KEYS)).findings[0]
    assert (first.code, first.line) == (code, line)


def test_a_blob_that_is_never_marked_is_told_so():
    assert (
        codes(grade_text(edited(BLOB, "    grid[x][y] = 0\n", ""), bundled("count-cells")))[0] == "missing-visited-mark"
    )


def test_a_mistake_that_is_not_in_the_search_gets_the_usual_diagnosis():
    [finding] = grade_text(edited(BLOB, "1 + sum", "2 + sum"), bundled("count-cells")).findings
    assert finding.code in ("wrong-answer", "wrong-combination")


@pytest.mark.parametrize(
    ("old", "new", "undone"),
    [("    maze[x][y] = 0\n", "", False), ("maze[x][y] = 0", "maze[x][y] == 0", False), ("return 1", "return 2", True)],
)
def test_a_mark_that_stays_is_named_only_when_it_stays(old, new, undone):
    source = edited((ROOT / "reference/maze-paths.py").read_text(), old, new)
    assert (codes(grade_text(source, bundled("maze-paths"))) == ["missing-undo"]) != undone


def test_a_size_under_another_name_follows_the_grid():
    assert grade_text(BLOB.replace("N", "side"), bundled("count-cells")).score == 100


@pytest.mark.parametrize(
    "keys", ["{variable: picture}", "{argument: 2}", "{argument: 1, variable: a}", "{argument: 1, moves: 6}"]
)
def test_a_grid_that_no_case_has_is_refused_with_its_line(keys):
    with pytest.raises(AssignmentError, match=r"task\.yaml:5: "):
        exercise(FILL, f'grid: {keys}\ncases:\n  - call: fill([["."]], 0, 0)')


SAFE = "def safe(cols, c): return all(o != c and abs(o - c) != len(cols) - r for r, o in enumerate(cols))\n"
QUEENS = {
    "a tuple": (ROOT / "reference/n-queens.py").read_text(),
    "sets": (ROOT / "submissions/n-queens/correct_with_sets.py").read_text(),
    "an array from 1": SAFE + """
def countQueens(n):
    cols = [0] * (n + 1)
    def go(level):
        total = int(level == n)
        for c in range(1, n + 1):
            if level < n and safe(cols[1:level + 1], c):
                cols[level + 1] = c
                total += go(level + 1)
        return total
    return go(0)""",
    "a board": SAFE + """
def countQueens(n):
    board = [[0] * n for _ in range(n)]
    def go(row):
        total = int(row == n)
        for c in range(n):
            if row < n and safe([each.index(1) for each in board[:row]], c):
                board[row][c] = 1
                total += go(row + 1)
                board[row][c] = 0
        return total
    return go(0)""",
    "bits": """
def countQueens(n, left=0, cols=0, right=0):
    free = [1 << c for c in range(n) if not (left | cols | right) >> c & 1]
    return (cols == 2**n - 1) + sum(countQueens(n, (left | b) << 1, cols | b, (right | b) >> 1) for b in free)""",
}  # fmt: skip


@pytest.mark.parametrize("style", QUEENS)
def test_queens_are_found_however_the_board_is_kept(style):
    task = exercise(QUEENS["a tuple"], "grid: {argument: 1, piece: Q}\ncases: [{call: countQueens(4)}]")
    [result] = grade_text(QUEENS[style], task).results
    cells = list(placed_cells(result.run, 4).values())
    assert result.passed
    assert cells[:8] == [(0, 0), (1, 2), (1, 3), (2, 1), (0, 1), (1, 3), (2, 0), (3, 2)]
