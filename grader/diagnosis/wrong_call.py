"""Finds the call whose own inner calls were right and whose answer was wrong, and names its mistake."""

import re
from collections.abc import Callable
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from grader.diagnosis.inner_calls import all_self_calls, as_input, outermost, self_calls
from grader.diagnosis.input_search import InputSearch
from grader.diagnosis.lessons import make_finding
from grader.i18n import _
from grader.model.cells import line_name
from grader.model.runs import Call
from grader.model.trace import Activation, show_sketch
from grader.model.values import show_value, size_of
from grader.model.verdicts import Attempt, CaseResult, Example, Finding, source_lines

INNER_CALLS = 12
"""Of one call. With more, it is not known that all were right."""
WIDTH = 80


class WrongCall(Struct, frozen=True):
    result: CaseResult
    """The call, run on its own."""
    call: Activation
    """In that run."""
    checked: bool
    """Every inner call that it made is known to be right."""
    verdicts: list[tuple[Activation, CaseResult]]
    """Each call that was run on its own on the way here."""


def first_wrong_call(search: InputSearch, failed: CaseResult, allows: Callable[[Call], bool]) -> WrongCall | None:
    """Goes down into a wrong inner call for as long as there is one."""
    call = outermost(failed.case.call, failed.run)
    if not call or not call.returned:
        return None
    known = _reference_calls(failed)
    verdicts, way = [(call, failed)], [failed.case.call]
    while True:
        inner = list(self_calls(call))
        checked = len(inner) <= INNER_CALLS and bool(inner or not _recurses_below(call))
        for each in inner[:INNER_CALLS]:
            given = as_input(each, call, failed.case.call)
            result = (
                search.run(failed.case, given)
                if given and given not in way and (given in known or allows(given))
                else None
            )
            alone = result and outermost(result.case.call, result.run)
            # Another answer than in the trace means that it depends on state, which the reference does not share.
            if not result or not alone or not alone.returned or not each.returned or alone.answer != each.answer:
                checked = False
                continue
            verdicts.append((each, result))
            if not result.passed:
                failed, call = result, alone
                way.append(result.case.call)
                known += _reference_calls(result)
                break
        else:
            return WrongCall(failed, call, checked, verdicts)


def _recurses_below(call: Activation) -> bool:
    """As when it leaves the work to a recursive helper, about which the reference knows nothing."""
    below = list(call.children)
    for each in below:  # grows level by level
        below += each.children
    return any(each.reenters for each in below)


def _reference_calls(result: CaseResult, *, direct: bool = False) -> list[Call]:
    """What the reference asks itself is within the task, even where no example shows it."""
    root = outermost(result.case.call, result.expected)
    if not root:
        return []
    inner = list(self_calls(root)) if direct else all_self_calls(root)[:100]
    return [given for each in inner if (given := as_input(each, root, result.case.call))]


def named(wrong: WrongCall, attempt: Attempt) -> Finding | None:
    call, result = wrong.call, wrong.result
    recursive = {again.function for each in attempt.results for again in each.run.reentries}
    if _names_itself(call, attempt.source):  # a base case may catch every input
        recursive.add(call.function)
    inner = list(self_calls(call))
    left_to_a_helper = call.children and call.function not in recursive
    if not wrong.checked or not call.leave or not recursive or left_to_a_helper:
        return None
    message = _what_it_gave(wrong)
    if not inner:
        return make_finding("wrong-base-case", message, call.leave.line)
    answers = ", ".join(dict.fromkeys(f"`{each}` → `{show_sketch(each.answer)}`" for each in inner[:3]))
    if "result" in result.faults:
        message += " " + _("The calls that it made gave the right answers: {answers}.").format(answers=answers)
    if odd := _odd_subproblem(wrong, inner):
        return make_finding("wrong-subproblem", message, odd.enter.line)
    return make_finding("wrong-combination", message, call.leave.line)


def _names_itself(call: Activation, source: str) -> bool:
    """Its body is taken to be the lines that are indented further than its first."""
    head, *rest = [line for line in source_lines(source)[call.enter.start - 1 :] if line.strip()] or [""]
    margin = len(head) - len(head.lstrip())
    body = takewhile(lambda line: line[: margin + 1].isspace(), rest)
    return any(re.search(rf"^[^#\"']*(?<![\w.]){re.escape(call.enter.function)}\(", line) for line in body)


def _what_it_gave(wrong: WrongCall) -> str:
    result, line = wrong.result, wrong.call.leave.line if wrong.call.leave else None
    fault = next(iter(result.faults.values()))
    wanted, got = (show_value(run.value, WIDTH) for run in (result.expected, result.run))
    if f"`{wanted}`" not in fault or f"`{got}`" not in fault:
        return fault  # it says more: the item that is missing, or what was printed or changed
    message = _("`{call}` gave `{got}` on line {line}; it should give `{wanted}`.")
    return message.format(call=wrong.call, got=got, line=line_name(line), wanted=wanted)


def _odd_subproblem(wrong: WrongCall, inner: list[Activation]) -> Activation | None:
    """As many calls as the reference makes, but one is of another size, or is all there is to the answer."""
    case = wrong.result.case
    ours = _reference_calls(wrong.result, direct=True)
    theirs = [as_input(each, wrong.call, case.call) for each in inner]
    if len(ours) != len(theirs):
        return None
    root = outermost(case.call, wrong.result.expected)
    passes_on = (
        root and any(each.answer == root.answer for each in self_calls(root)) and inner[-1].answer == wrong.call.answer
    )
    unmatched = list(ours)
    for each, given in zip(inner, theirs, strict=True):
        alike = [
            other
            for other in unmatched
            if given and (other == given or (not passes_on and _size(other) == _size(given)))
        ]
        if not alike:
            return each
        unmatched.remove(alike[0])
    return None


def _size(call: Call) -> object:
    """Lists of one length are alike, since a list may be taken from either end."""
    return [each if isinstance(each, int) else size_of(each) for each in call.args], len(str(call.script))


def marked(example: Example, wrong: WrongCall) -> Example:
    """With the calls of its trace that are known to be right or wrong."""
    root = outermost(example.result.case.call, example.result.run)
    verdicts = {_key(call): result for call, result in wrong.verdicts}
    calls = [call for call in (root, *all_self_calls(root)) if _key(call) in verdicts] if root else []
    first = next((call for call in calls if _key(call) == _key(wrong.call) and wrong.checked), None)
    failing = [call for call in calls if "result" in verdicts[_key(call)].faults]
    return replace(
        example,
        wrong_step=first.end if first else example.wrong_step,
        wrong_call=first.index if first else None,
        expected={call.index: show_value(verdicts[_key(call)].expected.value, WIDTH) for call in failing},
        right_calls=tuple(call.index for call in calls if verdicts[_key(call)].passed),
    )


def _key(call: Activation) -> str:
    return repr((call.enter.args, call.answer))
