"""Programs as a kind plugin."""

import re
from itertools import product
from typing import Any

from grader.assignment.validation import not_one_of
from grader.diagnosis.stops import describe_stop
from grader.errors import AssignmentError
from grader.i18n import _
from grader.kinds.common import CaseKind
from grader.kinds.printed import Style
from grader.kinds.program.prompts import readings, wordings
from grader.kinds.program.schema import ProgramAssignment
from grader.kinds.recipes import Literals
from grader.model.runs import Call, Run
from grader.model.values import clipped, show_value
from grader.model.verdicts import Attempt, Case, CaseResult, Diagnosis
from grader.plugins.hookspecs import hookimpl
from grader.plugins.parts import Kind

NAME_WIDTH = 40
SHOWN_LINES = 10


class Program(CaseKind[ProgramAssignment]):
    name = "program"
    schema = ProgramAssignment

    def case(self, assignment: ProgramAssignment, index: int, values: Literals) -> Case:
        entry = assignment.cases[index]
        stdin = str(entry.stdin)
        if entry.generate:
            if entry.stdout is not None:
                problem = "The reference says what a generated case prints. Remove `stdout`."
                raise AssignmentError(problem, "cases", index, "stdout")
            for name in re.findall(r"\{(\w+)\}", stdin):
                if name not in entry.generate.values:
                    raise AssignmentError(not_one_of("value", name, entry.generate.values), "cases", index, "stdin")
            stdin = re.sub(r"\{(\w+)\}", lambda slot: _as_input(values.names[slot[1]]), stdin)
        efficient = assignment.efficient if entry.efficient is None else entry.efficient
        return _case(stdin, None if entry.stdout is None else str(entry.stdout), efficient=efficient, own=False)

    def own_case(self, assignment: ProgramAssignment, text: str, origin: str) -> Case:
        typed = text.replace("\\n", "\n") if origin == "--input" else text
        return _case(typed.replace("\r\n", "\n"), None, efficient=assignment.efficient, own=True)

    def judge(self, assignment: ProgramAssignment, case: Case, run: Run, expected: Run) -> dict[str, str]:
        if case.data["own"] and expected.stop:
            return {"output": _("The reference has no answer for this input, so there is nothing to compare with.")}
        if run.stop:
            return {"output": describe_stop(run)}
        style, wanted, got = _texts(assignment, case, run, expected)
        return {} if style.same(wanted, got) else {"output": style.explain(wanted, got)}

    def diagnose(self, attempt: Attempt) -> Diagnosis:
        from grader.diagnosis.causes import diagnose

        return diagnose(attempt)

    def describe(self, assignment: ProgramAssignment, result: CaseResult) -> str:
        style, wanted, got = _texts(assignment, result.case, result.run, result.expected)
        lines = [_("input: {text}").format(text=show_value(result.case.call.stdin, 180))]
        if result.run.prompts and (prompt := result.run.prompts[0][1]):
            lines.append(_("prompt, not compared: {text}").format(text=show_value(prompt, 100)))
        if result.expected.stop or style.same(wanted, got):
            printed = got.splitlines()
            return "\n".join([*lines, _("output:"), *printed[:SHOWN_LINES], *["…"] * (len(printed) > SHOWN_LINES)])
        return "\n".join([*lines, *style.diff(wanted, got)])


def _case(stdin: str, stdout: str | None, *, efficient: bool, own: bool) -> Case:
    name = clipped(" ".join(stdin.split()), NAME_WIDTH)
    typed = stdin if stdin.endswith("\n") or not stdin else stdin + "\n"
    data = {"stdout": stdout, "efficient": efficient, "own": own}
    return Case(f"input {name}" if name else "no input", Call((), stdin=typed, whole_output=True), data=data)


def _as_input(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return str(value)
    return ("\n" if value and isinstance(value[0], list | tuple) else " ").join(map(_as_input, value))


def _texts(assignment: ProgramAssignment, case: Case, run: Run, expected: Run) -> tuple[Style, str, str]:
    """How to compare, the expected text, and the reading of the output that is nearest to it."""
    style = Style(assignment.whitespace, assignment.ignore_case)
    ours = wordings(expected) if case.data["stdout"] is None else [case.data["stdout"]]
    pairs = sorted(dict.fromkeys(product(ours, readings(run))), key=lambda pair: abs(len(pair[0]) - len(pair[1])))
    return style, *next((pair for pair in pairs if style.same(*pair)), pairs[0])


@hookimpl
def grader_kinds() -> list[Kind[ProgramAssignment]]:
    return [Program()]
