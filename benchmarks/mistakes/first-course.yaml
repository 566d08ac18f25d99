# Ordinary mistakes of a first course, model-written and model-labelled without sight of the grader's code. Each program
# is in another style than its reference, and each «right¦wrong» is one mistake, planted by itself.
- reference: |
    def count_vowels(text):
        return sum(letter in "aeiou" for letter in text.lower())
  calls: ["count_vowels('banana')", "count_vowels('')", "count_vowels('Apple pie')", "count_vowels('rhythm')", "count_vowels('queue')"]
  programs:
    - |
      def count_vowels(word):
          count = 0
          for ch in word:
              «ch = ch.lower()¦ch.lower()»
              if «ch in "aeiou"¦ch == "a" or "e" or "i" or "o" or "u"»:
                  «count += 1¦count =+ 1»
      «    return count¦        return count»
- reference: |
    def warmest(readings):
        return readings.index(max(readings))
  calls: ["warmest([3, 9, 4])", "warmest([-5, -2, -8])", "warmest([7])", "warmest([1, 2, 6])", "warmest([4, 8, 8, 1])"]
  programs:
    - |
      def warmest(temps):
          best = «temps[0]¦0»
          where = 0
          for i in range(«len(temps)¦len(temps) - 1»):
              if temps[i] > best:
                  «best = temps[i]¦»
                  where = i
          return where
- reference: |
    def digit_sum(n):
        return sum(int(digit) for digit in str(n))
  calls: ["digit_sum(123)", "digit_sum(0)", "digit_sum(7)", "digit_sum(1001)", "digit_sum(98765)"]
  programs:
    - |
      def digit_sum(number):
          total = 0
          while «number > 0¦number >= 0»:
              digit = number % 10
              total = total + digit
              «number = number // 10¦number // 10»
          «return total¦print(total)»
- reference: |
    def tally(words):
        return {word: words.count(word) for word in words}

    def without(words, banned):
        return [word for word in words if word != banned]
  calls: ["tally(['a', 'b', 'a'])", "tally([])", "tally(['x', 'x', 'x', 'y'])", "without(['a', 'b', 'b', 'c'], 'b')", "without([], 'a')", "without(['a', 'c'], 'z')"]
  programs:
    - |
      def tally(words):
          counts = {}
          for word in words:
              «counts[word] = counts.get(word, 0) + 1¦counts[word] += 1»
          return counts

      def without(words, banned):
          kept = []
          for word in words:
              if word == banned:
                  «continue¦break»
              «kept.append(word)¦kept = kept.append(word)»
          return kept
- reference: |
    def is_prime(n):
        return n > 1 and all(n % d for d in range(2, n))

    def primes_up_to(limit):
        return [n for n in range(limit + 1) if is_prime(n)]
  calls: ["primes_up_to(10)", "primes_up_to(1)", "primes_up_to(2)", "primes_up_to(25)", "primes_up_to(13)"]
  programs:
    - |
      def has_divisor(n):
          for d in range(«2¦1», n):
              if n % d == 0:
                  return True
      «    return False¦        else:
                  return False»

      def primes_up_to(limit):
          found = []
          for n in range(2, «limit + 1¦limit»):
              if not has_divisor(n):
                  found.append(n)
          return found
- reference: |
    def row_sums(table):
        return [sum(row) for row in table]
  calls: ["row_sums([[1, 2], [3, 4]])", "row_sums([[5]])", "row_sums([[1, 2, 3], [4, 5, 6]])", "row_sums([[1], [2], [3]])"]
  programs:
    - |
      def row_sums(grid):
          sums = []
      «    for r in range(len(grid)):
              total = 0¦    total = 0
          for r in range(len(grid)):»
              for c in range(«len(grid[r])¦len(grid)»):
                  total += grid[r][c]
              sums.append(total)
          return sums
- reference: |
    class Cart:
        def __init__(self, owner):
            self._owner, self._prices = owner, []

        def add(self, price):
            if price < 0:
                raise ValueError(price)
            self._prices.append(price)

        def total(self):
            return sum(self._prices)

        def clear(self):
            self._prices.clear()

        def label(self):
            return f"{self._owner}: {len(self._prices)}"
  task:
    cases:
      - session: ">>> c = Cart('Mina')\n>>> c.add(3)\n>>> c.add(4)\n>>> c.total()\n"
      - session: ">>> c = Cart('Jo')\n>>> c.add(-1)\n>>> c.total()\n"
      - session: ">>> c = Cart('Jo')\n>>> c.add(2)\n>>> c.clear()\n>>> c.total()\n>>> c.label()\n"
      - session: ">>> a = Cart('A')\n>>> b = Cart('B')\n>>> a.add(5)\n>>> b.total()\n>>> a.label()\n"
  programs:
    - |
      class Cart:
          def «__init__¦_init_»(self, owner):
              «self.owner = owner¦owner = self.owner»
              self.items = []

          def add(self, price):
              if price < 0:
                  «raise¦return» ValueError("negative price")
              self.items.append(price)

          def total(«self¦ »):
              amount = 0
              for price in «self.items¦items»:
                  amount += price
              return amount

          def clear(self):
              «self.items = []¦items = []»

          def label(self):
              return self.owner + ": " + «str(len(self.items))¦len(self.items)»
- reference: |
    class Timer:
        def __init__(self):
            self._seconds = 0

        def tick(self, seconds):
            self._seconds += seconds

        def minutes(self):
            return self._seconds // 60

        def is_over(self, limit):
            return self._seconds // 60 >= limit
  task:
    cases:
      - session: ">>> t = Timer()\n>>> t.minutes()\n"
      - session: ">>> t = Timer()\n>>> t.tick(50)\n>>> t.tick(80)\n>>> t.minutes()\n"
      - session: ">>> t = Timer()\n>>> t.tick(120)\n>>> t.is_over(2)\n>>> t.is_over(3)\n"
  programs:
    - |
      class Timer:
          def __init__(self):
              «self.elapsed = 0¦elapsed = 0»

          def tick(self, seconds):
              self.elapsed «+=¦=» seconds

          def minutes(self):
              return self.elapsed // 60

          def is_over(self, limit):
              return «self.minutes()¦self.minutes» >= limit
- reference: |
    values = list(iter(lambda: int(input()), 0))
    print("Count:", len(values))
    print(f"Average: {sum(values) / len(values):.1f}")
  task:
    kind: program
    cases: [{stdin: "4\n6\n0\n"}, {stdin: "5\n0\n"}, {stdin: "1\n2\n4\n0\n"}, {stdin: "10\n-3\n8\n2\n0\n"}]
  programs:
    - |
      total = 0
      count = «0¦1»
      number = «int(input())¦input()»
      while number != 0:
          total += number
          count += 1
          «number = int(input())¦»
      average = total «/¦//» count
      print("Count:", count)
      print(«f"Average: {average:.1f}"¦"Average: {average:.1f}"»)
- reference: |
    for _ in range(int(input())):
        score = int(input())
        print(score, "A" if score >= 90 else "B" if score >= 80 else "F")
  task:
    kind: program
    cases: [{stdin: "2\n95\n40\n"}, {stdin: "1\n80\n"}, {stdin: "3\n90\n85\n79\n"}]
  programs:
    - |
      def letter(score):
          if score >= 90:
              grade = "A"
          «elif¦if» score >= 80:
              grade = "B"
          else:
              grade = "F"
          «return grade¦»

      def main():
          n = int(input())
          for i in range(«n¦1, n»):
              score = int(input())
              print(score, letter(score))

      «main()¦main»
- reference:
    stats.py: |
      def mean(values):
          return sum(values) / len(values)

      def spread(values):
          return max(values) - min(values)
    report.py: |
      from stats import mean, spread

      def summary(name, values):
          return f"{name}: {mean(values):.1f} ({spread(values)})"
  task: {work: [report.py, stats.py]}
  calls: ["summary('a', [1, 2, 6])", "summary('b', [5])", "summary('c', [9, 3, 4, 4])", "mean([2, 3])"]
  programs:
    - report.py: |
        import stats

        def summary(name, values):
            middle = «stats.mean(values)¦mean(values)»
            width = stats.spread(values)
            return name + ": " + str(round(middle, 1)) + " (" + str(width) + ")"
      stats.py: |
        def mean(values):
            total = 0
            for value in values:
                total «+=¦=» value
            return total / len(values)

        def spread(values):
            «values = sorted(values)¦sorted(values)»
            return values[«-1¦len(values)»] - values[0]
- reference: |
    public class Scores {
        static double average(int[] scores) {
            return java.util.Arrays.stream(scores).average().orElse(0);
        }

        static int matches(String[] names, String wanted) {
            return (int) java.util.Arrays.stream(names).filter(wanted::equalsIgnoreCase).count();
        }
    }
  calls: ["average([1, 2])", "average([7])", "average([3, 4, 4, 9])", "matches(['Al', 'bo', 'al'], 'al')", "matches(['x'], 'y')", "matches(['bo', 'x', 'BO', 'bo'], 'bo')"]
  programs:
    - |
      public class Scores {
          public static double average(int[] scores) {
              «double¦int» sum = 0;
              for (int i = 0; «i < scores.length¦i <= scores.length»; i++) {
                  sum += scores[i];
              }
              return sum / «scores.length¦scores.length()»;
          }

          public static int matches(String[] names, String wanted) {
              int count = 0;
              int i = 0;
              while (i < names.length) {
                  String name = names[i].toLowerCase();
                  if («name.equals(wanted)¦name == wanted») {
                      count++;
                  }
                  «i++;¦»
              }
              return count;
          }
      }
- reference: |
    public class Shelf {
        private final java.util.Deque<String> books = new java.util.ArrayDeque<>();
        private final int room;

        public Shelf(int room) { this.room = room; }

        public boolean add(String title) { return books.size() < room && books.add(title); }

        public int free() { return room - books.size(); }
    }
  task:
    cases:
      - session: ">>> s = Shelf(2)\n>>> s.free()\n"
      - session: ">>> s = Shelf(1)\n>>> s.add('a')\n>>> s.add('b')\n>>> s.free()\n"
      - session: ">>> s = Shelf(3)\n>>> s.add('a')\n>>> s.add('b')\n>>> s.free()\n"
  programs:
    - |
      import java.util.ArrayList;

      public class Shelf {
          private ArrayList<String> titles;
          private int capacity;

          public Shelf(int capacity) {
              «this.capacity = capacity;¦capacity = capacity;»
              «titles¦ArrayList<String> titles» = new ArrayList<>();
          }

          public boolean add(String title) {
              if (titles.size() «>=¦>» capacity) {
                  return false;
              }
              titles.add(title);
              return true;
          }

          public int free() {
              return capacity - titles.size();
          }
      }
- reference: |
    n = int(input())
    for row in range(1, n + 1):
        print("*" * row)
    print("Stars:", n * (n + 1) // 2)
  task:
    kind: program
    cases: [{stdin: "3\n"}, {stdin: "1\n"}, {stdin: "5\n"}]
  programs:
    - |
      import java.util.Scanner;

      public class Triangle {
          public static void main(String[] args) {
              Scanner in = new Scanner(System.in);
              int height = in.nextInt();
              int stars = 0;
              for (int row = 1; row <= height; row++) {
                  for (int column = 1; column <= «row¦height»; column++) {
                      System.out.«print¦println»("*");
                      stars++;
                  }
                  System.out.println();
              }
              System.out.println("Stars: " + «stars¦stars + 1»);
          }
      }
