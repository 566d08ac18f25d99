"""Function exercises as a kind plugin."""

from msgspec.structs import replace

from grader.errors import AssignmentError, UsageError
from grader.i18n import _
from grader.kinds.common import CaseKind
from grader.kinds.function import judging
from grader.kinds.function.cases import check_names, check_types, make_case, read_call, written
from grader.kinds.function.schema import FunctionAssignment, FunctionCase
from grader.kinds.printed import Style
from grader.kinds.recipes import BadValue, Literals
from grader.model.runs import Run
from grader.model.values import show_value
from grader.model.verdicts import Attempt, Case, CaseResult, Diagnosis
from grader.plugins.hookspecs import hookimpl
from grader.plugins.parts import Kind

WIDTH = 180


class Function(CaseKind[FunctionAssignment]):
    name = "function"
    schema = FunctionAssignment

    def cases(self, assignment: FunctionAssignment) -> list[Case]:
        check_types(assignment)
        cases = super().cases(assignment)
        check_names(assignment, cases)
        return cases

    def case(self, assignment: FunctionAssignment, index: int, values: Literals) -> Case:
        return make_case(assignment, index, values)

    def judge(self, assignment: FunctionAssignment, case: Case, run: Run, expected: Run) -> dict[str, str]:
        return judging.judge(case, run, expected)

    def diagnose(self, attempt: Attempt) -> Diagnosis:
        from grader.diagnosis.causes import diagnose

        return diagnose(attempt)

    def own_case(self, assignment: FunctionAssignment, text: str, origin: str) -> Case:
        """Judged like the first public case of the same function, and with that case's globals."""
        cases = self.cases(assignment)
        try:
            name = read_call(text, Literals()).function[0]
            known = [case for case in cases if name in case.call.function]
            if not known:
                names = ", ".join(dict.fromkeys(case.call.function[0] for case in cases))
                raise BadValue(
                    _("This assignment does not call `{name}`. Use: {names}.").format(name=name, names=names)
                )
            model = min(known, key=lambda case: case.hidden)
            entry = FunctionCase(call=text.replace(name, model.call.function[0], 1))
            case = make_case(replace(assignment, cases=(entry,)), 0, Literals())
        except (BadValue, AssignmentError) as error:
            raise UsageError(f"{origin}: {error}") from None
        given = case.call.globals if model.hidden else model.call.globals
        call = replace(case.call, globals=given, whole_output=model.call.whole_output)
        return Case(case.name, call, data=model.data | {"returns": (), "raises": (), "prints": None, "own": True})

    def describe(self, assignment: FunctionAssignment, result: CaseResult) -> str:
        case, run, expected = result.case, result.run, result.expected
        lines = [written(case.call, WIDTH)]
        lines += [f"{name} = {show_value(value, WIDTH)}" for name, value in case.call.globals.items()]
        raises = judging.expected_errors(case, expected)
        if raises or ("result" in case.data["compare"] and not expected.stop):
            ours = " / ".join(raises) or show_value(judging.expected_value(case, expected), WIDTH)
            theirs = (run.stop.error or _("no result")) if run.stop else show_value(run.value, WIDTH)
            lines += [_("expected: {value}").format(value=ours), _("got:      {value}").format(value=theirs)]
        if "printed" in result.faults and case.data["order"] == "exact":
            lines += Style().diff(*judging.printed_texts(case, run, expected))
        return "\n".join(lines)


@hookimpl
def grader_kinds() -> list[Kind[FunctionAssignment]]:
    return [Function()]
