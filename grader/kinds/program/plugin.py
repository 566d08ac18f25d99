"""Programs as a kind plugin."""

import re
import shlex
from collections.abc import Iterator
from itertools import product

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
from grader.kinds.base import CaseKind, Expectation, file_fault, filled, lacking_figure, picture_faults, tolerance_of
from grader.kinds.printed import TextComparison, listing
from grader.kinds.program import dialogues
from grader.kinds.program.prompts import Reading, reference_outputs, required_prompt, student_outputs, with_prompts
from grader.kinds.program.schema import ProgramAssignment
from grader.kinds.recipes import Literals

NAME_WIDTH = 40


class ProgramExpectation(Expectation, frozen=True, kw_only=True):
    stdout: str | None
    """None if the reference decides."""
    comparison: TextComparison
    refuses: bool
    compares_output: bool
    piped: bool

    def for_input(self, call: Call) -> "ProgramExpectation":
        return replace(self, stdout=None)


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
        if dialogues.ran_dry(case.call, run) and run is not expected:
            endless = _("Your program asks for more input, but the dialogue is over.")
            return {"output": _wrong_output(case, run, expected) or endless}
        if run.stop:
            return {"output": describe_stop(run)}
        if case.data.refuses:
            message = _("The program should refuse this input: it should exit with a status other than 0.")
            return {} if run.value else {"output": message}
        printed, files = _wrong_output(case, run, expected), file_fault(case.data.comparison, case, run, expected)
        faults = {"output": printed, "files": files} | picture_faults(case, run, expected)
        return {aspect: fault for aspect, fault in faults.items() if fault}

    def diagnose(self, attempt: Attempt) -> Diagnosis:
        # The detectors are slow to import, and correct work does not need them.
        if all(result.passed for result in attempt.results):
            return Diagnosis()
        from grader import diagnose

        judged = (each for each in attempt.results if each.case.data.accept and not each.run.stop)
        errors = ((each.case, _accept_decision(each.case, each.run, each.expected).error) for each in judged)
        notes = tuple(acceptance.error_note(case, error) for case, error in errors if error)
        lost = _("`player` broke in `{case}`, so that case failed: {error}.")
        notes += tuple(
            lost.format(case=each.case.name, error=error)
            for each in attempt.results
            if (error := each.run.player_error)
        )
        results = tuple(map(_without_end_of_dialogue, attempt.results))
        return replace(diagnose(replace(attempt, results=results)), notes=notes[:1])

    def wrong_output_line(self, assignment: ProgramAssignment, result: CaseResult[ProgramExpectation]) -> int | None:
        if _without_end_of_dialogue(result).run.stop or not _is_compared(result.case, result.expected):
            return None
        comparison, wanted, got = _texts(result.case, result.run, result.expected)
        line = None if comparison.same(wanted, got.text) else comparison.first_difference(wanted, got.text)[1]
        return None if line is None else got.printed_line(line)

    def review(self, case: Case[ProgramExpectation], expected: Run) -> Iterator[str]:
        yield from lacking_figure(case, expected)
        is_compared = case.data.stdout is None and not case.data.piped and _is_compared(case, expected)
        if is_compared and (prompt := required_prompt(case.call, expected)):
            yield (
                f"Students must print {show_value(prompt, 60)}, which the reference prints just before a read. "
                "If it is only a prompt, end it with `:` and print no line break after it."
            )

    def draft(self, draft: Draft) -> None:
        from grader.kinds.program.drafting import fill

        fill(draft)

    def describe(self, assignment: ProgramAssignment, result: CaseResult[ProgramExpectation]) -> str:
        comparison, wanted, got = _texts(result.case, result.run, result.expected)
        call = result.case.call
        lines = [_("arguments: {text}").format(text=clipped(shlex.join(call.argv), 180))] if call.argv else []
        lines += [f"{name}: {show_value(text, 180)}" for name, text in call.files.items()]
        is_dialogue = bool(result.run.reads) and (bool(call.player) or bool(result.run.prompts))
        if not call.player and (call.stdin or not lines):
            lines.append(_("input: {text}").format(text=show_value(call.stdin, 180)))
        differs = _is_compared(result.case, result.expected) and not comparison.same(wanted, got.text)
        passed = result.run.prompts[0][1] if result.run.prompts else ""
        if not call.player and (prompt := passed or (differs and got.first_prompt())):
            lines.append(_("prompt, not compared: {text}").format(text=show_value(prompt, 100)))
        if is_dialogue:
            lines += [_("on the screen:"), *dialogues.shown(call, result.run)]
        if differs:
            lines += comparison.diff(wanted, got.text)
        elif not is_dialogue and (result.run.output or not _shows_pictures(result.expected)):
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


def _shows_pictures(run: Run) -> bool:
    return bool(run.plots or (run.drawing and run.drawing.marks))


def _is_compared(case: Case[ProgramExpectation], expected: Run) -> bool:
    """Whether the output must be the expected text. Where the reference only draws, a student may print as well."""
    data = case.data
    only_draws = _shows_pictures(expected) and not expected.output.strip()
    is_wanted = data.stdout is not None or (data.compares_output and not only_draws)
    return is_wanted and not (expected.stop or data.accept or data.refuses)


def _wrong_output(case: Case[ProgramExpectation], run: Run, expected: Run) -> str:
    if case.data.accept:
        return _accept_decision(case, run, expected).fault
    if not _is_compared(case, expected):
        return ""
    comparison, wanted, got = _texts(case, run, expected)
    if comparison.same(wanted, got.text):
        return dialogues.typed_fault(run, expected)
    return comparison.explain(wanted, got.text, printed_line=got.printed_line)


def _without_end_of_dialogue(result: CaseResult) -> CaseResult:
    """A read that fails after the player has stopped is sound. The mistake is what came before it."""
    is_over = result.run.player_error or dialogues.ran_dry(result.case.call, result.run)
    return replace(result, run=replace(result.run, stop=None)) if is_over else result


def _texts(case: Case[ProgramExpectation], run: Run, expected: Run) -> tuple[TextComparison, str, Reading]:
    """The comparison to use, and the forms of the expected and the printed text that match, or else are nearest."""
    comparison = case.data.comparison
    if case.data.piped:
        wanted = with_prompts(expected).text if case.data.stdout is None else case.data.stdout
        return comparison, wanted, with_prompts(run)
    reference = reference_outputs(case.call, expected) if case.data.stdout is None else [case.data.stdout]
    readings: dict[str, Reading] = {}
    for reading in student_outputs(run):
        readings.setdefault(reading.text, reading)
    pairs = list(product(dict.fromkeys(reference), readings))
    pair = pairs[0] if len(pairs) == 1 else next((pair for pair in pairs if comparison.same(*pair)), None)
    # Feedback must not say that nothing was printed when something was, nor quote a prompt that does not matter.
    quotable = ((wanted, got) for wanted, got in pairs if (got or not run.output) and readings[got].adds_only(wanted))
    wanted, got = pair or min(quotable, key=lambda pair: comparison.distance(*pair))
    return comparison, wanted, readings[got]


def _accept_decision(case: Case[ProgramExpectation], run: Run, expected: Run) -> acceptance.Decision:
    """The output may be read with or without its prompts, so it is enough that one reading is accepted."""
    args = (*case.call.argv, run.typed or case.call.stdin)
    wanted = expected.output if case.data.stdout is None else case.data.stdout
    comparison = TextComparison("exact" if case.data.comparison.whitespace == "exact" else "trailing")
    readings = [reading.text for reading in ([with_prompts(run)] if case.data.piped else student_outputs(run))]
    if case.call.player:
        readings = [run.on_screen("")]
        wanted = expected.on_screen("") if case.data.stdout is None else wanted
    wanted, *texts = map(comparison.compared, (wanted, *readings))
    opening = _("The output is wrong.")
    assert case.data.accept
    decisions = [acceptance.ask(case.data.accept, (args, text, wanted), opening) for text in dict.fromkeys(texts)]
    return min(decisions, key=lambda each: (bool(each.fault), bool(each.error)))


@hookimpl
def grader_kinds() -> list[Kind[ProgramAssignment]]:
    return [ProgramKind()]
