# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_leaf_as_base_case.py: passes
never_reads_the_inner_generator.py: {finding: result-ignored, line: 4}
yields_the_generator.py: {finding: wrong-combination, line: 4}
