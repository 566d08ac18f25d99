# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_by_choosing.py: passes
forgets_the_empty_set.py: {finding: wrong-base-case, line: 3}
passes_the_whole_list.py: {finding: infinite-recursion, line: 4}
