# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
with_a_report: passes
goes_down_to_zero.py: {finding: wrong-answer, line: 3}
