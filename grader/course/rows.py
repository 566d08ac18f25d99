"""A standing as the batch's record of a student, from which pages, gradebooks and the dashboard are made."""

from grader.course.standing import EXCLUSIONS, OVER_LIMIT, TOO_LATE, AssessedAttempt, Standing
from grader.course.term import Transcript
from grader.i18n import _
from grader.intake.people import FAULT, Override, Person, Problem, Student
from grader.intake.times import shown
from grader.model.sums import Mark, number
from grader.records.facts import FAULTY


def row_for(student: str, person: Person) -> Student:
    return Student(
        key=student,
        id=student,
        roster_id=student,
        name=person.name,
        ids=person.ids,
        section=person.section,
        person=person,
    )


def student_row(transcript: Transcript, assignment: str) -> Student:
    """Returns a student's row for one assignment. Its `result_key` is the id of the attempt whose page it shows."""
    standing, row = transcript.standings[assignment], row_for(transcript.student, transcript.person)
    total, displayed = standing.sum, standing.displayed
    row.automatic_max, row.by_hand, row.notes = total.automatic_max, total.by_hand, list(standing.flags)
    row.marks, row.penalty, row.why_late = (*total.marks, *_notices(standing)), total.penalty, total.why_late
    if standing.status == "excused" or not displayed:
        excused = Problem("excused", _("This assignment is excused: it does not count in the total."))
        row.handed_in = False
        row.problem = excused if standing.rules.excused else Problem("no-submission", _("Nothing was handed in."))
    else:
        _describe(row, standing, displayed)
    if row.sum.unfinished and standing.status == "unfinished":
        note = _("The automatic score is {score}. Still to mark: {items}.")
        row.notes.append(note.format(score=number(total.automatic), items=", ".join(total.unmarked)))
    if standing.status == "overridden":
        row.override = Override(total.override or 0, standing.override_note, total.max_score)
    return row


def _describe(row: Student, standing: Standing, displayed: AssessedAttempt) -> None:
    attempt = displayed.attempt
    row.file, row.result_key = attempt.file, str(attempt.id)
    row.source_digest, row.notes = attempt.submission or "", [*filter(None, [attempt.note]), *row.notes]
    row.submitted = shown(displayed.time, standing.rules.zone) if displayed.time else ""
    row.late = bool(displayed.lateness.days) if displayed.time and displayed.lateness else attempt.late
    # The score must not be uploaded while the grader has failed on an attempt that could count.
    faulty = [each.attempt for each in standing.candidates if each.attempt.state == FAULTY and not each.attempt.free]
    if faulty:
        row.problem = Problem(faulty[0].cause or FAULT, faulty[0].reason)
    elif attempt.verdict and (standing.sum.automatic is not None or standing.status == "overridden"):
        row.verdict, row.public_only = attempt.verdict, standing.sum.public_only
        row.notes += attempt.verdict.notes
    else:
        row.problem = Problem(attempt.cause or displayed.excluded, attempt.reason or _(EXCLUSIONS[displayed.excluded]))
        row.notes = [note for note in row.notes if not note.endswith(row.problem.reason)] + [f"#{attempt.id}"]


def _notices(standing: Standing) -> list[Mark]:
    """Returns comments that tell the student which attempts do not count."""
    notices = []
    for each in standing.attempts:
        if each.excluded in (TOO_LATE, OVER_LIMIT) and each is not standing.displayed:
            time = shown(each.time, standing.rules.zone) if each.time else each.attempt.file
            notices.append(
                _("Your other attempt ({time}) does not count.").format(time=time) + " " + _(EXCLUSIONS[each.excluded])
            )
    return [Mark("", comment=notice) for notice in notices]
