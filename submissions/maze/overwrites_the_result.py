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
    for down, right in [(1, 0), (0, 1), (-1, 0), (0, -1)]:
        found = findMazePath(row + down, col + right)
    if not found:
        maze[row][col] = DEAD
    return found
