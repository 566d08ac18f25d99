# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_the_plot_of_pandas.py: passes
plots_a_line.py: {finding: wrong-answer, line: 13}
puts_the_driest_first.py: {finding: wrong-answer, line: 8}
takes_the_mean.py: {finding: wrong-answer, line: 7}
