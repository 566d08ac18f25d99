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
from grader.errors import GraderError, GraderFault, UsageError, blamed_on
from grader.feedback.storing import encode
from grader.feedback.text import visible
from grader.grading.grade import grade_submission
from grader.grading.hints import with_hints
from grader.grading.redaction import redact, without_commands
from grader.i18n import current_language, speaking
from grader.intake.people import FAULT, Graded, Mistake, Outcome, Problem, QuestionScore, Verdict
from grader.model.cells import cell_keys, lines_around
from grader.model.project import Submission
from grader.model.values import clipped
from grader.model.verdicts import Finding, Fix, Report
from grader.records.fingerprint import fingerprint

FINDINGS = 10
EXCERPT_MARGIN = 3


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


class Wish(Struct, frozen=True):
    """The feedback that a student who waits for it asks for."""

    language: str
    formats: tuple[str, ...] = ("html",)


class Order(Struct, frozen=True):
    """A submission, with more to say than "grade it"."""

    submission: Submission
    hints: bool = True
    wish: Wish | None = None
    check: bool = False
    """It is no hand-in: run the public cases alone, in the language of the wish."""
    question: str = ""


class Pool(Struct, frozen=True):
    submit: Callable[[Submission | Order], Future[Outcome]]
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

    def grade(self, work: Submission | Order) -> Outcome:
        order = as_order(work)
        try:
            with speaking(self._job.fingerprint["language"]), blamed_on("The grader"):
                exercise = self._exercise
                if order.check and order.wish:
                    with speaking(order.wish.language):
                        public = exercise.public()
                        return self._grade(public.only(order.question) if order.question else public, order)
                graded = self._grade(exercise, order)
                if self._job.public_too and any(case.hidden for case in exercise.cases):
                    # A run of its own, since any part of the whole result may depend on the hidden cases.
                    return replace(graded, public=replace(self._grade(exercise.public(), order), detail=b""))
                return graded
        except GraderError as error:
            return Problem("cannot-run" if isinstance(error, UsageError) else FAULT, visible(clipped(str(error), 500)))

    def _grade(self, exercise: Exercise, order: Order) -> Graded:
        report = self._report(exercise, order)
        shown = _for_student(report, order)
        hides = any(case.hidden for case in exercise.cases) or any(each.fix for each in report.findings)
        graded = Graded(_verdict(shown, report), _page(exercise, shown), _page(exercise, report) if hides else b"")
        return replace(graded, exports=self._exports(exercise, order, order.wish, shown)) if order.wish else graded

    def _report(self, exercise: Exercise, order: Order) -> Report:
        report = grade_submission(exercise, order.submission, require_sandbox=self._job.require_sandbox)
        report = with_hints(exercise, order.submission, report) if order.hints else report
        return replace(report, selector=self._job.selector)

    def _exports(self, exercise: Exercise, order: Order, wish: Wish, shown: Report) -> bytes:
        formats = [name for name in wish.formats if name != "html"]
        # Messages are worded while the work is judged, so another language takes another run.
        if wish.language != current_language():
            with speaking(wish.language):
                again = _for_student(self._report(exercise, order), order)
                if again.score == shown.score:  # work that relies on chance may differ
                    return _packed(_exported(exercise, again, formats) | {"html": _page(exercise, again)})
        return _packed(_exported(exercise, shown, formats))


def _for_student(report: Report, order: Order) -> Report:
    """Only the site sends a wish, and its students do not have the assignment's file."""
    return without_commands(redact(report)) if order.wish else redact(report)


def as_order(work: Submission | Order) -> Order:
    return work if isinstance(work, Order) else Order(work)


def _exported(exercise: Exercise, report: Report, formats: list[str]) -> dict[str, bytes]:
    return {name: exercise.export(name, report).encode(errors="replace") for name in formats}


def _packed(exports: dict[str, bytes]) -> bytes:
    """Under `html` there is an encoded Feedback."""
    return zlib.compress(msgspec.msgpack.encode(exports), 1)


def unpacked(exports: bytes) -> dict[str, bytes]:
    return msgspec.msgpack.decode(zlib.decompress(exports), type=dict[str, bytes]) if exports else {}


def _path(spelt: bytes) -> Path:
    return Path(os.fsdecode(spelt))


def _page(exercise: Exercise, report: Report) -> bytes:
    return encode(exercise.feedback(report))


def _verdict(report: Report, whole: Report) -> Verdict:
    """Its words come from the student's report, since some go into a platform's comments. Its fixes are for staff."""
    fixes = {(each.question, each.code): each.fix for each in reversed(whole.findings) if each.fix}
    causes = {name: report.cause(name) for name in report.questions}
    kept = [each for at, each in enumerate(report.findings) if at < FINDINGS or each is causes.get(each.question)]
    line = report.findings[0].line if report.findings else None
    lines = lines_around(report.source, line) if line else []
    return Verdict(
        score=report.score,
        max_score=report.max_score,
        findings=tuple(_mistake(each, fixes.get((each.question, each.code)), report.source) for each in kept),
        failed=tuple(index for index, result in enumerate(report.results) if not result.passed),
        excerpt=tuple((at, _short(text, 120)) for at, text in lines if line and abs(at - line) <= EXCERPT_MARGIN),
        unprotected=tuple(name for name, holds in report.protections.items() if not holds),
        questions=tuple(
            QuestionScore(each.name, each.score, each.max_score, _code(causes[each.name]))
            for each in report.criteria
            if each.name in causes
        ),
        notes=tuple(_short(note, 600) for note in dict.fromkeys(whole.notes))[:FINDINGS],
    )


def _mistake(finding: Finding, fix: Fix | None, source: str) -> Mistake:
    title, message = _short(finding.title, 200), _short(finding.message, 600)
    return Mistake(
        _code(finding), title, message, finding.line, finding.question, fix, **cell_keys(source, finding.line)
    )


def _code(finding: Finding | None) -> str:
    return _short(finding.code, 80) if finding else ""


def _short(text: str, width: int) -> str:
    return clipped(visible(clipped(text, width)), width)
