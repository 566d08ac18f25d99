"""How things stood at an earlier time: in an output folder, before a regrade, or in a download that was filed."""

import msgspec
from sqlalchemy import Connection, select

from grader.records.facts import FolderState, SavedScore
from grader.records.tables import downloads, folders, regrades


def folder_state(db: Connection, path: str) -> FolderState | None:
    data = db.scalar(select(folders.c.state).filter_by(path=path))
    return msgspec.json.decode(data, type=FolderState) if data else None


def save_folder(db: Connection, path: str, state: FolderState) -> None:
    db.execute(folders.delete().filter_by(path=path))
    db.execute(folders.insert(), {"path": path, "state": msgspec.json.encode(state)})


def regrading(db: Connection) -> list[str]:
    """Returns the assignments whose regrade is under way."""
    return list(db.scalars(select(regrades.c.assignment)))


def begin_regrade(db: Connection, assignment: str, scores: dict[str, SavedScore]) -> None:
    if assignment not in regrading(db):
        db.execute(regrades.insert(), {"assignment": assignment, "scores": msgspec.json.encode(scores)})


def end_regrade(db: Connection, assignment: str) -> dict[str, SavedScore]:
    """Returns the scores from before it."""
    data = db.scalar(regrades.delete().filter_by(assignment=assignment).returning(regrades.c.scores))
    return msgspec.json.decode(data, type=dict[str, SavedScore]) if data else {}


def note_download(db: Connection, assignment: str, digest: str) -> bool:
    """Tells whether this download is new."""
    row = {"assignment": assignment, "digest": digest}
    if new := not db.execute(select(downloads).filter_by(**row)).first():
        db.execute(downloads.insert(), row)
    return new
