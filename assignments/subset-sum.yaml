# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Subset sum
  ko: 부분집합의 합
statement:
  en: |
    Write `subsetSum(numbers, target)` with recursion. It returns a list of some of
    the numbers that add up to target, or `None` if there is no such list. Each
    number may be taken once. Any right list will do, in any order:
    `subsetSum([3, 1, 2], 3)` may return `[3]` or `[2, 1]`.
  ko: |
    `subsetSum(numbers, target)`을 재귀로 작성하세요. 합이 target이 되는 수들의
    리스트를 반환하고, 그런 리스트가 없으면 `None`을 반환합니다. 각 수는 한 번만 쓸
    수 있습니다. 맞는 리스트라면 어떤 것이든, 어떤 순서든 좋습니다.
    `subsetSum([3, 1, 2], 3)`은 `[3]`을 반환해도, `[2, 1]`을 반환해도 됩니다.

recursion: true
forbid: [itertools]
accept: ../reference/subset-sum-accept.py:adds_up
aliases:
  subsetSum: [subset_sum]
types:
  subsetSum: {parameters: {numbers: "int[]", target: int}, returns: "int[]"}

cases:
  - call: subsetSum([], 0)
  - call: subsetSum([4], 8)
  - call: subsetSum([3, 1, 2], 3)
  - call: subsetSum([5, 4, 2, 7], 13)
  - call: subsetSum([9, 2, 6, 4, 8], 7)
  - call: subsetSum([6, 1, 3, 8, 1], 2)
  - call: subsetSum(list(int(1, 20), int(4, 9)), int(5, 50))
    hidden: true
    generate: {seed: 1, count: 5}
