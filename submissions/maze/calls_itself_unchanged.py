# Made-up student work.
N = 4
maze = [[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
OPEN, WALL, DEAD, PATH = 0, 1, 2, 3


def findMazePath(x, y):
    if x == y == N - 1:
        return True
    return findMazePath(x, y)
