format: 1
kind: factor
title: Find a factor
reference: factor.py
plugins: [short.py, factors.py, literate.py, summary.py]
checks:
  - {name: short, points: 5, options: {lines: 20}}
numbers: [4, 15, 91]
hidden_numbers: [221]
