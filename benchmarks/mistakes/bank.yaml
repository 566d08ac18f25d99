# Model-written programs for the bundled assignments. Each «right¦wrong¦cause» is one mistake, planted by itself.
- assignment: factorial
  programs:
    - |
      def factorial(num):
          if «num <= 1¦num == 1¦wrong-base-case»:
              return «1¦num¦wrong-base-case»
          smaller = factorial(«num - 1¦num - 2¦wrong-subproblem»)
          return «num * smaller¦num + smaller¦wrong-combination»
    - |
      def factorial(n, acc=«1¦0¦wrong-base-case»):
          if n == 0:
              return «acc¦1¦wrong-base-case»
          «return factorial(n - 1, acc * n)¦factorial(n - 1, acc * n)¦missing-return»
    - |
      public class Factorial {
          static long factorial(int n) {
              if (n < 2) {
                  return «1¦n¦wrong-base-case»;
              }
              «long rest =¦long rest = (int)¦overflow» factorial(n - 1);
              return «n * rest¦(n - 1) * rest¦wrong-combination»;
          }
      }
- assignment: fibonacci
  programs:
    - |
      def fibonacci(k):
          if k == 0:
              return «0¦1¦wrong-base-case»
          elif «k == 1 or k == 2¦k == 1 or 2¦wrong-base-case»:
              return 1
          else:
              a = fibonacci(k - 1)
              b = fibonacci(«k - 2¦k - 1¦wrong-subproblem»)
              return «a + b¦a * b¦wrong-combination»
    - |
      public class Fibonacci {
          static long fibonacci(int n) {
              if («n <= 1¦n <= 2¦wrong-base-case») return n;
              long last = fibonacci(n - 1);
              return last «+¦-¦wrong-combination» fibonacci(n - 2);
          }
      }
- assignment: gcd
  programs:
    - |
      def gcd(a, b):
          if a < b:
              a, b = b, a
          if b == 0:
              return «a¦b¦wrong-base-case»
          remainder = «a % b¦a // b¦wrong-subproblem»
          return gcd(«b, remainder¦a, remainder¦wrong-subproblem»)
    - |
      public class Gcd {
          static int gcd(int m, int n) {
              if («n == 0¦n == 1¦wrong-base-case») {
                  return «m¦1¦wrong-base-case»;
              }
              return gcd(n, «m % n¦n % m¦wrong-subproblem»);
          }
      }
- assignment: power
  programs:
    - |
      def power(base, exp):
          if exp == 0:
              return «1¦base¦wrong-base-case»
          half = power(base, «exp // 2¦exp - 1¦wrong-subproblem»)
          if «exp % 2 == 0¦exp % 2 == 1¦wrong-combination»:
              return «half * half¦half * 2¦wrong-combination»
          return «half * half * base¦half * half¦wrong-combination»
    - |
      public class Power {
          static long power(long x, int n) {
              if (n == 0) return «1¦0¦wrong-base-case»;
              return «x¦n¦wrong-combination» * power(x, n - 1);
          }
      }
- assignment: stairs
  programs:
    - |
      memo = {}

      def countClimbs(steps):
          if steps < 0:
              return «0¦1¦wrong-base-case»
          if steps == 0:
              return «1¦0¦wrong-base-case»
          if steps in memo:
              return memo[steps]
          total = 0
          for size in «range(1, 4)¦range(1, 3)¦wrong-combination»:
              total «+=¦=¦wrong-combination» countClimbs(steps - size)
          «memo[steps] = total¦¦repeated-subproblem»
          return total
- assignment: binary-search
  programs:
    - |
      def binarySearch(data, target, low=0, high=None):
          if high is None:
              high = «len(data) - 1¦len(data)¦wrong-subproblem»
          if «low > high¦low >= high¦wrong-base-case»:
              return -1
          mid = (low + high) // 2
          if target == data[mid]:
              return «mid¦data[mid]¦wrong-base-case»
          elif «target < data[mid]¦target < mid¦wrong-subproblem»:
              «return binarySearch(data, target, low, mid - 1)¦binarySearch(data, target, low, mid - 1)¦missing-return»
          else:
              return binarySearch(data, target, «mid + 1¦mid + 2¦wrong-subproblem», high)
    - |
      public class BinarySearch {
          static int binarySearch(int[] data, int target) {
              return find(data, target, 0, data.length);
          }

          static int find(int[] data, int target, int from, int to) {
              if («from >= to¦from + 1 >= to¦wrong-base-case») return -1;
              int mid = (from + to) / 2;
              if (data[mid] == target) return mid;
              if (data[mid] > target) return find(data, target, from, «mid¦mid - 1¦wrong-subproblem»);
              return find(data, target, mid + 1, to);
          }
      }
- assignment: permutations
  programs:
    - |
      def permutations(items):
          out = []

          def build(chosen, used):
              if «len(chosen) == len(items)¦len(chosen) == len(items) - 1¦wrong-base-case»:
                  out.append(«chosen[:]¦chosen¦shared-value»)
                  return
              for i in range(len(items)):
                  if not used[i]:
                      used[i] = True
                      chosen.append(items[i])
                      build(chosen, used)
                      «chosen.pop()¦¦missing-undo»
                      «used[i] = False¦¦missing-undo»

          build([], [False] * len(items))
          return out
    - |
      def permutations(xs):
          if len(xs) <= 1:
              return «[xs]¦xs¦wrong-base-case»
          result = []
          for p in permutations(xs[1:]):
              for i in range(«len(p) + 1¦len(p)¦wrong-combination»):
                  result.append(p[:i] + [xs[0]] + «p[i:]¦p[i + 1:]¦wrong-combination»)
          return result
- assignment: power-set
  programs:
    - |
      def powerSet(s):
          if len(s) == 0:
              return «[[]]¦[]¦wrong-base-case»
          rest = powerSet(«s[:-1]¦s[1:]¦wrong-subproblem»)
          answer = «list(rest)¦[]¦wrong-combination»
          for subset in rest:
              answer.append(subset + [s[-1]])
          return answer
    - |
      def powerSet(items):
          found = []
          choose(items, 0, [], found)
          return found

      def choose(items, k, current, found):
          if k == len(items):
              found.append(«list(current)¦current¦shared-value»)
              return
          current.append(items[k])
          choose(items, k + 1, current, found)
          «current.pop()¦¦missing-undo»
          choose(items, «k + 1¦k + 2¦wrong-subproblem», current, found)
- assignment: n-queens
  programs:
    - |
      def countQueens(n):
          return place(n, 0, set(), set(), set())

      def place(n, row, cols, ups, downs):
          if «row == n¦row == n - 1¦wrong-base-case»:
              return 1
          count = 0
          for col in range(n):
              if col in cols or row + col in ups «or¦and¦wrong-combination» row - col in downs:
                  continue
              cols.add(col)
              ups.add(row + col)
              downs.add(row - col)
              count «+=¦=¦wrong-combination» place(n, row + 1, cols, ups, downs)
              «cols.remove(col)¦¦missing-undo»
              ups.remove(row + col)
              «downs.remove(row - col)¦¦missing-undo»
          return count
- assignment: count-cells
  programs:
    - |
      def countCells(r, c):
          if r < 0 or c < 0 or «r >= N¦r > N¦missing-bounds-check» or c >= N:
              return 0
          if grid[r][c] != 1:
              return «0¦1¦wrong-base-case»
          «grid[r][c] = 2¦¦missing-visited-mark»
          size = «1¦0¦wrong-combination»
          for dr in (-1, 0, 1):
              for dc in (-1, 0, 1):
                  size += countCells(r + dr, «c + dc¦c + dr¦missing-direction»)
          return size
- assignment: maze-paths
  programs:
    - |
      STEPS = [(0, 1), (1, 0), (0, -1), «(-1, 0)¦(1, 0)¦missing-direction»]

      def countMazePaths(row, col):
          if row not in range(N) or col not in range(N) or maze[row][col] != 0:
              return 0
          if row == N - 1 «and¦or¦wrong-exit» col == N - 1:
              return 1
          maze[row][col] = 3
          total = 0
          for dr, dc in STEPS:
              total += countMazePaths(row + dr, col + dc)
          «maze[row][col] = 0¦¦missing-undo»
          return total
- assignment: hanoi
  programs:
    - |
      def move(discs, start, end, via):
          if discs == 1:
              print(«start, end¦start, via¦wrong-base-case»)
              return
          move(discs - 1, «start, via, end¦start, end, via¦wrong-subproblem»)
          print(start, end)
          move(discs - 1, «via, end, start¦via, start, end¦wrong-subproblem»)

      count = int(input())
      if count > 0:
          move(count, "A", "C", "B")
- assignment: maze
  programs:
    - |
      def findMazePath(x, y):
          if x < 0 or «y < 0¦y <= 0¦missing-direction» or x >= N or y >= N:
              return False
          if maze[x][y] != 0:
              return False
          «maze[x][y] = 3¦¦missing-visited-mark»
          if x == N - 1 «and¦or¦wrong-exit» y == N - 1:
              return True
          for nx, ny in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)):
              if findMazePath(nx, ny):
                  return True
          «maze[x][y] = 2¦¦dead-end-not-blocked»
          return False
