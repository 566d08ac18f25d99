# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
asks_the_list.py: {finding: forbidden-call, line: 6}
correct_with_slices.py: passes
keeps_the_middle.py: {finding: infinite-recursion, line: 10}
looks_at_every_item.py: {finding: step-limit, line: null}
walks_once_it_is_there.py: {finding: step-limit, line: null}
