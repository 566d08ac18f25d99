# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: N queens
  ko: N-퀸
statement:
  en: |
    Write `countQueens(n)` with recursion, for n from 1 to 8. It returns the
    number of ways to place n queens on an n by n board so that no two share a
    row, a column or a diagonal. `countQueens(4)` is 2, and `countQueens(8)` is 92.

    Let a helper function place one queen in each row, and turn back as soon as
    a queen is attacked. This is backtracking.
  ko: |
    1 이상 8 이하의 n에 대해 `countQueens(n)`을 재귀로 작성하세요. n x n 체스판에
    퀸 n개를 어느 둘도 같은 행, 열, 대각선에 있지 않게 놓는 방법의 수를
    반환합니다. `countQueens(4)`는 2, `countQueens(8)`은 92입니다.

    보조 함수가 한 행에 퀸을 하나씩 놓게 하고, 퀸이 공격받으면 곧바로 되돌아가세요.
    이것이 백트래킹(되추적)입니다.

recursion: true
grid: {argument: 1, piece: ♛}
valid: 1 <= n <= 8
aliases: {countQueens: [count_queens, nQueens, n_queens]}
types:
  countQueens: {parameters: {n: int}, returns: int}

stub: |
  def countQueens(n):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(countQueens(8))

cases:
  - {call: countQueens(4), returns: 2}
  - {call: countQueens(1), returns: 1}
  - {call: countQueens(2), returns: 0}
  - {call: countQueens(3), returns: 0}
  - {call: countQueens(8), returns: 92}
  - call: countQueens(int(5, 7))
    hidden: true
    generate: {seed: 1, count: 3}
