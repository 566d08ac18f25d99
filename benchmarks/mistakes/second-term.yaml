# More mistakes of a first course, model-written and model-labelled without sight of the grader's code. Their kinds are
# those that studies of novices name: Spohrer and Soloway 1986, Hristova and others 2003, Sorva 2012, Brown and Altadmri
# 2017, Ettles and others 2018. Each program is in another style than its reference, and each «right¦wrong» is one
# mistake, planted by itself.
- reference: |
    def rainfall(days):
        wet = [day for day in (days + [999])[: (days + [999]).index(999)] if day >= 0]
        return sum(wet) / len(wet) if wet else 0
  calls: ["rainfall([2, 4, 999, 7])", "rainfall([1, -3, 2])", "rainfall([999])", "rainfall([0, 5])", "rainfall([-1, 6, 3, 3])"]
  programs:
    - |
      def rainfall(values):
          total = 0
          seen = 0
          for v in values:
              if v == 999:
                  «break¦continue»
              if v >= 0:
                  total += v
      «            seen += 1¦        seen += 1»
          «if seen == 0:
              return 0¦»
          return total «/¦//» seen
- reference: |
    def is_rising(numbers):
        return all(a <= b for a, b in zip(numbers, numbers[1:]))
  calls: ["is_rising([1, 2, 3])", "is_rising([1, 3, 2])", "is_rising([])", "is_rising([4, 4, 9])", "is_rising([5, 1])", "is_rising([2, 6, 7, 0])"]
  programs:
    - |
      def is_rising(lst):
          for i in range(«len(lst) - 1¦len(lst)»):
              if «lst[i] > lst[i + 1]¦i > i + 1»:
                  return «False¦"False"»
      «    return True¦        else:
                  return True»
- reference: |
    from itertools import groupby

    def longest_run(text):
        return max((len(list(run)) for _, run in groupby(text)), default=0)
  calls: ["longest_run('aabbb')", "longest_run('')", "longest_run('abc')", "longest_run('aaabcc')", "longest_run('xxyyxx')", "longest_run('z')"]
  programs:
    - |
      def longest_run(s):
          longest = 0
          current = 0
          previous = ""
          for c in s:
              if c == previous:
                  current = current + 1
              else:
                  current = «1¦0»
              «previous = c¦c = previous»
              if current > longest:
                  «longest = current¦longest == current»
          return «longest¦current»
- reference: |
    def years_to_reach(money, percent, goal):
        return 0 if money >= goal else 1 + years_to_reach(money * (1 + percent / 100), percent, goal)
  calls: ["years_to_reach(100, 10, 150)", "years_to_reach(100, 50, 100)", "years_to_reach(10, 100, 80)", "years_to_reach(500, 5, 900)"]
  programs:
    - |
      def years_to_reach(balance, rate, target):
          years = 0
          «while¦if» balance «<¦>=» target:
              interest = balance * «rate / 100¦rate»
              «balance = balance + interest¦new_balance = balance + interest»
              years += 1
          return years
- reference: |
    def by_initial(names):
        return {first: [name for name in names if name[0] == first] for first in sorted({name[0] for name in names})}

    def top_two(marks):
        return sorted(marks)[::-1][:2]
  calls: ["by_initial(['Al', 'Bo', 'Ann'])", "by_initial([])", "by_initial(['Cy'])", "top_two([3, 9, 5])", "top_two([1, 2])", "top_two([8, 2, 7, 4])"]
  programs:
    - |
      def by_initial(people):
          groups = {}
          for person in people:
              key = person[«0¦1»]
              if key not in groups:
                  groups[key] = []
              «groups[key].append(person)¦groups[key] = groups[key].append(person)»
          return groups

      def top_two(scores):
          ordered = list(scores)
          «ordered.sort()¦ordered.sort»
          return [ordered[-1], ordered[-2]]
- reference: |
    def times_table(size):
        return [[row * column for column in range(1, size + 1)] for row in range(1, size + 1)]
  calls: ["times_table(1)", "times_table(2)", "times_table(3)", "times_table(0)"]
  programs:
    - |
      def times_table(n):
          table = []
          i = 1
      «    while i <= n:
              row = []¦    row = []
          while i <= n:»
              j = 1
              while j <= n:
                  row.append(i * j)
                  «j += 1¦i += 1»
      «        table.append(row)¦            table.append(row)»
              i += 1
          return table
- reference: |
    class Playlist:
        def __init__(self, title):
            self.title, self.lengths = title, {}

        def add(self, song, seconds):
            self.lengths[song] = seconds

        def length(self):
            return sum(self.lengths.values())

        def has(self, song):
            return song in self.lengths

        def __str__(self):
            return f"{self.title} ({len(self.lengths)} songs)"
  task:
    cases:
      - session: ">>> p = Playlist('Run')\n>>> p.add('a', 60)\n>>> p.add('b', 90)\n>>> p.length()\n"
      - session: ">>> p = Playlist('Nap')\n>>> p.add('a', 60)\n>>> p.add('b', 5)\n>>> p.has('b')\n>>> p.has('z')\n"
      - session: ">>> p = Playlist('Gym')\n>>> p.add('a', 10)\n>>> str(p)\n"
      - session: ">>> p = Playlist('A')\n>>> q = Playlist('B')\n>>> p.add('a', 10)\n>>> q.length()\n"
  programs:
    - |
      class Song:
          def __init__(self, name, seconds):
              self.name = name
              «self.seconds = seconds¦seconds = self.seconds»

      class Playlist:
          def «__init__¦_init_»(self, title):
              self.title = title
              self.songs = []

          def add(self, name, seconds):
              «self.songs¦songs».append(Song(name, seconds))

          def length(self):
              total = 0
              for song in self.songs:
                  total += song.seconds
              return total

          def has(self, name):
              for song in self.songs:
                  if «song.name¦song» == name:
                      return True
              return False

          def __str__(self):
              return self.title + " (" + «str(len(self.songs))¦len(self.songs)» + " songs)"
- reference: |
    class Worker:
        def __init__(self, name, wage):
            self.name, self.wage = name, wage

        def pay(self, hours):
            return self.wage * (hours + max(0, hours - 40))

        def give_raise(self, amount):
            self.wage += amount

    class Manager(Worker):
        def __init__(self, name, wage, bonus):
            Worker.__init__(self, name, wage)
            self.bonus = bonus

        def pay(self, hours):
            return Worker.pay(self, hours) + self.bonus
  task:
    cases:
      - session: ">>> w = Worker('Al', 10)\n>>> w.pay(20)\n>>> w.pay(45)\n"
      - session: ">>> w = Worker('Bo', 10)\n>>> w.give_raise(2)\n>>> w.pay(10)\n"
      - session: ">>> m = Manager('Cy', 20, 100)\n>>> m.pay(10)\n>>> m.pay(41)\n"
  programs:
    - |
      class Worker:
          def __init__(self, name, hourly):
              self.name = name
              self.hourly = hourly

          def overtime(self, hours):
              if hours > 40:
                  return hours - 40
              return 0

          def pay(self, hours):
              extra = «self.overtime(hours)¦overtime(hours)»
              return «(hours + extra)¦hours + extra» * self.hourly

          def give_raise(self, amount):
              «self.hourly = self.hourly + amount¦hourly = self.hourly + amount»

      class Manager(Worker):
          def __init__(self, name, hourly, bonus):
              «super().__init__(name, hourly)¦»
              self.bonus = bonus

          def pay(self, hours):
              base = «super()¦self».pay(hours)
              return base + self.bonus
- reference: |
    hours, rest = divmod(int(input()), 3600)
    print("%d:%02d:%02d" % (hours, *divmod(rest, 60)))
  task:
    kind: program
    cases: [{stdin: "3725\n"}, {stdin: "59\n"}, {stdin: "7200\n"}, {stdin: "45296\n"}]
  programs:
    - |
      def two_digits(n):
          if n < 10:
              return "0" + str(n)
          «return str(n)¦str(n)»

      def main():
          total = int(input())
          h = total «//¦/» 3600
          m = «total % 3600 // 60¦total // 60»
          s = total % 60
          print(h, two_digits(m), two_digits(s)«, sep=":")¦, ":")»

      «main()¦main»
- reference: |
    import sys

    rows = [line.split() for line in sys.stdin.read().splitlines()[:-1]]
    for name, count, price in rows:
        print(f"{name}: {int(count) * float(price):.2f}")
    total = sum(int(count) * float(price) for _, count, price in rows)
    print(f"Total: {total * (0.9 if 50 <= total <= 100 else 1):.2f}")
  task:
    kind: program
    cases: [{stdin: "tea 2 1.5\nend\n"}, {stdin: "pen 3 10\nink 1 30\nend\n"}, {stdin: "end\n"}, {stdin: "bag 2 80\ncap 1 4.25\nend\n"}]
  programs:
    - |
      bill = 0
      line = input()
      while line != "end":
          parts = line.split()
          cost = int(parts[1]) * «float¦int»(parts[2])
          print(«f"{parts[0]}: {cost:.2f}"¦"{parts[0]}: {cost:.2f}"»)
          bill «+=¦=» cost
          «line = input()¦»
      if bill >= 50 «and¦or» bill <= 100:
          bill = bill * 0.9
      print("Total:", «format(bill, ".2f")¦round(bill, 2)»)
- reference:
    cipher.py: |
      from string import ascii_lowercase as ABC

      def shift(letter, key):
          return ABC[(ABC.index(letter) + key) % 26] if letter in ABC else letter
    message.py: |
      from cipher import shift

      def encode(text, key):
          return "".join(shift(letter, key) for letter in text)
  task: {work: [message.py, cipher.py]}
  calls: ["encode('abc', 1)", "encode('xyz', 3)", "encode('hi you', 2)", "encode('', 5)", "shift('a', 2)"]
  programs:
    - message.py: |
        import cipher

        def encode(plain, key):
            secret = ""
            for ch in plain:
                moved = «cipher.shift¦shift»(«ch, key¦key, ch»)
                secret = «secret + moved¦moved + secret»
            return secret
      cipher.py: |
        def shift(ch, key):
            if not «ch.isalpha()¦ch.isalpha»:
                return ch
            position = ord(ch) - ord("a")
            position = «(position + key) % 26¦position + key % 26»
            return chr(position + ord("a"))
- reference:
    book.py: |
      class Book:
          def __init__(self, title):
              self.title, self.out = title, False
    library.py: |
      from book import Book

      class Library:
          def __init__(self, titles):
              self.books = {title: Book(title) for title in titles}

          def lend(self, title):
              free = title in self.books and not self.books[title].out
              if free:
                  self.books[title].out = True
              return free

          def on_shelf(self):
              return [title for title, book in self.books.items() if not book.out]
  task:
    work: [library.py, book.py]
    cases:
      - session: ">>> b = Library(['A', 'B'])\n>>> b.lend('B')\n>>> b.on_shelf()\n"
      - session: ">>> b = Library(['A'])\n>>> b.lend('A')\n>>> b.lend('A')\n>>> b.lend('Z')\n"
      - session: ">>> b = Library(['A', 'B', 'C'])\n>>> b.on_shelf()\n"
  programs:
    - library.py: |
        from book import Book

        class Library:
            def __init__(self, titles):
                self.books = []
                for t in titles:
                    self.books.append(Book(t))

            def lend(self, title):
                for b in self.books:
                    if b.title == title and b.is_free():
                        «b.take()¦b.take»
                        return True
                return False

            def on_shelf(self):
                found = []
                for b in self.books:
                    if b.is_free():
                        «found.append(b.title)¦found = [b.title]»
                return found
      book.py: |
        class Book:
            def __init__(self, title):
                self.title = title
                self.borrowed = False

            def is_free(self):
                «return not self.borrowed¦not self.borrowed»

            def take(self):
                «self.borrowed¦self.borowed» = True
- reference: |
    public class Words {
        public static boolean isMirror(String word) {
            return new StringBuilder(word).reverse().toString().equalsIgnoreCase(word);
        }

        public static int spread(int[] values) {
            var all = java.util.Arrays.stream(values).summaryStatistics();
            return all.getMax() - all.getMin();
        }
    }
  calls: ["isMirror('Level')", "isMirror('ab')", "isMirror('noon')", "isMirror('abca')", "spread([3, 9, 4])", "spread([5])", "spread([8, 2, 6, 1])"]
  programs:
    - |
      public class Words {
          public static boolean isMirror(String s) {
              «s = s.toLowerCase();¦s.toLowerCase();»
              String back = "";
              for (int i = «s.length() - 1¦s.length()»; i >= 0; i--) {
                  back += s.charAt(i);
              }
              return «back.equals(s)¦back == s»;
          }

          public static int spread(int[] a) {
              int low = «a[0]¦0»;
              int high = a[0];
              for (int i = 1; i < a.length; i++) {
                  if (a[i] < low«)¦);» {
                      low = a[i];
                  }
                  if (a[i] > high) {
                      high = «a[i]¦i»;
                  }
              }
              return high - low;
          }
      }
- reference: |
    public class Tank {
        private final int size;
        private int litres;

        public Tank(int size) { this.size = size; }
        public void fill(int more) { litres = Math.min(size, litres + more); }
        public double percent() { return 100.0 * litres / size; }
    }
  task:
    cases:
      - session: ">>> t = Tank(8)\n>>> t.fill(1)\n>>> t.percent()\n"
      - session: ">>> t = Tank(10)\n>>> t.fill(4)\n>>> t.fill(3)\n>>> t.percent()\n"
      - session: ">>> t = Tank(5)\n>>> t.fill(9)\n>>> t.percent()\n"
  programs:
    - |
      public class Tank {
          private int capacity;
          private int level;

          public Tank(int capacity) {
              «this.capacity¦capacity» = capacity;
              level = 0;
          }

          public void fill(int amount) {
              level = level + amount;
              if (level > capacity) {
                  «level = capacity;¦int level = capacity;»
              }
          }

          public double percent() {
              double part = «(double) level / capacity¦(double) (level / capacity)»;
              return part * 100;
          }
      }
- reference: |
    public class Fares {
        public static void main(String[] args) {
            var in = new java.util.Scanner(System.in);
            int total = 0;
            for (int left = in.nextInt(); left > 0; left--) total += in.nextInt() == 1 ? 2 : 5;
            System.out.println("With the card: " + (total + 3));
        }
    }
  task:
    kind: program
    cases: [{stdin: "1\n1\n"}, {stdin: "3\n1\n2\n2\n"}, {stdin: "0\n"}, {stdin: "2\n2\n1\n"}]
  programs:
    - |
      import java.util.Scanner;

      public class Fares {
          public static void main(String[] args) {
              Scanner keyboard = new Scanner(System.in);
              int trips = keyboard.nextInt();
              int sum = 0;
              for (int i = 0; «i < trips¦i <= trips»; i++) {
                  int zone = keyboard.nextInt();
                  int fare;
                  switch (zone) {
                      case 1:
                          fare = 2;
                          «break;¦»
                      default:
                          fare = 5;
                  }
                  sum += fare;
              }
              System.out.println("With the card: " + «(sum + 3)¦sum + 3»);
          }
      }
