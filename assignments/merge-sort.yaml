# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Merge sort
  ko: 합병 정렬
statement:
  en: |
    Sort a list by sorting its two halves and merging them. Do not use a
    ready-made sort.
  ko: |
    리스트의 두 절반을 각각 정렬한 뒤 합쳐서 정렬하세요. 이미 만들어진 정렬
    기능은 쓰지 마세요.

forbid: [sorted, sort, heapq]
types:
  merge: {parameters: {left: "int[]", right: "int[]"}, returns: "int[]"}
  mergeSort: {parameters: {items: "int[]"}, returns: "int[]"}
aliases:
  mergeSort: [merge_sort]

questions:
  - name: merge
    points: 40
    statement:
      en: |
        `merge(left, right)` takes two sorted lists, and returns one sorted list of all their items.
      ko: |
        `merge(left, right)`는 정렬된 두 리스트를 받아, 모든 항목을 담은 정렬된 리스트 하나를 반환합니다.
    cases:
      - call: merge([], [])
      - call: merge([2], [1])
      - call: merge([1, 4], [2, 3, 9])
      - call: merge([3, 3, 8], [3])
      - call: merge(sorted(list(int(-9, 9), int(0, 8))), sorted(list(int(-9, 9), int(0, 8))))
        hidden: true
        generate: {seed: 1, count: 3}
  - name: mergeSort
    points: 60
    recursion: true
    statement:
      en: |
        `mergeSort(items)` returns a sorted list of the items. Write it with recursion.
      ko: |
        `mergeSort(items)`는 항목들을 정렬한 리스트를 반환합니다. 재귀로 작성하세요.
    cases:
      - call: mergeSort([])
      - call: mergeSort([5])
      - call: mergeSort([2, 1])
      - call: mergeSort([3, 1, 4, 1, 5, 9, 2, 6, 5])
      - call: mergeSort(list(int(-99, 99), int(3, 30)))
        hidden: true
        generate: {seed: 2, count: 3}
