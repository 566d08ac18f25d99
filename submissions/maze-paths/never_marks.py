N = 2
maze = [[0, 0], [0, 0]]


def countMazePaths(x, y):
    if x < 0 or y < 0 or x >= N or y >= N or maze[x][y] != 0:
        return 0
    if x == N - 1 and y == N - 1:
        return 1
    return countMazePaths(x - 1, y) + countMazePaths(x, y + 1) + countMazePaths(x + 1, y) + countMazePaths(x, y - 1)
