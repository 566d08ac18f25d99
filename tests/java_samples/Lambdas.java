// Made-up student work.
import java.util.Scanner;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.Test;

public class Lambdas {
    static int N;
    static int[][] maze;
    static boolean[][] seen;
    static int[] down = {0, -1, 0, 1}, right = {-1, 0, 1, 0};
    static BiPredicate<Integer, Integer> go;

    static boolean find_maze_path(int startX, int startY) {
        go = (x, y) -> {
            System.out.println(x + " " + y);
            if (x < 0 || y < 0 || x >= N || y >= N || maze[x][y] == 1 || seen[x][y]) return false;
            seen[x][y] = true;
            boolean found = x + y == 2 * N - 2 || IntStream.range(0, 4).anyMatch(d -> go.test(x + down[d], y + right[d]));
            maze[x][y] = found ? 3 : 2;
            return found;
        };
        return go.test(startX, startY);
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int size = in.nextInt();
        N = size;
        maze = new int[N][N];
        for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) maze[i][j] = in.nextInt();
        seen = new boolean[size][size];
        System.out.println(find_maze_path(0, 0));
    }
}
