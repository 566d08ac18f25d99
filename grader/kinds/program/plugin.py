"""Programs as a kind plugin."""

import re
import shlex
from collections.abc import Iterator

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
    _,
    clipped,
    describe_stop,
    hookimpl,
    show_value,
)
from grader.kinds import acceptance
from grader.kinds.base import CaseKind, Expectation, filled, tolerance_of
from grader.kinds.outputs import file_fault, lacking_figure, picture_faults
from grader.kinds.printed import TextComparison, listing
from grader.kinds.program.judging import (
    ProgramExpectation,
    accept_decision,
    compared_texts,
    output_fault,
    output_is_compared,
    ran_dry,
    shown_dialogue,
    shows_pictures,
    without_end_of_dialogue,
)
from grader.kinds.program.prompts import required_prompt
from grader.kinds.program.schema import ProgramAssignment
from grader.kinds.recipes import Literals

NAME_WIDTH = 40
GUESSED_INPUTS = (
    "5\n",
    "12 18\n",
    "3\n4 1 7\n",
    "12\n18\n",
    "3\n4\n1\n7\n",
    "4 1 7\n",
    "3 2\n4 1 7\n",
    "hello world\n",
)


class ProgramKind(CaseKind[ProgramAssignment]):
    name = "program"
    shows_examples = True
    schema = ProgramAssignment
    input_key = "stdin"

    def prepare(self, assignment: ProgramAssignment, folder: Folder) -> ProgramAssignment:
        accept = assignment.accept and acceptance.resolve(assignment.accept, folder, "accept")
        cases = list(super().prepare(assignment, folder).cases)
        for index, entry in enumerate(cases):
            if entry.player:
                cases[index] = replace(entry, player=acceptance.resolve(entry.player, folder, "cases", index, "player"))
        return replace(assignment, cases=tuple(cases), accept=accept)

    def case(self, assignment: ProgramAssignment, index: int, values: Literals) -> Case:
        entry = assignment.cases[index]
        stdin = str(entry.stdin)
        if entry.player and stdin:
            raise AssignmentError(_("A case has `stdin` or a `player`. Keep one of the two."), "cases", index, "player")
        if entry.generate:
            if entry.stdout is not None:
                problem = _("The reference says what a generated case prints. Remove `stdout`.")
                raise AssignmentError(problem, "cases", index, "stdout")
            for name in re.findall(r"\{(\w+)\}", stdin):
                if name not in entry.generate.values:
                    error = AssignmentError(_("Unknown value `{given}`.").format(given=name), "cases", index, "stdin")
                    raise error.suggesting(name, entry.generate.values)
        try:
            args = entry.args if isinstance(entry.args, tuple) else shlex.split(str(entry.args))
        except ValueError:
            raise AssignmentError(_("A quote in `args` is not closed."), "cases", index, "args") from None
        data = ProgramExpectation(
            stdout=None if entry.stdout is None else str(entry.stdout),
            efficient=assignment.efficient if entry.efficient is None else entry.efficient,
            comparison=TextComparison(assignment.whitespace, assignment.ignore_case, tolerance_of(assignment, index)),
            refuses=entry.refuses,
            accept=assignment.accept,
            tolerance=tolerance_of(assignment, index),
            drawing_ignores=assignment.drawing_ignores,
            piped=assignment.piped,
            compares_output="printed" in assignment.compare,
        )
        argv = tuple(filled(str(arg), entry, values) for arg in args)
        case = _case(filled(stdin, entry, values), argv, data, entry.player or "")
        return replace(case, call=replace(case.call, plots="figure" in assignment.compare))

    def own_case(self, assignment: ProgramAssignment, text: str, origin: str) -> Case:
        """A case for a student's own input, with the arguments and files of the first public case."""
        typed = text.replace("\\n", "\n") if origin == "--input" else text
        model = min(self.cases(assignment), key=lambda case: case.hidden)
        inputs = Call(()) if model.hidden else model.call
        data = replace(model.data, stdout=None, efficient=assignment.efficient, own=True, refuses=False)
        case = _case(typed.replace("\r\n", "\n"), inputs.argv, data)
        return replace(case, call=replace(case.call, files=inputs.files, writes=inputs.writes, plots=model.call.plots))

    def with_input(self, case: Case[Expectation], call: Call) -> Case[Expectation]:
        """Piped input ends as the case's own does."""
        is_open = not case.call.stdin.endswith("\n") and case.call.stdin
        return super().with_input(case, replace(call, stdin=call.stdin.removesuffix("\n")) if is_open else call)

    def judge(
        self, assignment: ProgramAssignment, case: Case[ProgramExpectation], run: Run, expected: Run
    ) -> dict[str, str]:
        if case.data.own and expected.stop:
            return {"output": _("The reference has no answer for this input, so there is nothing to compare with.")}
        if run.player_error:
            lost = _("The player cannot answer what your program printed last. Print just what the task asks for.")
            return {"output": f"`player`: {run.player_error}" if run is expected else lost}
        if ran_dry(case.call, run) and run is not expected:
            endless = _("Your program asks for more input, but the dialogue is over.")
            return {"output": output_fault(case, run, expected) or endless}
        if run.stop:
            return {"output": describe_stop(run)}
        if case.data.refuses:
            message = _("The program should refuse this input: it should exit with a status other than 0.")
            return {} if run.value else {"output": message}
        printed, files = output_fault(case, run, expected), file_fault(case.data.comparison, case, run, expected)
        faults = {"output": printed, "files": files} | picture_faults(case, run, expected)
        return {aspect: fault for aspect, fault in faults.items() if fault}

    def diagnose(self, attempt: Attempt) -> Diagnosis:
        # The detectors are slow to import, and correct work does not need them.
        if all(result.passed for result in attempt.results):
            return Diagnosis()
        from grader import diagnose

        judged = (result for result in attempt.results if result.case.data.accept and not result.run.stop)
        errors = ((result.case, accept_decision(result.case, result.run, result.expected).error) for result in judged)
        notes = tuple(acceptance.error_note(case, error) for case, error in errors if error)
        lost = _("`player` broke in `{case}`, so that case failed: {error}.")
        notes += tuple(
            lost.format(case=result.case.name, error=error)
            for result in attempt.results
            if (error := result.run.player_error)
        )
        results = tuple(map(without_end_of_dialogue, attempt.results))
        return replace(diagnose(replace(attempt, results=results)), notes=notes[:1])

    def wrong_output_line(self, assignment: ProgramAssignment, result: CaseResult[ProgramExpectation]) -> int | None:
        if without_end_of_dialogue(result).run.stop or not output_is_compared(result.case, result.expected):
            return None
        comparison, wanted, got = compared_texts(result.case, result.run, result.expected)
        line = None if comparison.same(wanted, got.text) else comparison.first_difference(wanted, got.text)[1]
        return None if line is None else got.printed_line(line)

    def review(self, case: Case[ProgramExpectation], expected: Run) -> Iterator[str]:
        yield from lacking_figure(case, expected)
        is_compared = case.data.stdout is None and not case.data.piped and output_is_compared(case, expected)
        if is_compared and (prompt := required_prompt(case.call, expected)):
            yield (
                f"Students must print {show_value(prompt, 60)}, which the reference prints just before a read. "
                "If it is only a prompt, end it with `:` and print no line break after it."
            )

    def draft(self, draft: Draft) -> None:
        """Writes the first case, from guesses at what the solution reads."""
        separator = draft.solution.separator
        inputs = (
            [text.replace(" ", separator or " ") for text in GUESSED_INPUTS] if draft.solution.reads_input else [""]
        )
        inputs.sort(key=lambda text: separator not in text)  # a program that splits a line wants several things on it
        solved = [(case, run) for case, run in draft.answered(inputs, like="") if run.output.strip()]
        if solved:
            draft.add_question("program", "Write the program.", solved[:1])
        else:
            draft.skipped.append("Found no input for which it prints an answer. Write its YAML yourself.")

    def describe(self, assignment: ProgramAssignment, result: CaseResult[ProgramExpectation]) -> str:
        comparison, wanted, got = compared_texts(result.case, result.run, result.expected)
        call = result.case.call
        lines = [_("arguments: {text}").format(text=clipped(shlex.join(call.argv), 180))] if call.argv else []
        lines += [f"{name}: {show_value(text, 180)}" for name, text in call.files.items()]
        is_dialogue = bool(result.run.reads) and (bool(call.player) or bool(result.run.prompts))
        if not call.player and (call.stdin or not lines):
            lines.append(_("input: {text}").format(text=show_value(call.stdin, 180)))
        differs = output_is_compared(result.case, result.expected) and not comparison.same(wanted, got.text)
        passed = result.run.prompts[0][1] if result.run.prompts else ""
        if not call.player and (prompt := passed or (differs and got.first_prompt())):
            lines.append(_("prompt, not compared: {text}").format(text=show_value(prompt, 100)))
        if is_dialogue:
            lines += [_("on the screen:"), *shown_dialogue(call, result.run)]
        if differs:
            lines += comparison.diff(wanted, got.text)
        elif not is_dialogue and (result.run.output or not shows_pictures(result.expected)):
            lines += [_("output:"), *listing(result.run.output)]
        return "\n".join(lines)


def _case(stdin: str, argv: tuple[str, ...], data: ProgramExpectation, player: str = "") -> Case[ProgramExpectation]:
    name = clipped(" ".join([*argv, *stdin.split(), *player.split(":")[1:][-1:]]), NAME_WIDTH)
    typed = stdin if stdin.endswith("\n") or not stdin or data.piped else stdin + "\n"
    call = Call((), stdin=typed, whole_output=True, argv=argv, player=player)
    if player:
        return Case(f"player {name}", call, data=data, title=_("player {name}").format(name=name))
    title = _("input {text}").format(text=name) if name else _("no input")
    return Case(f"input {name}" if name else "no input", call, data=data, title=title)


@hookimpl
def grader_kinds() -> list[Kind[ProgramAssignment]]:
    return [ProgramKind()]
