"""One run of `grade batch`, from the download to the output folder."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from grader.assignment.catalogue import open_exercise
from grader.assignment.exercise import Exercise
from grader.course import marks, overrides
from grader.errors import UsageError
from grader.i18n import _
from grader.intake import groups
from grader.intake.choosing import Chooser
from grader.intake.people import Override, Student
from grader.intake.recognising import recognise_class
from grader.intake.roster import enrol, read_roster
from grader.intake.sheets import start_sheet
from grader.intake.students import Intake, take_in
from grader.intake.tree import Unusable, opened
from grader.model.sums import Mark, Sum, number
from grader.publish import canvas, history, moodle
from grader.publish.changes import saved_score, score_changes
from grader.publish.coordinator import Coordinator
from grader.publish.folder import SUBFOLDERS, Folder, file_names
from grader.publish.gradebook import Gradebook
from grader.publish.ledger import SavedScore, Store, open_store
from grader.publish.outputs import Uploads, publish, sources_in, write_sources
from grader.records.fingerprint import digest
from grader.records.queue import automatic_max
from grader.records.workers.pool import job_for, open_pool
from grader.records.workers.work import Job, Pool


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
    replaced: list[str] = []
    """Each entry says where a copy was kept of a file that staff had made or edited."""


def run_batch(request: Request) -> Summary:
    """Everything that the instructor supplies is checked before any grading starts."""
    with ExitStack() as stack:
        exercise, intake = stack.enter_context(open_download(request))
        out, students, by_hand = output_folder(request, exercise), intake.students, exercise.assignment.by_hand
        uploads = uploads_for(request)
        if uploads.worksheet:
            uploads.worksheet.annotate(intake)
        if request.roster:
            enrol(students, read_roster(request.roster), exercise.id)
        elif uploads.worksheet:
            uploads.worksheet.add_absent(students)
        automatic = automatic_max(exercise, require_sandbox=request.require_sandbox and not request.scheduler)
        max_score = Sum(automatic=None, automatic_max=automatic, by_hand=by_hand).max_score

        store = stack.enter_context(open_store(out))
        before, old_max = store.scores(), store.max_score() or max_score
        members = groups.members_of(students)
        everyone = [*students, *(member.stand_in for member in members)]
        if not request.out:
            _require_same_class(out, before, everyone)
        overridden = overrides.read_overrides(out / overrides.FILE, everyone, max_score, _overrides(before, old_max))
        written = marks.read_marks(out / marks.FILE, students, automatic, by_hand)
        for sheet in (overrides, marks):
            start_sheet(out / sheet.FILE, sheet.HEADINGS)
        for student in students:
            student.automatic_max, student.by_hand, student.override = automatic, by_hand, overridden.get(student.key)

        folder, chooser = Folder(out, store), Chooser(exercise)
        job = job_for(exercise, require_sandbox=request.require_sandbox)
        with pool_on_demand(request, job, exercise, folder) as pool:
            coordinator = Coordinator(job, store, pool)
            coordinator.grade_all(intake, chooser)

        students += groups.own_rows(members, overridden)
        nobody = marks.give_marks(students, _keep_marks(store, written, students, before))
        scores = {student.key: saved_score(student, job.fingerprint) for student in students}
        moved = score_changes(before, scores)
        book = Gradebook(exercise, max_score, students, file_names(scores), moved, intake.set_aside)
        if scores != before:
            folder.withdraw_gradebooks()
        names, warnings = publish(
            book,
            folder,
            lambda student: store.pages(student.result_key),
            partial(sources_in, intake, exercise),
            uploads,
        )
        if request.sources:
            write_sources(book, intake, chooser, folder)
        if revisions := store.history():
            folder.write(history.FILE, history.history_csv(revisions))
        folder.remove_stale()
        store.finish(scores, digest(job.fingerprint))
    warnings += [_("Nobody is in the group `{group}` of marks.csv.").format(group=group) for group in nobody]
    if old_max != max_score and (overridden or written):
        warning = _("The maximum went from {old} to {new}. Check that your overrides and marks still fit.")
        warnings.append(warning.format(old=number(old_max), new=number(max_score)))
    return Summary(book, out, coordinator.graded, coordinator.reused, names, warnings, folder.replaced)


@contextmanager
def open_download(request: Request) -> Iterator[tuple[Exercise, Intake]]:
    with ExitStack() as stack:
        try:
            root, outside = stack.enter_context(opened(request.source))
            exercise = (
                open_exercise(request.assignment) if request.assignment else recognise_class(request.source, root)
            )
            intake = take_in(root, outside, exercise.registry.suffixes, exercise.id, output_folder(request, exercise))
        except Unusable as error:
            raise UsageError(str(error)) from None
        if not intake.students:
            message = _("{source} holds no submissions.")
            raise UsageError(" ".join([message.format(source=request.source), *intake.set_aside[:5]]))
        yield exercise, intake


@contextmanager
def pool_on_demand(request: Request, job: Job, exercise: Exercise, folder: Folder) -> Iterator[Callable[[], Pool]]:
    """The workers start only if there is something to grade. From then on, the old gradebooks are out of date."""
    with ExitStack() as stack:

        @cache
        def pool() -> Pool:
            folder.withdraw_gradebooks()
            return stack.enter_context(open_pool(job, exercise, request.workers, request.scheduler))

        yield pool


def output_folder(request: Request, exercise: Exercise) -> Path:
    source = request.source.resolve()
    # Canvas calls every download submissions.zip, so the assignment is in the name too.
    out = request.out or Path("-".join(dict.fromkeys([source.stem, exercise.id, "grades"])))
    if source == out.resolve() or any(source.is_relative_to(out.resolve() / name) for name in SUBFOLDERS):
        message = _("The results would be written over {source}. Give --out a folder of its own.")
        raise UsageError(message.format(source=request.source))
    return out


def uploads_for(request: Request) -> Uploads:
    if request.canvas is not None:
        canvas.check_column(request.canvas)
    worksheet = moodle.Worksheet(request.moodle, request.points) if request.moodle else None
    return Uploads(request.points, request.canvas, worksheet)


def _require_same_class(out: Path, before: dict[str, SavedScore], students: list[Student]) -> None:
    """A newer download of one class has most of its students again. Another section's has at most a few namesakes."""
    old = {key for key, each in before.items() if each.cause not in ("no-submission", "unmatched")}
    if old and 2 * len(old & {student.key for student in students if student.handed_in}) <= len(old):
        message = _(
            "{out} holds the grades of another class. Give this one a folder of its own with --out. "
            "If it is the same class, add `--out {out}`."
        )
        raise UsageError(message.format(out=out))


def _overrides(scores: dict[str, SavedScore], max_score: float) -> dict[str, Override]:
    given = {key: each.inputs.get("override") for key, each in scores.items()}
    return {key: Override(float(score), "", max_score) for key, score in given.items() if score}


def _keep_marks(
    store: Store, written: list[Mark], students: list[Student], before: dict[str, SavedScore]
) -> list[Mark]:
    """Stores the marks and the overrides, with their changes. Returns the marks, each with the work that it is for."""
    # A new mark is about the work that the last run showed, since that is what the staff were reading.
    seen = {key: each.inputs["submission"] for key, each in before.items()}
    work = {student.key: seen.get(student.key) or student.source_digest for student in students}
    set_by_hand = [Mark(each.key, "", each.override.score, each.override.note) for each in students if each.override]
    for file, now in (overrides.FILE, set_by_hand), (marks.FILE, written):
        store.save_marks(file, *marks.revise(store.marks(file), now, work))
    return store.marks(marks.FILE)
