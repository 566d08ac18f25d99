# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_visited_table.py: passes
drops_the_counts.py: {finding: result-ignored, line: 11}
misses_the_corners.py: {finding: missing-direction, line: 9}
