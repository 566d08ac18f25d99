# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Factorial
  ko: 팩토리얼
statement:
  en: |
    Write `factorial(n)` with recursion. It returns 1 x 2 x ... x n, for n from
    0 to 20. `factorial(0)` is 1, and `factorial(5)` is 120.

    A recursive function needs two things: a base case that it answers at once,
    and a call that comes nearer to that case.
  ko: |
    `factorial(n)`을 재귀로 작성하세요. 0 이상 20 이하의 n에 대해
    1 x 2 x ... x n을 반환합니다. `factorial(0)`은 1, `factorial(5)`는 120입니다.

    재귀 함수에는 두 가지가 필요합니다. 바로 답할 수 있는 기저 사례와,
    그 기저 사례에 가까워지는 호출입니다.

recursion: true
valid: 0 <= n <= 20
forbid: [math.factorial]
types:
  factorial: {parameters: {n: int}, returns: long}

stub: |
  def factorial(n):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(factorial(5))

cases:
  - {call: factorial(3), returns: 6}
  - {call: factorial(0), returns: 1}
  - {call: factorial(1), returns: 1}
  - {call: factorial(5), returns: 120}
  - call: factorial(20)
  - call: factorial(int(6, 19))
    hidden: true
    generate: {seed: 1, count: 4}
