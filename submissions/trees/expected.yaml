# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
adds_the_heights.py: {finding: wrong-combination, line: 4}
correct_with_its_own_class.py: passes
counts_the_leaf.py: {finding: wrong-base-case, line: 3}
Trees.java: passes
