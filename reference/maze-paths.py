N = 2
maze = [[0, 0], [0, 0]]


def countMazePaths(x, y):
    if not (0 <= x < N and 0 <= y < N) or maze[x][y]:
        return 0
    if x == y == N - 1:
        return 1
    maze[x][y] = 1
    paths = countMazePaths(x - 1, y) + countMazePaths(x, y + 1) + countMazePaths(x + 1, y) + countMazePaths(x, y - 1)
    maze[x][y] = 0
    return paths
