# Made-up student work.
N = 4
maze = [[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
OPEN, WALL, DEAD, PATH = 0, 1, 2, 3


seen = [[False] * N for _ in range(N)]


def find_maze_path(x, y, depth=0):
    print(" " * depth, x, y)
    if x not in range(N) or y not in range(N) or maze[x][y] == WALL or seen[x][y]:
        return False
    seen[x][y] = True
    steps = [(x, y - 1), (x - 1, y), (x, y + 1), (x + 1, y)]
    found = (x, y) == (N - 1, N - 1) or any(find_maze_path(a, b, depth + 1) for a, b in steps)
    maze[x][y] = PATH if found else DEAD
    return found
