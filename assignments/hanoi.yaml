# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: program
title:
  en: Towers of Hanoi
  ko: 하노이의 탑
statement:
  en: |
    Write a program that uses recursion. It reads the number of discs, n, from
    1 to 10. They are stacked on peg A, the largest at the bottom. Move them all
    to peg C, with the help of peg B, in as few moves as possible. A move takes
    the top disc of one peg and may not put it on a smaller disc.

    Print a line for each move: the peg it starts from and the peg it ends on.
    For n = 2:
    A B
    A C
    B C
  ko: |
    재귀를 쓰는 프로그램을 작성하세요. 1 이상 10 이하의 원판 개수 n을 입력받습니다.
    원판은 기둥 A에 큰 것부터 쌓여 있습니다. 기둥 B를 이용해 모든 원판을 최소
    횟수로 기둥 C에 옮기세요. 한 번에 맨 위 원판 하나만 옮길 수 있고, 더 작은
    원판 위에는 놓을 수 없습니다.

    옮길 때마다 출발 기둥과 도착 기둥을 한 줄에 출력하세요.
    n = 2일 때:
    A B
    A C
    B C

recursion: true
valid: 1 <= numbers[0] <= 10
whitespace: any

stub: |
  def hanoi(n, source, spare, goal):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      hanoi(int(input()), "A", "B", "C")

cases:
  - stdin: 2
    stdout: |
      A B
      A C
      B C
  - stdin: 1
  - stdin: 3
  - stdin: 4
  - stdin: "{n}"
    hidden: true
    generate:
      seed: 1
      count: 3
      values:
        n: int(5, 10)
