"""Finds the first wrong call of a recursion: one that gave a wrong answer although its inner calls were right."""

import re
from collections.abc import Callable
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from grader.explain.input_search import InputSearch
from grader.explain.lessons import make_finding
from grader.i18n import _
from grader.inputs.inner_calls import all_self_calls, as_input, outermost, self_calls
from grader.model.calls import Call
from grader.model.cells import line_name
from grader.model.project import Listing, source_lines
from grader.model.trace import Activation, show_sketch
from grader.model.values import show_value, size_of
from grader.model.verdicts import CaseResult, Example, Finding
from grader.plugins.attempts import Attempt

MOST_INNER_CALLS = 12
"""At most this many inner calls of one call are checked."""
WIDTH = 80
PROSE = re.compile(r"""(?s:("{3}|'{3}).*?\1|/\*.*?\*/)|(^|(?<=[;{}]))\s*//.*""", re.MULTILINE)
"""Docstrings, and the comments of Java and C. A starting file's task and its doctests name the function there."""


class WrongCall(Struct, frozen=True):
    result: CaseResult
    """The result of running the wrong call on its own."""
    call: Activation
    """The wrong call in the trace of that run."""
    checked: bool
    """Whether every inner call that it made is known to be right."""
    verdicts: list[tuple[Activation, CaseResult]]
    """Each call that was run on its own during the search, with its result."""


def first_wrong_call(
    search: InputSearch, failed: CaseResult, allows: Callable[[Call], bool], listing: Listing
) -> WrongCall | None:
    """Runs each inner call on its own, and follows a wrong one down for as long as there is one."""
    call = outermost(failed.case.call, failed.run)
    if not call or not call.returned:
        return None
    known = _reference_calls(failed)
    verdicts, path = [(call, failed)], [failed.case.call]
    while True:
        inner = list(self_calls(call))
        checked = len(inner) <= MOST_INNER_CALLS and not _has_help(call, listing)
        for child in inner[:MOST_INNER_CALLS]:
            given = as_input(child, call, failed.case.call)
            result = None
            if given and given not in path and (given in known or allows(given)):
                result = search.run(failed.case, given)
            alone = result and outermost(result.case.call, result.run)
            # If the call gives another answer on its own than in the trace, it depends on state and cannot be judged.
            if not result or not alone or not alone.returned or not child.returned or alone.answer != child.answer:
                checked = False
                continue
            verdicts.append((child, result))
            if not result.passed:
                failed, call = result, alone
                path.append(result.case.call)
                known += _reference_calls(result)
                break
        else:
            return WrongCall(failed, call, checked, verdicts)


def _has_help(call: Activation, listing: Listing) -> bool:
    """Whether the call uses another function of the student's. The reference cannot check that, so it may be wrong."""
    helpers = [child for child in call.children if child.function != call.function]
    for helper in helpers:  # the list grows as it is read
        helpers += (child for child in helper.children if child.function != call.function)
    return any(helper.enter.start in listing for helper in helpers)


def _reference_calls(result: CaseResult, *, direct: bool = False) -> list[Call]:
    """The reference's own recursive calls as inputs. The task allows these, even if no example is like them."""
    root = outermost(result.case.call, result.expected)
    if not root:
        return []
    inner = list(self_calls(root)) if direct else all_self_calls(root)[:100]
    return [given for child in inner if (given := as_input(child, root, result.case.call))]


def finding_for(wrong: WrongCall, attempt: Attempt) -> Finding | None:
    """Names the mistake of a wrong call: its base case, its subproblem, or how it combines the inner answers."""
    call, result = wrong.call, wrong.result
    recursive = {again.function for result in attempt.results for again in result.run.reentries}
    # A wrong base case may catch every input, so that no run recurses although the code would.
    if _body_calls_itself(call, attempt.listing):
        recursive.add(call.function)
    inner = list(self_calls(call))
    if not wrong.checked or not call.leave or call.function not in recursive:
        return None
    call_at_fault = _wrong_subproblem(wrong, inner) if inner else None
    if not call_at_fault and _is_only_worded_wrongly(result):
        return None
    message, line = _wrong_answer_message(wrong), _line_of_the_answer(call, attempt.listing)
    if not inner:
        return make_finding("wrong-base-case", message, line)
    answers = ", ".join(dict.fromkeys(f"`{child}` → `{show_sketch(child.answer)}`" for child in inner[:3]))
    if "result" in result.faults:
        message += " " + _("The calls that it made gave the right answers: {answers}.").format(answers=answers)
    if call_at_fault:
        return make_finding("wrong-subproblem", message, call_at_fault.enter.line)
    return make_finding("wrong-combination", message, line)


def _is_only_worded_wrongly(result: CaseResult) -> bool:
    """Whether the call only printed wrongly, and as many lines as it should."""
    printed, wanted = (len(run.output.splitlines()) for run in (result.run, result.expected))
    return result.faults.keys() == {"printed"} and printed == wanted


def _line_of_the_answer(call: Activation, listing: Listing) -> int | None:
    """The line that works out a wrong call's answer. One that only hands over a variable, or nothing, does not."""
    assert call.leave
    variable = re.search(r"\breturn\s+([^\W\d]\w*)\s*(;|#|$)", listing.text(call.leave.line))
    above = "\n".join(map(listing.text, range(call.enter.start + 1, call.leave.line)))
    is_made_above = variable and re.search(rf"\b{variable[1]}\b *(\[.*\] *)?([-+*/]?=[^=]|\.\w+\()", above)
    return None if call.leave.bare or is_made_above else call.leave.line


def _body_calls_itself(call: Activation, listing: Listing) -> bool:
    """Whether the function's text calls its own name. Its body is taken to be the lines indented under it."""
    if not (place := listing.place(call.enter.start)):
        return False
    head, *rest = [line for line in source_lines(listing.files[place[0]])[place[1] - 1 :] if line.strip()] or [""]
    margin = len(head) - len(head.lstrip())
    body = PROSE.sub("", "\n".join(takewhile(lambda line: line[: margin + 1].isspace(), rest))).split("\n")
    return any(re.search(rf"^[^#\"']*(?<![\w.]){re.escape(call.enter.function)}\(", line) for line in body)


def _wrong_answer_message(wrong: WrongCall) -> str:
    result, line = wrong.result, wrong.call.leave.line if wrong.call.leave else None
    fault = next(iter(result.faults.values()))
    wanted, got = (show_value(run.value, WIDTH) for run in (result.expected, result.run))
    if f"`{wanted}`" not in fault or f"`{got}`" not in fault:
        # The judge's message says more here, such as which item is missing or what was printed.
        return fault
    message = _("`{call}` gave `{got}` on line {line}; it should give `{wanted}`.")
    return message.format(call=wrong.call, got=got, line=line_name(line), wanted=wanted)


def _wrong_subproblem(wrong: WrongCall, inner: list[Activation]) -> Activation | None:
    """The inner call that has other arguments than the reference's matching call, if there is one.

    This is tested only when both make the same number of calls. Arguments of the same size count as a match, unless the
    inner call's answer is simply passed on.
    """
    case = wrong.result.case
    reference_calls = _reference_calls(wrong.result, direct=True)
    student_calls = [as_input(child, wrong.call, case.call) for child in inner]
    if len(reference_calls) != len(student_calls):
        return None
    root = outermost(case.call, wrong.result.expected)
    passes_on = (
        root
        and any(child.answer == root.answer for child in self_calls(root))
        and inner[-1].answer == wrong.call.answer
    )
    unmatched = list(reference_calls)
    for child, given in zip(inner, student_calls, strict=True):
        alike = [
            other
            for other in unmatched
            if given and (other == given or (not passes_on and _size(other) == _size(given)))
        ]
        if not alike:
            return child
        unmatched.remove(alike[0])
    return None


def _size(call: Call) -> object:
    """Lists of the same length count as the same subproblem, since a list may be taken apart from either end."""
    return [argument if isinstance(argument, int) else size_of(argument) for argument in call.args], len(
        str(call.script)
    )


def with_verdicts(example: Example, wrong: WrongCall) -> Example:
    """The example with those calls of its trace marked that are known to be right or wrong."""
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
