"""Picks the work with full marks that the search for a fix may learn from."""

import msgspec
from sqlalchemy import Connection, select

from grader.model.project import Submission
from grader.model.results import Verdict
from grader.records.attempts import submissions_by_digest
from grader.records.facts import GRADED
from grader.records.tables import attempts, results

MOST, MOST_BYTES = 150, 60_000


def correct_work(db: Connection, assignment: str) -> tuple[Submission, ...]:
    """Returns it in the order of its digests, so the choice owes nothing to names or to the order of grading."""
    query = select(attempts.c.submission, results.c.verdict).join(results, attempts.c.result == results.c.key)
    query = query.where(attempts.c.assignment == assignment, attempts.c.state == GRADED, ~attempts.c.void)
    digests: list[str] = []
    for digest, encoded in db.execute(query.where(attempts.c.stage.is_(None)).order_by(attempts.c.submission)).all():
        verdict = msgspec.json.decode(encoded, type=Verdict)
        if not (verdict.failed or verdict.findings or verdict.flag or digest in digests) and len(digests) < MOST:
            digests.append(digest)
    chosen, room = [], MOST_BYTES
    for digest in digests:
        work = submissions_by_digest(db, [digest])[digest]
        suffix = work.name.rpartition(".")[2]
        code = Submission(work.name, work.source, {at: data for at, data in work.files.items() if at.endswith(suffix)})
        if (size := sum(map(len, code.project.values()))) <= room:
            chosen.append(code)
            room -= size
    return tuple(chosen)
