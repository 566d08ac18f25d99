# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
Game.java: passes
correct_with_a_fraction.py: passes
counts_from_one.py: {finding: wrong-answer, line: 5}
never_draws_100.py: {finding: wrong-answer, line: 3}
calls_the_secret_too_low.py: {finding: wrong-answer, line: 9}
