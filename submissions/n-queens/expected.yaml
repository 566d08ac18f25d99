# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_sets.py: passes
stops_at_the_first_free_column.py: {finding: wrong-answer, line: null}  # the early return is on line 7
tests_one_diagonal.py: {finding: wrong-combination, line: 6}
