# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Flatten with a generator
  ko: 제너레이터로 펼치기
statement:
  en: |
    Write the generator `flatten(items)` with recursion. `items` is a list that may
    hold other lists, to any depth. Yield everything that is not a list, from left
    to right. `flatten([1, [2, [3]], []])` yields 1, 2 and 3.
  ko: |
    제너레이터 `flatten(items)`를 재귀로 작성하세요. `items`는 다른 리스트를 얼마든지
    깊이 담을 수 있는 리스트입니다. 리스트가 아닌 것을 왼쪽부터 차례로 yield하세요.
    `flatten([1, [2, [3]], []])`은 1, 2, 3을 냅니다.

recursion: true
cases:
  - call: flatten([])
  - call: flatten([1, [2]])
  - call: flatten([1, [2, [3]], []])
  - call: flatten([[[["deep"]]], 0, [[], ["end"]]])
  - call: flatten([list(list(int(0, 9), int(0, 2)), 3), int(0, 9), [[list(int(0, 9), 2)]]])
    hidden: true
    generate: {seed: 1, count: 3}
