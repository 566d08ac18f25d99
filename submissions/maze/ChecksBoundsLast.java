// Made-up student work.
public class ChecksBoundsLast {
    private static int N = 8;
    private static int[][] maze = {
        {0, 0, 0, 0, 0, 0, 0, 1},
        {0, 1, 1, 1, 0, 1, 0, 1},
        {0, 1, 0, 1, 0, 0, 0, 1},
        {0, 0, 0, 1, 1, 1, 0, 0},
        {1, 0, 1, 1, 0, 0, 1, 1},
        {0, 0, 0, 0, 0, 1, 0, 1},
        {1, 0, 1, 1, 0, 0, 0, 1},
        {0, 0, 1, 1, 1, 1, 0, 0},
    };

    private static final int PATHWAY_COLOUR = 0;
    private static final int WALL_COLOUR = 1;
    private static final int BLOCKED_COLOUR = 2;
    private static final int PATH_COLOUR = 3;

    public static boolean findMazePath(int x, int y) {
        if (maze[x][y] != PATHWAY_COLOUR || x < 0 || y < 0 || x >= N || y >= N) return false;
        maze[x][y] = PATH_COLOUR;
        if (x == N - 1 && y == N - 1) return true;
        if (findMazePath(x - 1, y) || findMazePath(x, y + 1)
            || findMazePath(x + 1, y) || findMazePath(x, y - 1)) return true;
        maze[x][y] = BLOCKED_COLOUR;
        return false;
    }

    public static void printMaze() {
        for (int[] row : maze) {
            for (int cell : row) {
                System.out.print(cell + " ");
            }
            System.out.println();
        }
        System.out.println();
    }

    public static void main(String[] args) {
        printMaze();
        System.out.println(findMazePath(0, 0));
        printMaze();
    }
}
