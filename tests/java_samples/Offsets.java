// Made-up student work.
class Homework {
    static final int N = 2, LAST = N - 1;
    static final int maze[][] = new int[N][N];
    static final int OPEN = 0, WALL = 1, DEAD = 2, PATH = 3;
    static final int[][] MOVES = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

    private static boolean findMazePath(int r, int c) {
        if (r < 0 || c < 0 || r > LAST || c > LAST) return false;
        int[] row = maze[r];
        switch (row[c]) {
            case WALL, DEAD, PATH: return false;
        }
        row[c] = PATH;
        if (r == LAST && c == LAST) return true;
        int turn = 0;
        while (turn < MOVES.length) {
            int[] move = MOVES[turn];
            turn++;
            if (findMazePath(r + move[0], c + move[1])) return true;
        }
        row[c] = DEAD;
        return false;
    }
}
