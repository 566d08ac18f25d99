"""Keeps each platform's gradebook equal to ours.

Nothing is queued when a score changes. What each cell should hold is worked out from the course and compared with
what was sent, so a kill, a deadline that passes or a change made by a command cannot lose a score.
"""

import time
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade
from sqlalchemy import Connection, Row, Select, Table, exists, select

from grader.course.standing import Standing
from grader.course.term import Term, Transcript
from grader.course.totals import letter_for, total_of
from grader.intake import times
from grader.records.tables import lti_accounts, lti_assigned, lti_contexts, lti_learners, lti_links, lti_scores
from grader.server.lti.client import FOREIGN, NO_TOKEN, SILENT, Failure, answering
from grader.server.lti.platforms import Platform, registered
from grader.server.lti.tool import SCORE_SCOPE, Tool

CHECK_ALL_SECONDS = 120
ROUND_SECONDS = 10
"""After sending for this long, the sender works out again what should be sent."""
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 5, 900
GAP_SECONDS = 1
"""Moodle refuses a score that is stamped in the same second as its last write."""
MANY_STUDENTS = 200
TOTAL = "total"
"""An activity for this takes the term's total. No assignment can have the name."""
CANVAS = "https://canvas.instructure.com/lti/submission"


class GradeCell(Struct, frozen=True):
    score: float | None = None
    """None empties the cell."""
    out_of: float = 1
    attempt: int = 0
    handed_in: str = ""
    student: str = ""
    """Whose score it is. The account may since have been matched to someone else."""
    comment: str = ""


EMPTY = GradeCell()


def cell_for(standing: Standing, assigned: bool, before: GradeCell = EMPTY) -> GradeCell | None:
    """Returns what a student's cell should hold, or None to leave it alone.

    A platform erases its grade when it is told that one is pending.
    """
    if not standing.rules.homework.is_open(times.now()):
        return None
    if not standing.rules.hidden_shown or standing.status in ("open", "excused"):
        return EMPTY
    if standing.status == "missing" and not assigned:
        return EMPTY
    if standing.status == "unfinished" and before.score == 0 and not before.attempt:  # the work is no longer missing
        return EMPTY
    if standing.score is None or standing.outdated or not standing.sum.max_score:
        return None
    counted = standing.counted
    handed_in = counted.time.isoformat(timespec="milliseconds") if counted and counted.time else ""
    return GradeCell(standing.score, standing.sum.max_score, counted.attempt.id if counted else 0, handed_in)


def cell_of_total(transcript: Transcript, term: Term) -> GradeCell | None:
    """Returns the total of the scores that the student may know in full, with its letter as the comment."""
    opened = term.course.opened(times.now())
    known = {id_: one for id_, one in transcript.standings.items() if id_ in opened and one.rules.hidden_shown}
    if any(standing.outdated for standing in known.values()):
        return None
    if (total := total_of(term.parts(transcript.student, known))) is None:
        return EMPTY
    return GradeCell(total, 100, comment=letter_for(total, term.course.settings.letters) or "")


def learners_in_activities(*columns: Any, members: Table = lti_learners) -> Select[Any]:
    """Selects a row for each student, or other of the `members`, of a connected course in each of its activities."""
    return (
        select(*columns)
        .select_from(lti_links)
        .join(lti_contexts, (lti_contexts.c.id == lti_links.c.context) & lti_contexts.c.connected)
        .join(members, members.c.context == lti_contexts.c.id)
        .join(
            lti_accounts, (lti_accounts.c.platform == lti_contexts.c.platform) & (lti_accounts.c.sub == members.c.sub)
        )
    )


SAME_CELL = (lti_scores.c.link == lti_links.c.id) & (lti_scores.c.sub == lti_learners.c.sub)


def waiting(assignments: Collection[str]) -> Select[Any]:
    """Selects the scores that have not arrived. Those that failed least come first, so that none holds up the rest."""
    about = lti_links.c.assignment, lti_links.c.lineitem, lti_accounts.c.platform, lti_accounts.c.person
    query = learners_in_activities(lti_scores, lti_accounts.c.name, *about).join(lti_scores, SAME_CELL)
    query = query.where(~lti_scores.c.arrived, lti_links.c.assignment.in_([*assignments, TOTAL]))
    return query.order_by(lti_scores.c.tries, lti_scores.c.next_try)


def retry_now(db: Connection) -> None:
    db.execute(lti_scores.update().where(lti_scores.c.problem != "").values(next_try=0))


class Sender:
    """Sends scores. Only its thread changes what a cell should hold, so scores leave in the order they were given."""

    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self._checked_all_at = 0.0
        self._checked_term: Term | None = None

    def work(self) -> None:
        changed, term = self._tool.take_unchecked(), self._tool.site.term
        stale = term is not self._checked_term or time.monotonic() - self._checked_all_at > CHECK_ALL_SECONDS
        if stale or None in changed or len(changed) > MANY_STUDENTS:
            self._checked_term = None  # a check that fails is then repeated
            self._plan(term, None)
            self._checked_all_at, self._checked_term = time.monotonic(), term
        elif changed:
            self._plan(term, {student for student in changed if student in term.course.students})
        self._deliver(term)

    def _plan(self, term: Term, students: Collection[Any] | None) -> None:
        changes = list(_changes(term, students))
        if not changes:
            return
        with term.store.writing() as db:
            for row, cell in changes:
                key, values = {"link": row.id, "sub": row.sub}, asdict(cell) | {"arrived": False, "tries": 0}
                if row.arrived is None:
                    rest = {"next_try": 0, "announced": 0, "problem": "", "detail": ""}
                    db.execute(lti_scores.insert(), key | values | rest)
                else:
                    next_try = min(row.next_try, time.time() + GAP_SECONDS)
                    db.execute(lti_scores.update().filter_by(**key).values(values | {"next_try": next_try}))

    def _deliver(self, term: Term) -> None:
        with term.store.reading() as db:
            platforms = registered(db)
            query = waiting(term.course.assignments).where(lti_scores.c.next_try <= time.time())
            rows = db.execute(query.limit(1000)).all()
        started, down = time.monotonic(), set()
        for row in rows:
            if time.monotonic() - started > ROUND_SECONDS:
                return
            if row.link in down:
                continue
            this = lti_scores.update().filter_by(link=row.link, sub=row.sub)
            try:
                self._send(term, platforms[row.platform], row)
                outcome = this.values(arrived=True, next_try=time.time() + GAP_SECONDS, problem="", detail="")
            except Failure as failure:
                if failure.problem in (FOREIGN, NO_TOKEN, SILENT):  # the activity's other scores would fail too
                    this = lti_scores.update().filter_by(link=row.link, arrived=False)
                    down.add(row.link)
                retry = time.time() + min(FIRST_RETRY_SECONDS * 2 ** min(row.tries, 20), LAST_RETRY_SECONDS)
                outcome = this.values(
                    tries=lti_scores.c.tries + 1, next_try=retry, problem=failure.problem, detail=failure.detail
                )
            with term.store.writing() as db:
                db.execute(outcome)

    def _send(self, term: Term, platform: Platform, row: Row[Any]) -> None:
        grade = Grade().set_user_id(row.sub).set_score_maximum(row.out_of)
        grade.set_activity_progress("Completed" if row.attempt else "Initialized")
        grade.set_grading_progress("NotReady" if row.score is None else "FullyGraded")
        if row.score is not None:
            grade.set_score_given(row.score)
        if row.comment:
            grade.set_comment(row.comment)
        if row.handed_in:
            grade.set_submitted_at(row.handed_in)
        grade.set_extra_claims({CANVAS: {"new_submission": row.attempt > row.announced}})
        with self._tool.connector(platform) as connector:
            connector.get_access_token([SCORE_SCOPE])  # this may be slow, and the timestamp must be fresh
            grade.set_timestamp(times.now().isoformat(timespec="milliseconds"))
            # This is stored first: if the answer is lost, Canvas must not be told of the same attempt as new again.
            _announce(term, row, row.attempt)
            try:
                with answering():
                    service = AssignmentsGradesService(connector, {"scope": [SCORE_SCOPE], "lineitem": row.lineitem})
                    service.put_grade(grade)
            except Failure as failure:
                if not failure.may_have_arrived:
                    _announce(term, row, row.announced)
                raise


def _announce(term: Term, row: Row[Any], attempt: int) -> None:
    if row.attempt > row.announced:
        with term.store.writing() as db:
            db.execute(lti_scores.update().filter_by(link=row.link, sub=row.sub).values(announced=attempt))


def _changes(term: Term, students: Collection[str] | None) -> Iterator[tuple[Row[Any], GradeCell]]:
    """Yields the cells that should hold something other than what was last planned for them."""
    planned: list[Any] = [lti_scores.c[name] for name in (*GradeCell.__struct_fields__, "arrived", "next_try")]
    listed = exists().where(lti_assigned.c.link == lti_links.c.id, lti_assigned.c.sub == lti_learners.c.sub)
    planned.append((lti_links.c.resource.is_(None) | listed).label("assigned"))
    query = learners_in_activities(
        lti_links.c.id, lti_links.c.assignment, lti_learners.c.sub, lti_accounts.c.person, *planned
    )
    query = query.outerjoin(lti_scores, SAME_CELL).where(lti_links.c.assignment.in_([*term.course.assignments, TOTAL]))
    with term.store.reading() as db:
        rows = db.execute(query if students is None else query.where(lti_accounts.c.person.in_(students))).all()
    if not rows:
        return
    # As the student sees it: a withheld result of one assignment can change the grace days that are left for another.
    if students is None:
        transcripts = term.enrolled(as_student=True)
    else:
        transcripts = [term.transcript(student, as_student=True) for student in students]
    by_student = {transcript.student: transcript for transcript in transcripts}
    for row in rows:
        before = (
            EMPTY if row.arrived is None else GradeCell(*(getattr(row, name) for name in GradeCell.__struct_fields__))
        )
        transcript = None if row.person in term.disputed else by_student.get(row.person)
        if not transcript:  # someone who left the roster keeps their grades
            cell = None
        elif row.assignment == TOTAL:
            cell = cell_of_total(transcript, term)
        else:
            cell = cell_for(transcript.standings[row.assignment], row.assigned, before)
        if cell and cell != EMPTY:
            cell = replace(cell, student=row.person)
        elif not cell and before.student != row.person:  # no account keeps a score that was another person's
            cell = EMPTY
        if cell and cell != before:
            yield row, cell
