#include <stdio.h>

#define PATHWAY_COLOUR 0
#define WALL_COLOUR 1
#define BLOCKED_COLOUR 2
#define PATH_COLOUR 3

int N = 8;
int maze[30][30] = {
    {0, 0, 0, 0, 0, 0, 0, 1},
    {0, 1, 1, 1, 0, 1, 0, 1},
    {0, 1, 0, 1, 0, 0, 0, 1},
    {0, 0, 0, 1, 1, 1, 0, 0},
    {1, 0, 1, 1, 0, 0, 1, 1},
    {0, 0, 0, 0, 0, 1, 0, 1},
    {1, 0, 1, 1, 0, 0, 0, 1},
    {0, 0, 1, 1, 1, 1, 0, 0},
};

int findMazePath(int x, int y)
{
    if (x < 0 || y < 0 || x >= N || y >= N || maze[x][y] != PATHWAY_COLOUR)
        return 0;
    maze[x][y] = PATH_COLOUR;
    if (x == N - 1 && y == N - 1)
        return 1;
    if (findMazePath(x - 1, y) || findMazePath(x, y + 1) || findMazePath(x + 1, y) || findMazePath(x, y - 1))
        return 1;
    maze[x][y] = BLOCKED_COLOUR;
    return 0;
}

int main(void)
{
    printf("%d\n", findMazePath(0, 0));
    return 0;
}
