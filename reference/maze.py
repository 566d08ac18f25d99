N = 2
maze = [[0, 0], [1, 0]]

PATHWAY_COLOUR = 0
WALL_COLOUR = 1
BLOCKED_COLOUR = 2
PATH_COLOUR = 3


def findMazePath(x, y):
    if x < 0 or y < 0 or x >= N or y >= N:
        return False
    if maze[x][y] != PATHWAY_COLOUR:
        return False
    maze[x][y] = PATH_COLOUR
    if x == N - 1 and y == N - 1:
        return True
    for next_x, next_y in ((x - 1, y), (x, y + 1), (x + 1, y), (x, y - 1)):
        if findMazePath(next_x, next_y):
            return True
    maze[x][y] = BLOCKED_COLOUR
    return False
