# Misconceptions of a first course, planted as «right¦wrong». Model-written and model-labelled.
- reference: &strings |
    def is_palindrome(text):
        text = text.lower()
        return text == text[::-1]
    def initials(name):
        return "".join(word[0].upper() for word in name.split())
    def censor(text, letter):
        return text.replace(letter, "*")
    def greet(name, age):
        return f"{name} is {age}"
    def is_vowel(letter):
        return letter.lower() in "aeiou"
  calls: ["is_palindrome('Abba')", "is_palindrome('abc')", "is_palindrome('abca')", "is_palindrome('')", "initials('ada king')", "initials('bo')", "censor('banana', 'a')", "censor('x', 'y')", "greet('Bo', 7)", "is_vowel('E')", "is_vowel('a')", "is_vowel('x')", "is_vowel('u')"]
  programs:
    - |
      def is_palindrome(text):
          «text = text.lower()¦»
          backward = ""
          for letter in text:
              backward = «letter + backward¦backward + letter»
          return backward == text

      def initials(name):
          result = «""¦" "»
          for word in «name.split()¦name»:
              result += «word[0].upper()¦word[0]»
          return result

      def censor(text, letter):
          for i in range(len(text)):
              if text[i] == «letter¦"letter"»:
                  «text = text[:i] + "*" + text[i + 1:]¦text[i] = "*"»
          return text

      def greet(name, age):
          return «name + " is " + str(age)¦name, " is ", str(age)»

      def is_vowel(letter):
          if «letter.lower()¦letter» in «["a", "e", "i", "o", "u"]¦["a, e, i, o, u"]»:
              return «True¦"True"»
          «return False¦»
- reference: |
    def evens(numbers):
        return [n for n in numbers if n % 2 == 0]
    def doubled(numbers):
        return [2 * n for n in numbers]
    def average(numbers):
        return sum(numbers) / len(numbers) if numbers else 0
    def contains(numbers, wanted):
        return wanted in numbers
    def last(numbers, k):
        return numbers[len(numbers) - k:]
    def smallest(numbers):
        return min(numbers)
  calls: ["evens([1, 3, 4, 5, 7, 8])", "evens([2])", "doubled([1, 2, 5])", "doubled([])", "average([1, 2])", "average([4, 4, 7])", "average([])", "contains([1, 2, 3], 3)", "contains([1, 2], 5)", "contains([4], 4)", "last([1, 2, 3], 2)", "last([5, 6, 7, 8], 1)", "smallest([4, 2, 9])", "smallest([7, 8])", "smallest([9, 8, 3])"]
  programs:
    - |
      def evens(numbers):
          for n in «list(numbers)¦numbers»:
              if «n % 2¦n / 2» == 1:
                  numbers.«remove(n)¦pop(n)»
          return numbers

      def doubled(numbers):
      «    for i in range(len(numbers)):
              numbers[i] = numbers[i] * 2¦    for n in numbers:
              n = n * 2»
          return numbers

      def average(numbers):
      «    if not numbers:
              return 0
          total = 0¦    total = 0»
          for «n in numbers¦n in range(len(numbers))»:
              total += n
          return «total / len(numbers)¦total / n»

      def contains(numbers, wanted):
          found = False
          for n in numbers:
              «if n == wanted:
                  found = True¦if n == wanted:
                  found == True»
          return found

      def last(numbers, k):
          return numbers[«-k:¦:-k»]

      def smallest(numbers):
          «low = numbers[0]¦low = 0»
          for n in numbers:
              if n < low:
                  «low = n¦return n»
          return low
- reference: |
    def is_leap(year):
        return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    def celsius(f):
        return (f - 32) * 5 / 9
    def factorial(n):
        return n * factorial(n - 1) if n else 1
    def in_range(x):
        return 1 <= x <= 10
    def square_sum(n):
        return sum(i * i for i in range(n + 1))
    def swap(pair):
        return [pair[1], pair[0]]
    def has_negative(xs):
        return any(x < 0 for x in xs)
  calls: [is_leap(2000), is_leap(1900), is_leap(2024), is_leap(2023), celsius(212), celsius(50), factorial(0), factorial(4), factorial(6), in_range(0), in_range(5), in_range(11), in_range(10), square_sum(3), square_sum(5), "swap([1, 2])", "has_negative([-1, 2])", "has_negative([1, 2])", "has_negative([3, -2])"]
  programs:
    - |
      def is_leap(year):
          return «year % 4 == 0¦year % 4» and (year % 100 != 0 or year % 400 == 0)

      def celsius(f):
          return «(f - 32) * 5 / 9¦f - 32 * 5 / 9»

      def multiply(a, b):
          «return a * b¦a * b»

      def factorial(n):
          result = «1¦0»
          for i in range(«1, n + 1¦n»):
              «result = multiply(result, i)¦multiply(result, i)»
          return result

      def in_range(x):
          return «x >= 1 and x <= 10¦x >= 1 and 10»

      def square_sum(n):
          total = 0
          i = 1
          while i <= n:
              total += «i ** 2¦i ^ 2»
          «    i += 1¦i += 1»
          return total

      def swap(pair):
          «pair[0], pair[1] = pair[1], pair[0]¦pair[0] = pair[1]
          pair[1] = pair[0]»
          return pair

      def has_negative(xs):
          found = False
          for x in xs:
              if x < 0:
                  «found = True¦found = True
              else:
                  found = False»
          return found
- reference: |
    class Counter:
        def __init__(self, start=0):
            self.value = start
        def add(self, amount):
            self.value += amount
            return self.value
        def __str__(self):
            return f"Count {self.value}"
    class Named(Counter):
        def __init__(self, name, start):
            super().__init__(start)
            self.name = name
    def tally(words):
        return {word: words.count(word) for word in words}
    def total(amounts):
        return sum(amounts)
  calls: ["Counter(2).add(3)", "str(Counter(4))", "Named('a', 5).add(1)", "tally(['a', 'b', 'a'])", "tally([])", "total([1, 2])", "total([5])"]
  programs:
    - |
      class Counter:
          def __init__(self, start=0):
              self.value = «start¦0»

          def add(self, amount):
              «self.value = self.value + amount¦value = self.value + amount»
              return self.value

          def «__str__¦str»(self):
              «return "Count " + str(self.value)¦print("Count " + str(self.value))»

      class «Named(Counter)¦Named»:
          def __init__(self, name, start):
              «super().__init__(start)¦»
              self.name = name

      def tally(words):
          counts = «{}¦[]»
          for word in words:
              if word in counts:
                  counts[word] += 1
              else:
                  counts[word] = «1¦0»
          return counts

      def total(amounts):
          counter = «Counter()¦Counter»
          for amount in amounts:
              «counter.add(amount)¦Counter.add(amount)»
          return counter.value
- reference: |
    a = int(input())
    b = int(input())
    print("Sum:", a + b)
    print("bigger" if a > b else "not bigger")
    print(f"{a / b:.2f}")
  task: {kind: program, cases: [{stdin: "10\n9\n"}, {stdin: "1\n3\n"}, {stdin: "4\n4\n"}]}
  programs:
    - |
      def read():
          «return int(input())¦int(input())»

      def main():
          «a = read()
          b = read()¦a = read
          b = read»
          print(«"Sum:", a + b¦"Sum:" + a + b»)
          if a > b:
              print(«"bigger"¦bigger»)
          «else:
              print("not bigger")¦print("not bigger")»
          print(«f"{a / b:.2f}"¦a / b»)

      «main()¦»
