# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_by_the_definition.py: passes
has_one_base_case.py: {finding: infinite-recursion, line: 2}
starts_with_two_ones.py: {finding: wrong-base-case, line: 3}
