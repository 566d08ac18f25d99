"""Runs a student's work on their own input. The reference never runs, so nothing here can show its answer."""

from collections.abc import Iterator

from markupsafe import Markup
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.errors import GraderFault
from grader.feedback.record import Feedback, ShownCase
from grader.feedback.text import visible
from grader.grading.attempts import attempt_of
from grader.grading.findings import located
from grader.i18n import _, localised
from grader.inputs.own import budget_without_answer
from grader.model.calls import Call
from grader.model.cells import numbering
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.runs import Run, Stop
from grader.model.values import clipped, show_value
from grader.model.verdicts import Case, CaseResult, Example, Report
from grader.trusted import blamed_on

OUTPUT_LENGTH = 20_000


def run_own_case(exercise: Exercise, submission: Submission, case: Case) -> Feedback:
    """Returns a record with one case, its replay, and a finding if the run stopped."""
    from grader.explain.stepping import with_line_steps  # grading correct work needs neither
    from grader.explain.stops import explain_stop

    language = exercise.registry.language_of(submission.name)
    listing = language.listing(submission)
    with writing(language.notation), numbering(listing):
        with blamed_on(f"The language {language.name}"), exercise.sessions(submission) as session_for:
            session = session_for(case)
            if not all((protections := session.start()).values()):
                raise GraderFault("The sandbox lacks a protection.")
            run = session.run(replace(case.call, whole_output=True), budget_without_answer(exercise, case))
        result = CaseResult(case, run, Run(Stop("skipped")))
        attempt = attempt_of(exercise, exercise.question_of(case), submission, [result])
        stopped = [located(explain_stop(attempt, result), listing)] if run.stop else []
        report = Report(
            assignment=exercise.id,
            selector="",
            title=localised(exercise.assignment.title),
            statement="",
            kind=exercise.kind.name,
            file=submission.name,
            language=language.name,
            syntax=language.syntax,
            source=listing.files[listing.main],
            listing=listing,
            score=0,
            max_score=0,
            criteria=(),
            findings=tuple(replace(finding, case=None) for finding in stopped),
            results=(),
            example=Example(result),
            protections=protections,
            redacted=True,
        )
        report = with_line_steps(exercise, submission, report)
        values = visible("\n".join(_values(case.call, run)))
        with blamed_on(f"The kind {exercise.kind.name}"):
            pictures = "".join(
                f"<figure>{visible(picture)}</figure>" for _caption, picture in exercise.kind.pictures(result)
            )
    drawing = Markup('<pre tabindex="0">{}</pre>').format(values) if values else ""
    shown = ShownCase(
        name=visible(clipped(case.shown_name, 200)),
        passed=not run.stop,
        drawing=f'{drawing}<div class="pictures">{pictures}</div>',
        output=visible(clipped(run.on_screen(case.call.stdin) if run.prompts else run.output, OUTPUT_LENGTH)),
    )
    return replace(exercise.feedback(report), cases=(shown,))


def _values(call: Call, run: Run) -> Iterator[str]:
    """What the call returned, and what it changed or wrote."""
    for step, outcome in zip(call.script, run.outcomes, strict=False):
        yield ">>> " + step.replace("\n", "\n... ")
        value = "" if outcome.value is None else show_value(outcome.value, 2000)
        error = outcome.stop and f"{outcome.stop.error}: {clipped(outcome.stop.message, 300)}".rstrip(": ")
        yield from (clipped(outcome.output, 2000) + (error or value)).splitlines()
    if not run.stop and call.form not in ("program", "session"):
        yield _("Returned") + ": " + show_value(run.value, 2000)
    for before, after in zip((*call.args, *call.kwargs.values()), run.args, strict=False):
        if show_value(before) != show_value(after):
            yield _("An argument is now {value}").format(value=show_value(after, 2000))
    for name, value in run.globals.items():
        if show_value(value) != show_value(call.globals.get(name)):
            yield f"{name} = {show_value(value, 2000)}"
    for name, text in run.written.items():
        yield f"{name}:\n{clipped(text, 2000)}"
