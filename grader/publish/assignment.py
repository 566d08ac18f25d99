"""One assignment's output folder, written from the store with the batch's own pages and gradebooks."""

from collections import Counter

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.course.filing import owners
from grader.course.rows import student_row
from grader.course.standing import UNKNOWN_TIME
from grader.course.term import Term
from grader.feedback.text import command_line
from grader.i18n import _, localised
from grader.intake import times
from grader.intake.people import Student
from grader.intake.students import Intake, unique
from grader.publish import canvas, moodle
from grader.publish.changes import saved_score, score_changes
from grader.publish.folder import SOURCES, Folder, file_names
from grader.publish.gradebook import Gradebook
from grader.publish.ledger import Store as Ledger
from grader.publish.outputs import Uploads, publish, sources_in
from grader.publish.plain_batch import Summary
from grader.records import attempts, marks, results
from grader.records.fingerprint import digest
from grader.records.workers.work import Job


def write_assignment(
    term: Term,
    exercise: Exercise,
    job: Job,
    intake: Intake,
    folder: Folder,
    ledger: Ledger,
    uploads: Uploads,
    *,
    sources: bool,
) -> Summary:
    """It covers the whole roster, whichever download came last. `reused` counts every graded attempt."""
    id_, now = exercise.id, times.now()
    transcripts = term.enrolled(now=now)
    standings = [each.standings[id_] for each in transcripts]
    rows = {each.student: student_row(each, id_) for each in transcripts}
    withheld = {each.student for each in transcripts if not each.standings[id_].rules.hidden_shown}
    unmatched, seen = [], Counter(rows.keys())
    for student in intake.students:
        for owner in rows.keys() & owners(term, student):
            rows[owner].notes += [note for note in student.notes if note not in rows[owner].note]
        if student.problem:
            unmatched.append(replace(student, key=unique(student.key, seen), platform="", members=()))
    students = [*rows.values(), *unmatched]
    shown = None
    if withheld:
        views = [student_row(each, id_) for each in term.enrolled(as_student=True, now=now)]
        shown = [*views, *unmatched]

    def pages(student: Student) -> tuple[bytes, bytes]:
        attempt, own_view = int(student.result_key), student is not rows[student.key]
        with term.store.reading() as db:
            if own_view and student.key in withheld:
                return results.page(db, attempt, "public_page"), b""
            return results.page(db, attempt, "page"), results.page(db, attempt, "detail")

    in_download = {owner: student for student in intake.students for owner in owners(term, student)}

    def code(student: Student) -> dict[str, bytes]:
        """The store has no files of an attempt in which none could be chosen."""
        return _stored_sources(term, student) or sources_in(intake, exercise, in_download.get(student.key, student))

    before, after = ledger.scores(), {student.key: saved_score(student, job.fingerprint) for student in students}
    max_score = standings[0].rules.scale.max_score
    moved = score_changes(before, after, gone=_("no longer in the roster"))
    book = Gradebook(exercise, max_score, students, file_names(after), moved, intake.set_aside)
    if after != before:
        folder.withdraw_gradebooks()
    _names, warnings = publish(book, folder, pages, code, Uploads(), shown)
    names = _write_uploads(book, rows, withheld, term, intake, folder, uploads, warnings)
    if sources:
        _write_sources(book, term, folder)
    folder.remove_stale()
    ledger.finish(after, digest(job.fingerprint))
    if withheld:
        warning = _("Hidden results are withheld from {count} students, and their grades are in no file for uploading.")
        warnings.append(warning.format(count=len(withheld)))
    if undated := [each.attempt.id for one in standings for each in one.candidates if each.excluded == UNKNOWN_TIME]:
        command = command_line(
            "grade", "course", "amend", str(term.course.file), str(undated[0]), "--time", times.EXAMPLE
        )
        warnings.append(_("Give each late attempt its time, as in: {command}").format(command=command))
    reached = {mark.target for row in rows.values() for mark in row.marks}
    with term.store.reading() as db:
        groups = {each.mark.target for each in marks.all_marks(db, assignment=id_) if each.for_group}
    warnings += [
        _("Nobody is in the group `{group}` of marks.csv.").format(group=each) for each in sorted(groups - reached)
    ]
    graded = sum(bool(each.verdict) for one in standings for each in one.attempts)
    return Summary(book, folder.path, 0, graded, names, warnings, folder.replaced)


def _write_uploads(
    book: Gradebook,
    rows: dict[str, Student],
    withheld: set[str],
    term: Term,
    intake: Intake,
    folder: Folder,
    uploads: Uploads,
    warnings: list[str],
) -> list[str]:
    """Returns their names, and adds to `warnings`."""
    released, files = [row for row in rows.values() if row.key not in withheld], {}
    if released and (uploads.canvas or any(row.person and row.person.canvas_id for row in released)):
        column = uploads.canvas or localised(book.exercise.assignment.title)
        files[canvas.FILE] = canvas.gradebook(
            replace(book, students=released), column, uploads.points or book.max_score
        )
    # Moodle knows a student by the name and number in its own download. A group's members go by their own names.
    in_moodle, names = dict(rows), dict(book.file_names)
    for student in intake.students:
        if student.platform == "moodle" and student.roster_id in rows:
            row = rows[student.roster_id]
            in_moodle[row.key] = replace(row, key=student.key, platform="moodle", platform_id=student.platform_id)
            names[student.key] = book.file_names[row.key]
    if groups := [student.key for student in intake.students if student.members and student.platform == "moodle"]:
        warning = _("In a course each member has a page of their own, so Moodle's feedback zip leaves out: {groups}.")
        warnings.append(warning.format(groups=", ".join(groups)))
    as_in_moodle = replace(book, students=list(in_moodle.values()), file_names=names)
    if released and uploads.worksheet:
        scored = [in_moodle[row.key] for row in released]
        files[moodle.WORKSHEET] = uploads.worksheet.filled(replace(as_in_moodle, students=scored))
    for name, (data, problems) in files.items():
        warnings += problems
        with folder.whole(name) as stream:
            stream.write(data)
    if not any(student.platform for student in in_moodle.values()):
        return list(files)
    with folder.whole(moodle.FEEDBACK_ZIP) as stream:
        warnings += moodle.write_feedback_zip(as_in_moodle, uploads.worksheet, folder.path, stream)
    return [*files, moodle.FEEDBACK_ZIP]


def _write_sources(book: Gradebook, term: Term, folder: Folder) -> None:
    for student in book.students:
        for name, data in _stored_sources(term, student).items():
            folder.write(f"{SOURCES}/{book.file_names[student.key]}/{name}", data)


def _stored_sources(term: Term, student: Student) -> dict[str, bytes]:
    with term.store.reading() as db:
        work = attempts.submission_of(db, int(student.result_key)) if student.result_key else None
    return work.files | {work.name: work.source} if work else {}
