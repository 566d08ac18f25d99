# The made-up work in this folder, and the first finding that each project should get. Model-labelled.
correct_with_a_parser_class: passes
hands_in_one_file: {finding: file-missing, line: null}
reads_past_the_end: {finding: exception, file: tokens.py, line: 7}
subtracts_from_the_right: {finding: wrong-answer, line: null}
