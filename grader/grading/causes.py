"""After the verdict, looks for a small input that fails, and for the first wrong call on that input.

Both searches run in new sandboxes and start from the public cases, so nothing that they show depends on a hidden one.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.explain.effort import TEST_RUNS, runs_allowed
from grader.explain.input_search import InputSearch
from grader.explain.lessons import with_lesson
from grader.explain.notices import with_noticed_cause
from grader.explain.shared_state import shared_state
from grader.explain.wrong_call import WrongCall, finding_for, first_wrong_call, with_verdicts
from grader.grading.attempts import attempt_of
from grader.grading.findings import fails_only_hidden, for_question, public_part, with_explanation
from grader.i18n import _
from grader.inputs.answers import Solve, reference_answers
from grader.inputs.examples import ExampleCases, public_examples
from grader.inputs.own import input_text, takes_input
from grader.inputs.precondition import Precondition
from grader.model.calls import Call
from grader.model.project import Submission
from grader.model.runs import LOAD_FAILURES
from grader.model.values import clipped, show_value
from grader.model.verdicts import CaseResult, Diagnosis, Example, Finding, Report
from grader.plugins.attempts import Attempt

NOT_ABOUT_THE_INPUT = (*LOAD_FAILURES, "unimplemented", "denied", "input", "skipped")
TOO_COSTLY = ("steps", "time", "memory", "output", "crash")
"""An input that stops a run for one of these reasons is not shrunk, since each try could take seconds."""
LEAST_SHARE = 0.1
WRONG_VALUES = ("wrong-answer", "overflow", "shared-value")


def with_causes(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """The report with each question's root cause explained on as small an input as possible."""
    if not exercise.kind.takes_inputs:
        return report
    failing = len({result.case.question for result in report.results if not result.passed})
    with Precondition(exercise) as precondition, reference_answers(exercise, precondition) as solve:
        for question in exercise.questions:
            attempt = public_part(attempt_of(exercise, question, submission, report.results))
            root, failed = report.cause(question.name), None
            if not fails_only_hidden(report.results_of(question.name)):
                failed = next((result for result in attempt.results if root and result.case.name == root.case), None)
                if not failed or failed.passed or _reason(failed) in NOT_ABOUT_THE_INPUT:
                    continue
            if root and root.code == "not-implemented" and failed:
                continue
            examples = public_examples(exercise, question, precondition)
            if examples and (found := _cause(exercise, question, attempt, failed, examples, solve, failing)):
                report = with_explanation(report, question.name, [root] if root and failed else [], found)
    return report


def _cause(
    exercise: Exercise,
    question: Question,
    attempt: Attempt,
    failed: CaseResult | None,
    groups: Sequence[ExampleCases],
    solve: Solve,
    failing: int,
) -> Diagnosis | None:
    """Explains a public case that failed or, if none did, the first input of our own that fails.

    `failing` is how many questions share the budget.
    """
    work, assignment = attempt.submission, question.assignment
    share = max(LEAST_SHARE, min(1, runs_allowed(work, assignment) / TEST_RUNS) / failing)
    with attempt.language.shared_session(work, assignment) as session:
        search = InputSearch(exercise.kind, assignment, session, solve, share)
        if failed:
            start = _public_failure(search, groups, failed)
        else:
            sources = [*attempt.listing.files.values(), *exercise.language.listing(exercise.reference).files.values()]
            start = _new_failure(search, groups, "\n".join(sources))
        if not start:
            return None
        result, examples, certain = start
        allows: Callable[[Call], bool] = examples.domain.is_alike if certain else examples.domain.keeps_the_form
        # A student copy has only recorded answers, and that already limits the inputs.
        if exercise.recording:
            allows = _any_input
        small = result if _reason(result) in TOO_COSTLY or examples.has_table else search.smallest(result, allows)
        # If the small input is a public case, it is shown under that case's name.
        public = next((result for result in attempt.results if result.case.call == small.case.call), None)
        shown = public or search.traced(small)
        # The failure did not repeat, so the code is not deterministic.
        if shown.passed:
            return None
        with_shown = attempt if public else replace(attempt, results=(*attempt.results, shown))
        diagnosis = with_noticed_cause(with_shown, exercise.kind.diagnose(with_shown))
        cause, example = with_lesson(diagnosis.findings[0], exercise.kind.lessons), diagnosis.example or Example(shown)
        if example.result.case is shown.case and cause.code in WRONG_VALUES:
            wrong = first_wrong_call(search, replace(shown, expected=small.expected), allows, attempt.listing)
            if cause.code == "wrong-answer":
                cause = _named_cause(cause, shown, wrong, with_shown) if wrong else shared_state(search, shown) or cause
            if wrong and (cause.code != "wrong-answer" or shown.run.recurses):
                example = with_verdicts(example, wrong)
    if all(example.result.case is not result.case for result in attempt.results):
        repeatable = examples.repeatable and takes_input(exercise)
        cause, example = _with_input_shown(cause, example, certain, repeatable=repeatable)
    return for_question(exercise.kind, question, attempt, Diagnosis((cause,), example))


def _named_cause(plain: Finding, shown: CaseResult, wrong: WrongCall, attempt: Attempt) -> Finding:
    """The finding for the first wrong call.

    If that is an inner call, the case's own wrong answer stays as a symptom.
    """
    cause = finding_for(wrong, attempt)
    symptoms = () if wrong.result.case.call == shown.case.call else (plain.message,)
    return replace(cause, case=plain.case, symptoms=symptoms) if cause else plain


def _public_failure(
    search: InputSearch, groups: Sequence[ExampleCases], failed: CaseResult
) -> tuple[CaseResult, ExampleCases, bool] | None:
    """Runs a failed public case again in the search's sandbox. Returns the same as `_new_failure`."""
    examples = next((group for group in groups if failed.case in group.cases and not group.has_table), None)
    again = examples and _reason(failed) not in TOO_COSTLY and search.run(failed.case, failed.case.call)
    return (again, examples, True) if examples and again and not again.passed else None


def _new_failure(
    search: InputSearch, groups: Sequence[ExampleCases], source: str
) -> tuple[CaseResult, ExampleCases, bool] | None:
    """Looks for a failing input among new ones.

    Returns its result, the examples that it was derived from, and whether the task certainly allows it.
    """
    guesses = [examples.guesses(source) for examples in groups]
    for tier, certain in enumerate((True, False)):
        for examples, calls in zip(groups, guesses, strict=True):
            if result := search.first_failure(examples.cases[0], calls[tier]):
                return result, examples, certain
        if certain and (slow := search.too_slow()):
            # The examples set no upper limit, so the task may not ask for so large an input.
            return (
                slow,
                next(group for group in groups if group.cases[0].call.function == slow.case.call.function),
                False,
            )
    return None


def _with_input_shown(cause: Finding, example: Example, certain: bool, *, repeatable: bool) -> tuple[Finding, Example]:
    """Adds the input to the message, since it is not one of the cases that the student can see."""
    call = example.result.case.call
    text = "; ".join(call.script) or input_text(call).rstrip("\n").replace("\n", "\\n")
    sentences = [cause.message if cause.message.endswith((".", "…")) else f"{cause.message}."]
    if call.form == "program" or all(text[:40] not in said for said in (cause.message, *cause.symptoms)):
        sentences.append(_("The input was `{input}`.").format(input=clipped(text, 200)))
    if call.globals:
        values = ", ".join(f"`{name} = {show_value(value)}`" for name, value in call.globals.items())
        sentences.append(_("It was run with {values}.").format(values=values))
    if not certain:
        sentences.append(_("The public cases have no input like this, so check that the task allows it."))
    rerun = ("--input", text) if repeatable and len(call.script) <= 1 and call.form != "session" else ()
    result = replace(example.result, expected=replace(example.result.expected, trace=()))
    return replace(cause, message=" ".join(sentences)), replace(example, result=result, rerun=rerun)


def _any_input(call: Call) -> bool:
    return True


def _reason(result: CaseResult) -> str | None:
    return result.run.stop.reason if result.run.stop else None
