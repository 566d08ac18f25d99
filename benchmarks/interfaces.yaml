# The exercises of interfaces.py. `case` is repeated with {n} and a random {word}; `slip` turns the right work into wrong.
function:
  keys:
    types: {vowels: {parameters: {word: str, start: int}, returns: int}}
    valid: start == 0
  case: {call: 'vowels("{word}", 0)'}
  slip: [start + 1, start + 2]
  work:
    vowels.py: |
      def vowels(word, start):
          if start >= len(word):
              return 0
          rest = vowels(word, start + 1)
          return rest + 1 if word[start] in "aeiou" else rest
    Vowels.java: |
      public class Vowels {
          public static int vowels(String word, int start) {
              if (start >= word.length()) return 0;
              int rest = vowels(word, start + 1);
              return "aeiou".indexOf(word.charAt(start)) >= 0 ? rest + 1 : rest;
          }
      }
    vowels.c: |
      #include <string.h>
      int vowels(const char *word, int start) {
          if (start >= (int) strlen(word)) return 0;
          int rest = vowels(word, start + 1);
          return strchr("aeiou", word[start]) ? rest + 1 : rest;
      }

program:
  case: {stdin: "1{n}"}
  slip: [d <= n, d < n]
  work:
    divisors.py: |
      n = int(input())
      d, total = 1, 0
      while d <= n:
          if n % d == 0:
              total += d
          d += 1
      print(total)
    Divisors.java: |
      public class Divisors {
          public static void main(String[] args) {
              int n = new java.util.Scanner(System.in).nextInt(), total = 0;
              for (int d = 1; d <= n; d++)
                  if (n % d == 0) total += d;
              System.out.println(total);
          }
      }
    divisors.c: |
      #include <stdio.h>
      int main(void) {
          int n = 0, total = 0;
          scanf("%d", &n);
          for (int d = 1; d <= n; d++)
              if (n % d == 0) total += d;
          printf("%d\n", total);
          return 0;
      }

maze:
  keys: {function: walk}
  case: {name: "{word}-{n}", generate: {size: 9, seed: "{n}"}}
  slip: ["walk(x, y - 1)", "walk(x, y + 1)"]
  work:
    walk.py: |
      N, maze = 1, [[0]]
      def walk(x, y):
          if x < 0 or y < 0 or x >= N or y >= N or maze[x][y] != 0:
              return False
          maze[x][y] = 3
          if x + y == 2 * N - 2 or walk(x, y - 1) or walk(x - 1, y) or walk(x, y + 1) or walk(x + 1, y):
              return True
          maze[x][y] = 2
          return False
    Walk.java: |
      public class Walk {
          static int N = 1;
          static int[][] maze = {{0}};
          static boolean walk(int x, int y) {
              if (x < 0 || y < 0 || x >= N || y >= N || maze[x][y] != 0) return false;
              maze[x][y] = 3;
              if (x + y == 2 * N - 2 || walk(x, y - 1) || walk(x - 1, y) || walk(x, y + 1) || walk(x + 1, y)) return true;
              maze[x][y] = 2;
              return false;
          }
      }
    walk.c: |
      int N = 1, maze[20][20];
      int walk(int x, int y) {
          if (x < 0 || y < 0 || x >= N || y >= N || maze[x][y] != 0) return 0;
          maze[x][y] = 3;
          if (x + y == 2 * N - 2 || walk(x, y - 1) || walk(x - 1, y) || walk(x, y + 1) || walk(x + 1, y)) return 1;
          maze[x][y] = 2;
          return 0;
      }

# For these, `test` is repeated within `suite`.
tests:
  keys: {tests: [test_fees.py]}
  suite: {test_fees.py: "from fees import fee\n{tests}"}
  test: "def test_{n}():\n    assert fee({n}) == max(0, {n} - 3) * 2\n"
  slip: [days - 3, days - 2]
  work:
    fees.py: &fees |
      def fee(days):
          if days <= 3:
              return 0
          return (days - 3) * 2

JUnit:
  keys: {kind: tests, tests: [FeesTest.java], classpath: [/usr/share/java/junit4.jar]}
  suite: {FeesTest.java: "public class FeesTest {\n{tests}}\n"}
  test: "@org.junit.Test public void test{n}() { org.junit.Assert.assertEquals(Math.max(0, {n} - 3) * 2, Fees.fee({n})); }\n"
  slip: [days - 3, days - 2]
  work:
    Fees.java: |
      public class Fees {
          public static int fee(int days) {
              if (days <= 3) return 0;
              return (days - 3) * 2;
          }
      }

student-tests:
  keys: {reference: fees.py, model_tests: test_fees.py, faulty: [free.py, dear.py]}
  files: {fees.py: *fees, free.py: "def fee(days):\n    return 0\n", dear.py: "def fee(days):\n    return days * 2\n"}
  test: "def test_{n}():\n    assert fee({n}) == max(0, {n} - 3) * 2\n"
  slip: ["- 3)", "- 2)"]
  work: {test_fees.py: "from fees import fee\n{tests}"}
