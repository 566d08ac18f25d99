N = 8
maze = [
    [0, 0, 0, 0, 0, 0, 0, 1],
    [0, 1, 1, 1, 0, 1, 0, 1],
    [0, 1, 0, 1, 0, 0, 0, 1],
    [0, 0, 0, 1, 1, 1, 0, 0],
    [1, 0, 1, 1, 0, 0, 1, 1],
    [0, 0, 0, 0, 0, 1, 0, 1],
    [1, 0, 1, 1, 0, 0, 0, 1],
    [0, 0, 1, 1, 1, 1, 0, 0],
]

PATHWAY_COLOUR = 0
WALL_COLOUR = 1
BLOCKED_COLOUR = 2
PATH_COLOUR = 3


def findMazePath(x, y):
    """
    Write findMazePath(x, y) with recursion. It answers whether the exit,
    (N-1, N-1), can be reached from row x, column y, by steps up, down, left
    and right over open cells. It is called with (0, 0).

    Colour the maze as you search. When the search ends:
    - the cells on the path you found, start and exit included, are PATH_COLOUR;
    - the cells you visited that led nowhere are BLOCKED_COLOUR;
    - walls, and cells you never visited, are as they were.

    You may try the neighbours in any order. The grader puts other mazes, of
    other sizes, in `maze` and `N`.
    """


def printMaze():
    for row in maze:
        print(*row)
    print()


if __name__ == "__main__":
    printMaze()
    print(findMazePath(0, 0))
    printMaze()
