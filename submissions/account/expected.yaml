# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
correct_with_a_running_total.py: passes
refuses_the_last_coin.py: {finding: exception, line: 11}
shares_one_history.py: {finding: shared-value, line: 2}
Account.java: passes
