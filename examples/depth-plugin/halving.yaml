format: 1
kind: function
title: Powers by halving
statement: Write power(base, exponent) so that each call halves the exponent.
reference: halving.py
recursion: true
checks:
  - {name: max-depth, points: 20, options: {calls: 20}}
cases:
  - call: power(2, 0)
  - call: power(3, 5)
  - call: power(2, 100)
  - call: power(7, 201)
    hidden: true
