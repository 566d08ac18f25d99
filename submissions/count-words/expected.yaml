# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_line_by_line.py: passes
lets_the_error_through.py: {finding: exception, line: 3}
