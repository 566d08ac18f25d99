# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_prompt.py: passes
mixes_up_the_pegs.py: {finding: wrong-subproblem, line: 4}
never_takes_a_disc_off.py: {finding: infinite-recursion, line: 4}
