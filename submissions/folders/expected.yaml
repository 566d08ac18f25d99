# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_path_parameter.py: passes
forgets_the_outer_names.py: {finding: wrong-combination, line: 10}
searches_the_same_folder_again.py: {finding: infinite-recursion, line: 5}
takes_a_folder_for_a_file.py: {finding: wrong-answer, line: null}  # the test to mend is on line 6
