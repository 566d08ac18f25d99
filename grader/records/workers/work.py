"""What a worker does with one submission, wherever the worker is."""

import os
import zlib
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.own_files import own_files
from grader.errors import GraderError, GraderFault, UsageError
from grader.feedback.storing import encode
from grader.feedback.text import visible
from grader.grading.grade import score_submission, without_hidden
from grader.grading.hints import explain
from grader.grading.own_input import run_own_case
from grader.grading.redaction import redact, without_commands
from grader.i18n import _, current_language, speaking
from grader.inputs.own import own_case, sample_input
from grader.intake.people import FAULT, Problem
from grader.model.project import Submission
from grader.model.results import Verdict
from grader.model.values import clipped
from grader.model.verdicts import Report
from grader.records.fingerprint import fingerprint
from grader.records.workers.protocol import (
    BAD_INPUT,
    FeedbackOptions,
    Graded,
    GradingOutcome,
    GradingRequest,
    Job,
)
from grader.records.workers.summary import verdict_of
from grader.trusted import blamed_on

View = tuple[Exercise, Report]


class Worker:
    """Opens the exercise, and so runs its reference, once."""

    def __init__(self, job: Job) -> None:
        self._job = job

    @cached_property
    def _exercise(self) -> Exercise:
        job = self._job
        exercise = Exercise(_path(job.file), {_path(old): _path(new) for old, new in job.moved})
        # A result is stored under the coordinator's fingerprint, so the worker's must be the same.
        if parts := [part for part, mine in fingerprint(exercise).items() if mine != job.fingerprint.get(part)]:
            raise GraderFault(f"The worker and the coordinator differ in: {', '.join(parts)}.")
        return exercise

    def grade(self, request: GradingRequest) -> GradingOutcome:
        try:
            with speaking(self._job.fingerprint["language"]), blamed_on("The grader"):
                exercise = self._exercise
                if request.check and request.options:
                    with speaking(request.options.language):
                        public = exercise.public()
                        if request.own_input is not None:
                            return _own_run(public, request.submission, request.own_input)
                        return self._grade(public.only(request.question) if request.question else public, request)
                return self._grade(exercise, request)
        except GraderError as error:
            return Problem("cannot-run" if isinstance(error, UsageError) else FAULT, visible(clipped(str(error), 500)))

    def _grade(self, exercise: Exercise, request: GradingRequest) -> Graded:
        views = self._views(exercise, request)
        exports = self._exports(views, request, request.options) if request.options else [b"", b""]
        report, public = views[0][1], None
        own = exercise.feedback(_for_student(report, request))
        hides = any(case.hidden for case in exercise.cases) or any(finding.any_fix for finding in report.findings)
        detail = encode(exercise.feedback(report), own) if hides else b""
        for part, view in views[1:]:
            page = encode(part.feedback(_for_student(view, request)), own)
            public = Graded(verdict_of(view, hinted=request.hints), page, exports=exports[1])
        return Graded(verdict_of(report, hinted=request.hints), encode(own), detail, public, exports[0])

    def _views(self, exercise: Exercise, request: GradingRequest) -> list[View]:
        """Returns the staff's report, and then that of the public cases alone if the job wants one."""
        work = own_files(exercise, request.submission) if request.submission.set_aside else request.submission
        report = score_submission(exercise, work, require_sandbox=self._job.require_sandbox)
        views = [(exercise, replace(report, selector=self._job.selector))]
        if self._job.public_too and any(case.hidden for case in exercise.cases):
            views.append((exercise.public(), without_hidden(exercise, work, views[0][1])))
        return (
            [(part, explain(part, work, scored, request.classmates)) for part, scored in views]
            if request.hints
            else views
        )

    def _exports(self, views: list[View], request: GradingRequest, options: FeedbackOptions) -> list[bytes]:
        formats = [name for name in options.formats if name != "html"]
        # Messages are worded while the work is judged, so another language takes another run.
        if options.language != current_language():
            with speaking(options.language):
                again = self._views(views[0][0], request)
                # Work that relies on chance may differ.
                if [report.score for _part, report in again] == [report.score for _part, report in views]:
                    return [_packed(part, _for_student(report, request), ["html", *formats]) for part, report in again]
        return [_packed(part, _for_student(report, request), formats) for part, report in views]


def _own_run(exercise: Exercise, submission: Submission, text: str) -> GradingOutcome:
    try:
        case = own_case(exercise, text, _("Your input"))
    except UsageError as error:
        empty = _("The input box is empty. Type an input such as `{example}`, then press Run.")
        message = str(error) if text.strip() else empty.format(example=clipped(sample_input(exercise) or "", 200))
        return Problem(BAD_INPUT, visible(clipped(message, 500)))
    return Graded(Verdict(0, 0), encode(run_own_case(exercise, submission, case)))


def _for_student(report: Report, request: GradingRequest) -> Report:
    """Redacts a report. The site's students, whose requests have options, cannot run its commands either."""
    return without_commands(redact(report)) if request.options else redact(report)


def _packed(exercise: Exercise, report: Report, formats: list[str]) -> bytes:
    """Packs a report in each format. Under `html` there is an encoded Feedback."""
    exports = {
        name: encode(exercise.feedback(report))
        if name == "html"
        else exercise.export(name, report).encode(errors="replace")
        for name in formats
    }
    return zlib.compress(msgspec.msgpack.encode(exports))


def _path(spelt: bytes) -> Path:
    return Path(os.fsdecode(spelt))
