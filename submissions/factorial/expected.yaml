# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_an_accumulator.py: passes
has_no_base_case.py: {finding: infinite-recursion, line: 2}
starts_from_zero.py: {finding: wrong-base-case, line: 3}
uses_a_loop.py: {finding: not-recursive, line: 1}
