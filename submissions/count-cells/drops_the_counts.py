N = 2
grid = [[1, 0], [0, 1]]


def countCells(x, y):
    if x < 0 or y < 0 or x >= N or y >= N or grid[x][y] != 1:
        return 0
    grid[x][y] = 2
    for dx in (-1, 0, 1):
        for dy in (-1, 0, 1):
            countCells(x + dx, y + dy)
    return 1
