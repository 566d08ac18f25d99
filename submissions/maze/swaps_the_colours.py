# Made-up student work.
N = 4
maze = [[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
OPEN, WALL, DEAD, PATH = 0, 1, 3, 2


def around(cell):
    r, c = cell
    for a, b in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
        if a in range(N) and b in range(N):
            yield a, b


def findMazePath(x, y):
    def explore(cell):
        maze[cell[0]][cell[1]] = PATH
        if cell == (N - 1, N - 1):
            return True
        for r, c in around(cell):
            if maze[r][c] == OPEN and explore((r, c)):
                return True
        maze[cell[0]][cell[1]] = DEAD
        return False

    return maze[x][y] == OPEN and explore((x, y))
