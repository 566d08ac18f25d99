"""Correct work gets full marks however it is written, and only a search that recurses counts as recursive."""

import pytest
from helpers import REFERENCE, SAMPLES, codes, edited, grade_text, small_maze_assignment, starting_with

from grader import grade
from grader.assignment.exercise import Exercise

LOOP = (SAMPLES / "stack_with_a_decoy.py").read_text().replace("        findMazePath(-1, -1)\n", "")
WITH_SEEN = edited(
    REFERENCE,
    "def findMazePath(x, y):",
    "seen = set()\ndef findMazePath(x, y):\n    return search(x, y)\ndef search(x, y):",
    "maze[x][y] != PATHWAY_COLOUR:\n        return False",
    "maze[x][y] == 1 or (x, y) in seen:\n        return False\n    seen.add((x, y))",
    "if findMazePath(",
    "if search(",
)
ON_A_FLAT_COPY = """
def findMazePath(x, y):
    cells = [value for row in maze for value in row]
    def go(at):
        if cells[at]:
            return False
        cells[at] = 3
        near = [at - N] * (at >= N) + [at + N] * (at < N * N - N) + [at - 1] * (at % N > 0) + [at + 1] * (at % N < N - 1)
        if at == N * N - 1 or any(go(each) for each in near):
            return True
        cells[at] = 2
        return False
    found = go(x * N + y)
    maze[:] = [cells[row * N:row * N + N] for row in range(N)]
    return found
"""
AS_A_GENERATOR = """
def paths(x, y):
    if 0 <= x < N and 0 <= y < N and maze[x][y] == 0:
        maze[x][y] = 3
        if x == y == N - 1:
            yield True
        for a, b in (x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1):
            yield from paths(a, b)
        maze[x][y] = 2
def findMazePath(x, y):
    return next(paths(x, y), False)
"""
AS_IN_JAVA = """
class Maze:
    N = 2
    maze = [[0, 0], [0, 0]]
    LAST = N - 1
    @staticmethod
    def findMazePath(x, y):
        if not (0 <= x < Maze.N and 0 <= y < Maze.N) or Maze.maze[x][y]:
            return False
        Maze.maze[x][y] = 3
        go = Maze.findMazePath
        if x == y == Maze.LAST or go(x + 1, y) or go(x, y + 1) or go(x - 1, y) or go(x, y - 1):
            return True
        Maze.maze[x][y] = 2
        return False
"""
CORRECT = {
    "bare driver": REFERENCE + "print(maze)\nprint(findMazePath(0, 0))\nprint(maze[7][7])\n",
    "driver first asks": "name = input('Name? ')\nprint(name)\n" + REFERENCE,
    "driver exits": "import sys\n" + REFERENCE + "sys.exit(1)\nquit()\n",
    "driver menu that catches everything": REFERENCE + "while True:\n try:\n  input()\n except:\n  pass\n",
    "driver never ends": REFERENCE + "while True:\n    pass\n",
    "driver calls a helper": WITH_SEEN + "print(search(0, 0))\n",
    "driver edits the maze": REFERENCE + "maze[N - 1][N - 1] = 1\nfindMazePath(0, 0)\n",
    "driver sets up": WITH_SEEN.replace("seen = set()", "") + "if __name__ == '__main__':\n seen = set()\n findMazePath(0, 0)",
    "driver calls a helper that colours nothing": ON_A_FLAT_COPY.replace("def findMazePath", "tried = []\ndef once(n):\n tried.append(n)\n return once(n - 1) if n else len(tried)\ndef findMazePath").replace("    cells = [", "    assert once(1) == 2\n    cells = [") + "print(once(3))",
    "driver goes through a decorator": edited(REFERENCE, "def findMazePath", "asked = set()\ndef guard(f):\n def inner(*at):\n  return at not in asked and (asked.add(at) or f(*at))\n return inner\n@guard\ndef findMazePath") + "findMazePath(0, 0)",
    "table made by a recursive helper": "def total(n): return n and n + total(n - 1)\nTHREE = total(2)\n" + edited(REFERENCE, "= PATH_COLOUR\n", "= THREE * total(1)\n"),
    "input, then derived values": REFERENCE.replace("x == N - 1", "x == END") + "if __name__ == '__main__':\n N = int(input())\n END = N - 1\n findMazePath(0, 0)",
    "main reads, then derives": REFERENCE.replace("x == N - 1", "x == END") + "def main():\n global N, END\n size = int(input())\n N = size\n END = N - 1\n findMazePath(0, 0)\nmain()",
    "only a class, given the maze": (SAMPLES / "correct_in_a_class.py").read_text().partition("def findMazePath")[0].replace("walk", "findMazePath"),
    "positions as objects, on a copy": edited(ON_A_FLAT_COPY, "def go(at):", "def go(box):\n        at = box()", "go(each)", "go(lambda: each)", "go(x * N + y)", "go(lambda: x * N + y)"),
    "driver clears the screen": "import os\nos.system('clear')\n" + REFERENCE,
    "driver in a thread": REFERENCE + "import threading\nthreading.Thread(target=findMazePath, args=(0, 0)).start()",
    "maze built row by row": edited(REFERENCE, "maze = [[0, 0], [1, 0]]", "maze = []\nfor _ in 'ab': maze.append([0, 0])"),
    "size read from input": edited(REFERENCE, "N = 2", "N = int(input())"),
    "size from a tuple": edited(REFERENCE, "N = 2", "N, M = 2, 2\nEND = N - 1", "x == N - 1", "x == END"),
    "maze under two names": edited(REFERENCE, "maze = [[", "grid = maze = [[", "maze[x]", "grid[x]"),
    "large table": "table = [[0 for _ in range(300)] for _ in range(300)]\n" + REFERENCE,
    "unused import that is missing": "import numpy_is_not_here\n" + REFERENCE,
    "future import": '"""Doc."""\nfrom __future__ import annotations\n' + edited(REFERENCE, "(x, y):", "(x: Row, y):"),
    "other name": REFERENCE.replace("findMazePath", "findPath"),
    "answers 1 and 0": REFERENCE.replace("True", "1").replace("False", "0"),
    "prints the maze at each call": starting_with("for i in range(N):", " for j in range(N): print(maze[i][j], end=' ')"),
    "draws it twice, cell by cell": "def sign(v): return '.#x*'[v]\n" + starting_with("for _ in 'ab':", " for row in maze: print(*[sign(v) for v in row])"),
    "animates": "import time\n" + starting_with("time.sleep(0.3)"),
    "cached": "import functools\n" + edited(WITH_SEEN, "def findMazePath", "@functools.cache\ndef findMazePath"),
    "catches IndexError": edited(REFERENCE, " or x >= N or y >= N:", ":\n        return False\n    try:\n        maze[x][y]\n    except IndexError:"),
    "deep copies the maze": "import copy\n" + edited(WITH_SEEN, "    return search(x, y)", "    global maze\n    maze = copy.deepcopy(maze)\n    return search(x, y)"),
    "on a flat copy": ON_A_FLAT_COPY,
    "as a generator": AS_A_GENERATOR,
    "as in Java": AS_IN_JAVA,
    "BOM and CRLF": ("\ufeff# 미로\n" + REFERENCE).replace("\n", "\r\n").encode(),
    "declared CP949": ("# coding: cp949\n# 미로\n" + REFERENCE).encode("cp949"),
}  # fmt: skip


@pytest.mark.parametrize("habit", CORRECT)
def test_habit_costs_no_mark(habit):
    report = grade_text(CORRECT[habit])
    assert (report.findings, report.score) == ((), 100)


def test_search_may_live_in_a_helper_module():
    report = grade_text(
        "from solver import findMazePath", files={"solver.py": REFERENCE.encode() + b"findMazePath(0, 0)"}
    )
    assert report.score == 100


def test_helper_packages_beside_the_file_are_found(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/colours.py").write_text("GREEN = 3")
    (tmp_path / "lib/search.py").write_text("from .colours import GREEN\n" + REFERENCE.replace("= 3", "= GREEN"))
    (tmp_path / "work.py").write_text("from lib.search import findMazePath")
    assert grade(tmp_path / "work.py", "maze").score == 100


def with_decoy(definition, call):
    return edited(LOOP, "def findMazePath", f"{definition}\ndef findMazePath", "        r, c = trail[-1]\n", f"        r, c = trail[-1]\n        {call}\n")  # fmt: skip


NOT_RECURSIVE = {
    "plain loop": LOOP,
    "dead code": with_decoy("", "if False: findMazePath(r, c)"),
    "countdown": with_decoy("def down(n): return n and down(n - 1)", "down(len(trail))"),
    "decoy on the cell": with_decoy("def up(r, c): return r > 0 and maze[r][c] < 9 and up(r - 1, c)", "up(r, c)"),
    "sweep": with_decoy("def sweep(a, b): return maze[a // N][a % N] if b - a < 2 else sweep(a, (a + b) // 2) + sweep((a + b) // 2, b)", "len(trail) == 1 and sweep(0, N * N)"),
    "calls itself once": edited(LOOP, "(x, y):", "(x, y, again=True):\n    if again:\n        return findMazePath(x, y, False)"),
    "paints and fills afterwards": edited(LOOP, "def findMazePath(x, y):", "def paint(t):\n if t and not maze[t[0][0]][t[0][1]]:\n  maze[t[0][0]][t[0][1]] = 3\n  paint(t[1:])\ndef fill(r, c):\n if r in range(N) and c in range(N) and not maze[r][c]:\n  maze[r][c] = 2\n  [fill(r + a, c + b) for a, b in ((0, 1), (1, 0), (0, -1), (-1, 0))]\ndef findMazePath(x, y):\n    trail = search([list(row) for row in maze], x, y)\n    paint(trail) if trail else fill(x, y)\n    return bool(trail)\ndef search(maze, x, y):", "return True", "return trail"),
    "only paints the path": edited(with_decoy("def paint(t):\n if t and maze[t[0][0]][t[0][1]]:\n  maze[t[0][0]][t[0][1]] = 3\n  paint(t[1:])", "pass"), "            return True", "            paint(trail)\n            return True"),
}  # fmt: skip


@pytest.mark.parametrize("decoy", NOT_RECURSIVE)
def test_recursion_beside_the_search_does_not_count(decoy):
    report = grade_text(NOT_RECURSIVE[decoy])
    assert (codes(report), report.score) == (["not-recursive"], 85)


@pytest.mark.parametrize("grid", ["000/000/000", "00000/11110/11110/11110/11110", "01111/01111/01111/01111/00000"])
def test_recursion_is_seen_even_if_the_only_maze_has_no_dead_end(grid):
    exercise = Exercise(small_maze_assignment(cases=f'[{{name: only, grid: "{grid}"}}]'))
    for file in SAMPLES.glob("correct_*.py"):
        assert grade_text(file.read_text(), exercise).findings == (), file.name


def test_correct_work_is_traced_only_until_both_sorts_of_maze_have_shown_recursion():
    report = grade_text(REFERENCE)
    assert report.score == 100
    assert [each.case.name for each in report.results if each.run.trace] == ["exercise", "sealed-room"]
