"""The `recursion` check: a function is called again while it is still running, and the answer depends on that."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from grader import (
    Activation,
    Attempt,
    CaseResult,
    Enter,
    Finding,
    Leave,
    Run,
    Section,
    Session,
    StandIn,
    _,
    encode_value,
    make_finding,
    show_value,
)
from grader.checks.nesting import has_fixed_depth, only_calls_itself, stays_shallow
from grader.model.trace import FunctionId

DEEP = 4
"""A reference that goes this deep is taken to recurse."""


class NoOptions(Section, frozen=True):
    pass


def check_recursion(attempt: Attempt, options: NoOptions) -> Iterator[Finding]:
    if not attempt.results:
        return
    given = _given_functions(attempt)
    own = [replace(result, run=_without_calls(result.run, given)) for result in attempt.results]
    by_function: dict[tuple[str, ...], list[CaseResult]] = defaultdict(list)
    for result in own:
        by_function[result.case.call.function].append(result)
    deep = [results for results in by_function.values() if any(result.expected.depth >= DEEP for result in results)]
    for results in deep or [own]:
        if too_soon := _stopped_too_soon(results):
            yield too_soon
            return
        if message := _why_not_recursive(attempt, results, tuple(given)):
            starts = (event.start for result in results for event in result.run.trace[:1] if isinstance(event, Enter))
            yield make_finding("not-recursive", message, next(starts, None))
            return


def _stopped_too_soon(results: Sequence[CaseResult]) -> Finding | None:
    """A finding for code that stops before it could call itself, or never stops.

    Such code earns no points for recursion, but it may well be recursive, so it is not told that it is not.
    """
    title = _("Recursion could not be checked yet")
    if only_calls_itself([result.run for result in results]):
        return Finding(
            "infinite-recursion", _("The function only calls itself, and never stops. Fix that first."), title=title
        )
    stops = [result.run.stop for result in results if result.run.stop and not result.passed]
    if not stops or any(
        result.run.recurses or (result.expected.depth >= DEEP and not result.run.stop) for result in results
    ):
        return None
    message = _("The code stopped before any function called itself. Fix that first.")
    return Finding(stops[0].code, message, title=title)


def _why_not_recursive(attempt: Attempt, results: Sequence[CaseResult], spared: tuple[FunctionId, ...]) -> str:
    """Why the recursion does not count, or "" if it does.

    `spared` has the instructor's functions, which are never skipped.
    """
    recursing = [result for result in results if result.run.recurses]
    if not recursing or not attempt.language.can_recurse(attempt.listing):
        return _("No function called itself, directly or through another.")
    if 2 * sum(result.passed for result in results) <= len(results) or any(result.run.stop for result in recursing):
        # If most answers are wrong, the tests below cannot show which code does the work.
        return ""
    if _only_delegates(results, recursing):
        return _("The recursion only gives the whole problem to another call, which solves it without recursion.")
    deepest = max(recursing, key=lambda result: result.run.depth)
    with attempt.language.session(attempt.submission, attempt.assignment) as session:
        for experiment in _experiments(recursing):
            stand_ins = [replace(stand_in, spared=spared) for stand_in in experiment]
            # One changed answer proves that the recursion is real. The deepest case is the likeliest to give one.
            if all(_unchanged(session, result, stand_in) for result in (deepest, *recursing) for stand_in in stand_ins):
                return _("The answers stay the same when the recursive calls are skipped, so other code does the work.")
    if stays_shallow(results):
        return _("Even on the largest input, no recursive call leads to another one, so other code does the work.")
    if has_fixed_depth(results):
        return _("The recursion gets no deeper when the input grows, so other code does the work.")
    return ""


def _unchanged(session: Session, result: CaseResult, stand_in: StandIn) -> bool:
    """Whether a case gives the same outcome when its recursive calls are skipped."""
    run = session.run_skipping(result, stand_in)
    return run is not None and _outcome(result, run) == _outcome(result, result.run)


def _outcome(result: CaseResult, run: Run) -> object:
    """Everything that a case compares, encoded so that NaN equals NaN."""
    printed = run.output if result.case.call.whole_output else ""
    steps = [(outcome.value, outcome.stop and outcome.stop.error) for outcome in run.outcomes]
    marks = [mark.points for mark in run.drawing.marks] if run.drawing else []
    return encode_value([run.value, run.args, run.globals, printed, steps, run.written]), marks, run.plots


def _experiments(results: Sequence[CaseResult]) -> Iterator[list[StandIn]]:
    """Sets of values for skipped calls to return.

    If no value of a set changes any answer, the recursion is not needed.
    """
    # With few cases, one value might be right by chance. Two different values cannot both be.
    yield [StandIn(value=0), StandIn(value=1)]
    recursive = {call.enter.start for result in results for call in result.run.reentries}
    calls = [call for result in results for call in result.run.activations if call.enter.start in recursive]
    returned = [(call.enter.args, call.leave.value) for call in calls if call.leave]
    if not returned or len({show_value(result.run.value) for result in results}) < 3:
        return
    # The answers vary, yet the function always returns one constant, or one of its own arguments.
    first_args, first = returned[0]
    if isinstance(first, int) and all(value == first for _args, value in returned):
        yield [StandIn(value=first)]
    for position in range(len(first_args)):
        if all(args[position : position + 1] == (value,) for args, value in returned):
            yield [StandIn(argument=position)]


def _only_delegates(results: Sequence[CaseResult], recursing: Sequence[CaseResult]) -> bool:
    """Whether each recursive call gives its caller's whole answer, in a pattern that ignores the problem's size."""
    chains = [result.run.reentries for result in recursing]
    if any(result.run.trace_cut for result in recursing):
        return False
    if not all(_gives_callers_answer(call) for chain in chains for call in chain):
        return False
    if all(len(chain) == 1 for chain in chains):
        loops = any(result.run.steps > result.run.calls + 1 for result in results)
        work = max(result.expected.steps for result in results)
        return work >= (DEEP if loops else 4 * DEEP)
    changes = {repr([_changed_arguments(call) for call in chain]) for chain in chains}
    return len(changes) == 1 and len({result.expected.steps for result in recursing}) >= 3


def _gives_callers_answer(call: Activation) -> bool:
    caller = call.parent and call.parent.leave
    return bool(call.leave and caller and caller.value is not None and call.leave.value == caller.value)


def _changed_arguments(call: Activation) -> list[object]:
    before = call.parent.enter.args if call.parent else ()
    return [new for old, new in zip(before, call.enter.args, strict=False) if old != new]


def _given_functions(attempt: Attempt) -> set[tuple[str, int]]:
    """The name and first line of each function that ran and is in none of the student's files."""
    entered = (event for result in attempt.results for event in result.run.trace if isinstance(event, Enter))
    return {
        (name, start)
        for name, start in {(event.function, event.start) for event in entered}
        if start not in attempt.listing
    }


def _without_calls(run: Run, functions: Collection[tuple[str, int]]) -> Run:
    """The run as if these functions did their work without a call."""
    if not functions:
        return run
    dropped = {place for call in run.activations if call.function in functions for place in (call.index, call.end)}
    trace = tuple(event for place, event in enumerate(run.trace) if place not in dropped)
    depth = deepest = 0
    for event in trace:
        if isinstance(event, Enter):
            depth += 1
        elif isinstance(event, Leave):
            depth -= 1
        deepest = max(deepest, depth)
    return replace(run, trace=trace, depth=run.depth if run.trace_cut else deepest)
