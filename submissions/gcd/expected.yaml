# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_by_subtracting.py: passes
divides_by_zero.py: {finding: exception, line: 2}
drops_the_result.py: {finding: result-ignored, line: 4}
