# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_recursive_merge.py: passes
forgets_the_rest.py: {finding: wrong-answer, line: 10}
splits_one_item.py: {finding: infinite-recursion, line: 14}
