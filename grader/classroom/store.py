"""The SQLite file that makes a run resumable. Each result is committed as it arrives."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.classroom.records import STORE, Graded, Verdict
from grader.errors import UsageError

SCHEMA_VERSION = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE results (key TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, verdict TEXT NOT NULL, page BLOB, detail BLOB);
CREATE TABLE standings (student TEXT PRIMARY KEY, standing TEXT NOT NULL);
CREATE TABLE written (path TEXT PRIMARY KEY);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
LOCK = ".lock"


class Standing(Struct, frozen=True):
    """A student in the last finished run."""

    score: float | None
    graded: float | None
    """The score before any override."""
    cause: str
    inputs: dict[str, str]


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def verdict(self, key: str) -> Verdict | None:
        row = self._db.execute("SELECT verdict FROM results WHERE key = ?", (key,)).fetchone()
        return msgspec.json.decode(row[0], type=Verdict) if row else None

    def pages(self, key: str) -> tuple[bytes, bytes]:
        """The student's, and the instructor's if there is one."""
        page, detail = self._db.execute("SELECT page, detail FROM results WHERE key = ?", (key,)).fetchone()
        return zlib.decompress(page), detail and zlib.decompress(detail)

    def save(self, key: str, fingerprint: str, graded: Graded) -> None:
        row = (key, fingerprint, msgspec.json.encode(graded.verdict).decode(), graded.page, graded.detail)
        self._db.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)", row)

    def standings(self) -> dict[str, Standing]:
        rows = self._db.execute("SELECT student, standing FROM standings")
        return {student: msgspec.json.decode(standing, type=Standing) for student, standing in rows}

    def finish(self, standings: dict[str, Standing], fingerprint: str) -> None:
        rows = ((student, msgspec.json.encode(standing).decode()) for student, standing in standings.items())
        with self._db:
            self._db.execute("BEGIN")
            self._db.execute("DELETE FROM standings")
            self._db.executemany("INSERT INTO standings VALUES (?, ?)", rows)
            self._db.execute("DELETE FROM results WHERE fingerprint != ?", (fingerprint,))

    def written(self) -> set[str]:
        return {path for (path,) in self._db.execute("SELECT path FROM written")}

    def mark_written(self, path: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO written VALUES (?)", (path,))

    def mark_removed(self, path: str) -> None:
        self._db.execute("DELETE FROM written WHERE path = ?", (path,))


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Also turns any failure to write in the folder, such as a full disk, into a message."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder), closing(sqlite3.connect(folder / STORE, isolation_level=None)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise UsageError(f"{folder / STORE} is from a newer version of `grade`. Upgrade, or change --out.")
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            if not version:
                connection.executescript(SCHEMA)
            yield Store(connection)
    except (sqlite3.OperationalError, OSError) as error:
        why = getattr(error, "strerror", None) or error
        advice = "If the disk is full, make room: the same command then resumes."
        raise UsageError(f"Cannot write {getattr(error, 'filename', None) or folder}: {why}. {advice}") from None
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise UsageError(f"{folder / STORE} is damaged ({error}). Delete it to grade afresh; overrides stay.") from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system and ends with its process, however that ends."""
    with closing(sqlite3.connect(folder / LOCK, timeout=0.2, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            raise UsageError(f"Another `grade batch` is running in {folder}. Wait for it, or change --out.") from None
        yield
