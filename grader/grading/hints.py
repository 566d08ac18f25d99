"""Explains a score: one pipeline of steps, each of which takes a report and gives a better one.

This takes far longer than scoring and changes no score, so a caller can show the score first.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.explain.faults import passed_over
from grader.explain.lessons import WRONG_METHOD
from grader.grading.attempts import attempt_of
from grader.grading.findings import diagnosis_of, for_question, hidden_names, is_loaded, public_part, with_explanation
from grader.i18n import _
from grader.model.cells import numbering
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.verdicts import Report
from grader.plugins.parts import Kind
from grader.sandbox.machine import MachineFault
from grader.trusted import blamed_on

Step = Callable[[Exercise, Submission, Report], Report]


def explain(
    exercise: Exercise, submission: Submission, report: Report, classmates: Sequence[Submission] = ()
) -> Report:
    """Takes what `score_submission` gave, and gives a report that still has to be redacted.

    `classmates` is work with full marks, from which a fix may be learnt. A fault of the machine ends the search, and
    leaves the score and what was found so far.
    """
    steps: list[Step] = [with_diagnoses, *_hints(classmates), _with_line_steps]
    with suppress(MachineFault):
        for step in steps:
            report = _after([step], exercise, submission, report)
    return report


def with_hints(
    exercise: Exercise, submission: Submission, report: Report, classmates: Sequence[Submission] = ()
) -> Report:
    """Takes what `grade_submission` gave, and gives it with its causes and fixes, but with no replay by lines."""
    return _after(_hints(classmates), exercise, submission, report)


def hint_by_hint(exercise: Exercise, submission: Submission, report: Report) -> Iterator[Report]:
    """Yields the report, and then each better one on the way to `with_hints`, for a caller that may stop early."""
    yield report
    for step in _hints(()):
        yield (report := _after([step], exercise, submission, report))


def _hints(classmates: Sequence[Submission]) -> list[Step]:
    return [_with_unwritten, _with_causes, partial(_with_fixes, classmates=classmates), _with_doubts]


def _after(steps: Sequence[Step], exercise: Exercise, submission: Submission, report: Report) -> Report:
    """A step that fails is passed over."""
    for step in () if not report.findings or report.flag == "tampering" else steps:
        with passed_over(), _wording(exercise, report):
            report = step(exercise, submission, report)
    return report


def with_diagnoses(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """The report with the findings that its kind left until after the score."""
    kind = exercise.kind
    if type(kind).diagnose_further is Kind.diagnose_further or report.flag == "tampering":
        return report
    for question in exercise.questions:
        if all(result.passed for result in report.results_of(question.name)):
            continue
        public = public_part(attempt_of(exercise, question, submission, report.results))
        if public.results and not is_loaded(public):
            continue
        with _wording(exercise, report):
            first = diagnosis_of(kind, question, public)
            with blamed_on(f"The kind {kind.name}"):
                further = for_question(kind, question, public, kind.diagnose_further(public, first))
        if further != first:
            report = with_explanation(report, question.name, first.findings, further)
            report = replace(report, notes=tuple(dict.fromkeys((*report.notes, *further.notes))))
    return report


@contextmanager
def _wording(exercise: Exercise, report: Report) -> Iterator[None]:
    with writing(exercise.registry.languages[report.language].notation), numbering(report.listing):
        yield


# Each step imports what it needs, since correct work needs none of it.


def _with_unwritten(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.grading.unwritten import with_unwritten

    return with_unwritten(exercise, submission, report)


def _with_causes(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """The smallest input that fails, and the first wrong call on it."""
    if all(result.passed for result in report.results):
        return report
    from grader.grading.causes import with_causes

    return with_causes(exercise, submission, report)


def _with_fixes(exercise: Exercise, submission: Submission, report: Report, classmates: Sequence[Submission]) -> Report:
    if report.hints == "none" or os.environ.get("GRADE_NO_SEARCH") or all(result.passed for result in report.results):
        return report
    from grader.grading.fixes import with_fixes

    return with_fixes(exercise, submission, report, classmates)


def _with_doubts(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """Says so where a failed run points to no line."""
    findings, hidden = list(report.findings), hidden_names(report.results)
    for example in report.examples:
        root = report.cause(example.result.case.question)
        stop = example.result.run.stop
        can_replay = example.result.run.trace or example.result.case.call.form != "test"
        did_run = can_replay and not example.result.passed and not (stop and stop.is_load_failure)
        if (
            root
            and did_run
            and not root.line
            and root.case
            and root.case not in hidden
            and root.title != _(WRONG_METHOD.title)
        ):
            doubt = _("The grader cannot tell which line is wrong. Step through this run in the replay.")
            if report.hints == "none":
                doubt = _("Hints are turned off for this assignment. Step through this run in the replay.")
            findings[findings.index(root)] = replace(root, next_step=f"{doubt} {root.next_step}".strip())
    return replace(report, findings=tuple(findings))


def _with_line_steps(exercise: Exercise, submission: Submission, report: Report) -> Report:
    from grader.explain.stepping import with_line_steps

    return with_line_steps(exercise, submission, report)
