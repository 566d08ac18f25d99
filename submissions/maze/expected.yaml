# The made-up work in this folder, and the first finding that each file should get. Model-labelled.
accepts_a_walled_exit.py: {finding: walled-exit, line: 22}
calls_itself_unchanged.py: {finding: infinite-recursion, line: 10}
colours_a_copy.py: {finding: maze-not-coloured, line: 9}
correct_colours_on_the_way_back.py: passes
correct_in_a_class.py: passes
correct_loop_over_offsets.py: passes
correct_mutual_recursion.py: passes
correct_random_order_with_driver.py: passes
correct_tests_before_calling.py: passes
counts_the_wrong_way.py: {finding: step-limit, line: 16}
enters_dead_ends_again.py: {finding: dead-end-reopened, line: 14}  # the call; the guard to mend is on line 8
exits_at_the_goal.py: {finding: exited, line: 18}
forgets_to_count_up.py: {finding: infinite-loop, line: 14}
keeps_off_the_top_row.py: {finding: wrong-base-case, line: 8}
leaves_dead_ends_green.py: {finding: dead-end-not-blocked, line: 23}
leaves_the_exit_open.py: {finding: exit-not-coloured, line: 11}
marks_but_never_looks.py: {finding: missing-visited-mark, line: 20}
misspells_the_function.py: {finding: function-missing, line: null}  # the misspelt name is on line 7
moves_diagonally.py: {finding: illegal-move, line: 14}  # the call; its offsets are on line 13
never_goes_up.py: {finding: missing-direction, line: 9}
never_marks.py: {finding: missing-visited-mark, line: 18}
never_tests_the_start.py: {finding: through-wall, line: 16}  # the write; the test is missing on line 25
only_returns_false.py: {finding: not-implemented, line: 8}
overwrites_the_result.py: {finding: result-ignored, line: 14}
reads_before_checking_bounds.py: {finding: missing-bounds-check, line: 8}
resets_dead_ends.py: {finding: dead-end-reopened, line: 23}
returns_the_first_neighbour.py: {finding: gives-up-early, line: 21}
size_fixed_at_eight.py: {finding: hard-coded-size, line: null}  # the size is on line 10
stack_with_a_decoy.py: {finding: not-recursive, line: null}
starts_a_program.py: {finding: forbidden-action, line: 13}
stops_at_the_last_row.py: {finding: wrong-exit, line: 20}  # the return; its condition is on line 19
swaps_the_colours.py: {finding: colours-swapped, line: 4}
takes_the_maze_as_a_parameter.py: {finding: wrong-signature, line: 27}
wrapper_returns_nothing.py: {finding: missing-return, line: 28}
wraps_past_the_edge.py: {finding: missing-bounds-check, line: 18}
writes_true_as_in_java.py: {finding: exception, line: 20}
ChecksBoundsLast.java: {finding: missing-bounds-check, line: 21}
CorrectClassic.java: passes
