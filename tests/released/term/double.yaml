format: 1
title: Double
kind: function
reference: solution.py
cases:
  - call: double(1)
  - call: double(2)
  - call: double(3)
  - {call: double(-7654321), hidden: true}
