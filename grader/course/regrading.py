"""Decides which results are outdated, puts them back in the queue, and records whose final score that moved.

An edit of the assignment outdates its results. An upgrade of `grade` outdates none in a course until staff say so.
"""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from sqlalchemy import ColumnElement, Connection, func, select

from grader.assignment.exercise import Exercise
from grader.course.changes import saved_scores, score_changes
from grader.course.course import CourseAssignment
from grader.course.marks import groups_of, shared_marks
from grader.course.rows import student_row
from grader.course.term import Term
from grader.i18n import _
from grader.model.sums import number
from grader.records import earlier, history, marks, queue, results, snapshots
from grader.records.attempts import all_attempts
from grader.records.facts import FAULTY, GRADED, WAITING, HistoryEntry, Holder, SavedScore, Stage, StoredAttempt
from grader.records.fingerprint import EDITS, LOOKS, Fingerprint
from grader.records.tables import attempts
from grader.records.workers.protocol import Job

EDIT, UPGRADE, LOOK = "edit", "upgrade", "look"
"""How a result's fingerprint differs from the present one, the weightiest first."""
REGRADE, FINAL_SCORE = "regrade", "final score"
"""The history's words."""
ASKED = '{"asked":"yes"}'
"""Takes the place of a fingerprint, so that nothing but grading takes the attempt off the queue."""


def start(
    term: Term, assignment: str, exercise: Exercise, job: Job, *, by: str, retry: bool = False, upgrade: bool = False
) -> int:
    """Queues what an edit has outdated, and with `upgrade` what another version graded. Returns how many that added.

    With `retry`, it adds what the grader failed on, and what ran without a sandbox that is now required.
    """
    own, version, state = attempts.c.assignment == assignment, attempts.c.job, attempts.c.state
    with term.store.writing() as db:
        earlier.split_fingerprints(db, assignment, exercise, job.fingerprint)
        versions = _versions(db, term.course.assignments[assignment], job.fingerprint)
        edited = version.in_(versions[EDIT])
        asked: ColumnElement[bool] = version.in_(versions[UPGRADE] if upgrade else [])
        if retry:
            unprotected = results.unprotected(db, assignment) if job.require_sandbox else []
            asked |= (state == FAULTY) | attempts.c.result.in_(unprotected)
        # An edit may have been taken back before its regrade ran.
        in_vain = attempts.update().where(
            own, state == WAITING, attempts.c.result.is_not(None), ~edited, version != ASKED
        )
        db.execute(in_vain.values(state=GRADED, stage=Stage.BULK_HINTS))

        due = own, state != WAITING, attempts.c.submission.is_not(None)
        if not db.scalar(select(attempts.c.id).where(*due, edited | asked).limit(1)):
            return 0
        snapshots.begin_regrade(db, assignment, _scores(term, assignment))
        grader = job.fingerprint.get("grader")
        by_others = (one for one in all_attempts(db, assignment=assignment) if one.fingerprint.get("grader") != grader)
        keep_group_marks(db, assignment, list(by_others))
        again = attempts.update().where(*due).values(state=WAITING, stage=Stage.BULK_SCORE)
        count = db.execute(again.where(edited)).rowcount + db.execute(again.where(asked).values(job=ASKED)).rowcount
        history.record(db, by, REGRADE, assignment, after=f"{count} attempts")
    return count


def keep_group_marks(db: Connection, assignment: str, graded: Sequence[StoredAttempt]) -> None:
    """Notes which of these attempts have each group's mark. Another grader may word the same mistake otherwise."""
    given = {stored.id: stored for stored in marks.all_marks(db, assignment=assignment) if stored.for_group}
    holders = defaultdict(list)
    for attempt in graded if given else ():
        for public_only, verdict in (False, attempt.verdict), (True, attempt.public):
            groups = groups_of(verdict)
            for id_, stored in given.items():
                for mark in shared_marks(groups, [stored.mark]):
                    holders[id_].append(Holder(attempt.id, public_only, mark.line, mark.file))
    for id_, found in holders.items():
        marks.add_holders(db, given[id_], found)


def reword(term: Term, assignment: str, now: Fingerprint) -> None:
    """Queues the results that are in another language, to be explained again. Their scores stay."""
    with term.store.writing() as db:
        differing = attempts.c.job.in_(_versions(db, term.course.assignments[assignment], now)[LOOK])
        query = attempts.update().filter_by(assignment=assignment, state=GRADED, stage=None).where(differing)
        db.execute(query.values(stage=Stage.BULK_HINTS))


def finish(term: Term) -> None:
    """Records in the history the final scores that each completed regrade has moved."""
    with term.store.reading() as db:
        ended = [
            id_ for id_ in snapshots.regrading(db) if id_ in term.course.assignments and not queue.has_bulk(db, id_)
        ]
    for assignment in ended:
        with term.store.writing() as db:
            before = snapshots.end_regrade(db, assignment)
            for change in score_changes(before, _scores(term, assignment), _("no longer in the roster")):
                after = f"{number(change.after) or '-'} ({change.why})"
                history.record(db, "grade", FINAL_SCORE, assignment, change.student, number(change.before), after)


def moved(db: Connection, assignment: str) -> list[HistoryEntry]:
    """Returns the final scores that the last regrade moved."""
    found: list[HistoryEntry] = []
    for entry in history.changes(db, assignment, actions=(REGRADE, FINAL_SCORE)):
        if entry.action == FINAL_SCORE:
            found.append(entry)
        else:
            found.clear()
    return found


def on_offer(db: Connection, homework: CourseAssignment, now: Fingerprint) -> int:
    """Counts the attempts that another version of `grade` graded."""
    upgraded = attempts.c.job.in_(_versions(db, homework, now)[UPGRADE])
    query = select(func.count()).where(attempts.c.assignment == homework.id, attempts.c.state == GRADED, upgraded)
    return db.scalar(query.where(~attempts.c.void)) or 0


def _versions(db: Connection, homework: CourseAssignment, now: Fingerprint) -> dict[str, list[str]]:
    """Returns the stored fingerprints that differ from `now`, by the way in which they do."""
    found: dict[str, list[str]] = {EDIT: [], UPGRADE: [], LOOK: []}
    for version in filter(None, db.scalars(select(attempts.c.job).filter_by(assignment=homework.id).distinct())):
        old = msgspec.json.decode(version)
        parts = {part for part in now if old.get(part) != now[part]}
        if not parts.isdisjoint(EDITS) and not homework.bundled:  # a bundled assignment changes with `grade` itself
            found[EDIT].append(version)
        elif parts:
            found[LOOK if parts <= set(LOOKS) else UPGRADE].append(version)
    return found


def _scores(term: Term, assignment: str) -> dict[str, SavedScore]:
    return saved_scores(student_row(transcript, assignment) for transcript in term.enrolled(about=assignment))
