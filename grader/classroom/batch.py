"""One run of `grade batch`, from the download to the output folder."""

import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from msgspec import Struct

from grader.assignment.bank import open_exercise, selector
from grader.assignment.exercise import Exercise
from grader.classroom import overrides
from grader.classroom.coordinator import Coordinator, changes, standing
from grader.classroom.fingerprint import digest, fingerprint
from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.recognising import recognise_class
from grader.classroom.intake.students import take_in
from grader.classroom.intake.tree import Unusable, opened
from grader.classroom.outputs import canvas, moodle
from grader.classroom.outputs.dashboard import write_dashboard
from grader.classroom.outputs.folder import GRADES, SUBFOLDERS, Folder, file_names
from grader.classroom.outputs.gradebook import Gradebook, grades_csv, grades_json
from grader.classroom.outputs.students import write_pages, write_sources
from grader.classroom.roster import enrol, read_roster
from grader.classroom.store import open_store
from grader.classroom.workers.cluster import cluster_pool
from grader.classroom.workers.local import local_pool
from grader.classroom.workers.work import Job, Pool
from grader.errors import UsageError
from grader.grading.grade import grade_submission
from grader.i18n import localised
from grader.sandbox.cores import cores

DASHBOARD = "index.html"
SPARE_SECONDS = 120


class Request(Struct, frozen=True, kw_only=True):
    source: Path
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


class Summary(Struct, frozen=True):
    book: Gradebook
    out: Path
    graded: int
    reused: int
    uploads: list[str]
    warnings: list[str]


def run_batch(request: Request) -> Summary:
    """Everything that the instructor supplies is checked before any grading starts."""
    with ExitStack() as stack:
        try:
            root, outside = stack.enter_context(opened(request.source))
            exercise = (
                open_exercise(request.assignment) if request.assignment else recognise_class(request.source, root)
            )
            out = _output_folder(request, exercise)
            intake = take_in(root, outside, exercise.registry.suffixes, exercise.id, out)
        except Unusable as error:
            raise UsageError(str(error)) from None
        students = intake.students
        if not students:
            raise UsageError(" ".join([f"{request.source} holds no submissions.", *intake.set_aside[:5]]))
        if request.roster:
            enrol(students, read_roster(request.roster), exercise.id)
        worksheet = moodle.Worksheet(request.moodle, request.points) if request.moodle else None
        if request.canvas is not None:
            canvas.check_column(request.canvas)
        max_score = _max_score(exercise, require_sandbox=request.require_sandbox and not request.scheduler)

        store = stack.enter_context(open_store(out))
        overrides.apply_overrides(out / overrides.FILE, students, max_score)
        folder, chooser = Folder(out, store), Chooser(exercise)
        job = _job(request, exercise)
        with ExitStack() as workers:

            @cache
            def pool() -> Pool:
                folder.withdraw_gradebooks()
                if request.scheduler:
                    return workers.enter_context(cluster_pool(job, exercise, request.scheduler))
                deadline = SPARE_SECONDS + 4 * len(exercise.cases) * exercise.assignment.limits.seconds
                return workers.enter_context(local_pool(job, request.workers or cores(), deadline))

            coordinator = Coordinator(job, store, pool)
            coordinator.grade_all(intake, chooser)

        standings = {student.key: standing(student, job.fingerprint) for student in students}
        before = store.standings()
        moved = changes(before, standings)
        book = Gradebook(exercise, max_score, students, file_names(standings), moved, intake.set_aside)
        if standings != before:
            folder.withdraw_gradebooks()
        write_pages(book, store, folder)
        if request.sources:
            write_sources(book, intake, chooser, folder)
        uploads, warnings = _write_gradebooks(book, request, worksheet, folder)
        folder.remove_stale()
        store.finish(standings, digest(job.fingerprint))
    return Summary(book, out, coordinator.graded, coordinator.reused, uploads, warnings)


def _output_folder(request: Request, exercise: Exercise) -> Path:
    source = request.source.resolve()
    # Canvas calls every download submissions.zip, so the assignment is in the name too.
    out = request.out or Path("-".join(dict.fromkeys([source.stem, exercise.id, "grades"])))
    if source == out.resolve() or any(source.is_relative_to(out.resolve() / name) for name in SUBFOLDERS):
        raise UsageError(f"The results would be written over {request.source}. Give --out a folder of its own.")
    return out


def _max_score(exercise: Exercise, *, require_sandbox: bool) -> float:
    """Grading the reference also shows a broken assignment or sandbox once, not once for each student."""
    if exercise.recording:
        raise UsageError(f"{exercise.file} is a student copy. Grade with the original assignment and its hidden cases.")
    return grade_submission(exercise, exercise.reference, require_sandbox=require_sandbox).max_score


def _job(request: Request, exercise: Exercise) -> Job:
    shown = exercise.id if selector(exercise) == exercise.id else exercise.file.name
    return Job(os.fsencode(exercise.file.absolute()), shown, fingerprint(exercise), request.require_sandbox)


def _write_gradebooks(
    book: Gradebook, request: Request, worksheet: moodle.Worksheet | None, folder: Folder
) -> tuple[list[str], list[str]]:
    """Returns the files that are for uploading, and warnings."""
    platforms = {student.platform for student in book.students}
    for_upload = {}
    if request.canvas or "canvas" in platforms:
        column = request.canvas or localised(book.exercise.assignment.title)
        for_upload[canvas.FILE] = canvas.gradebook(book, column, request.points or book.max_score)
    if worksheet:
        for_upload[moodle.WORKSHEET] = worksheet.filled(book)
    files = {GRADES: grades_csv(book), "grades.json": grades_json(book)}
    for name, data in (files | {name: data for name, (data, _warnings) in for_upload.items()}).items():
        with folder.whole(name) as stream:
            stream.write(data)
    with folder.whole(DASHBOARD) as stream:
        write_dashboard(book, stream)
    uploads = list(for_upload)
    if "moodle" in platforms:
        with folder.whole(moodle.FEEDBACK_ZIP) as stream:
            moodle.write_feedback_zip(book, worksheet, folder.path, stream)
        uploads.append(moodle.FEEDBACK_ZIP)
    return uploads, [warning for _data, warnings in for_upload.values() for warning in warnings]
