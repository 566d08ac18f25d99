# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Permutations
  ko: 순열
statement:
  en: |
    Write `permutations(items)` with recursion. items holds one or more different
    whole numbers. Return a list of all the ways to order them, each as a list.
    The orderings may come in any order. `permutations([1, 2])` could be
    `[[1, 2], [2, 1]]`.

    Each item takes a turn at being first. What is left to solve then?
  ko: |
    `permutations(items)`를 재귀로 작성하세요. items에는 서로 다른 정수가 하나 이상
    들어 있습니다. 이들을 나열하는 모든 방법을 각각 리스트로 만들어 하나의 리스트에
    담아 반환하세요. 순열끼리의 순서는 자유입니다. `permutations([1, 2])`는 예를 들어
    `[[1, 2], [2, 1]]`입니다.

    각 원소가 차례로 맨 앞에 옵니다. 그러고 나면 어떤 문제가 남을까요?

recursion: true
valid: 0 < len(items) == len(set(items))
forbid: [import itertools]
order: any
aliases: {permutations: [permute]}
types:
  permutations: {parameters: {items: "int[]"}, returns: "int[][]"}

stub: |
  def permutations(items):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(permutations([1, 2]))

cases:
  - call: permutations([1, 2])
    returns: [[1, 2], [2, 1]]
  - call: permutations([7])
  - call: permutations([5, 0, -3])
  - call: permutations([4, 1, 3, 2])
  - call: permutations(distinct(int(-20, 20), int(3, 5)))
    hidden: true
    generate: {seed: 1, count: 3}
