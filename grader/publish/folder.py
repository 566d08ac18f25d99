"""The output folder. A file is replaced or removed only if it is just as an earlier run wrote it; others are kept."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from grader.disk import checksum, checksum_of, safe_name, to_disk
from grader.feedback.text import visible
from grader.i18n import _
from grader.publish.ledger import PREVIOUS_GRADES, Store
from grader.records.fingerprint import digest

GRADES = "grades.csv"
SUBFOLDERS = FEEDBACK, INSTRUCTOR, SOURCES, REPLACED = ("feedback", "instructor", "sources", "replaced")


class Folder:
    def __init__(self, path: Path, store: Store) -> None:
        self.path, self._store = path, store
        self._ours = store.written()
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
        if GRADES in self._stale and self._unedited(GRADES):
            self._move(self._file(GRADES), PREVIOUS_GRADES)
        self._remove([name for name in self._stale if "/" not in name])

    def remove_stale(self) -> None:
        self._remove(list(self._stale))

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
        if self._ours.get(name) != new:
            self._store.mark_written(name, new)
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
        folder = next(each for each in folders if not each.exists())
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
            self._store.mark_removed(name)
            del self._ours[name]
            self._stale.discard(name)


def file_names(keys: Iterable[str]) -> dict[str, str]:
    """Returns a name on disk for each student, distinct even where letter case is ignored."""
    names, taken = {}, set()
    for key in keys:
        name = safe_name(key)
        names[key] = f"{name}-{digest(key)[:8]}" if name.casefold() in taken else name
        taken.add(name.casefold())
    return names
