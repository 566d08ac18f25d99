# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Count the paths through a maze
  ko: 미로의 경로 수 세기
statement:
  en: |
    Write `countMazePaths(x, y)` with recursion. It returns the number of paths
    from row x, column y to the exit, `(N-1, N-1)`. A path takes steps up, down,
    left and right over open cells (0), never over a wall (1), and visits no
    cell twice. It is called with `(0, 0)`. An open 3 by 3 maze has 12 paths, and
    an open 4 by 4 maze has 184. With a wall on the start or the exit there are
    none.

    Mark a cell while you stand on it. Another path may need it later, so what
    must you do before you return? The grader puts other mazes, of other sizes,
    in `maze` and `N`.
  ko: |
    `countMazePaths(x, y)`를 재귀로 작성하세요. x행 y열에서 출구 `(N-1, N-1)`까지
    가는 경로의 수를 반환합니다. 경로는 상하좌우의 빈 칸(0)으로만 움직이고,
    벽(1)을 지나거나 같은 칸을 두 번 방문하지 않습니다. 처음에는 `(0, 0)`으로
    호출됩니다. 벽이 없는 3 x 3 미로에는 12개, 4 x 4 미로에는 184개의 경로가
    있습니다. 입구나 출구가 벽이면 경로는 없습니다.

    지금 서 있는 칸에는 표시를 해 두세요. 나중에 다른 경로가 그 칸을 지날 수도
    있는데, 반환하기 전에 무엇을 해야 할까요? 채점기는 `maze`와 `N`에 크기가 다른
    여러 미로를 넣어 봅니다.

recursion: true
grid: {variable: maze, walls: [1], moves: 4}
aliases: {countMazePaths: [count_maze_paths, countPaths, count_paths]}
types:
  countMazePaths: {parameters: {x: int, y: int}, returns: int}

stub: |
  N = 3
  maze = [
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
  ]


  def countMazePaths(x, y):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(countMazePaths(0, 0))

cases:
  - name: open-3
    title: {ko: 벽 없는 3x3}
    call: countMazePaths(0, 0)
    returns: 12
    globals:
      N: 3
      maze:
        - [0, 0, 0]
        - [0, 0, 0]
        - [0, 0, 0]
  - name: open-2
    title: {ko: 벽 없는 2x2}
    call: countMazePaths(0, 0)
    returns: 2
    globals:
      N: 2
      maze:
        - [0, 0]
        - [0, 0]
  - name: open-4
    title: {ko: 벽 없는 4x4}
    call: countMazePaths(0, 0)
    returns: 184
    globals:
      N: 4
      maze:
        - [0, 0, 0, 0]
        - [0, 0, 0, 0]
        - [0, 0, 0, 0]
        - [0, 0, 0, 0]
  - name: one-cell
    title: {ko: 한 칸}
    call: countMazePaths(0, 0)
    globals:
      N: 1
      maze:
        - [0]
  - name: pillar
    title: {ko: 가운데 기둥}
    call: countMazePaths(0, 0)
    globals:
      N: 3
      maze:
        - [0, 0, 0]
        - [0, 1, 0]
        - [0, 0, 0]
  - name: no-way-out
    title: {ko: 나가는 길 없음}
    call: countMazePaths(0, 0)
    globals:
      N: 3
      maze:
        - [0, 0, 1]
        - [0, 1, 0]
        - [1, 0, 0]
  - name: walled-start
    title: {ko: 입구가 벽}
    call: countMazePaths(0, 0)
    globals:
      N: 2
      maze:
        - [1, 0]
        - [0, 0]
  - name: walled-exit
    title: {ko: 출구가 벽}
    call: countMazePaths(0, 0)
    globals:
      N: 2
      maze:
        - [0, 0]
        - [0, 1]
  - name: random
    call: countMazePaths(0, 0)
    hidden: true
    globals:
      N: 5
      maze: "[[0, 0] + list(choice(0, 0, 1), 3)] + list(list(choice(0, 0, 0, 1), 5), 3) + [list(choice(0, 0, 1), 3) + [0, 0]]"
    generate: {seed: 1, count: 5}
