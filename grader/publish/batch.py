"""One run of `grade batch` or `grade course regrade`: file the download, grade what waits, and write the folder."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.catalogue import open_exercise
from grader.assignment.exercise import Exercise
from grader.course import regrading
from grader.course.filing import Filing
from grader.course.mark_sheets import MarkSheets
from grader.course.plain import open_plain
from grader.course.term import Term
from grader.disk import from_disk
from grader.errors import UsageError
from grader.i18n import _
from grader.intake.choosing import Chooser
from grader.intake.recognising import recognise_class
from grader.intake.roster import enrol, read_roster
from grader.intake.students import Intake, take_in
from grader.intake.tree import Unusable, opened
from grader.progress import progress_bar, waiting
from grader.publish import canvas, moodle
from grader.publish.assignment import Publication, Uploads
from grader.publish.book import offer_of_regrade
from grader.publish.folder import GRADES, SUBFOLDERS, OutputFolder, claimed
from grader.publish.gradebook import Gradebook
from grader.records import earlier, mark_schemes, marks, snapshots
from grader.records.facts import FAULTY, FolderState
from grader.records.queue import Backlog
from grader.records.workers.pool import job_for, open_pool
from grader.records.workers.protocol import GradingRequest, Pool


class BatchRequest(Struct, frozen=True, kw_only=True):
    source: Path | None = None
    """Without a download, the work comes from the course's store."""
    assignment: str | None = None
    out: Path | None = None
    workers: int | None = None
    scheduler: str | None = None
    roster: Path | None = None
    points: float | None = None
    canvas: str | None = None
    moodle: Path | None = None
    sources: bool = False
    require_sandbox: bool = False
    all: bool = False
    """Also grade again what another version of `grade` graded. A plain batch always does."""


class BatchSummary(Struct, frozen=True):
    book: Gradebook
    out: Path
    filed: list[int]
    """These are the ids of the attempts that the download added to a course."""
    graded: int
    reused: int
    uploads: list[str]
    warnings: list[str]
    replaced: list[str]
    """Each entry says where a copy was kept of a file that staff had made or edited."""


def run_batch(
    request: BatchRequest, term: Term | None, *, by: str, on_scores: Callable[[Path], object]
) -> BatchSummary:
    """Files, grades and publishes a download.

    All input is checked before the store changes. `on_scores` hears of grades.csv if hints are still to come.
    """
    request = _completed(request, term) if term else request
    uploads = _uploads(request)
    with ExitStack() as stack:
        with waiting(_("Reading the work")):
            exercise, intake = stack.enter_context(_download(request))
            _annotate(intake, request, uploads, exercise, in_course=bool(term))
        out = _output_folder(request, exercise)
        job = job_for(exercise, require_sandbox=request.require_sandbox, public_too=bool(term))
        workers = stack.enter_context(ExitStack())
        pool = cache(lambda: workers.enter_context(open_pool(job, exercise, request.workers, request.scheduler)))
        if not (term or request.scheduler or os.path.exists(out)):  # all is still to be graded
            _warm_up(pool(), exercise, len(intake.students))
        mark_scheme = mark_schemes.mark_scheme_of(
            exercise, require_sandbox=request.require_sandbox and not request.scheduler
        )

        stack.enter_context(claimed(out))
        earlier.set_old_store_aside(out)
        if term:
            filing = Filing(term, exercise.id, intake)
        else:
            filing = stack.enter_context(open_plain(out, exercise.file, intake))
        store, assignment = filing.term.store, filing.assignment
        folder = stack.enter_context(_open_folder(out, filing, exercise))
        if not request.out:
            _require_same_class(folder, intake)
        sheets = MarkSheets(filing, mark_scheme, out)
        with waiting(_("Filing the work")):
            with store.writing() as db:
                mark_schemes.save(db, assignment, mark_scheme)
                sheets.apply(db, by, folder.state.scores)  # they were filled in before this download's work was seen
                filed = filing.file(db, Chooser(exercise), _name_of(request.source), by)
                marks.pin_to_first_work(db, assignment, sheets.last_id)
            regrading.start(filing.term, assignment, exercise, job, by=by, retry=True, upgrade=request.all or not term)
            regrading.reword(filing.term, assignment, job.fingerprint)

        def publish_scores() -> None:
            with waiting(_("Writing the files")):
                Publication(filing, exercise, folder, uploads).write_gradebooks()
                folder.pause()
            on_scores(out / GRADES)

        with workers:
            if scores := Backlog(store, assignment, job, hints=False):
                folder.withdraw_gradebooks()
            graded = _work_off(scores, pool, _("Scores"))
            if hints := Backlog(store, assignment, job, hints=True):
                publish_scores()
            _work_off(hints, pool, _("Hints"))

        with waiting(_("Writing the files")):
            regrading.finish(filing.term)
            publication = Publication(filing, exercise, folder, uploads)
            publication.write_gradebooks()
        publication.write_pages(sources=request.sources)
        folder.finish(publication.scores)
        warnings = sheets.warnings + publication.warnings
        warnings += offer_of_regrade(term, assignment, job.fingerprint) if term else []
    handed_in = {
        graded.attempt.id: graded.attempt for standing in publication.standings.values() for graded in standing.attempts
    }
    with_result = sum(
        bool(attempt.submission) and not attempt.void and attempt.state != FAULTY for attempt in handed_in.values()
    )
    reused = max(with_result - graded, 0)
    return BatchSummary(publication.book, out, filed, graded, reused, publication.to_upload, warnings, folder.replaced)


def _completed(request: BatchRequest, term: Term) -> BatchRequest:
    """What the command line leaves out comes from the course file. All downloads of an assignment share a folder."""
    if request.roster:
        raise UsageError(_("A course has its own roster. Leave out --roster."))
    homework = term.course.homework(request.assignment or "")
    return replace(
        request,
        assignment=str(homework.file),
        out=request.out or term.course.file.with_name(f"{homework.id}-grades"),
        points=request.points or homework.entry.points,
        canvas=request.canvas or homework.entry.canvas or None,
    )


def _uploads(request: BatchRequest) -> Uploads:
    if request.canvas is not None:
        canvas.check_column(request.canvas)
    worksheet = moodle.FilledWorksheet(request.moodle, request.points) if request.moodle else None
    return Uploads(request.points, request.canvas, worksheet)


@contextmanager
def _download(request: BatchRequest) -> Iterator[tuple[Exercise, Intake]]:
    source = request.source
    if not source:
        yield Exercise(Path(str(request.assignment))), Intake([], {}, [])
        return
    with ExitStack() as stack:
        try:
            root, outside = stack.enter_context(opened(source))
            exercise = open_exercise(request.assignment) if request.assignment else recognise_class(source, root)
            intake = take_in(root, outside, exercise.registry.suffixes, exercise.id, _output_folder(request, exercise))
        except Unusable as error:
            raise UsageError(str(error)) from None
        if not intake.students:
            message = _("{source} holds no submissions.")
            raise UsageError(" ".join([message.format(source=source), *intake.set_aside[:5]]))
        yield exercise, intake


def _annotate(intake: Intake, request: BatchRequest, uploads: Uploads, exercise: Exercise, *, in_course: bool) -> None:
    """Adds what the worksheet and the roster know. A course knows who is absent from its own roster."""
    if uploads.worksheet:
        uploads.worksheet.annotate(intake)
    if request.roster:
        enrol(intake.students, read_roster(request.roster), exercise.id)
    elif uploads.worksheet and not in_course:
        uploads.worksheet.add_absent(intake.students)


def _name_of(source: Path | None) -> str:
    return from_disk(source.resolve().name or "/") if source else ""


def _output_folder(request: BatchRequest, exercise: Exercise) -> Path:
    source = (request.source or exercise.file).resolve()
    # Canvas calls every download submissions.zip, so the assignment is in the name too.
    out = request.out or Path("-".join(dict.fromkeys([source.stem, exercise.id, "grades"])))
    if source == out.resolve() or any(source.is_relative_to(out.resolve() / name) for name in SUBFOLDERS):
        message = _("The results would be written over {source}. Give --out a folder of its own.")
        raise UsageError(message.format(source=request.source or exercise.file))
    return out


@contextmanager
def _open_folder(out: Path, filing: Filing, exercise: Exercise) -> Iterator[OutputFolder]:
    term, key = filing.term, filing.term.course.relative(out)
    with term.store.writing() as db:
        state = snapshots.folder_state(db, key)
        if not state and (old := earlier.read_old_folder(out)):
            snapshots.save_folder(db, key, state := old.state)
            if term.course.assignments[filing.assignment].is_plain:
                graded = earlier.import_batch(db, filing.assignment, exercise, old)
                regrading.keep_group_marks(db, filing.assignment, graded)
    folder = OutputFolder(out, state or FolderState(), term.store, key)
    try:
        yield folder
    except BaseException:
        with suppress(UsageError):  # the disk may be full
            folder.save()
        raise


def _require_same_class(folder: OutputFolder, intake: Intake) -> None:
    """Refuses a download that seems to be of another class than the output folder's.

    A newer download of one class has most of its students again. Another section's has at most a few namesakes.
    """
    old = {key for key, score in folder.state.scores.items() if score.cause not in ("no-submission", "unmatched")}
    if old and 2 * len(old & {student.key for student in intake.students if student.handed_in}) <= len(old):
        message = _(
            "{out} holds the grades of another class. Give this one a folder of its own with --out. "
            "If it is the same class, add `--out {out}`."
        )
        raise UsageError(message.format(out=folder.path))


def _warm_up(pool: Pool, exercise: Exercise, students: int) -> None:
    """Has the workers start, and grade the reference, on the cores that are idle while the download is filed."""
    for _worker in range(min(pool.workers, students)):
        pool.submit(GradingRequest(exercise.reference, hints=False))


def _work_off(share: Backlog, pool: Callable[[], Pool], label: str) -> int:
    if not share:
        return 0
    with progress_bar(label, len(share), "submissions") as bar:
        return share.work_off(pool(), bar.update)
