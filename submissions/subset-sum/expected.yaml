# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_from_the_other_end.py: passes
takes_a_number_twice.py: {finding: wrong-subproblem, line: 6}
takes_an_empty_list_for_no.py: {finding: wrong-combination, line: 7}
