"""`grade batch --course` and `grade course regrade`: file what is new, grade what waits, and write the folder."""

from contextlib import ExitStack

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.course import filing
from grader.course.course import CourseAssignment
from grader.course.mark_sheets import MarkSheets
from grader.course.term import Term
from grader.disk import from_disk
from grader.errors import UsageError
from grader.i18n import _
from grader.intake.choosing import Chooser
from grader.intake.students import Intake
from grader.publish.assignment import write_assignment
from grader.publish.folder import Folder
from grader.publish.ledger import open_store
from grader.publish.plain_batch import Request, Summary, open_download, pool_on_demand, uploads_for
from grader.records import marks, results, scales
from grader.records.queue import grade_waiting, scale_of
from grader.records.workers.pool import job_for


class Filed(Struct, frozen=True):
    summary: Summary
    new: list[int]
    """These are the ids of the attempts that the download added."""


def run_course_batch(term: Term, request: Request, *, by: str, download: bool = True) -> Filed:
    """Without `download`, the request's source is not read. All input is checked before the store changes."""
    if request.roster:
        raise UsageError(_("A course has its own roster. Leave out --roster."))
    homework = term.course.homework(request.assignment or "")
    request = _completed(request, term, homework)
    out, uploads = request.out, uploads_for(request)
    assert out
    with ExitStack() as stack:
        if download:
            exercise, intake = stack.enter_context(open_download(request))
        else:
            exercise, intake = Exercise(homework.file), Intake([], {}, [])
        if uploads.worksheet:
            uploads.worksheet.annotate(intake)
        filing.identify(term, intake, homework.id)
        scale = scale_of(exercise, require_sandbox=request.require_sandbox and not request.scheduler)
        job = job_for(exercise, require_sandbox=request.require_sandbox, public_too=True)
        ledger = stack.enter_context(open_store(out))
        sheets, folder = MarkSheets(term, homework.id, scale, out), Folder(out, ledger)

        with term.store.writing() as db:
            scales.save(db, homework.id, scale)
            # The sheets come first, because they were filled in before this download's work was seen.
            warnings = list(sheets.apply(db, by))
            name = from_disk(request.source.resolve().name)
            new = filing.file_attempts(db, term, homework.id, intake, Chooser(exercise), name, by)
            marks.pin_to_first_work(db, homework.id, sheets.last_id)
            results.requeue(db, homework.id, job, by=by)

        with pool_on_demand(request, job, exercise, folder) as pool:
            graded = grade_waiting(term.store, homework.id, job, pool)

        summary = write_assignment(term, exercise, job, intake, folder, ledger, uploads, sources=request.sources)
    reused = max(summary.reused - graded, 0)
    return Filed(replace(summary, graded=graded, reused=reused, warnings=warnings + summary.warnings), new)


def _completed(request: Request, term: Term, homework: CourseAssignment) -> Request:
    """What the command line leaves out comes from the course file. All downloads of an assignment share a folder."""
    return replace(
        request,
        assignment=str(homework.file),
        out=request.out or term.course.file.with_name(f"{homework.id}-grades"),
        points=request.points or homework.entry.points,
        canvas=request.canvas or homework.entry.canvas or None,
    )
