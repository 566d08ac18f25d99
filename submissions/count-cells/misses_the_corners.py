N = 2
grid = [[1, 0], [0, 1]]


def countCells(x, y):
    if x < 0 or y < 0 or x >= N or y >= N or grid[x][y] != 1:
        return 0
    grid[x][y] = 2
    return 1 + countCells(x - 1, y) + countCells(x + 1, y) + countCells(x, y - 1) + countCells(x, y + 1)
