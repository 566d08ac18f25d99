# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Fibonacci numbers
  ko: 피보나치 수
statement:
  en: |
    Write fibonacci(n) with recursion, for n from 0 to 20. fibonacci(0) is 0,
    fibonacci(1) is 1, and every later number is the sum of the two before it.

    With two recursive calls, how many base cases do you need?
  ko: |
    0 이상 20 이하의 n에 대해 fibonacci(n)을 재귀로 작성하세요. fibonacci(0)은
    0, fibonacci(1)은 1이고, 그다음 수부터는 바로 앞 두 수의 합입니다.

    재귀 호출이 두 번이라면 기저 사례는 몇 개가 필요할까요?

recursion: true
valid: 0 <= n <= 20
aliases: {fibonacci: [fib]}
types:
  fibonacci: {parameters: {n: int}, returns: long}

stub: |
  def fibonacci(n):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(fibonacci(10))

cases:
  - {call: fibonacci(4), returns: 3}
  - {call: fibonacci(0), returns: 0}
  - {call: fibonacci(1), returns: 1}
  - {call: fibonacci(2), returns: 1}
  - {call: fibonacci(10), returns: 55}
  - call: fibonacci(int(11, 20))
    hidden: true
    generate: {seed: 1, count: 3}
