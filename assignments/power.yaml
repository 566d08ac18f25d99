# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Power
  ko: 거듭제곱
statement:
  en: |
    Write power(x, n) with recursion. It returns x multiplied by itself n times.
    x is a whole number, perhaps negative, and n is 0 or more. power(2, 10) is
    1024, and the result is 1 whenever n is 0.

    Do not use the language's own power operator or function. Only one of the
    two arguments has to change from call to call.
  ko: |
    power(x, n)을 재귀로 작성하세요. x를 n번 곱한 값을 반환합니다. x는 음수일
    수도 있는 정수이고 n은 0 이상입니다. power(2, 10)은 1024이고, n이 0이면
    결과는 언제나 1입니다.

    언어에 내장된 거듭제곱 연산자나 함수는 쓰지 마세요. 호출할 때마다 바뀌어야
    하는 인자는 둘 중 하나뿐입니다.

recursion: true
valid: n >= 0
forbid: ["**", pow]
types:
  power: {parameters: {x: long, n: int}, returns: long}

stub: |
  def power(x, n):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(power(2, 10))

cases:
  - call: power(2, 3)
    returns: 8
  - call: power(7, 0)
  - call: power(7, 1)
  - call: power(0, 4)
  - call: power(-2, 5)
  - call: power(2, 10)
    returns: 1024
  - call: power(3, 30)
  - call: power(3, 39)  # too long for a float to hold exactly, though it fits a Java long
  - call: power(choice(-9, -5, -3, -1, 1, 4, 6, 9), int(0, 15))
    hidden: true
    generate: {seed: 1, count: 5}
