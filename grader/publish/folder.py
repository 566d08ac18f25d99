"""The output folder. A file is replaced or removed only if it is just as an earlier run wrote it; others are kept."""

import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from grader.disk import checksum, checksum_of, safe_name, to_disk
from grader.errors import UsageError
from grader.feedback.text import visible
from grader.files import open_elsewhere
from grader.i18n import _
from grader.records import snapshots
from grader.records.database import Store
from grader.records.earlier import damaged
from grader.records.facts import FolderState, SavedScore
from grader.records.fingerprint import digest

GRADES, PREVIOUS_GRADES, DASHBOARD, LOCK = "grades.csv", "grades.previous.csv", "index.html", ".lock"
SUBFOLDERS = FEEDBACK, INSTRUCTOR, SOURCES, REPLACED = ("feedback", "instructor", "sources", "replaced")


class OutputFolder:
    def __init__(self, path: Path, state: FolderState, store: Store, key: str) -> None:
        """The store keeps the folder's `state` under `key`."""
        self.path, self.state, self._store, self._key = path, state, store, key
        self._ours = state.written
        self._stale = self._ours.keys() - {PREVIOUS_GRADES}
        self.replaced: list[str] = []
        """Each entry says where a copy was kept of a file that staff had made or edited."""

    def write(self, name: str, data: bytes) -> None:
        new = checksum(data)
        if not self._create(name, data) and checksum_of(self._file(name)) != new:
            self._make_room(name).write_bytes(data)
        self._record(name, new)

    @contextmanager
    def whole(self, name: str) -> Iterator[IO[bytes]]:
        """Writes a file all at once, since half of a gradebook would look like all of it."""
        partial = self._file(f".{name}.part")
        try:
            with partial.open("wb") as stream:
                yield stream
            self._move(partial, name)
        finally:
            partial.unlink(missing_ok=True)

    def withdraw_gradebooks(self) -> None:
        """Removes the gradebooks, so that a regrade that is interrupted leaves no old grades that look current."""
        if GRADES in self._stale and self._unedited(GRADES) and not self.state.unfinished:
            self._move(self._file(GRADES), PREVIOUS_GRADES)
        self._remove([name for name in self._stale if "/" not in name])
        self.save()

    def pause(self) -> None:
        """Notes that the gradebooks are there, but not yet the hints or the pages."""
        self.state.unfinished = True
        self.save()

    def finish(self, scores: dict[str, SavedScore]) -> None:
        """Removes what an earlier run wrote and this one did not."""
        self._remove(list(self._stale))
        self.state.scores, self.state.unfinished = scores, False
        self.save()

    def save(self) -> None:
        """A file that a kill keeps out of the state counts as edited later, unless it is written just the same."""
        with self._store.writing() as db:
            snapshots.save_folder(db, self._key, self.state)

    def _create(self, name: str, data: bytes) -> bool:
        """The quick way, for a new file in a folder that is there."""
        file = os.path.join(self.path, to_disk(name))
        if os.path.lexists(file) or not os.path.isdir(os.path.dirname(file)):
            return False
        with open(file, "wb") as stream:
            stream.write(data)
        return True

    def _file(self, name: str) -> Path:
        return self.path / to_disk(name)

    def _unedited(self, name: str) -> bool:
        return checksum_of(self._file(name)) == self._ours.get(name, "")

    def _move(self, file: Path, name: str) -> None:
        new = checksum(file.read_bytes())
        file.replace(self._file(name) if checksum_of(self._file(name)) == new else self._make_room(name))
        self._record(name, new)

    def _record(self, name: str, new: str) -> None:
        self._ours[name] = new
        self._stale.discard(name)

    def _make_room(self, name: str) -> Path:
        file = self._file(name)
        for parent in map(str, list(PurePosixPath(name).parents)[:-1]):
            if not self._file(parent).is_dir():
                self._keep(parent)
        if not self._unedited(name):
            self._keep(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def _keep(self, name: str) -> None:
        if os.path.lexists(self._file(name)):
            copy = self._copies / to_disk(name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            self._file(name).rename(copy)
            self.replaced.append(f"{name} -> {copy}")

    @cached_property
    def _copies(self) -> Path:
        """Makes a new folder for this run's copies.

        It is announced at once, since the run may never reach its summary.
        """
        folders = (self.path / REPLACED / f"{time.strftime('%Y-%m-%d')}-{number}" for number in count(1))
        folder = next(folder for folder in folders if not folder.exists())
        folder.mkdir(parents=True)
        message = _("Files that you made or edited are about to be replaced. A copy of each is in {folder}.")
        print(visible(message.format(folder=folder)), file=sys.stderr)
        return folder

    def _remove(self, names: list[str]) -> None:
        for name in names:
            if self._unedited(name):
                self._file(name).unlink()
            else:
                self._keep(name)
            with suppress(OSError):  # not empty
                for parent in list(PurePosixPath(name).parents)[:-1]:
                    self._file(str(parent)).rmdir()
            del self._ours[name]
            self._stale.discard(name)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keeps other runs out of the folder, and turns any failure to write in it, such as a full disk, into a message."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder / LOCK):
            yield
    except (sqlite3.OperationalError, OSError) as error:
        if locked := open_elsewhere(error):
            raise locked from None
        message = _(
            "Cannot write {file}: {reason}. If the disk is full, make room. If something else is in the way or has "
            "the file open, move or close it: the same command then resumes."
        )
        where = getattr(error, "filename2", None) or getattr(error, "filename", None) or folder
        raise UsageError(message.format(file=where, reason=getattr(error, "strerror", None) or error)) from None


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    """SQLite's lock works on every system and ends with its process, however that ends."""
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(closing(sqlite3.connect(file, timeout=0.2, isolation_level=None)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                message = _("Another `grade batch` is running in {folder}. Wait for it, or change --out.")
                raise UsageError(message.format(folder=file.parent)) from None
            if isinstance(error, sqlite3.OperationalError) and not file.is_dir():
                raise
            raise damaged(file, error) from None
        yield


def file_names(keys: Iterable[str]) -> dict[str, str]:
    """Returns a name on disk for each student, distinct even where letter case is ignored."""
    names, taken = {}, set()
    for key in keys:
        name = safe_name(key)
        names[key] = f"{name}-{digest(key)[:8]}" if name.casefold() in taken else name
        taken.add(name.casefold())
    return names
