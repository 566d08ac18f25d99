# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_set.py: passes
never_marks.py: {finding: missing-visited-mark, line: 10}
never_unmarks.py: {finding: missing-undo, line: 11}
