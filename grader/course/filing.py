"""Finds the students of a download in the roster, and files their attempts in the store."""

from msgspec.structs import replace
from sqlalchemy import Connection

from grader.course.term import Term
from grader.i18n import _
from grader.intake.choosing import Chooser
from grader.intake.people import Problem, Student
from grader.intake.roster import enrol
from grader.intake.students import Intake, RecordedAttempt
from grader.intake.tree import Unusable
from grader.model.project import Submission
from grader.records import attempts, roster
from grader.records.facts import UNUSABLE, Attempt

NOT_ENROLLED = "not-in-roster"


def identify(term: Term, intake: Intake, assignment: str) -> None:
    """Finds the download's students in the roster, or else among those who have left it."""
    everyone = list(intake.students)  # `enrol` adds the absent to the list that it is given
    enrol(everyone, [term.people[student] for student in term.course.students], assignment)
    if unmatched := [each for each in intake.students if not owners(term, each) and not each.members]:
        enrol(unmatched, list(term.former.values()), assignment)
    for student in intake.students:
        student.notes = list(dict.fromkeys(student.notes))
        if not owners(term, student):
            reason = _("This work was not filed. Put the student's name or id in the roster, then run this again.")
            student.problem = Problem(NOT_ENROLLED, reason)


def owners(term: Term, student: Student) -> list[str]:
    """Returns whose work it is: one student, the members of a group, or nobody in the course."""
    ids = [member.ids[0] for member in student.members if member.ids] or [student.roster_id]
    return [each for each in ids if each in term.people]


def file_attempts(
    db: Connection, term: Term, assignment: str, intake: Intake, chooser: Chooser, download: str, by: str
) -> list[int]:
    """Returns the ids of those that were new."""
    added, learnt = [], {}
    for student in intake.students:
        whose = owners(term, student)
        for recorded in intake.attempts[student.key] if whose else ():
            attempt, submission = _attempt(recorded, chooser, assignment, download)
            for owner in whose:
                added.append(attempts.file_download(db, replace(attempt, student=owner), submission, by=by))
        if whose and student.platform == "canvas" and not student.members and not term.people[whose[0]].canvas_id:
            learnt[whose[0]] = replace(term.people[whose[0]], canvas_id=student.platform_id)
    if learnt:
        roster.remember(db, learnt)
        term.people |= learnt
    return [id_ for id_ in added if id_]


def _attempt(
    recorded: RecordedAttempt, chooser: Chooser, assignment: str, download: str
) -> tuple[Attempt, Submission | None]:
    upload = max((origin.upload for origin, _node in recorded.entries), default=0) % (1 << 63)
    attempt = Attempt(
        student="", assignment=assignment, time=recorded.time, late=recorded.late, upload=upload, download=download
    )
    try:
        submission, file, notes = chooser.choose(recorded.entries)
    except Unusable as error:
        return replace(attempt, state=UNUSABLE, cause=error.cause, reason=str(error)), None
    if recorded.draft:
        notes.append(_("Moodle has this as a draft, which was never submitted."))
    return replace(attempt, file=file, note=" ".join(notes)), submission
