# What `grade serve --demo` is made of. All of the students' work here is made up.
files:
  digits.yaml: |
    format: 1
    kind: function
    title: {en: "Homework: digits", ko: "숙제: 자릿수"}
    statement:
      en: Write each function with recursion, for a whole number `n` that is 0 or more. `n % 10` is its last digit, and `n // 10` is the rest.
      ko: 0 이상의 정수 `n`에 대해 각 함수를 재귀로 작성하세요. `n % 10`은 마지막 자리이고, `n // 10`은 그 앞부분입니다.
    reference: digits.py
    recursion: true
    valid: n >= 0
    questions:
      - name: count
        title: {en: Count the digits, ko: 자릿수 세기}
        statement:
          en: "`count_digits(n)` returns how many digits `n` has."
          ko: "`count_digits(n)`은 `n`이 몇 자리인지 반환합니다."
        points: 30
        cases: [call: count_digits(2027), call: count_digits(0), call: count_digits(10), {call: count_digits(98765), hidden: true}]
      - name: sum
        title: {en: Add the digits, ko: 자릿수 더하기}
        statement:
          en: "`digit_sum(n)` returns the sum of the digits of `n`."
          ko: "`digit_sum(n)`은 `n`의 각 자리 숫자의 합을 반환합니다."
        points: 50
        cases: [call: digit_sum(2027), call: digit_sum(7), call: digit_sum(100), {call: digit_sum(86420), hidden: true}]
      - name: largest
        title: {en: The largest digit, ko: 가장 큰 숫자}
        statement:
          en: "`largest_digit(n)` returns the largest of the digits of `n`."
          ko: "`largest_digit(n)`은 `n`의 각 자리 숫자 가운데 가장 큰 것을 반환합니다."
        points: 5
        bonus: true
        cases: [call: largest_digit(2720), call: largest_digit(5), {call: largest_digit(91834), hidden: true}]
    by_hand:
      Base cases:
        points: 10
        levels:
          - {points: 10, text: Each function has one simple base case}
          - {points: 6, text: A base case is wrong or not needed}
          - {points: 2, text: A base case is missing}
      Style:
        points: 10
        levels:
          - {points: 10, text: Easy to read}
          - {points: 7, text: Some names or steps are unclear}
          - {points: 3, text: Hard to follow}

# For each assignment: correct work, and mistakes that each replace a piece of it. The commonest comes first.
work:
  factorial:
    correct: |
      def factorial(n):
          if n == 0:
              return 1
          return n * factorial(n - 1)
    mistakes:
      - [return 1, return 0]
      - [n == 0, n == 1]
      - [return n *, n *]
  gcd:
    correct: |
      def gcd(m, n):
          if n == 0:
              return m
          return gcd(n, m % n)
    mistakes:
      - [return gcd, gcd]
      - [return m, return n]
      - [n == 0, m % n == 0]
  digits:
    correct: |
      def count_digits(n):
          if n < 10:
              return 1
          return 1 + count_digits(n // 10)


      def digit_sum(n):
          if n < 10:
              return n
          return n % 10 + digit_sum(n // 10)


      def largest_digit(n):
          if n < 10:
              return n
          return max(n % 10, largest_digit(n // 10))
    mistakes:
      - ["n < 10:\n        return 1", "n <= 10:\n        return 1"]
      - [return n % 10 + digit_sum, n % 10 + digit_sum]
      - ["return n\n    return n % 10", "return 0\n    return n % 10"]
      - ["digit_sum(n // 10)", "digit_sum(n / 10)"]
  maze:
    correct: |
      def findMazePath(x, y):
          if x < 0 or y < 0 or x >= N or y >= N:
              return False
          if maze[x][y] != 0:
              return False
          maze[x][y] = 3
          if x == N - 1 and y == N - 1:
              return True
          for dx, dy in (0, 1), (1, 0), (0, -1), (-1, 0):
              if findMazePath(x + dx, y + dy):
                  return True
          maze[x][y] = 2
          return False
    mistakes:
      - ["maze[x][y] != 0", "maze[x][y] == 1"]
      - [", (-1, 0)", ""]
      - ["y >= N", "y > N"]
