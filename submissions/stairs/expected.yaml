# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_cache.py: passes
remembers_nothing.py: {finding: repeated-subproblem, line: 6}
