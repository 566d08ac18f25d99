"""Function exercises as a kind plugin."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from grader import (
    AssignmentError,
    Attempt,
    Call,
    Case,
    CaseResult,
    Diagnosis,
    Draft,
    Folder,
    Kind,
    Run,
    UsageError,
    _,
    hookimpl,
    show_value,
)
from grader.kinds import acceptance
from grader.kinds.base import CaseKind
from grader.kinds.function import judging, sessions
from grader.kinds.function.cases import FunctionExpectation, call_text, check_names, check_types, make_case, read_call
from grader.kinds.function.differences import difference, show_both
from grader.kinds.function.schema import FunctionAssignment, FunctionCase
from grader.kinds.grid.lessons import LESSONS
from grader.kinds.grid.schema import check_grid, grid_lines, keys_of, with_grid
from grader.kinds.outputs import lacking_figure
from grader.kinds.printed import TextComparison, listing
from grader.kinds.recipes import BadValue, Literals

WIDTH = 180


class FunctionKind(CaseKind[FunctionAssignment]):
    name = "function"
    shows_examples = True
    schema = FunctionAssignment
    lessons = LESSONS
    input_key = "call"

    def prepare(self, assignment: FunctionAssignment, folder: Folder) -> FunctionAssignment:
        cases = list(super().prepare(assignment, folder).cases)
        for index, entry in enumerate(cases):
            if entry.accept:
                cases[index] = replace(entry, accept=acceptance.resolve(entry.accept, folder, "cases", index, "accept"))
        accept = assignment.accept and acceptance.resolve(assignment.accept, folder, "accept")
        return replace(assignment, cases=tuple(cases), accept=accept)

    def cases(self, assignment: FunctionAssignment) -> list[Case]:
        check_types(assignment)
        cases = super().cases(assignment)
        check_names(assignment, cases)
        check_grid(assignment.grid, cases)
        return cases

    def case(self, assignment: FunctionAssignment, index: int, values: Literals) -> Case:
        return with_grid(assignment.grid, make_case(assignment, index, values))

    def judge(
        self, assignment: FunctionAssignment, case: Case[FunctionExpectation], run: Run, expected: Run
    ) -> dict[str, str]:
        return judging.judge(case, run, expected)

    def diagnose(self, attempt: Attempt[FunctionAssignment]) -> Diagnosis:
        # The detectors are slow to import, and correct work does not need them.
        if all(result.passed for result in attempt.results):
            return Diagnosis()
        from grader import diagnose

        diagnosis = None
        if attempt.assignment.grid:
            from grader.kinds.grid.exercise import diagnose_search

            diagnosis = diagnose_search(attempt.assignment.grid, attempt)
        results = tuple(map(_stopped_at_its_wrong_step, attempt.results))
        diagnosis = diagnosis or diagnose(replace(attempt, results=results))
        return replace(diagnosis, notes=tuple(_accept_errors(attempt))[:1])

    def own_case(self, assignment: FunctionAssignment, text: str, origin: str) -> Case:
        """A case for a student's own call.

        It takes its rules and globals from the first public case of the same function.
        """
        cases = [case for case in self.cases(assignment) if case.call.form != "session"]
        if not cases:
            return _own_session(assignment, text, origin)
        try:
            own = read_call(text, Literals())
            known = [case for case in cases if _names(own) & _names(case.call)]
            if not known and not own.script:
                names = ", ".join(dict.fromkeys(name for case in cases for name in case.call.function[:1]))
                message = _("This assignment does not call `{name}`. Use: {names}.")
                raise BadValue(message.format(name=own.function[0], names=names))
            model = min(known, key=lambda case: (case.hidden, -len(_names(own) & _names(case.call))), default=None)
            if model and own.function and own.function[0] in model.call.function:
                text = text.replace(own.function[0], model.call.function[0], 1)
            case = make_case(replace(assignment, cases=(FunctionCase(call=text),)), 0, Literals())
        except (BadValue, AssignmentError) as error:
            raise UsageError(f"{origin}: {error}") from None
        model = model or case
        inputs = case.call if model.hidden else model.call
        call = replace(case.call, globals=inputs.globals, files=inputs.files, writes=inputs.writes)
        data = replace(model.data.for_input(call), own=True)
        call = replace(call, whole_output=model.call.whole_output, plots=model.call.plots)
        return with_grid(assignment.grid, Case(case.name, call, data=data))

    def own_text(self, assignment: FunctionAssignment, case: Case) -> str:
        return "\n".join(case.call.script) if case.call.form == "session" else ""

    def review(self, case: Case[FunctionExpectation], expected: Run) -> Iterator[str]:
        yield from sessions.unwritten_demands(case, expected)
        yield from lacking_figure(case, expected)

    def draft(self, draft: Draft) -> None:
        from grader.kinds.function.drafting import fill

        fill(draft)

    def describe(self, assignment: FunctionAssignment, result: CaseResult[FunctionExpectation]) -> str:
        if not (table := judging.wrong_table(result)):
            return self.caption(assignment, result)
        from grader.kinds.pictures.tables import as_text

        return "\n".join([self.caption(assignment, result), *as_text(table)])

    def pictures(self, result: CaseResult[Any]) -> list[tuple[str, str]]:
        if not (table := judging.wrong_table(result)):
            return super().pictures(result)
        from grader.kinds.pictures.tables import side_by_side

        return [*side_by_side(table), *super().pictures(result)]

    def caption(self, assignment: FunctionAssignment, result: CaseResult[FunctionExpectation]) -> str:
        case, run, expected = result.case, result.run, result.expected
        if case.call.form == "session":
            return "\n".join(sessions.transcript(case, run, expected))
        lines = [call_text(case.call, WIDTH)]
        given = (case.call.globals | case.call.files).items()
        lines += [f"{name} = {show_value(value, WIDTH)}" for name, value in given if name != case.call.watch]
        lines += grid_lines(case)
        raises = judging.expected_errors(case, expected)
        only_other_faults = result.faults and "result" not in result.faults
        if judging.wrong_table(result):
            return "\n".join(lines)
        only_draws = expected.drawing and expected.value is run.value is None
        if not (only_other_faults or only_draws) and (raises or ("result" in case.data.compare and not expected.stop)):
            reference, student = show_both(judging.expected_value(case, expected), run.value, WIDTH)
            reference = " / ".join(raises) or reference
            student = (run.stop.error or _("no result")) if run.stop else student
            label = _("one right answer: {value}") if case.data.accept else _("expected: {value}")
            lines.append(label.format(value=reference))
            lines += [] if result.is_example else [_("got:      {value}").format(value=student)]
        for aspect, what, type_name, wanted, got in judging.values_after_call(case, run, expected):
            if aspect in result.faults and difference(case.data, wanted, got, type_name, "-"):
                reference, student = show_both(wanted, got, WIDTH)
                lines += [_("{what} after the call:").format(what=what), _("expected: {value}").format(value=reference)]
                lines.append(_("got:      {value}").format(value=student))
            elif result.is_example:
                lines += [_("{what} after the call:").format(what=what), show_value(wanted, WIDTH)]
        if result.is_example and "printed" in case.data.compare:
            lines += [_("output:"), *listing(judging.printed_texts(case, run, expected)[0])]
        if "printed" in result.faults and case.data.order == "exact":
            lines += TextComparison().diff(*judging.printed_texts(case, run, expected))
        return "\n".join(lines)

    def wrong_output_line(self, assignment: FunctionAssignment, result: CaseResult[FunctionExpectation]) -> int | None:
        if "printed" not in result.faults or result.case.data.order != "exact":
            return None
        return TextComparison().first_difference(*judging.printed_texts(result.case, result.run, result.expected))[1]

    def focus(self, assignment: FunctionAssignment, result: CaseResult[FunctionExpectation]) -> dict[int, str]:
        if not (keys := keys_of(result.case)):
            return {}
        from grader.kinds.grid.exercise import focus

        return focus(keys, result)

    def board(self, result: CaseResult[Any]) -> str:
        if not (keys := keys_of(result.case)):
            return super().board(result)
        from grader.kinds.grid.exercise import board

        return board(keys, result)


def _own_session(assignment: FunctionAssignment, text: str, origin: str) -> Case:
    """Each line that is not indented begins a step."""
    lines = [line.removeprefix(">>> ") for line in text.strip().splitlines() if line.strip()]
    session = "".join(("... " if line[:1].isspace() else ">>> ") + line + "\n" for line in lines) or "\n"
    try:
        case = make_case(replace(assignment, cases=(FunctionCase(session=session),)), 0, Literals())
    except AssignmentError as error:
        raise UsageError(f"{origin}: {error}") from None
    return replace(case, data=replace(case.data, own=True))


def _names(call: Call) -> set[str]:
    return {*call.function, *call.free_names()}


def _stopped_at_its_wrong_step(result: CaseResult[FunctionExpectation]) -> CaseResult:
    """A session goes on after a wrong step. Only what that step did is diagnosed, and not what came later."""
    run = result.run
    wrong = (
        result.case.call.form == "session"
        and result.faults
        and sessions.first_wrong_step(result.case, run, result.expected)
    )
    if not wrong or wrong[0] >= len(run.outcomes):
        return result
    return replace(result, run=replace(run, stop=run.outcomes[wrong[0]].stop))


def _accept_errors(attempt: Attempt) -> Iterator[str]:
    for result in attempt.results:
        judged = result.case.data.accept and result.case.call.form != "session" and not result.run.stop
        if judged and "result" in result.faults:
            decision = judging.accept_decision(result.case, result.run, result.expected)
            if decision.error:
                yield acceptance.error_note(result.case, decision.error)


@hookimpl
def grader_kinds() -> list[Kind[FunctionAssignment]]:
    return [FunctionKind()]
