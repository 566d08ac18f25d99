# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_loop.py: passes
hides_sum.py: {finding: style, line: 2}
