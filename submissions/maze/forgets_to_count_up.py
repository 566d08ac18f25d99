# Made-up student work.
N = 4
maze = [[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
OPEN, WALL, DEAD, PATH = 0, 1, 2, 3


def findMazePath(row, col):
    if not (0 <= row < N and 0 <= col < N) or maze[row][col] != OPEN:
        return False
    maze[row][col] = PATH
    if (row, col) == (N - 1, N - 1):
        return True
    turn = 0
    while turn < 4:
        down, right = [(1, 0), (0, 1), (-1, 0), (0, -1)][turn]
        if findMazePath(row + down, col + right):
            return True
    maze[row][col] = DEAD
    return False
