"""Judges one case of a function exercise."""

from typing import TYPE_CHECKING, Any

from grader import Case, CaseResult, Opaque, Run, Stop, _, describe_stop
from grader.kinds import acceptance
from grader.kinds.function import sessions
from grader.kinds.function.alignment import aligned
from grader.kinds.function.cases import FunctionExpectation, call_text
from grader.kinds.function.differences import WIDTH, difference, missing_or_extra_item, not_raised, of_tables
from grader.kinds.outputs import file_fault, picture_faults
from grader.kinds.printed import TextComparison

if TYPE_CHECKING:
    from grader.kinds.pictures.tables import TableDifference


def judge(case: Case[FunctionExpectation], run: Run, expected: Run) -> dict[str, str]:
    """What is wrong with the run, by aspect: "result", "arguments", "globals", "printed", "files" and so on."""
    wanted = case.data
    run = aligned(run, expected)
    call, raises = call_text(case.call, WIDTH), expected_errors(case, expected)
    if wanted.own and expected.stop and not raises:
        return {"result": _("The reference has no answer for this input, so there is nothing to compare with.")}
    if case.call.form == "session":
        if wrong := sessions.first_wrong_step(case, run, expected):
            return {"result": wrong[1]}
    elif run.stop and not _is_one_of(run.stop, raises):
        return {"result": describe_stop(run)}
    faults = {}
    if raises and not run.stop:
        faults["result"] = not_raised(call, raises, run.value)
    elif "result" in wanted.compare and not raises:
        faults["result"] = _wrong_result(case, run, expected, call)
    message = _("After `{call}`, {what} should be `{wanted}`, but it is `{got}`.")
    for aspect, what, type_name, reference, student in values_after_call(case, run, expected):
        faults[aspect] = faults.get(aspect) or difference(
            wanted, reference, student, type_name, message, call=call, what=what
        )
    if "printed" in wanted.compare:
        reference, student = printed_texts(case, run, expected)
        # Format 1 gives a call's printed text no tolerance, and an assignment may rely on that to grade rounding.
        if not TextComparison().same(reference, student):
            detail = _unordered_lines(wanted, reference, student) or TextComparison().explain(reference, student)
            faults["printed"] = f"`{call}`: {detail}"
    faults["files"] = file_fault(TextComparison(tolerance=wanted.tolerance), case, run, expected)
    faults |= {aspect: fault and f"`{call}`: {fault}" for aspect, fault in picture_faults(case, run, expected).items()}
    return {aspect: fault for aspect, fault in faults.items() if fault}


def accept_decision(case: Case[FunctionExpectation], run: Run, expected: Run) -> acceptance.Decision:
    return acceptance.judge_call(
        case, aligned(run, expected), expected, expected_value(case, expected), call_text(case.call, WIDTH)
    )


def _wrong_result(case: Case[FunctionExpectation], run: Run, expected: Run, call: str) -> str:
    if case.data.accept:
        fault, error = accept_decision(case, run, expected)
        return f"`accept`: {error}." if error and run is expected else fault
    returns = case.call.signature.returns if case.call.signature else ""
    message = _("`{call}` should return `{wanted}`, but it returned `{got}`.")
    reference = expected_value(case, expected)
    return difference(case.data, reference, run.value, returns, message, call=call)


def expected_value(case: Case[FunctionExpectation], expected: Run) -> Any:
    return case.data.returns[0] if case.data.returns else expected.value


def expected_errors(case: Case[FunctionExpectation], expected: Run) -> tuple[str, ...]:
    if case.data.own and expected.stop and expected.stop.reason == "exception":
        return (expected.stop.error,)
    return tuple(case.data.raises)


def values_after_call(case: Case[FunctionExpectation], run: Run, expected: Run) -> list[tuple[str, str, str, Any, Any]]:
    """The aspect, name and type of each argument and global that is compared, and both its values after the call."""
    call, found = case.call, []
    if "arguments" in case.data.compare:
        types = list(call.signature.parameters.values()) if call.signature else []
        positional = expected.args_before if call.script else call.args
        labels = [*map(str, range(1, len(positional) + 1)), *call.kwargs]
        for position, label in enumerate(labels):
            what, type_name = _("argument {name}").format(name=label), types[position] if types else ""
            found.append(("arguments", what, type_name, _argument(expected, position), _argument(run, position)))
    if "globals" in case.data.compare:
        found += [
            ("globals", f"`{name}`", "", expected.globals.get(name), run.globals.get(name)) for name in call.globals
        ]
    return found


def wrong_table(result: CaseResult[FunctionExpectation]) -> "TableDifference | None":
    """The first result or argument that is a table, and differs."""
    case, run, expected = result.case, result.run, result.expected
    if run.stop or case.call.form == "session":
        return None
    pairs = [] if case.data.accept else [("result", expected_value(case, expected), run.value)]
    pairs += [(aspect, wanted, got) for aspect, _what, _type, wanted, got in values_after_call(case, run, expected)]
    return next(filter(None, (of_tables(case.data, *pair) for aspect, *pair in pairs if aspect in result.faults)), None)


def printed_texts(case: Case[FunctionExpectation], run: Run, expected: Run) -> tuple[str, str]:
    """The expected text and the student's, both sorted if the order is free."""
    order, texts = case.data.order, []
    for text in (expected.output if case.data.prints is None else case.data.prints, run.output):
        if order != "exact":  # an empty line may be an item, such as the empty set
            lines = [" ".join(sorted(line.split())) if order == "any-nested" else line for line in text.splitlines()]
            text = "".join(f"{line}\n" for line in sorted(line.rstrip() for line in lines))
        texts.append(text)
    return texts[0], texts[1]


def _argument(run: Run, position: int) -> Any:
    return run.args[position] if isinstance(run.args, tuple | list) and position < len(run.args) else Opaque("lost")


def _is_one_of(stop: Stop, errors: tuple[str, ...]) -> bool:
    inherited = stop.names if stop.reason == "exception" else ()
    return not stop.is_load_failure and any(name in errors for name in (stop.error, *inherited))


def _unordered_lines(wanted: FunctionExpectation, reference: str, student: str) -> str:
    return "" if wanted.order == "exact" else missing_or_extra_item(reference.splitlines(), student.splitlines(), "any")
