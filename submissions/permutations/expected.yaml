# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_by_swapping.py: passes
keeps_no_copy.py: {finding: shared-value, line: 3}
uses_itertools.py: {finding: forbidden-call, line: 1}
