"""Which of the staff's comments and answers are new to the student who is asking."""

from grader.course.standing import Standing
from grader.records import comments_seen, messages
from grader.records.fingerprint import digest
from grader.server.access import visitor
from grader.server.site import site


def new_comments(standing: Standing) -> set[str]:
    """Returns their digests. A comment that was changed is new again."""
    shown = {digest((mark.item, mark.points, mark.comment, mark.file, mark.line)) for mark in standing.sum.marks}
    with site().store.reading() as db:
        said = messages.thread(db, standing.rules.homework.id, visitor().id)
        shown |= {digest(message.id) for message in said if message.from_staff}
        return shown - comments_seen.of(db, visitor().id, standing.rules.homework.id)


def note_comments_seen(standing: Standing) -> None:
    if new := new_comments(standing):
        with site().store.writing() as db:
            comments_seen.add(db, visitor().id, standing.rules.homework.id, new)
