# Made-up student work.
N = 4
maze = [[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
OPEN, WALL, DEAD, PATH = 0, 1, 2, 3


class Solver:
    def __init__(self, grid):
        self.grid = [row[:] for row in grid]
        self.last = len(grid) - 1

    def free(self, r, c):
        return 0 <= r <= self.last and 0 <= c <= self.last and self.grid[r][c] == OPEN

    def walk(self, r, c):
        if not self.free(r, c):
            return False
        self.grid[r][c] = PATH
        if r == self.last and c == self.last:
            return True
        if self.walk(r, c + 1) or self.walk(r + 1, c) or self.walk(r, c - 1) or self.walk(r - 1, c):
            return True
        self.grid[r][c] = DEAD
        return False


def findMazePath(x, y):
    return Solver(maze).walk(x, y)
