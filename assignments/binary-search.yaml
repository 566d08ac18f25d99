# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Binary search
  ko: 이진 탐색
statement:
  en: |
    Write `binarySearch(data, target)` with recursion. data holds different whole
    numbers in rising order, and may be empty. Return the index of target, or -1
    if it is not there. `binarySearch([2, 3, 5, 7, 11], 7)` is 3.

    Look at the middle item and go on in one half only: looking at every item
    is too slow for the long cases. Give the range that is left to a helper
    function as parameters. Do not call bisect, `index()` or `indexOf()`.
  ko: |
    `binarySearch(data, target)`을 재귀로 작성하세요. data에는 서로 다른 정수가
    오름차순으로 들어 있고, 비어 있을 수도 있습니다. target의 인덱스를, 없으면
    -1을 반환하세요. `binarySearch([2, 3, 5, 7, 11], 7)`은 3입니다.

    가운데 값을 본 다음 한쪽 절반에서만 계속 찾으세요. 모든 값을 하나씩 보면
    긴 입력에서 너무 느립니다. 남은 범위는 보조 함수에 매개변수로 넘기세요.
    bisect, `index()`, `indexOf()`는 호출하지 마세요.

recursion: true
valid: data == sorted(set(data))
forbid: [import bisect, Arrays.binarySearch, index, indexOf]
aliases: {binarySearch: [binary_search]}
types:
  binarySearch: {parameters: {data: "int[]", target: int}, returns: int}

stub: |
  def binarySearch(data, target):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(binarySearch([2, 3, 5, 7, 11], 7))

cases:
  - call: binarySearch([2, 3, 5, 7, 11], 7)
    returns: 3
  - call: binarySearch([2, 3, 5, 7, 11], 2)
  - call: binarySearch([2, 3, 5, 7, 11], 3)
  - call: binarySearch([2, 3, 5, 7, 11], 11)
  - call: binarySearch([2, 3, 5, 7, 11], 6)
    returns: -1
  - call: binarySearch([2, 3, 5, 7], 1)
  - call: binarySearch([2, 3, 5, 7], 8)
  - call: binarySearch([4], 4)
  - call: binarySearch([], 4)
  - name: long
    title: {ko: 긴 리스트}
    call: binarySearch(sorted(distinct(int(-9999, 9999), 2500)), 0)
    efficient: true
    generate: {seed: 1}
  - name: long-found
    title: {ko: 긴 리스트에서 찾기}
    call: binarySearch(below + [0] + above, 0)
    efficient: true
    generate:
      seed: 4
      values:
        below: sorted(distinct(int(-9999, -1), 1100))
        above: sorted(distinct(int(1, 9999), 1400))
  - call: binarySearch(data, choice(data))
    hidden: true
    generate:
      seed: 2
      count: 5
      values:
        data: sorted(distinct(int(-50, 50), int(2, 16)))
  - call: binarySearch(sorted(distinct(int(-50, 50), int(1, 16))), int(-55, 55))
    hidden: true
    generate: {seed: 3, count: 3}
