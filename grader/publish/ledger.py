"""The SQLite file that makes a run resumable. Each result is committed as it arrives."""

import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.course.marks import Revision
from grader.disk import checksum_of, to_disk
from grader.errors import UsageError
from grader.feedback.storing import decode
from grader.files import open_elsewhere
from grader.i18n import _
from grader.intake.people import STORE, Graded, Verdict
from grader.model.sums import Mark

MIGRATIONS = (
    """
    CREATE TABLE results (
        key TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, verdict TEXT NOT NULL, page BLOB, detail BLOB
    );
    CREATE TABLE standings (student TEXT PRIMARY KEY, standing TEXT NOT NULL);
    CREATE TABLE written (path TEXT PRIMARY KEY);
    """,
    """
    ALTER TABLE written ADD COLUMN checksum TEXT NOT NULL DEFAULT '';
    CREATE TABLE marks (file TEXT PRIMARY KEY, marks TEXT NOT NULL);
    CREATE TABLE history (time TEXT NOT NULL, file TEXT NOT NULL, revision TEXT NOT NULL);
    """,
)
"""A store's `user_version` is how many of these it has had. Add steps; never change one."""
LOCK, PREVIOUS_GRADES = ".lock", "grades.previous.csv"


class SavedScore(Struct, frozen=True):
    """A student in the last finished run."""

    score: float | None
    graded: float | None
    """This is the score before any mark or override."""
    cause: str
    inputs: dict[str, str]
    max_score: float | None = None
    """This is None in a store of version 1."""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def verdict(self, key: str) -> Verdict | None:
        """Returns None for a result that is missing or damaged, so that it is graded again."""
        if row := self._db.execute("SELECT verdict FROM results WHERE key = ?", (key,)).fetchone():
            with suppress(msgspec.DecodeError, zlib.error, TypeError):
                for stored in filter(None, self.pages(key)):
                    decode(stored)
                return msgspec.json.decode(row[0], type=Verdict)
        return None

    def pages(self, key: str) -> tuple[bytes, bytes]:
        """Returns the student's encoded Feedback, and the instructor's if there is one."""
        page, detail = self._db.execute("SELECT page, detail FROM results WHERE key = ?", (key,)).fetchone()
        return page, detail

    def save(self, key: str, fingerprint: str, graded: Graded) -> None:
        row = (key, fingerprint, msgspec.json.encode(graded.verdict).decode(), graded.page, graded.detail)
        self._db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)", row)

    def scores(self) -> dict[str, SavedScore]:
        rows = self._db.execute("SELECT student, standing FROM standings")
        return {student: msgspec.json.decode(standing, type=SavedScore) for student, standing in rows}

    def max_score(self) -> float | None:
        """Returns the maximum of the last finished run. A store of version 1 has it only in its results."""
        if row := self._db.execute("SELECT standing FROM standings").fetchone():
            oldest = self._db.execute("SELECT key FROM results ORDER BY rowid").fetchone()
            verdict = self.verdict(oldest[0]) if oldest else None
            return msgspec.json.decode(row[0], type=SavedScore).max_score or (verdict.max_score if verdict else None)
        return None

    def marks(self, file: str) -> list[Mark]:
        """Returns what this sheet held in the last run."""
        row = self._db.execute("SELECT marks FROM marks WHERE file = ?", (file,)).fetchone()
        return msgspec.json.decode(row[0], type=list[Mark]) if row else []

    def save_marks(self, file: str, marks: list[Mark], revisions: list[Revision]) -> None:
        now = datetime.now().astimezone().isoformat(" ", "seconds")
        with self._db:
            self._db.execute("BEGIN")
            self._db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (file, msgspec.json.encode(marks).decode()))
            rows = ((now, file, msgspec.json.encode(revision).decode()) for revision in revisions)
            self._db.executemany("INSERT INTO history VALUES (?, ?, ?)", rows)

    def history(self) -> list[tuple[str, str, Revision]]:
        rows = self._db.execute("SELECT time, file, revision FROM history ORDER BY rowid")
        return [(time, file, msgspec.json.decode(revision, type=Revision)) for time, file, revision in rows]

    def finish(self, scores: dict[str, SavedScore], fingerprint: str) -> None:
        rows = ((student, msgspec.json.encode(standing).decode()) for student, standing in scores.items())
        with self._db:
            self._db.execute("BEGIN")
            self._db.execute("DELETE FROM standings")
            self._db.executemany("INSERT INTO standings VALUES (?, ?)", rows)
            self._db.execute("DELETE FROM results WHERE fingerprint != ?", (fingerprint,))

    def written(self) -> dict[str, str]:
        """Returns the checksum of each file that was written. It is empty for one that may have been edited."""
        return dict(self._db.execute("SELECT path, checksum FROM written"))

    def mark_written(self, path: str, checksum: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO written VALUES (?, ?)", (path, checksum))

    def mark_removed(self, path: str) -> None:
        self._db.execute("DELETE FROM written WHERE path = ?", (path,))


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Opens the folder's store, and turns any failure to write in the folder, such as a full disk, into a message."""
    file = folder / STORE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder), closing(_migrated(file)) as connection:
            yield Store(connection)
    except (sqlite3.OperationalError, OSError) as error:
        if isinstance(error, sqlite3.Error) and (file.is_dir() or re.search("no such|already exists", str(error))):
            raise _damaged(file, error) from None
        if locked := open_elsewhere(error):
            raise locked from None
        message = _(
            "Cannot write {file}: {reason}. If the disk is full, make room. If something else is in the way or has "
            "the file open, move or close it: the same command then resumes."
        )
        where = getattr(error, "filename2", None) or getattr(error, "filename", None) or folder
        raise UsageError(message.format(file=where, reason=getattr(error, "strerror", None) or error)) from None
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise _damaged(file, error) from None


def _migrated(file: Path) -> sqlite3.Connection:
    last_run = file.stat().st_mtime_ns if file.exists() else 0
    with ExitStack() as on_error:
        connection = on_error.enter_context(closing(sqlite3.connect(file, isolation_level=None)))
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            message = _("{file} is from a newer version of `grade`. Upgrade, or change --out.")
            raise UsageError(message.format(file=file))
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        for number, step in enumerate(MIGRATIONS[version:], version + 1):
            connection.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")
        if version == 1:
            _adopt_unedited(Store(connection), file.parent, last_run)
        on_error.pop_all()
    return connection


def _adopt_unedited(store: Store, folder: Path, last_run: int) -> None:
    """Version 1 listed its files with no checksums. It wrote the store last, so a newer file has been edited."""
    for name in (*store.written(), PREVIOUS_GRADES):
        file = folder / to_disk(name)
        if (found := checksum_of(file)) and file.stat().st_mtime_ns <= last_run:
            store.mark_written(name, found)


def _damaged(file: Path, error: Exception) -> UsageError:
    message = _("{file} is damaged ({reason}). Delete it and run the same command again. Overrides and marks stay.")
    return UsageError(message.format(file=file, reason=error))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system and ends with its process, however that ends."""
    file = folder / LOCK
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(closing(sqlite3.connect(file, timeout=0.2, isolation_level=None)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                message = _("Another `grade batch` is running in {folder}. Wait for it, or change --out.")
                raise UsageError(message.format(folder=folder)) from None
            if isinstance(error, sqlite3.OperationalError) and not file.is_dir():
                raise
            raise _damaged(file, error) from None
        yield
