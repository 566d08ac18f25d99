# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Climbing stairs
  ko: 계단 오르기
statement:
  en: |
    Write `countClimbs(n)` with recursion, for n from 0 to 60. It returns the
    number of ways to climb n stairs, taking 1, 2 or 3 at a time. `countClimbs(3)`
    is 4: 1+1+1, 1+2, 2+1 and 3. `countClimbs(0)` is 1: stay where you are.

    Plain recursion solves the same smaller staircase over and over, and is too
    slow here. Remember each answer, and look it up before you work it out.
  ko: |
    0 이상 60 이하의 n에 대해 `countClimbs(n)`을 재귀로 작성하세요. 계단 n칸을 한
    번에 1, 2, 3칸씩 오르는 방법의 수를 반환합니다. `countClimbs(3)`은 1+1+1, 1+2,
    2+1, 3의 4가지입니다. `countClimbs(0)`은 제자리에 있는 1가지입니다.

    단순한 재귀는 같은 계단 문제를 몇 번이고 다시 풀어서 여기서는 너무 느립니다.
    구한 답을 기억해 두고, 계산하기 전에 먼저 찾아보세요.

recursion: true
valid: 0 <= n <= 60
efficient: true
aliases: {countClimbs: [count_climbs]}
types:
  countClimbs: {parameters: {n: int}, returns: long}

stub: |
  def countClimbs(n):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(countClimbs(3))

cases:
  - {call: countClimbs(3), returns: 4}
  - {call: countClimbs(0), returns: 1}
  - {call: countClimbs(1), returns: 1}
  - {call: countClimbs(2), returns: 2}
  - {call: countClimbs(5), returns: 13}
  - call: countClimbs(30)
  - call: countClimbs(int(31, 60))
    hidden: true
    generate: {seed: 1, count: 3}
