# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: A tidy average
  ko: 깔끔한 평균
statement:
  en: |
    Write `average(scores)`. It returns the mean of the scores that are not None,
    or None if there is none. `average([4, None, 8])` is 6.0.

    Style counts too: leave nothing unused, and hide no name that Python already has.
  ko: |
    `average(scores)`를 작성하세요. None이 아닌 점수들의 평균을 반환하고, 그런 점수가
    없으면 None을 반환합니다. `average([4, None, 8])`은 6.0입니다.

    스타일도 채점합니다. 쓰지 않는 것을 남기지 말고, 파이썬에 이미 있는 이름을 가리지 마세요.

points: 80
checks: [{name: style, points: 20}]
tolerance: 1e-9
cases:
  - call: average([4, None, 8])
  - call: average([5])
  - call: average([0, 3, 4])
  - call: average([None])
  - call: average([])
  - {call: "average([None, 71, 0, None, 94, 58])", hidden: true}
