# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: maze
title:
  en: Find a path through a maze
  ko: 미로 찾기
statement: {en: statements/maze.md, ko: statements/maze.ko.md}

function: [findMazePath, find_maze_path, findPath]
reference: ../reference/maze.py
colours: {pathway: 0, wall: 1, blocked: 2, path: 3}
order: any
limits: {seconds: 2, memory_mb: 512, output_kb: 1024, step_factor: 400, depth_factor: 4}
rubric: {answer: 40, path: 25, dead_ends: 20, recursion: 15}

stub:
  python: |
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
        {{statement}}
        """


    def printMaze():
        for row in maze:
            print(*row)
        print()


    if __name__ == "__main__":
        printMaze()
        print(findMazePath(0, 0))
        printMaze()
  java: |
    public class Maze {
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

        /**
         * {{statement}}
         */
        public static boolean findMazePath(int x, int y) {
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
  c: |
    #include <assert.h>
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

    /*
     * {{statement}}
     */
    int findMazePath(int x, int y)
    {
        assert(!"not written yet");
    }

    void printMaze(void)
    {
        for (int x = 0; x < N; x++) {
            for (int y = 0; y < N; y++)
                printf("%d ", maze[x][y]);
            printf("\n");
        }
        printf("\n");
    }

    int main(void)
    {
        printMaze();
        printf("%d\n", findMazePath(0, 0));
        printMaze();
        return 0;
    }

cases:
  - name: exercise
    title: {ko: 연습 미로}
    grid: |
      00000001
      01110101
      01010001
      00011100
      10110011
      00000101
      10110001
      00111100
  - name: lecture
    title: {ko: 강의 예제}
    grid: |
      00000001
      01101101
      00010001
      01001100
      01110011
      01000101
      00010001
      01110100
  - name: must-go-right
    title: {ko: 오른쪽으로 가야 하는 미로}
    grid: |
      0000
      1110
      1110
      1110
  - name: must-go-down
    title: {ko: 아래로 가야 하는 미로}
    grid: |
      0111
      0111
      0111
      0000
  - name: must-go-left
    title: {ko: 왼쪽으로 가야 하는 미로}
    grid: |
      00000
      11110
      00000
      01111
      00000
  - name: must-go-up
    title: {ko: 위로 가야 하는 미로}
    grid: |
      01000
      01010
      01010
      01010
      00010
  - name: wrapping-would-help
    title: {ko: 가장자리를 넘으면 안 되는 미로}
    grid: |
      0010
      0010
      1110
      0000
  - name: diagonal-would-help
    title: {ko: 대각선으로 가면 안 되는 미로}
    grid: |
      0011
      0011
      1100
      1100
  - name: walled-start
    title: {ko: 입구가 벽}
    grid: |
      100
      000
      000
  - name: walled-exit
    title: {ko: 출구가 벽}
    grid: |
      000
      010
      001
  - name: one-cell
    title: {ko: 한 칸}
    grid: |
      0
  - name: sealed-room
    title: {ko: 막힌 방}
    grid: |
      000000
      000000
      000000
      000000
      000001
      000010
  - name: open-room
    title: {ko: 벽 없는 방}
    grid: |
      00000
      00000
      00000
      00000
      00000
  - name: dead-ends-in-any-order
    title: {ko: 어느 순서로도 막다른 길이 생기는 미로}
    grid: |
      00001
      01011
      11000
      11010
      10010
  - name: no-way-out
    title: {ko: 나가는 길 없음}
    grid: |
      00000001
      01101101
      00010001
      01001100
      01110011
      01000101
      00010011
      01110100
  - name: winding
    hidden: true
    grid: |
      00010000
      11010110
      00010100
      01110101
      00000100
      11111110
      00011110
      01000000
  - name: sealed-by-the-edges
    hidden: true
    grid: |
      00100
      10101
      00100
      11111
      00000
  - name: one-wall
    hidden: true
    grid: |
      1
  - name: branches
    hidden: true
    grid: |
      000000
      010101
      011101
      000111
      110000
      000110
  - name: random-10
    title: {ko: 무작위 10x10}
    generate: {size: 10, seed: 1}
  - name: random-8
    hidden: true
    generate: {size: 8, seed: 2}
  - name: random-9-sealed
    hidden: true
    generate: {size: 9, seed: 3, way_out: false}
  - name: random-7-sealed
    hidden: true
    generate: {size: 7, seed: 4, way_out: false}
  - name: random-12
    hidden: true
    generate: {size: 12, seed: 5, walls: 0.35}
