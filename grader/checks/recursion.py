"""The `recursion` check: a function is called again while it is still running, and the answer depends on that."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader import (
    Activation,
    Attempt,
    CaseResult,
    Enter,
    Finding,
    Run,
    Section,
    Session,
    StandIn,
    _,
    encode_value,
    make_finding,
    show_value,
)
from grader.checks.given import given_functions, without_calls
from grader.checks.nesting import Function, has_fixed_depth, only_calls_itself, stays_shallow

DEEP = 4
"""A reference that goes this deep is taken to recurse."""


class NoOptions(Section, frozen=True):
    pass


def check_recursion(attempt: Attempt, options: NoOptions) -> Iterator[Finding]:
    given = given_functions(attempt)
    own = [replace(result, run=without_calls(result.run, given)) for result in attempt.results]
    by_function: dict[tuple[str, ...], list[CaseResult]] = defaultdict(list)
    for result in own:
        by_function[result.case.call.function].append(result)
    deep = [results for results in by_function.values() if any(each.expected.depth >= DEEP for each in results)]
    for results in deep or [own]:
        if unseen := _stopped_too_soon(results):
            yield unseen
            return
        if message := _objection(attempt, results, tuple(given)):
            starts = (event.start for each in results for event in each.run.trace[:1] if isinstance(event, Enter))
            yield make_finding("not-recursive", message, next(starts, None))
            return


def _stopped_too_soon(results: Sequence[CaseResult]) -> Finding | None:
    """Work that stops before it could call itself, or never stops, earns no points here, but may well be recursive."""
    title = _("Recursion could not be checked yet")
    if only_calls_itself([each.run for each in results]):
        return Finding(
            "infinite-recursion", _("The function only calls itself, and never stops. Fix that first."), title=title
        )
    stops = [each.run.stop for each in results if each.run.stop and not each.passed]
    if not stops or any(each.run.recurses or (each.expected.depth >= DEEP and not each.run.stop) for each in results):
        return None
    message = _("The code stopped before any function called itself. Fix that first.")
    return Finding(stops[0].code, message, title=title)


def _objection(attempt: Attempt, results: Sequence[CaseResult], spared: tuple[Function, ...]) -> str:
    recursing = [result for result in results if result.run.recurses]
    if not recursing:
        return _("No function called itself, directly or through another.")
    if 2 * sum(result.passed for result in results) <= len(results) or any(each.run.stop for each in recursing):
        return ""  # mostly wrong answers say nothing about what does the work
    if _only_hands_over(results, recursing):
        return _("The recursion only gives the whole problem to another call, which solves it without recursion.")
    deepest = max(recursing, key=lambda result: result.run.depth)
    with attempt.language.session(attempt.submission, attempt.assignment) as session:
        for experiment in _experiments(recursing):
            stand_ins = [replace(each, spared=spared) for each in experiment]
            # Honest work shows itself on one case, so that one goes first.
            if all(_unchanged(session, result, each) for result in (deepest, *recursing) for each in stand_ins):
                return _("The answers stay the same when the recursive calls are skipped, so other code does the work.")
    if stays_shallow(results):
        return _("Even on the largest input, no recursive call leads to another one, so other code does the work.")
    if has_fixed_depth(results):
        return _("The recursion gets no deeper when the input grows, so other code does the work.")
    return ""


def _unchanged(session: Session, result: CaseResult, stand_in: StandIn) -> bool:
    run = session.run_skipping(result, stand_in)
    return run is not None and _outcome(result, run) == _outcome(result, result.run)


def _outcome(result: CaseResult, run: Run) -> object:
    """Encoded, so that NaN equals NaN."""
    printed = run.output if result.case.call.whole_output else ""
    steps = [(each.value, each.stop and each.stop.error) for each in run.outcomes]
    return encode_value([run.value, run.args, run.globals, printed, steps, run.written])


def _experiments(results: Sequence[CaseResult]) -> Iterator[list[StandIn]]:
    """Sets of stand-ins that expose a decoy if none of them changes an answer."""
    # One value might happen to be right wherever the cases are few; two different ones cannot both be.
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


def _only_hands_over(results: Sequence[CaseResult], recursing: Sequence[CaseResult]) -> bool:
    """Each recursive call gives its caller's whole answer, and the calls do not follow the size of the problem."""
    chains = [result.run.reentries for result in recursing]
    if any(result.run.trace_cut for result in recursing) or not all(
        _answers_for_caller(call) for chain in chains for call in chain
    ):
        return False
    if all(len(chain) == 1 for chain in chains):
        loops = any(each.run.steps > each.run.calls + 1 for each in results)
        work = max(each.expected.steps for each in results)
        return work >= (DEEP if loops else 4 * DEEP)
    changes = {repr([_changed_arguments(call) for call in chain]) for chain in chains}
    return len(changes) == 1 and len({result.expected.steps for result in recursing}) >= 3


def _answers_for_caller(call: Activation) -> bool:
    theirs = call.parent and call.parent.leave
    return bool(call.leave and theirs and theirs.value is not None and call.leave.value == theirs.value)


def _changed_arguments(call: Activation) -> list[object]:
    before = call.parent.enter.args if call.parent else ()
    return [new for old, new in zip(before, call.enter.args, strict=False) if old != new]
