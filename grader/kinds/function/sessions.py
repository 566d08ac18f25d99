"""Judges cases in doctest's form: each step must return, print and raise what the reference's step does."""

import ast
from collections.abc import Iterator
from typing import Any

from grader import AssignmentError, Case, Outcome, Run, _, clipped, describe_stop, show_value
from grader.kinds.function.alignment import aligned
from grader.kinds.function.cases import FunctionExpectation
from grader.kinds.function.differences import WIDTH, difference, not_raised
from grader.kinds.function.equality import holds_objects, same_value
from grader.kinds.printed import TextComparison

LINES_SHOWN = 14
SIGNS_OF_A_BUG = {"NameError", "AttributeError", "ImportError", "SyntaxError"}
"""Code seldom raises these on purpose, as it does a ValueError or an IndexError to refuse an input."""


def first_wrong_step(case: Case[FunctionExpectation], run: Run, expected: Run) -> tuple[int, str] | None:
    """The position of the first wrong step, and what is wrong with it."""
    run = aligned(run, expected)
    for position, step in enumerate(case.call.script):
        if position >= len(run.outcomes) or position >= len(expected.outcomes):
            return position, describe_stop(run) if run.stop else _("This step gave no result.")
        got, code = run.outcomes[position], clipped(step.strip().splitlines()[0], WIDTH)
        written = _agrees(case.data.written[position], got)
        if written is False and run is expected:
            return position, _("`{call}` does not give what is written under it.").format(call=code)
        if not written and (
            fault := _fault(case, code, expected.outcomes[position], got, _is_about_printing(case, expected))
        ):
            return position, fault
    return (len(case.call.script) - 1, describe_stop(run)) if run.stop else None


def transcript(case: Case[FunctionExpectation], run: Run, expected: Run) -> list[str]:
    """The steps up to the one that went wrong, with what each gave."""
    wrong = first_wrong_step(case, run, expected)
    last = wrong[0] if wrong else len(case.call.script) - 1
    lines = []
    for position in range(last + 1):
        lines += (">>> " + case.call.script[position].rstrip().replace("\n", "\n... ")).splitlines()
        got = _shown(run.outcomes[position]) if position < len(run.outcomes) else _("no result")
        if wrong and position == last and position < len(expected.outcomes):
            reference, nothing = _shown(expected.outcomes[position]), _("nothing")
            lines += [
                _("expected: {value}").format(value=reference or nothing),
                _("got:      {value}").format(value=got or nothing),
            ]
        else:
            lines += got.splitlines()
    return lines if len(lines) <= LINES_SHOWN else ["…", *lines[1 - LINES_SHOWN :]]


def unwritten_demands(case: Case[FunctionExpectation], run: Run) -> Iterator[str]:
    """What a session asks of students only because the reference happens to do it.

    Raises an error where that is a bug, since it would fail correct work.
    """
    written = case.data.written if case.call.form == "session" else ()
    states_results = any(example.want for example in written)
    for example, outcome in zip(written, run.outcomes, strict=False):
        step = example.source.strip().splitlines()[0]
        if example.want:
            continue
        if outcome.stop and SIGNS_OF_A_BUG & {outcome.stop.error, *outcome.stop.names}:
            raise AssignmentError(
                f"The reference raises {outcome.stop.error} at `{step}`, so correct work would fail. "
                "Correct the reference or the step. If students must raise it too, write its traceback under the step."
            )
        if outcome.stop:
            yield (
                f"The reference raises {outcome.stop.error} at `{step}`, so students must too. "
                "Correct the step, or write its traceback under it."
            )
        elif states_results and outcome.value is not None:
            yield (
                f"The reference returns `{show_value(outcome.value, 60)}` at `{step}`, so students must too. "
                f"Write that under the step or, if the task does not ask for it, write `_ = {step}`."
            )


def _shown(outcome: Outcome) -> str:
    value = "" if outcome.value is None else show_value(outcome.value, WIDTH)
    result = outcome.stop.error if outcome.stop else value
    return (clipped(outcome.output, WIDTH) + result).rstrip("\n")


def _is_about_printing(case: Case[FunctionExpectation], expected: Run) -> bool:
    """Whether a step must be silent where the reference's is. Otherwise a debugging print costs nothing."""
    steps = zip(case.call.script, expected.outcomes, strict=False)
    return case.data.steps_print or expected.can_print or any(out.output and "print" not in step for step, out in steps)


def _fault(case: Case[FunctionExpectation], code: str, wanted: Outcome, got: Outcome, about_printing: bool) -> str:
    if got.stop and not (wanted.stop and wanted.stop.error in (got.stop.error, *got.stop.names)):
        return f"`{code}`: {describe_stop(Run(got.stop))}"
    if wanted.stop and not got.stop:
        return not_raised(code, [wanted.stop.error], got.value)
    message = _("`{call}` should return `{wanted}`, but it returned `{got}`.")
    if fault := difference(case.data, wanted.value, got.value, "", message, call=code):
        return fault
    if case.data.steps_print is False or not (about_printing or wanted.output):
        return ""
    comparison = TextComparison(tolerance=case.data.tolerance)
    return (
        ""
        if comparison.same(wanted.output, got.output)
        else f"`{code}`: {comparison.explain(wanted.output, got.output)}"
    )


def _agrees(example: Any, got: Outcome) -> bool | None:
    """Whether a step did what is written under it.

    None means that the text cannot settle it, as when it shows an object's `__repr__`. Then the reference decides.
    """
    from doctest import OutputChecker

    if not example.want:
        return None
    if example.exc_msg is not None:
        name = example.exc_msg.partition(":")[0].strip().rpartition(".")[2]
        return bool(got.stop and name in (got.stop.error, *got.stop.names))
    if got.stop:
        return False
    if holds_objects(got.value):
        return None
    flags = sum(flag for flag, on in example.options.items() if on)
    if OutputChecker().check_output(example.want, got.output + _as_printed(got.value), flags):
        return True
    if got.value is None:
        return None if TextComparison("any").same(example.want, got.output) else False
    try:
        literal = ast.literal_eval(example.want.removeprefix(got.output).strip())
    except (ValueError, TypeError, SyntaxError):
        # The text is not a literal. It may be `Counter({...})`, whose value arrives here as a dict.
        return None
    return None if same_value(literal, got.value, tolerance=1e-9) else False


def _as_printed(value: Any) -> str:
    try:
        return "" if value is None else f"{value!r}\n"
    except ValueError:  # an integer with too many digits
        return "?"
