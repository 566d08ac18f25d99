# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_in_place.py: passes
counts_with_a_loop.py: {finding: not-recursive, line: 1}
removes_only_the_first.py: {finding: wrong-base-case, line: 11}
