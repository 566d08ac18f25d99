# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Fibonacci numbers
  ko: 피보나치 수
statement: {en: statements/fibonacci.md, ko: statements/fibonacci.ko.md}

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
