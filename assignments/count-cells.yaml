# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Count the cells of a blob
  ko: 블롭의 셀 세기
statement:
  en: |
    `grid` is an N by N image: 0 is background and 1 is an image cell. Image
    cells that touch, at a side or at a corner, belong to the same blob.

    Write `countCells(x, y)` with recursion. It returns the number of cells in the
    blob that holds row x, column y, or 0 if that cell is background. In the
    starting file's grid, `countCells(5, 3)` is 13.

    You may change the grid to mark what you have counted. The grader puts other
    images, of other sizes, in `grid` and `N`.
  ko: |
    `grid`는 N x N 이미지입니다. 0은 배경, 1은 이미지 셀입니다. 변이나
    꼭짓점으로 맞닿은 이미지 셀들은 같은 블롭(blob)에 속합니다.

    `countCells(x, y)`를 재귀로 작성하세요. x행 y열이 속한 블롭의 셀 개수를, 그
    칸이 배경이면 0을 반환합니다. 시작 파일의 grid에서 `countCells(5, 3)`은
    13입니다.

    이미 센 셀을 표시하려고 grid를 바꿔도 됩니다. 채점기는 `grid`와 `N`에 크기가
    다른 여러 이미지를 넣어 봅니다.

recursion: true
grid: {variable: grid, walls: [0], moves: 8}
aliases: {countCells: [count_cells]}
types:
  countCells: {parameters: {x: int, y: int}, returns: int}

stub: |
  N = 8
  grid = [
      [1, 0, 0, 0, 0, 0, 0, 1],
      [0, 1, 1, 0, 0, 1, 0, 0],
      [1, 1, 0, 0, 1, 0, 1, 0],
      [0, 0, 0, 0, 0, 1, 0, 0],
      [0, 1, 0, 1, 0, 1, 0, 0],
      [0, 1, 0, 1, 0, 1, 0, 0],
      [1, 0, 0, 0, 1, 0, 0, 1],
      [0, 1, 1, 0, 0, 1, 1, 1],
  ]


  def countCells(x, y):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(countCells(5, 3))

cases:
  - name: lecture
    title: {ko: 강의 예제}
    call: countCells(5, 3)
    returns: 13
    globals: &lecture
      N: 8
      grid:
        - [1, 0, 0, 0, 0, 0, 0, 1]
        - [0, 1, 1, 0, 0, 1, 0, 0]
        - [1, 1, 0, 0, 1, 0, 1, 0]
        - [0, 0, 0, 0, 0, 1, 0, 0]
        - [0, 1, 0, 1, 0, 1, 0, 0]
        - [0, 1, 0, 1, 0, 1, 0, 0]
        - [1, 0, 0, 0, 1, 0, 0, 1]
        - [0, 1, 1, 0, 0, 1, 1, 1]
  - name: top-left-blob
    title: {ko: 왼쪽 위 블롭}
    call: countCells(0, 0)
    globals: *lecture
  - name: lone-cell
    title: {ko: 외딴 셀}
    call: countCells(0, 7)
    globals: *lecture
  - name: background
    title: {ko: 배경}
    call: countCells(0, 1)
    globals: *lecture
    returns: 0
  - name: corners
    title: {ko: 꼭짓점으로 닿은 셀}
    call: countCells(1, 1)
    globals:
      N: 3
      grid:
        - [1, 0, 1]
        - [0, 1, 0]
        - [1, 0, 1]
  - name: full
    title: {ko: 가득 찬 이미지}
    call: countCells(0, 0)
    globals:
      N: 2
      grid:
        - [1, 1]
        - [1, 1]
  - name: row
    title: {ko: 한 행}
    call: countCells(1, 1)
    globals:
      N: 3
      grid:
        - [0, 0, 0]
        - [1, 1, 1]
        - [0, 0, 0]
  - name: column
    title: {ko: 한 열}
    call: countCells(1, 1)
    globals:
      N: 3
      grid:
        - [0, 1, 0]
        - [0, 1, 0]
        - [0, 1, 0]
  - name: edges-do-not-meet
    title: {ko: 가장자리는 이어지지 않음}
    call: countCells(0, 0)
    globals:
      N: 3
      grid:
        - [1, 0, 1]
        - [0, 0, 0]
        - [1, 0, 1]
  - name: random
    call: countCells(int(0, N - 1), int(0, N - 1))
    hidden: true
    globals:
      N: int(4, 10)
      grid: list(list(choice(0, 1), N), N)
    generate: {seed: 1, count: 6}
