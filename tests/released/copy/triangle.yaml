format: 1
title: Triangle numbers
kind: function
reference: triangle.expected.json
points: 20
recursion: true
cases:
  - call: triangle(0)
  - call: triangle(9)
  - call: triangle(n)
    generate:
      seed: 1
      count: 2
      values:
        n: int(10, 40)
  - call: pairs({"a"})
