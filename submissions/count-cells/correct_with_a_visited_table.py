N = 2
grid = [[1, 0], [0, 1]]
visited = [[False] * N for _ in range(N)]


def countCells(x, y):
    if x < 0 or y < 0 or x >= N or y >= N or grid[x][y] == 0 or visited[x][y]:
        return 0
    visited[x][y] = True
    count = 1
    for next_x in (x - 1, x, x + 1):
        for next_y in (y - 1, y, y + 1):
            count += countCells(next_x, next_y)
    return count
