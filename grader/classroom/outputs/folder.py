"""The output folder. It removes only files that an earlier run wrote."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from grader.classroom.disk import safe_name, to_disk
from grader.classroom.fingerprint import digest
from grader.classroom.store import Store

GRADES, PREVIOUS_GRADES = "grades.csv", "grades.previous.csv"
SUBFOLDERS = FEEDBACK, INSTRUCTOR, SOURCES = ("feedback", "instructor", "sources")


class Folder:
    def __init__(self, path: Path, store: Store) -> None:
        self.path, self._store = path, store
        self._stale = store.written()

    def write(self, name: str, data: bytes) -> None:
        self._claim(name).write_bytes(data)

    @contextmanager
    def whole(self, name: str) -> Iterator[IO[bytes]]:
        """For a gradebook, half of which would look like all of it."""
        file = self._claim(name)
        partial = file.with_name(f".{file.name}.part")
        try:
            with partial.open("wb") as stream:
                yield stream
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)

    def withdraw_gradebooks(self) -> None:
        """So that a regrade that is interrupted leaves no old grades that look current."""
        if GRADES in self._stale and (self.path / GRADES).exists():
            (self.path / GRADES).replace(self.path / PREVIOUS_GRADES)
        self._remove([name for name in self._stale if "/" not in name])

    def remove_stale(self) -> None:
        self._remove(list(self._stale))

    def _claim(self, name: str) -> Path:
        file = self.path / to_disk(name)
        if name not in self._stale:
            self._store.mark_written(name)
        self._stale.discard(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def _remove(self, names: list[str]) -> None:
        for name in names:
            (self.path / to_disk(name)).unlink(missing_ok=True)
            with suppress(OSError):  # not empty
                for parent in list(PurePosixPath(name).parents)[:-1]:
                    (self.path / to_disk(str(parent))).rmdir()
            self._store.mark_removed(name)
            self._stale.discard(name)


def file_names(keys: Iterable[str]) -> dict[str, str]:
    """A name on disk for each student, distinct even where letter case is ignored."""
    names, taken = {}, set()
    for key in keys:
        name = safe_name(key)
        names[key] = f"{name}-{digest(key)[:8]}" if name.casefold() in taken else name
        taken.add(name.casefold())
    return names
