# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_by_squaring.py: passes
shrinks_the_wrong_argument.py: {finding: infinite-recursion, line: 4}
uses_the_operator.py: {finding: forbidden-call, line: 2}
