"""Judges what a program printed, and its dialogue with a `player`."""

from itertools import product

from msgspec.structs import replace

from grader import (
    Call,
    Case,
    CaseResult,
    Run,
    _,
    clipped,
    show_value,
)
from grader.kinds import acceptance
from grader.kinds.base import Expectation
from grader.kinds.printed import TextComparison, listing
from grader.kinds.program.prompts import Reading, reference_outputs, student_outputs, with_prompts

FIRST, LAST = 14, 6
"""How many lines are shown from the start and the end of a long dialogue."""
WIDTH = 100
END_OF_INPUT = ("EOFError", "NoSuchElementException")


class ProgramExpectation(Expectation, frozen=True, kw_only=True):
    stdout: str | None
    """None if the reference decides."""
    comparison: TextComparison
    refuses: bool
    compares_output: bool
    piped: bool

    def for_input(self, call: Call) -> "ProgramExpectation":
        return replace(self, stdout=None)


def shows_pictures(run: Run) -> bool:
    return bool(run.plots or (run.drawing and run.drawing.marks))


def output_is_compared(case: Case[ProgramExpectation], expected: Run) -> bool:
    """Whether the output must be the expected text. Where the reference only draws, a student may print as well."""
    data = case.data
    only_draws = shows_pictures(expected) and not expected.output.strip()
    is_wanted = data.stdout is not None or (data.compares_output and not only_draws)
    return is_wanted and not (expected.stop or data.accept or data.refuses)


def output_fault(case: Case[ProgramExpectation], run: Run, expected: Run) -> str:
    if case.data.accept:
        return accept_decision(case, run, expected).fault
    if not output_is_compared(case, expected):
        return ""
    comparison, wanted, got = compared_texts(case, run, expected)
    if comparison.same(wanted, got.text):
        return _typed_fault(run, expected)
    return comparison.explain(wanted, got.text, printed_line=got.printed_line)


def without_end_of_dialogue(result: CaseResult) -> CaseResult:
    """A read that fails after the player has stopped is sound. The mistake is what came before it."""
    is_over = result.run.player_error or ran_dry(result.case.call, result.run)
    return replace(result, run=replace(result.run, stop=None)) if is_over else result


def compared_texts(case: Case[ProgramExpectation], run: Run, expected: Run) -> tuple[TextComparison, str, Reading]:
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


def accept_decision(case: Case[ProgramExpectation], run: Run, expected: Run) -> acceptance.Decision:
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
    return min(decisions, key=lambda decision: (bool(decision.fault), bool(decision.error)))


def shown_dialogue(call: Call, run: Run) -> list[str]:
    lines = run.on_screen(call.stdin).splitlines()
    kept = [*lines[:FIRST], "…", *lines[-LAST:]] if len(lines) > FIRST + LAST + 1 else lines
    return [f"│ {clipped(''.join(listing(line)), WIDTH)}".rstrip() for line in kept]


def ran_dry(call: Call, run: Run) -> bool:
    """Whether the program failed only because its player had stopped."""
    return bool(call.player and run.stop and run.stop.error in END_OF_INPUT)


def _typed_fault(run: Run, expected: Run) -> str:
    """Says which input the player should have typed.

    A prompt is not compared, but a wrong one leads the player astray. Further reads, as of a pause, do no harm.
    """
    lines = iter(run.typed.splitlines())
    for number, line in enumerate(expected.typed.splitlines(), 1):
        if line not in lines:
            message = _("The dialogue goes another way than it should: input {number} should have been `{line}`.")
            return message.format(number=number, line=show_value(line, 60))
    return ""
