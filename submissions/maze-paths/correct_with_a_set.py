N = 2
maze = [[0, 0], [0, 0]]


def countMazePaths(x, y, path=frozenset()):
    if x not in range(N) or y not in range(N) or maze[x][y] == 1 or (x, y) in path:
        return 0
    if (x, y) == (N - 1, N - 1):
        return 1
    return sum(countMazePaths(x + dx, y + dy, path | {(x, y)}) for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)))
