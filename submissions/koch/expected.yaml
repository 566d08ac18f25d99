# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_its_own_turtle.py: passes
halves_the_length.py: {finding: wrong-answer, line: 12}
never_gets_shallower.py: {finding: infinite-recursion, line: 8}
turns_the_wrong_way.py: {finding: wrong-answer, line: 11}
