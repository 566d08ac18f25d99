"""Tells recursion that goes level after level from a function that is merely entered a second time."""

from collections.abc import Sequence

from grader.model.calls import Activation, Function, activations
from grader.model.runs import Run
from grader.model.verdicts import CaseResult

VERY_DEEP = 7
"""Where a reference goes this deep, even halving the problem takes more than one level."""
COLLECTIONS = (list, tuple, dict, set, frozenset)


def stays_shallow(results: Sequence[CaseResult]) -> bool:
    """A problem that takes the reference many levels was solved, and no recursion ever led to more of itself."""
    large = (each for each in results if each.passed and each.expected.depth >= VERY_DEEP)
    # Recursion may follow the nesting of an input, which can be slight however long the input is.
    return any(not _has_nested_input(each) for each in large) and not any(_may_nest(each.run) for each in results)


def _has_nested_input(result: CaseResult) -> bool:
    call = result.case.call
    given = [each for each in (*call.args, *call.kwargs.values()) if isinstance(each, COLLECTIONS)]
    items = (item for each in given for item in (each.values() if isinstance(each, dict) else each))
    return any(isinstance(item, COLLECTIONS) for item in items)


def _may_nest(run: Run) -> bool:
    """One function calls another, or itself, and the same two meet again further down.

    A decorator's wrapper is entered again for each function that it wraps, but calls a different one each time.
    """
    calls = activations(run)
    depths: dict[Activation | None, int] = {None: 0}
    for call in calls:
        depths[call] = depths[call.parent] + 1
    if run.trace_cut and run.depth > max(depths.values()):
        return True
    # Kept by problem, so that an answer from a memo counts with the calls that first worked it out.
    below: dict[object, set[tuple[Function, Function]]] = {}
    for call in sorted(calls, key=lambda call: (call.end or len(run.trace), -call.index)):
        pairs = set(below.get(_problem(call), ()))
        for child in call.children:
            pair, deeper = (call.function, child.function), below[_problem(child)]
            if pair in deeper:
                return True
            pairs |= {pair, *deeper}
        below[_problem(call)] = pairs
    return False


def _problem(call: Activation) -> object:
    """Told by its numbers if it has any, since a memo that is passed along keeps changing."""
    args = call.enter.args
    return call.function, repr([arg for arg in args if isinstance(arg, int)] or args)
