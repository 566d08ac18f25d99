# Made-up student work.
N = 4
maze = [[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
OPEN, WALL, DEAD, PATH = 0, 1, 2, 3


def paint(x, y, colour):
    maze[y][x] = colour


def try_neighbours(x, y):
    return any(findMazePath(a, b) for a, b in [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)])


def findMazePath(x, y):
    if min(x, y) < 0 or max(x, y) >= N:
        return False
    if maze[y][x] != OPEN:
        return False
    paint(x, y, PATH)
    if x == y == N - 1 or try_neighbours(x, y):
        return True
    return False
