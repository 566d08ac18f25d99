// Made-up student work.
package course.week2;

public class Maze {
    private static int N = 2;
    private static int[][] maze = {{0, 0}, {1, 0}};
    private static final int OPEN = 0, WALL = 1, DEAD = 2, PATH = 3;

    public static boolean findMazePath(int x, int y) {
        if (x < 0 || y < 0 || x >= N || y >= N) return false;
        if (maze[x][y] != OPEN) return false;
        maze[x][y] = PATH;
        if (x == N - 1 && y == N - 1) return true;
        if (findMazePath(x - 1, y)
                || findMazePath(x, y + 1)
                || findMazePath(x + 1, y)
                || findMazePath(x, y - 1)) return true;
        maze[x][y] = DEAD;
        return false;
    }

    public static void main(String[] args) {
        System.out.println(findMazePath(0, 0));
    }
}
