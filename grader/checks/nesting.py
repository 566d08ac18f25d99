"""Detects recursion that is only for show: it stays shallow, has a fixed depth, or only calls itself without end."""

import re
from collections.abc import Sequence

from grader import Activation, CaseResult, Run, size_of
from grader.model.trace import FunctionId

VERY_DEEP = 7
"""If the reference goes this deep, even a solution that halves the problem needs more than one level."""
GROWTH = 4
"""An input this many times as large needs more levels, even if each level halves it."""
COLLECTIONS = (list, tuple, dict, set, frozenset)


def only_calls_itself(runs: Sequence[Run]) -> bool:
    """Whether every recursion is endless, and either has no base case at all or never changes its arguments."""
    recursing = [run for run in runs if run.recurses]
    if not recursing or not all(run.stop and run.stop.reason == "depth" for run in recursing):
        return False
    again = [call for run in recursing for call in run.reentries]
    functions = {call.function for call in again}
    ends = any(call.returned and call.function in functions for run in runs for call in run.activations)
    return not ends or not any(map(_arguments_may_change, again))


def _arguments_may_change(call: Activation) -> bool:
    """Whether a call's arguments may differ from its caller's.

    The trace does not show all of an object, a long list or a method's `self`, so those may have changed.
    """
    args = call.enter.args
    incomplete = not args or any("<" in str(arg) or "..." in str(arg) for arg in args)
    return incomplete or not call.parent or args != call.parent.enter.args


def has_fixed_depth(results: Sequence[CaseResult]) -> bool:
    """Whether the recursion gets no deeper while the input and the reference's depth grow several times over."""
    passed = sorted((result for result in results if result.passed), key=lambda result: result.expected.depth)
    depths = [(_levels(result.run), result.run.depth) for result in passed]
    if not passed or depths[-1] != max(depths) or any(map(_has_nested_input, passed)):
        return False
    first = depths.index(depths[-1])
    small, large = passed[first], passed[-1]
    if len(set(depths[first:])) > 1 or large.expected.depth < max(VERY_DEEP, GROWTH * small.expected.depth):
        return False
    # A recursion that always fills a whole table has a fixed depth too, but it does all the work.
    is_table = 2 * large.run.depth > large.expected.depth and large.run.steps == small.run.steps
    return not is_table and _size(large) >= 2 * _size(small)


def _size(result: CaseResult) -> int:
    """The size of a case's input.

    A number beside a collection is probably a value to look for, so it does not count.
    """
    call = result.case.call
    words = [int(word) if word.isdecimal() and len(word) < 20 else word for word in call.stdin.split()]
    given = [*call.args, *call.kwargs.values(), *call.globals.values(), *words]
    if call.script:
        given = list(result.expected.args_before or call.script)
    return size_of(given, numbers_count=all(isinstance(argument, int | float) for argument in given))


def _levels(run: Run) -> int:
    """The depth of the recursion. An answer from a memo counts as deep as the calls that first worked it out."""
    heights: dict[object, int] = {}
    for call in _innermost_first(run):
        below = (heights[_subproblem(child)] + 1 for child in call.children)
        heights[_subproblem(call)] = max([heights.get(_subproblem(call), 0), *below])
    return max(heights.values(), default=0)


def _innermost_first(run: Run) -> list[Activation]:
    return sorted(run.activations, key=lambda call: (call.end or len(run.trace), -call.index))


def stays_shallow(results: Sequence[CaseResult]) -> bool:
    """Whether a problem that takes the reference many levels was solved with no recursive call inside another."""
    large = (result for result in results if result.passed and result.expected.depth >= VERY_DEEP)
    # Recursion may follow the nesting of an input, and even a long input may be nested only a little.
    return any(not _has_nested_input(result) for result in large) and not any(
        _may_nest(result.run) for result in results
    )


def _has_nested_input(result: CaseResult) -> bool:
    call = result.case.call
    if any(re.search(r"\[[^\]]*[\[(]", step) for step in call.script):  # a list of lists, or of nodes
        return True
    given = [argument for argument in (*call.args, *call.kwargs.values()) if isinstance(argument, COLLECTIONS)]
    items = (item for argument in given for item in (argument.values() if isinstance(argument, dict) else argument))
    return any(isinstance(item, COLLECTIONS) for item in items)


def _may_nest(run: Run) -> bool:
    """Whether the same pair of caller and callee appears twice on one path down the call tree.

    Pairs are compared because a decorator's wrapper is entered again for each function that it wraps, but calls a
    different one each time.
    """
    calls = run.activations
    depths: dict[Activation | None, int] = {None: 0}
    for call in calls:
        depths[call] = depths[call.parent] + 1
    if run.trace_cut and run.depth > max(depths.values()):
        return True
    # The pairs are stored by subproblem, so that an answer from a memo includes the calls that first worked it out.
    below: dict[object, set[tuple[FunctionId, FunctionId]]] = {}
    for call in _innermost_first(run):
        pairs = set(below.get(_subproblem(call), ()))
        for child in call.children:
            pair, deeper = (call.function, child.function), below[_subproblem(child)]
            if pair in deeper:
                return True
            pairs |= {pair, *deeper}
        below[_subproblem(call)] = pairs
    return False


def _subproblem(call: Activation) -> object:
    """Identifies a call by its integer arguments if it has any, since a memo that is passed along keeps changing."""
    args = call.enter.args
    return call.function, repr([arg for arg in args if isinstance(arg, int)] or args)
