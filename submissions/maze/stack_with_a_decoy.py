# Made-up student work.
N = 4
maze = [[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
OPEN, WALL, DEAD, PATH = 0, 1, 2, 3


def findMazePath(x, y):
    if x < 0:
        return False
    trail = [(x, y)] if maze[x][y] == OPEN else []
    while trail:
        findMazePath(-1, -1)
        r, c = trail[-1]
        maze[r][c] = PATH
        if r == c == N - 1:
            return True
        near = [(r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1)]
        free = [(a, b) for a, b in near if 0 <= a < N and 0 <= b < N and maze[a][b] == OPEN]
        if free:
            trail.append(free[0])
        else:
            maze[r][c] = DEAD
            trail.pop()
    return False
