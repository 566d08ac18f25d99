"""Says why a recursion did not finish: it has no base case, does not move towards one, or repeats its work."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from grader.explain.lessons import NO_BASE_CASE, NO_PROGRESS, STUCK, Detection, Lesson, make_finding
from grader.explain.stops import explain_stop
from grader.i18n import _
from grader.model.cells import line_name
from grader.model.runs import Frame
from grader.model.stops import call_cycle
from grader.model.trace import Activation
from grader.model.verdicts import CaseResult
from grader.plugins.attempts import Attempt

CHAIN_SHOWN = 5
REPEATS = 5
"""A subproblem that was solved this many times counts as repeated."""

Cause = tuple[Lesson, str, int]
"""The lesson, the message, and the position in the endless chain of the first wrong call."""


def endless_recursion(attempt: Attempt, result: CaseResult) -> Detection | None:
    """Explains a run that reached the depth limit."""
    stop = result.run.stop
    unfinished = [call for call in result.run.activations if not call.returned]
    if not stop or stop.reason != "depth" or not unfinished:
        return None
    function = Counter(call.function for call in unfinished).most_common(1)[0][0]
    chain = [call for call in unfinished if call.function == function]
    if len(chain) < 2 * CHAIN_SHOWN:
        return None
    # The last tenth is dropped: those calls may have hit the limit on their way to a base case.
    del chain[-len(chain) // 10 :]
    bases = _base_cases(attempt, chain[0])
    missed = filter(None, (_missed_base_case(chain, bases, position) for position in range(len(chain[0].enter.args))))
    lesson, message, wrong = _cycle(attempt, chain) or next(missed, None) or _never_stops(chain, bases)
    line = chain[wrong].enter.line or stop.line
    return make_finding("infinite-recursion", message, line, lessons={"infinite-recursion": lesson}), chain[wrong].index


def _cycle(attempt: Attempt, chain: Sequence[Activation]) -> Cause | None:
    """Explains a chain in which the same calls come round again."""
    frames = [Frame(call.enter.function, 0, call.enter.args) for call in chain]
    cycle = call_cycle(frames)
    if not cycle:
        return None
    size = len(cycle)
    again = next(n for n in range(size, len(frames)) if frames[n - size : n] == frames[n : n + size])
    path = _path(chain[max(again - size - 2, 0) : again + 1])
    if not _ever_returns(attempt, chain[0]) and _ever_changes_arguments(attempt):
        message = _("No base case stops the calls, and they repeat: {path}.")
        return NO_BASE_CASE, message.format(path=path), again
    if any("..." in str(arg) or "<" in str(arg) for frame in cycle for arg in frame.args or ()):
        # The trace shortens long arguments, so different ones can look the same.
        return None
    message = _("A call is made again with the same arguments: {path}.").format(path=path)
    if size == 1 and _ever_changes_arguments(attempt):
        stuck = _("Here the call on line {line} gets no smaller input, and no base case answers `{call}`.")
        return STUCK, f"{message} {stuck.format(line=line_name(chain[again].enter.line), call=chain[again])}", again
    return NO_PROGRESS, message, again


def _missed_base_case(chain: Sequence[Activation], bases: Sequence[Activation], position: int) -> Cause | None:
    """Explains an integer argument that moves steadily away from a base case, or steps over it."""
    values = [value for call in chain for value in call.enter.args[position:][:1] if type(value) is int]
    directions = {(new > old) - (new < old) for old, new in pairwise(values)}
    if directions not in ({1}, {-1}):
        return None
    sign, path = directions.pop(), _path(chain[:CHAIN_SHOWN])
    stops = {value: base for base in bases for value in base.enter.args[position:][:1] if type(value) is int}
    if not stops and sign > 0 and values[0] > 0 and not _any_argument_shrinks(chain):
        return NO_PROGRESS, _("An argument grows with every call: {path} → …").format(path=path), 1
    # If calls stopped at more than two values, another argument is what stops them.
    if not 1 <= len(stops) <= 2:
        return None
    nearest = min(stops, key=lambda stop: abs(stop - values[0]))
    past = next((n for n, value in enumerate(values) if sign * (value - nearest) > 0), None)
    if past == 0:
        message = _("Each call moves further from the base case `{base}`: {path} → …")
        return NO_PROGRESS, message.format(base=stops[nearest], path=path), 1
    if past and nearest not in values:
        message = _("The calls jump over the base case `{base}`: {path} → …")
        path = _path(chain[max(past - 2, 0) : past + 2])
        return NO_BASE_CASE, message.format(base=stops[nearest], path=path), past
    return None


def _never_stops(chain: Sequence[Activation], bases: Sequence[Activation]) -> Cause:
    """The general explanation, for a chain in which no pattern was found."""
    path = _path(chain[:CHAIN_SHOWN])
    if bases:
        message = _("The calls never come to a base case such as `{base}`: {path} → …")
        return NO_PROGRESS, message.format(base=bases[0], path=path), 1
    negative = (n for n, call in enumerate(chain) if any(type(arg) is int and arg < 0 for arg in call.enter.args))
    wrong = next(negative, 0)
    if wrong >= CHAIN_SHOWN:
        path = f"{_path(chain[:2])} → … → {_path(chain[wrong - 2 : wrong + 1])}"
    return NO_BASE_CASE, _("No base case stops the calls: {path} → …").format(path=path), wrong or CHAIN_SHOWN


def _any_argument_shrinks(chain: Sequence[Activation]) -> bool:
    """Whether an argument shrinks. Another that grows is then probably a running total and no mistake."""
    pairs = zip(chain[0].enter.args, chain[CHAIN_SHOWN].enter.args, strict=False)
    return any(_is_smaller(new, old) for old, new in pairs)


def _is_smaller(new: object, old: object) -> bool:
    if isinstance(new, str) and isinstance(old, str):
        return len(new) < len(old)
    return type(new) is int and type(old) is int and new < old


def failed_at_the_bottom(attempt: Attempt, result: CaseResult) -> Detection | None:
    """Explains an exception that comes from a missing base case, such as an index into an empty list."""
    stop, calls = result.run.stop, result.run.activations
    last = next((call for call in reversed(calls) if not call.returned), None)
    if not stop or stop.reason != "exception" or not last or result.run.trace_cut or _ever_returns(attempt, last):
        return None
    went_down = (
        call.reenters and call.function == last.function
        for result in attempt.results
        for call in result.run.activations
    )
    if not any(went_down):
        return None
    plain = explain_stop(attempt, result)
    message = _("It happened in `{call}`, and no call had reached a base case.").format(call=last)
    next_step = _("Should this call be a base case, and return without another call?")
    said = plain.message.removesuffix(_("It happened in `{call}`.").format(call=last)).rstrip(". ")
    return replace(plain, message=f"{said}. {message}", idea=_(NO_BASE_CASE.idea), next_step=next_step), last.index


def repeated_subproblem(attempt: Attempt, result: CaseResult) -> Detection | None:
    """Explains a run that ran out of steps because it solved the same subproblem many times."""
    stop = result.run.stop
    if not stop or stop.reason != "steps" or not result.run.recurses:
        return None
    solved: dict[str, list[Activation]] = defaultdict(list)
    for call in result.run.activations:
        if call.recursion and call.returned and any(child.reenters for child in call.children):
            solved[repr((call.function, call.enter.args))].append(call)
    # Backtracking meets the same arguments too, but in another state, so the work below them differs.
    outcomes = ({repr((call.answer, (call.end or 0) - call.index)) for call in same} for same in solved.values())
    most = max(solved.values(), key=len, default=[])
    if len(most) < REPEATS or any(len(seen) > 1 for seen in outcomes):
        return None
    message = _("`{call}` was calculated at least {times} times, with the same result each time.")
    message = message.format(call=most[0], times=f"{len(most):,}")
    message += " " + _("The calls were still going after {steps} steps.").format(steps=f"{result.run.steps:,}")
    return make_finding("repeated-subproblem", message, most[1].enter.line), most[1].index


def _base_cases(attempt: Attempt, like: Activation) -> list[Activation]:
    """The calls of the same function that returned without recursing."""
    return [
        call
        for result in attempt.results
        for call in result.run.activations
        if call.function == like.function and call.returned
        if not any(child.reenters for child in call.children)
    ]


def _ever_returns(attempt: Attempt, like: Activation) -> bool:
    calls = (call for result in attempt.results for call in result.run.activations)
    return any(call.function == like.function and call.returned for call in calls)


def _ever_changes_arguments(attempt: Attempt) -> bool:
    calls = (call for result in attempt.results for call in result.run.reentries)
    return any(call.parent and call.enter.args != call.parent.enter.args for call in calls)


def _path(calls: Sequence[Activation]) -> str:
    """The calls joined by arrows, with the middle of a long chain left out."""
    shown = [str(call) for call in calls]
    return " → ".join(shown if len(shown) <= CHAIN_SHOWN + 1 else [*shown[: CHAIN_SHOWN - 1], "…", shown[-1]])
