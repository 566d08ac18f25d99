"""What a worker does with one submission, wherever the worker is."""

import os
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.given import own_files
from grader.errors import GraderError, GraderFault, UsageError, blamed_on
from grader.feedback.storing import encode
from grader.feedback.text import visible
from grader.grading.grade import score_submission, without_hidden
from grader.grading.hints import explain
from grader.grading.own_input import run_own_case
from grader.grading.redaction import redact, without_commands
from grader.i18n import _, current_language, speaking
from grader.inputs.own import own_case
from grader.intake.people import FAULT, Problem
from grader.model.project import Submission
from grader.model.results import Verdict
from grader.model.values import clipped
from grader.model.verdicts import Report
from grader.records.fingerprint import fingerprint
from grader.records.workers.summary import verdict_of

TOO_SLOW, BAD_INPUT = "too-slow", "bad-input"


class Job(Struct, frozen=True):
    """What is the same for every submission of a run."""

    file: bytes
    """The assignment's path, as the coordinator's system spells it."""
    selector: str
    """What a student would give `-a`: never a path of the instructor's."""
    fingerprint: dict[str, str]
    require_sandbox: bool
    public_too: bool = False
    """Also give the result of the public cases alone, for a student who may not yet learn about the hidden ones."""
    moved: tuple[tuple[bytes, bytes], ...] = ()
    """On a cluster: each file's absolute path on the coordinator, and on the worker."""


class FeedbackOptions(Struct, frozen=True):
    """The feedback that a student who waits for it asks for."""

    language: str
    formats: tuple[str, ...] = ("html",)


class GradingRequest(Struct, frozen=True):
    """A submission, with more to say than "grade it"."""

    submission: Submission
    hints: bool = True
    options: FeedbackOptions | None = None
    check: bool = False
    """It is no hand-in: run the public cases alone, in the language of `options`."""
    question: str = ""
    seconds: float = 0
    """If it takes longer than this, it is given up as too slow for now. With 0, only a stuck worker is stopped."""
    classmates: tuple[Submission, ...] = ()
    """Work with full marks, from which a fix may be learnt."""
    own_input: str | None = None
    """For a check: run this call or input of the student's instead of the cases, and judge nothing."""


class Graded(Struct, frozen=True, tag=True):
    verdict: Verdict
    page: bytes
    """The student's Feedback, encoded. It is the base of `detail` and of the public result's page."""
    detail: bytes = b""
    """This is the page for staff, with the hidden cases. It is empty if it would be the same as `page`."""
    public: "Graded | None" = None
    """This is the result of the public cases alone, if the job asks for it and there are hidden cases."""
    exports: bytes = b""
    """What the request's options ask for, packed. The page is left out where it would be `page`."""

    @property
    def verdicts(self) -> tuple[Verdict, Verdict]:
        """Returns the verdict on all cases, and that on the public ones."""
        return self.verdict, (self.public or self).verdict


GradingOutcome = Graded | Problem
View = tuple[Exercise, Report]


class Pool(Struct, frozen=True):
    submit: Callable[[GradingRequest], Future[GradingOutcome]]
    capacity: int
    """How many submissions to hand over at once: enough to feed every worker, and few enough to bound memory."""
    workers: int = 1
    """When the pool was opened."""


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
        return Problem(BAD_INPUT, visible(clipped(str(error), 500)))
    return Graded(Verdict(0, 0), encode(run_own_case(exercise, submission, case)))


def _for_student(report: Report, request: GradingRequest) -> Report:
    """Only the site sends options, and its students do not have the assignment's file."""
    return without_commands(redact(report)) if request.options else redact(report)


def _packed(exercise: Exercise, report: Report, formats: list[str]) -> bytes:
    """Under `html` there is an encoded Feedback."""
    exports = {
        name: encode(exercise.feedback(report))
        if name == "html"
        else exercise.export(name, report).encode(errors="replace")
        for name in formats
    }
    return zlib.compress(msgspec.msgpack.encode(exports))


def unpacked(exports: bytes) -> dict[str, bytes]:
    return msgspec.msgpack.decode(zlib.decompress(exports), type=dict[str, bytes]) if exports else {}


def _path(spelt: bytes) -> Path:
    return Path(os.fsdecode(spelt))
