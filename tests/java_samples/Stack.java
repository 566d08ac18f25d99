// Made-up student work.
import java.util.ArrayDeque;

public class Stack {
    static int N = 2;
    static int[][] maze = {{0, 0}, {1, 0}};

    static boolean findMazePath(int x, int y) {
        if (x < 0) return false;
        var trail = new ArrayDeque<int[]>();
        if (maze[x][y] == 0) trail.push(new int[] {x, y});
        search:
        while (!trail.isEmpty()) {
            findMazePath(-1, -1);
            int r = trail.peek()[0], c = trail.peek()[1];
            maze[r][c] = 3;
            if (r == N - 1 && c == N - 1) return true;
            for (int[] to : new int[][] {{r + 1, c}, {r, c + 1}, {r - 1, c}, {r, c - 1}}) {
                if (to[0] >= 0 && to[1] >= 0 && to[0] < N && to[1] < N && maze[to[0]][to[1]] == 0) {
                    trail.push(to);
                    continue search;
                }
            }
            maze[r][c] = 2;
            trail.pop();
        }
        return false;
    }
}
