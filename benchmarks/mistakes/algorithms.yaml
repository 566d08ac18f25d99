# Model-written exercises. Each program is in another style than its reference, and each «right¦wrong» is one
# mistake, planted by itself.
- reference: |
    def merge_sort(items):
        if len(items) < 2:
            return list(items)
        half = len(items) // 2
        one, two = merge_sort(items[:half]), merge_sort(items[half:])
        out = []
        while one and two:
            out.append(one.pop(0) if one[0] <= two[0] else two.pop(0))
        return out + one + two
  forbid: [sorted, sort]
  calls: ["merge_sort([3, 1, 2])", "merge_sort([])", "merge_sort([5])", "merge_sort([2, 2, 1, 9, 0, 4])", "merge_sort([1, 2, 3, 4])", "merge_sort([9, 7, -4, 3, 3, 1, 8])"]
  programs:
    - |
      def merge(left, right):
          merged = []
          i = j = 0
          while i < len(left) «and¦or» j < len(right):
              if left[i] <= «right[j]¦right[i]»:
                  merged.append(left[i])
                  i += 1
              else:
                  merged.append(right[j])
                  «j += 1¦i += 1»
          merged.extend(left[i:])
          «merged.extend(right[j:])¦»
          return merged

      def merge_sort(data):
          if «len(data) <= 1¦len(data) == 0»:
              return data
          mid = len(data) // 2
          return merge(merge_sort(data[:mid]), merge_sort(«data[mid:]¦data[mid + 1:]»))
- reference: |
    def by_score(rows):
        ranked = []
        for row in rows:
            at = 0
            while at < len(ranked) and ranked[at][1] > row[1]:
                at += 1
            ranked.insert(at, row)
        return ranked
  calls: ["by_score([('a', 3), ('b', 9)])", "by_score([])", "by_score([('z', 1)])", "by_score([('k', 50), ('c', 70), ('p', 60), ('a', 10)])", "by_score([('b', 4), ('a', 3), ('d', 8), ('c', 1), ('e', 6)])"]
  programs:
    - |
      def by_score(people):
          people = list(people)
          answer = []
          while people:
              best = people[0]
              for person in people:
                  if «person[1] > best[1]¦person > best»:
                      «best = person¦person = best»
              «people.remove(best)¦people.remove(person)»
              «answer.append(best)¦answer.extend(best)»
          «return answer¦print(answer)»
    - |
      def by_score(lst):
          n = len(lst)
          for i in range(n):
              for j in range(«n - 1 - i¦n - i»):
                  if «lst[j][1] < lst[j + 1][1]¦lst[j][0] < lst[j + 1][0]»:
                      temp = lst[j]
                      lst[j] = lst[j + 1]
                      lst[j + 1] = «temp¦lst[j]»
          # largest first
          return lst
    - |
      def by_score(lst):
          «lst.sort(key=lambda p: p[1])¦lst.sort()»
          «lst.reverse()¦»
          return «lst¦lst.sort()»
- reference: |
    def commonest(words):
        counts = {word: words.count(word) for word in words}
        most = max(counts.values(), default=0)
        return sorted(word for word in counts if counts[word] == most)
  calls: ["commonest(['a', 'b', 'a'])", "commonest([])", "commonest(['x'])", "commonest(['to', 'be', 'or', 'not', 'to', 'be'])", "commonest(['c', 'c', 'c', 'a', 'a', 'b'])", "commonest(['q', 'p', 'p'])"]
  programs:
    - |
      def tally(words):
          seen = {}
          for w in words:
              if «w in seen¦w not in seen»:
                  «seen[w] += 1¦seen[w] = 1»
              else:
                  seen[w] = 1
          return seen

      def commonest(words):
          best, winners = 0, []
          for word, n in «tally(words).items()¦tally(words)»:
              if n > best:
                  «best = n¦»
                  «winners = [word]¦winners.append(word)»
              elif n == best:
                  winners.append(word)
          return «sorted(winners)¦winners»
- reference: |
    def distance(a, b):
        row = list(range(len(b) + 1))
        for i, x in enumerate(a, 1):
            new = [i]
            for j, y in enumerate(b, 1):
                new.append(min(row[j] + 1, new[-1] + 1, row[j - 1] + (x != y)))
            row = new
        return row[-1]
  calls: ["distance('cat', 'cut')", "distance('', 'abc')", "distance('ab', '')", "distance('kitten', 'sitting')", "distance('same', 'same')", "distance('flaw', 'lawn')", "distance('abcd', 'bd')"]
  programs:
    - |
      def distance(s, t):
          m, n = len(s), len(t)
          table = «[[0] * (n + 1) for _ in range(m + 1)]¦[[0] * (n + 1)] * (m + 1)»
          for i in range(«m + 1¦m»):
              table[i][0] = i
          for j in range(n + 1):
              table[0][j] = j
          for i in range(1, m + 1):
              for j in range(1, n + 1):
                  if «s[i - 1] == t[j - 1]¦s[i - 1] == t[i - 1]»:
                      table[i][j] = «table[i - 1][j - 1]¦table[i - 1][j - 1] + 1»
                  else:
                      table[i][j] = 1 + «min¦max»(table[i - 1][j], table[i][j - 1], table[i - 1][j - 1])
          return table[«m][n¦n][m»]
- reference: |
    def cheapest(edges, start, goal):
        cost = {start: 0}
        for _ in edges:
            for a, b, price in edges:
                if a in cost and cost[a] + price < cost.get(b, 10**9):
                    cost[b] = cost[a] + price
        return cost.get(goal, -1)
  calls: ["cheapest([(0, 1, 4)], 0, 1)", "cheapest([], 0, 0)", "cheapest([(0, 1, 1), (1, 0, 1)], 0, 2)", "cheapest([(0, 1, 9), (0, 2, 1), (2, 1, 2), (1, 3, 5)], 0, 3)", "cheapest([(1, 2, 2), (2, 3, 2), (1, 3, 7), (3, 1, 1)], 1, 3)", "cheapest([(2, 0, 3), (0, 1, 3)], 1, 2)"]
  programs:
    - |
      import heapq

      def neighbours(edges):
          graph = {}
          for source, target, weight in edges:
              graph.setdefault(source, []).append(«(target, weight)¦(weight, target)»)
          return graph

      def cheapest(edges, start, goal):
          graph = neighbours(edges)
          done = set()
          heap = [(0, start)]
          while heap:
              so_far, node = «heapq.heappop(heap)¦heap.pop()»
              if node == goal:
                  return so_far
              if node in done:
                  «continue¦break»
              «done.add(node)¦»
              for other, weight in graph.get(node, []):
                  heapq.heappush(heap, («so_far + weight¦weight», other))
          return «-1¦None»
- reference: |
    def balanced(text):
        text = "".join(c for c in text if c in "()[]")
        while "()" in text or "[]" in text:
            text = text.replace("()", "").replace("[]", "")
        return not text
  calls: ["balanced('(a)')", "balanced('')", "balanced('(')", "balanced(')(')", "balanced('([)]')", "balanced('[(x)(y)]')", "balanced('(()')", "balanced('[]]')"]
  programs:
    - |
      PAIRS = {")": "(", "]": "["}

      def balanced(text):
          stack = []
          for ch in text:
              if ch in «PAIRS.values()¦PAIRS.keys()»:
                  stack.append(ch)
              elif ch in PAIRS:
                  if «not stack or stack[-1]¦stack[-1]» != PAIRS[ch]:
                      return False
                  «stack.pop()¦stack.pop(0)»
          return «len(stack) == 0¦True»
- reference: |
    def merged(spans):
        out = []
        for low, high in sorted(spans):
            if out and low <= out[-1][1]:
                out[-1] = (out[-1][0], max(high, out[-1][1]))
            else:
                out.append((low, high))
        return out
  calls: ["merged([(1, 3), (2, 5)])", "merged([])", "merged([(4, 6), (0, 1)])", "merged([(1, 9), (2, 3), (10, 12)])", "merged([(0, 2), (2, 4), (7, 8), (5, 6)])"]
  programs:
    - |
      def merged(intervals):
          «if not intervals: return []¦»
          ordered = «sorted(intervals)¦intervals»
          result = []
          start, end = ordered[0]
          for a, b in ordered[1:]:
              if «a > end¦a >= end»:
                  result.append((start, end))
                  start, end = a, b
              else:
                  end = «max(end, b)¦b»
          «result.append((start, end))¦»
          return result
- reference: |
    def coins(values, amount):
        best = {0: 0}
        for total in range(1, amount + 1):
            options = [best[total - v] for v in values if total - v in best]
            if options:
                best[total] = min(options) + 1
        return best.get(amount, -1)
  calls: ["coins([1, 2], 3)", "coins([5], 0)", "coins([2], 3)", "coins([1, 3, 4], 6)", "coins([5, 2], 11)", "coins([7], 7)"]
  programs:
    - |
      def coins(kinds, target):
          big = target + 1
          fewest = [big] * («target + 1¦target»)
          «fewest[0] = 0¦fewest[0] = 1»
          for coin in kinds:
              for value in range(«coin¦coin + 1», target + 1):
                  with_coin = «fewest[value - coin] + 1¦fewest[value - coin] + coin»
                  if with_coin < fewest[value]:
                      fewest[value] = with_coin
          if «fewest[target] == big¦fewest[target] > big»:
              return -1
          return fewest[target]
- reference: |
    def times_used(room, bookings):
        count = 0
        for booking in bookings:
            if booking[0] == room:
                count += 1
        return count

    def used_once(room, bookings):
        return times_used(room, bookings) == 1

    def has_quiet_room(day, bookings):
        for room, when in bookings:
            if when == day and used_once(room, bookings):
                return True
        return False
  calls: ["used_once('A', (('A', 'mon'), ('B', 'mon')))", "used_once('A', (('A', 'mon'), ('A', 'tue')))", "used_once('C', (('A', 'mon'),))", "used_once('B', (('A', 'mon'), ('A', 'tue'), ('B', 'tue')))", "has_quiet_room('tue', (('A', 'mon'), ('A', 'tue'), ('B', 'tue')))", "has_quiet_room('mon', (('A', 'mon'), ('A', 'tue'), ('B', 'tue')))", "has_quiet_room('wed', (('A', 'mon'),))"]
  programs:
    - |
      def used_once(name, table):
          «hits = 0¦»
          for entry in table:
              if «entry[0] == name¦entry == name»:
                  hits = hits + 1
          if «hits == 1¦hits <= 1»:
              return True
          else:
              return False

      def has_quiet_room(day, table):
          rooms = ()
          for entry in «table¦bookings»:
              if entry[1] == day:
                  rooms += «(entry[0],)¦(entry,)»
          for r in rooms:
              «if used_once(r, table): return True¦return used_once(r, table)»
          «return False¦»
- reference: |
    def smallest(numbers, k):
        left, found = list(numbers), []
        while left and len(found) < k:
            low = min(left)
            left.remove(low)
            found.append(low)
        return found
  forbid: [sorted, sort]
  calls: ["smallest([4, 1, 3], 2)", "smallest([5, 2, 2, 8], 3)", "smallest([7, 6], 0)", "smallest([9, 3, 7, 1, 5], 5)", "smallest([6, 4, 8, 2], 1)"]
  programs:
    - |
      def smallest(values, k):
          for i in range(«1¦2», len(values)):
              key = values[i]
              j = i - 1
              while «j >= 0¦j > 0» and values[j] > key:
                  values[j + 1] = values[j]
                  «j -= 1¦»
              values[«j + 1¦j»] = key
          # the first k
          return «values[:k]¦values»
