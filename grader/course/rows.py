"""A standing as a row, from which pages, gradebooks and the dashboard are made."""

from msgspec.structs import replace

from grader.course.assessment import EXCLUSIONS, OVER_LIMIT, TOO_LATE, AssessedAttempt
from grader.course.marks import misfits
from grader.course.standing import Standing
from grader.course.term import Transcript
from grader.i18n import _
from grader.intake.people import EXCUSED, FAULT, Problem, Student, row_for
from grader.intake.times import shown
from grader.model.sums import StaffMark
from grader.records.facts import FAULTY


def student_row(transcript: Transcript, assignment: str, who: Student | None = None) -> Student:
    """Returns a student's row for one assignment. `who` is what a plain batch's download says about them."""
    standing = transcript.standings[assignment]
    row = replace(who, notes=list(who.notes)) if who else row_for(transcript.student, transcript.person)
    row.override_note, row.outdated, row.untimed = standing.override_note, standing.outdated, standing.untimed
    row.not_due = standing.status == "open" and not standing.rules.homework.is_plain
    row.to_mark, row.to_do = left_to_mark(standing), standing.to_do
    if standing.rules.excused:
        row.handed_in, row.attempt = False, standing.displayed.attempt.id if standing.displayed else 0
        row.problem = Problem(EXCUSED, _("This assignment is excused: it does not count in the total."))
    elif displayed := standing.awaited or standing.displayed:
        _describe(row, standing, displayed)
    else:
        row.handed_in, row.problem = False, row.problem or Problem("no-submission", _("Nothing was handed in."))
    row.notes += [flag for flag in standing.flags if not (row.problem and flag.endswith(row.problem.reason))]
    total = standing.sum
    row.sum = replace(
        total,
        marks=(*total.marks, *_notices(standing)),
        automatic=row.verdict.score if row.verdict else None,
        override=total.override if standing.status == "overridden" else None,
    )
    return row


def left_to_mark(standing: Standing) -> bool:
    """Work needs a score, and marks that are for this work and fit. With no `by_hand`, any mark or comment will do."""
    total = standing.sum
    if standing.status != "graded":
        return standing.status == "unfinished"
    if misfits(total.marks, standing.rules.mark_scheme):
        return True
    if total.by_hand:
        return any(mark.stale and mark.points is not None for mark in total.marks if total.reserved(mark))
    return all(mark.stale for mark in total.marks)


def _describe(row: Student, standing: Standing, displayed: AssessedAttempt) -> None:
    attempt, plain = displayed.attempt, standing.rules.homework.is_plain
    row.file, row.attempt = attempt.file, attempt.id
    row.inputs = attempt.fingerprint | {"submission": attempt.submission or ""}
    row.notes += filter(None, [attempt.note])
    if (team := standing.rules.team).name:
        message = _("{student} handed this in for the team {team}.")
        row.teamwork = message.format(student=team.names[attempt.student], team=team.name)
    if not plain:
        row.submitted = shown(displayed.time, standing.rules.zone) if displayed.time else ""
        row.late = bool(displayed.lateness.days) if displayed.time and displayed.lateness else attempt.late
    # The score must not be uploaded while the grader has failed on an attempt that could count.
    faulty = [
        assessed.attempt
        for assessed in standing.candidates
        if assessed.attempt.state == FAULTY and not assessed.attempt.free
    ]
    if faulty:
        row.problem = Problem(faulty[0].cause or FAULT, faulty[0].reason)
    elif attempt.verdict and (standing.sum.automatic is not None or standing.status == "overridden"):
        row.verdict = attempt.verdict
        row.notes += attempt.verdict.notes
    else:
        row.problem = Problem(attempt.cause or displayed.excluded, attempt.reason or _(EXCLUSIONS[displayed.excluded]))
        row.notes += [] if plain else [f"#{attempt.id}"]


def _notices(standing: Standing) -> list[StaffMark]:
    """Returns comments that tell the student which attempts do not count, and that their score may change."""
    notices = [_("This work will be graded again, so its score may change.")] if standing.outdated else []
    for assessed in standing.attempts:
        if assessed.excluded in (TOO_LATE, OVER_LIMIT) and assessed is not standing.displayed:
            time = shown(assessed.time, standing.rules.zone) if assessed.time else assessed.attempt.file
            notices.append(
                _("Your other attempt ({time}) does not count.").format(time=time)
                + " "
                + _(EXCLUSIONS[assessed.excluded])
            )
    return [StaffMark("", comment=notice) for notice in notices]
