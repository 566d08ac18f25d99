# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Greatest common divisor
  ko: 최대공약수
statement:
  en: |
    Write `gcd(m, n)` with recursion. It returns the largest whole number that
    divides both m and n. Both are 0 or more, either may be the larger, and at
    most one is 0. `gcd(12, 18)` is 6, and `gcd(7, 0)` is 7.

    Euclid saw that m and n have the same common divisors as n and the
    remainder of m divided by n.
  ko: |
    `gcd(m, n)`을 재귀로 작성하세요. m과 n을 모두 나누는 가장 큰 정수를
    반환합니다. 둘 다 0 이상이고 어느 쪽이든 더 클 수 있으며, 둘 다 0인 경우는
    없습니다. `gcd(12, 18)`은 6, `gcd(7, 0)`은 7입니다.

    유클리드는 m과 n의 공약수가, m을 n으로 나눈 나머지와 n의 공약수와 같다는
    것을 알아냈습니다.

recursion: true
valid: m >= 0 and n >= 0 and m + n > 0
forbid: [math.gcd]
types:
  gcd: {parameters: {m: int, n: int}, returns: int}

stub: |
  def gcd(m, n):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(gcd(12, 18))

cases:
  - call: gcd(12, 18)
    returns: 6
  - call: gcd(7, 0)
    returns: 7
  - call: gcd(0, 5)
  - call: gcd(9, 9)
  - call: gcd(21, 7)
  - call: gcd(34, 21)
  - call: gcd(1071, 462)
  - call: gcd(factor * int(1, 20), factor * int(1, 20))
    hidden: true
    generate:
      seed: 1
      count: 5
      values:
        factor: int(1, 30)
