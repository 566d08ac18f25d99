"""Finds where an answer was lost: a call that returns nothing, or a recursive call whose value is not used."""

import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from grader.explain.lessons import Detection, make_finding
from grader.i18n import _
from grader.model.calls import StandIn
from grader.model.cells import line_name
from grader.model.project import Listing
from grader.model.runs import Run
from grader.model.trace import Activation, show_sketch
from grader.model.values import show_value
from grader.model.verdicts import CaseResult
from grader.plugins.attempts import Attempt

UNLIKELY_VALUE = 73
"""What a skipped call returns in the second test. A real call is unlikely to return it."""


def lost_answer(attempt: Attempt, result: CaseResult) -> Detection | None:
    run, calls = result.run, result.run.activations
    if not calls or run.trace_cut or (run.stop and run.stop.reason != "exception"):
        return None
    discarded = _discarded_calls(attempt, calls)
    if run.stop:
        failing = next((call for call in reversed(calls) if not call.returned), None)
        below = failing.children if failing else calls
        used = [call for call in below if call.enter.line == run.stop.line or not _is_in(discarded, call)]
        empty = [call for call in used if _returned_none(call)] if "NoneType" in run.stop.message else []
        return _origin_of_none(attempt.listing, result, empty[-1], discarded) if empty else None
    if not result.case.call.function:
        empty = [call for call in calls if not call.parent and _returned_none(call) and not _is_in(discarded, call)]
        if not empty or run.output.count("None") <= result.expected.output.count("None"):
            return None
        return _printed_none(result, empty[0]) or _origin_of_none(attempt.listing, result, empty[0], discarded)
    if "result" not in result.faults or result.expected.stop or result.expected.value is None:
        return None
    # The earlier calls of a script only built the input for the last one.
    last = next(call for call in reversed(calls) if not call.parent)
    if run.value is None and _returned_none(last):
        return _origin_of_none(attempt.listing, result, last, discarded)
    return _ignored_result(attempt, result, discarded)


def _printed_none(result: CaseResult, call: Activation) -> Detection | None:
    """Finds `print(f())`, where `f` does its own printing and has nothing to return."""
    run, end = result.run, call.end or 0
    inside = [size for position, _line, size in run.prints if call.index < position <= end]
    after = [line for position, line, _size in run.prints if position == end + 1]
    if not inside or after != [call.enter.line] or not run.output.encode()[inside[-1] :].startswith(b"None\n"):
        return None
    message = _("`{call}` prints by itself and returns nothing, so line {line} prints `None` after it.")
    message = message.format(call=call, line=line_name(call.enter.line))
    return make_finding("prints-none", message, call.enter.line, symptoms=tuple(result.faults.values())), end


def _discarded_calls(attempt: Attempt, calls: Sequence[Activation]) -> set[tuple[int, str]]:
    """The calls whose result the code throws away, by the listing's numbers, in the files that ran."""
    listing = attempt.listing
    ran = listing.files_of(line for call in calls for line in (call.enter.start, call.enter.line))
    return {
        (listing.number(path, line), name)
        for path in ran
        for line, name in attempt.language.discarded_calls(listing.files[path])
    }


def _origin_of_none(
    listing: Listing, result: CaseResult, call: Activation, discarded: Collection[tuple[int, str]]
) -> Detection | None:
    """Follows a None down the call tree to the call that first returned it."""
    while below := [child for child in call.children if _returned_none(child) and _passes_on(call, child, discarded)]:
        call = below[-1]
    assert call.leave
    answered = [child for child in call.children if child.answer is not None and _is_in(discarded, child)]
    if answered and (answered[-1].reenters or answered[-1].children):
        return _result_ignored(answered[-1])
    if not call.leave.bare:
        # The code returns None explicitly, so no `return` was forgotten.
        return None
    message = _("`{call}` ended without returning a value.").format(call=call)
    if result.run.output.strip() and result.case.call.function and not result.expected.output:
        message += " " + _("Printing a value does not return it.")
    finding = make_finding("missing-return", message, call.leave.line, symptoms=tuple(result.faults.values()))
    # The call fell out of this block, and the trace does not say at which of its lines.
    if re.match(r"\s*(if|for|while|try|with|match)\b", listing.text(call.leave.line)):
        finding = replace(finding, line=None, next_step=_("Which way through the function comes to no `return`?"))
    return finding, call.end


def _passes_on(caller: Activation, call: Activation, discarded: Collection[tuple[int, str]]) -> bool:
    """Whether the caller's None may have come from this inner call."""
    # The caller does not use this call's value. That matters only if a deeper call did have an answer.
    if _is_in(discarded, call):
        below = [call]
        for descendant in below:
            below += [child for child in descendant.children if child.enter.start == call.enter.start]
        return any(child.answer is not None for child in below)
    return call.reenters or bool(caller.leave and caller.leave.line == call.enter.line)


def _ignored_result(attempt: Attempt, result: CaseResult, discarded: Collection[tuple[int, str]]) -> Detection | None:
    """Finds a recursive call whose value is not used.

    That is correct where calls work by side effects, so more evidence is needed before it is reported.
    """
    calls = sorted(result.run.reentries, key=lambda call: call.end or 0)
    answers = [call for call in calls if call.answer is not None]
    dropped = [call for call in answers if _is_in(discarded, call)]
    if dropped and _works_by_side_effects(attempt, result, discarded):
        return None
    wanted = result.expected.value
    for call in dropped:
        if call.answer == (wanted if isinstance(wanted, int) else show_value(wanted)):
            return _result_ignored(call)
    meaningful = [call for call in dropped or answers if call.answer not in (0, "[]", "''", '""')]
    if not meaningful:
        return None
    if 0 < len(dropped) < len(answers):
        return _result_ignored(meaningful[0])
    # If a base case only returns a shared total, skipping it proves nothing.
    matters = (
        call.children or call.answer != (call.parent or call).answer for call in meaningful if call.recursion == 1
    )
    skipping = without_recursion(attempt, [result], StandIn())[0] if any(matters) else None
    if not skipping or skipping.value != result.run.value:
        return None
    # In Java a skipped call returns 0, which may be its real answer, so another value is tried too.
    [again] = without_recursion(attempt, [result], StandIn(value=UNLIKELY_VALUE))
    return None if again and again.value != result.run.value else _result_ignored(meaningful[0])


def _works_by_side_effects(attempt: Attempt, result: CaseResult, discarded: Collection[tuple[int, str]]) -> bool:
    """Whether the answer needs the recursive calls although their values are never used, as with a memo."""
    alike = [other for other in attempt.results if other.case.call.function == result.case.call.function]
    # On a small case the calls may have nothing to do.
    deepest = max((other for other in alike if not other.run.stop), key=lambda other: other.run.depth)
    calls = [call for other in (result, deepest) for call in other.run.reentries]
    if not all(_is_in(discarded, call) for call in calls):
        return False
    [skipping] = without_recursion(attempt, [deepest], StandIn())
    return not skipping or skipping.value != deepest.run.value


def _result_ignored(call: Activation) -> Detection:
    assert call.parent
    message = _("`{call}` returned `{value}`, but `{caller}` did nothing with it.")
    message = message.format(call=call, value=show_sketch(call.answer), caller=call.parent)
    return make_finding("result-ignored", message, call.enter.line), call.end


def _is_in(discarded: Collection[tuple[int, str]], call: Activation) -> bool:
    return (call.enter.line, call.enter.function) in discarded


def _returned_none(call: Activation) -> bool:
    return call.returned and call.answer is None


def without_recursion(attempt: Attempt, results: Sequence[CaseResult], stand_in: StandIn) -> list[Run | None]:
    """Runs the cases again in a new sandbox. No hidden case has run there, so a public result may be shown."""
    with attempt.language.session(attempt.submission, attempt.assignment) as session:
        return [session.run_skipping(result, stand_in) for result in results]
