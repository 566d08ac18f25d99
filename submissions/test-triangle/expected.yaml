# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_unittest.py: passes
expects_a_flat_triangle.py: {finding: wrong-test, line: 8}
forgets_the_prefix.py: {finding: no-tests, line: null}
tests_no_edges.py: {finding: fault-missed, line: null}
