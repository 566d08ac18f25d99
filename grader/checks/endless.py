"""Says why a recursion did not finish: no base case, no progress towards one, or the same work again and again."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.checks.lessons import LESSONS, NO_BASE_CASE, NO_PROGRESS, Clue, Lesson, finding
from grader.checks.recursion import recurses, reentries
from grader.checks.stops import call_cycle, explain_stop
from grader.i18n import _
from grader.model import Attempt, CaseResult
from grader.runs import Activation, Frame, activations, show_call

CHAIN_SHOWN = 5
REPEATS = 5


def endless_recursion(attempt: Attempt, result: CaseResult) -> Clue | None:
    stop = result.run.stop
    unfinished = [call for call in activations(result.run) if not call.leave or call.leave.raised]
    if not stop or stop.reason != "depth" or not unfinished:
        return None
    function = Counter(map(_function, unfinished)).most_common(1)[0][0]
    chain = [call for call in unfinished if _function(call) == function]
    if len(chain) < 2 * CHAIN_SHOWN:
        return None
    lesson, message, wrong = _cause(attempt, chain)
    line = chain[min(wrong, len(chain) - 1)].enter.line or stop.line
    return finding({"infinite-recursion": lesson}, "infinite-recursion", message, line), chain[wrong].index


def _cause(attempt: Attempt, chain: Sequence[Activation]) -> tuple[Lesson, str, int]:
    """The lesson, the message, and which call of the chain is the first wrong one."""
    bases = _base_cases(attempt, chain[0])
    frames = [Frame(call.enter.function, 0, call.enter.args) for call in chain]
    if cycle := call_cycle(frames):
        start = next(
            n for n in range(len(frames)) if frames[n:][: len(cycle)] == frames[n + len(cycle) :][: len(cycle)]
        )
        again = start + len(cycle)
        path = _path(chain[max(start - 2, 0) : again + 1])
        if not _ever_returns(attempt, chain[0]) and _ever_moves(attempt):
            return (
                NO_BASE_CASE,
                _("No base case stops the calls, and they end up repeating: {path}.").format(path=path),
                again,
            )
        if not any("..." in str(arg) or "<" in str(arg) for frame in cycle for arg in frame.args or ()):
            return NO_PROGRESS, _("A call is made again with the same arguments: {path}.").format(path=path), again
    path = _path(chain[:CHAIN_SHOWN])
    for position in range(len(chain[0].enter.args)):
        values = [call.enter.args[position] for call in chain[: 100 * CHAIN_SHOWN] if position < len(call.enter.args)]
        values = [value for value in values if type(value) is int]
        direction = {(new > old) - (new < old) for old, new in zip(values, values[1:], strict=False)}
        if direction not in ({1}, {-1}):
            continue
        sign, stops = direction.pop(), [base for base in bases if base.enter.args[position:]]
        marks: list[Any] = [base.enter.args[position] for base in stops]
        if not stops or len(set(map(repr, marks))) > 2 or not all(type(mark) is int for mark in marks):
            if sign > 0 and values[0] > 0 and not _any_falls(chain):
                return NO_PROGRESS, _("An argument grows with every call: {path} → …").format(path=path), 1
            continue
        mark, base = min(zip(marks, stops, strict=True), key=lambda each: abs(each[0] - values[0]))
        past = next((n for n, value in enumerate(values) if sign * (value - mark) > 0), None)
        if past == 0:
            message = _("Each call moves further from the base case `{base}`: {path} → …")
            return NO_PROGRESS, message.format(base=_shown(base), path=path), 1
        if past and mark not in values:
            message = _("The calls jump over the base case `{base}`: {path} → …")
            return NO_BASE_CASE, message.format(base=_shown(base), path=_path(chain[max(past - 2, 0) : past + 2])), past
    small = next((n for n, call in enumerate(chain) if any(type(arg) is int and arg < 0 for arg in call.enter.args)), 0)
    if small >= CHAIN_SHOWN:
        path = f"{_path(chain[:2])} → … → {_path(chain[small - 2 : small + 1])}"
    return NO_BASE_CASE, _("No base case stops the calls: {path} → …").format(path=path), small or CHAIN_SHOWN


def _any_falls(chain: Sequence[Activation]) -> bool:
    """Beside an argument that falls, one that grows is only a running total."""
    pairs = zip(chain[0].enter.args, chain[CHAIN_SHOWN].enter.args, strict=False)
    return any(
        len(new) < len(old)
        if isinstance(old, str) and isinstance(new, str)
        else type(old) is type(new) is int and new < old
        for old, new in pairs
    )


def failed_at_the_bottom(attempt: Attempt, result: CaseResult) -> Clue | None:
    """Without a base case, a recursion often ends in an error, such as an index into an empty list."""
    stop, calls = result.run.stop, activations(result.run)
    last = next((call for call in reversed(calls) if not call.leave or call.leave.raised), None)
    if not stop or stop.reason != "exception" or not last or result.run.trace_cut or _ever_returns(attempt, last):
        return None
    went_down = (
        call.recursion and _function(call) == _function(last)
        for each in attempt.results
        for call in activations(each.run)
    )
    if not any(went_down):
        return None
    plain = explain_stop(attempt, result)
    message = _("It happened in `{call}`, and no call had reached a base case.").format(call=_shown(last))
    next_step = _("Should this call have been answered at once, as a base case?")
    return replace(
        plain, message=f"{plain.message.rstrip('.')}. {message}", idea=_(NO_BASE_CASE.idea), next_step=next_step
    ), last.index


def repeated_subproblem(attempt: Attempt, result: CaseResult) -> Clue | None:
    stop = result.run.stop
    if not stop or stop.reason != "steps" or not recurses(result.run):
        return None
    solved: dict[str, list[Activation]] = defaultdict(list)
    for call in activations(result.run):
        if (
            call.recursion
            and call.leave
            and not call.leave.raised
            and any(each.recursion > call.recursion for each in call.children)
        ):
            solved[repr((_function(call), call.enter.args))].append(call)
    # Backtracking meets the same arguments too, but in another state, so the work below them differs.
    outcomes = (
        {repr((call.leave and call.leave.value, (call.end or 0) - call.index)) for call in same}
        for same in solved.values()
    )
    most = max(solved.values(), key=len, default=[])
    if len(most) < REPEATS or any(len(each) > 1 for each in outcomes):
        return None
    message = _("`{call}` was worked out at least {times} times, with the same result each time.")
    message = message.format(call=_shown(most[0]), times=f"{len(most):,}")
    message += " " + _("The calls were still going after {steps} steps.").format(steps=f"{result.run.steps:,}")
    return finding(LESSONS, "repeated-subproblem", message, most[1].enter.line), most[1].index


def _function(call: Activation) -> tuple[str, int]:
    return call.enter.function, call.enter.start


def _base_cases(attempt: Attempt, like: Activation) -> list[Activation]:
    """Calls of the same function that returned without another. Only from public cases, since they get quoted."""
    return [
        call
        for result in attempt.results
        if not result.case.hidden
        for call in activations(result.run)
        if _function(call) == _function(like) and call.leave and not call.leave.raised
        if not any(child.recursion > call.recursion for child in call.children)
    ]


def _ever_returns(attempt: Attempt, like: Activation) -> bool:
    calls = (call for result in attempt.results for call in activations(result.run))
    return any(_function(call) == _function(like) and call.leave and not call.leave.raised for call in calls)


def _ever_moves(attempt: Attempt) -> bool:
    calls = (call for result in attempt.results for call in reentries(result.run))
    return any(call.parent and call.enter.args != call.parent.enter.args for call in calls)


def _shown(call: Activation) -> str:
    return show_call(call.enter.function, call.enter.args)


def _path(calls: Sequence[Activation]) -> str:
    shown = [_shown(call) for call in calls]
    return " → ".join(shown if len(shown) <= CHAIN_SHOWN + 1 else [*shown[: CHAIN_SHOWN - 1], "…", shown[-1]])
