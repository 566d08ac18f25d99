# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Power set
  ko: 멱집합
statement:
  en: |
    Write `powerSet(items)` with recursion. items holds different whole numbers.
    Return a list of all its subsets, each as a list. The order of the subsets,
    and of the numbers in each, is up to you. `powerSet([1, 2])` could be
    `[[], [1], [2], [1, 2]]`. An empty list has one subset: itself.

    Every subset either has the first item or lacks it.
  ko: |
    `powerSet(items)`를 재귀로 작성하세요. items에는 서로 다른 정수가 들어 있습니다.
    모든 부분집합을 각각 리스트로 만들어 하나의 리스트에 담아 반환하세요.
    부분집합의 순서와 그 안의 수의 순서는 자유입니다. `powerSet([1, 2])`는 예를 들어
    `[[], [1], [2], [1, 2]]`입니다. 빈 리스트의 부분집합은 자기 자신 하나입니다.

    모든 부분집합은 첫 번째 원소를 포함하거나 포함하지 않습니다.

recursion: true
valid: len(items) == len(set(items))
forbid: [import itertools]
order: any-nested
aliases: {powerSet: [power_set, powerset]}
types:
  powerSet: {parameters: {items: "int[]"}, returns: "int[][]"}

stub: |
  def powerSet(items):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(powerSet([1, 2]))

cases:
  - call: powerSet([1, 2])
    returns: [[], [1], [2], [1, 2]]
  - call: powerSet([])
    returns: [[]]
  - call: powerSet([7])
  - call: powerSet([5, 0, -3])
  - call: powerSet(distinct(int(-20, 20), int(4, 7)))
    hidden: true
    generate: {seed: 1, count: 3}
