N = 2
grid = [[1, 0], [0, 1]]


def countCells(x, y):
    if not (0 <= x < N and 0 <= y < N) or not grid[x][y]:
        return 0
    grid[x][y] = 0
    return 1 + sum(countCells(x + dx, y + dy) for dx in range(-1, 2) for dy in range(-1, 2))
