// Made-up student work.
import java.util.*;

public class Main {
    static int N = 2;
    static int[][] maze = {{0, 0}, {1, 0}};

    record Cell(int r, int c) {
        List<Cell> around() {
            return Arrays.asList(new Cell(r - 1, c), new Cell(r + 1, c), new Cell(r, c - 1), new Cell(r, c + 1));
        }
    }

    static class Solver {
        private final int[][] grid;
        private final int last;

        Solver(int[][] grid) {
            this.grid = grid;
            last = grid.length - 1;
        }

        boolean free(Cell at) {
            return at.r >= 0 && at.c >= 0 && at.r <= last && at.c <= last && grid[at.r][at.c] == 0;
        }

        boolean walk(Cell at) {
            grid[at.r][at.c] = 3;
            if (at.r == last && at.c == last) return true;
            List<Cell> next = at.around();
            for (Cell cell : next) {
                if (free(cell) && walk(cell)) return true;
            }
            grid[at.r][at.c] = 2;
            return false;
        }
    }

    static boolean findMazePath(int x, int y) {
        return maze[x][y] == 0 && new Solver(maze).walk(new Cell(x, y));
    }
}
