"""A folder or a zip as one kind of tree. Nothing is unpacked to disk and no link is followed."""

import errno
import io
import os
import stat
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.decoding import decode_text
from grader.disk import from_disk
from grader.errors import UsageError
from grader.i18n import _
from grader.intake.people import FAULT

ENTRIES = 100_000
EXPANDED_BYTES = 8 << 30
INDEX_BYTES_PER_ENTRY = 200
NAME_PARTS = 50
NAME_ENDS = 300
UTF8_NAME, ENCRYPTED = 0x800, 0x1
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, NotImplementedError)
MACHINE_ERRORS = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO)


class Unusable(Exception):
    """One student's work cannot be graded. `cause` is a code for the gradebook."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause
        self.documents: dict[str, bytes] = {}
        """The written answers, which a marker can still read."""


class FileNode(ABC):
    name: str
    is_folder: bool

    @abstractmethod
    def children(self) -> "list[FileNode]":
        """Returns the children in the order of their names."""

    @abstractmethod
    def read(self, limit: int) -> bytes:
        """Reads at most one byte more than the limit, so that the caller can tell that a file is too large."""

    def unreadable(self, why: object) -> Unusable:
        return Unusable("unreadable", _("Cannot read {file}: {reason}.").format(file=self.name, reason=why))


class OnDisk(FileNode):
    def __init__(self, path: str, *, is_folder: bool) -> None:
        self.path, self.is_folder = path, is_folder
        self.name = from_disk(os.path.basename(path))

    def children(self) -> list[FileNode]:
        try:
            with os.scandir(self.path) as entries:
                found: list[FileNode] = [
                    OnDisk(entry.path, is_folder=entry.is_dir(follow_symlinks=False)) for entry in entries
                ]
        except OSError as error:
            raise self._failed(error) from None
        return sorted(found, key=lambda node: node.name)

    def read(self, limit: int) -> bytes:
        try:
            if not stat.S_ISREG(os.lstat(self.path).st_mode):
                raise self.unreadable(_("it is a link, not a file"))
            with open(self.path, "rb") as stream:
                return stream.read(limit + 1)
        except OSError as error:
            raise self._failed(error) from None

    def _failed(self, error: OSError) -> Unusable:
        problem = self.unreadable(error.strerror)
        return Unusable(FAULT, str(problem)) if error.errno in MACHINE_ERRORS else problem


class InMemory(FileNode):
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.is_folder, self._data = name, False, data

    def children(self) -> list[FileNode]:
        return []

    def read(self, limit: int) -> bytes:
        return self._data[: limit + 1]


class InZip(FileNode):
    def __init__(self, name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo | None = None) -> None:
        self.name, self.is_folder = name, member is None
        self._archive, self._member = archive, member
        self._folders: dict[str, InZip] = {}
        self._files: list[FileNode] = []

    def add(self, parts: list[str], member: zipfile.ZipInfo, *, is_folder: bool) -> None:
        folder = self
        for part in parts if is_folder else parts[:-1]:
            folder = folder._folders.setdefault(part, InZip(part, self._archive))
        if not is_folder:
            folder._files.append(InZip(parts[-1], self._archive, member))

    def children(self) -> list[FileNode]:
        return sorted([*self._folders.values(), *self._files], key=lambda node: node.name)

    def read(self, limit: int) -> bytes:
        assert self._member
        if stat.S_ISLNK(self._member.external_attr >> 16):
            raise self.unreadable(_("it is a link, not a file"))
        # Only these two methods can be stopped at a size.
        if self._member.flag_bits & ENCRYPTED or self._member.compress_type not in (0, zipfile.ZIP_DEFLATED):
            raise self.unreadable(_("its zip has a password or an unusual compression"))
        try:
            with self._archive.open(self._member) as stream:
                return stream.read(limit + 1)
        except DAMAGE:
            raise self.unreadable(_("the zip is damaged")) from None


class _SmallIndex(io.BufferedReader):
    """Refuses a zip with a vast index.

    zipfile takes a zip's index in one read, so a vast one can be refused before it is parsed.
    """

    entries = 0

    def read(self, size: int | None = -1) -> bytes:
        if self.entries and size and size > self.entries * INDEX_BYTES_PER_ENTRY:
            raise MemoryError
        return super().read(size)


def open_zip(
    name: str, stream: io.FileIO | io.BytesIO, entries: int, expanded_bytes: int
) -> tuple[FileNode, list[str]]:
    """Returns the zip as a folder, and the names in it that point outside it."""
    too_many = Unusable("too-large", _("{file} holds more than {count} files.").format(file=name, count=entries))
    guarded = _SmallIndex(stream)
    guarded.entries = entries
    try:
        archive = zipfile.ZipFile(guarded)
    except MemoryError:
        raise too_many from None
    except DAMAGE:
        message = _("Cannot read {file}: {reason}.").format(file=name, reason=_("the zip is damaged"))
        raise Unusable("unreadable", message) from None
    guarded.entries = 0
    members = archive.infolist()
    if len(members) > entries:
        raise too_many
    if sum(member.file_size for member in members) > expanded_bytes:
        message = _("{file} unpacks to more than {size} MB.").format(file=name, size=expanded_bytes >> 20)
        raise Unusable("too-large", message)
    root, outside, folders = InZip(name, archive), [], 0
    for member, path in zip(members, _names(members), strict=True):
        path = path.replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if ".." in parts or path.startswith("/") or path[1:3] == ":/":
            if parts:
                outside.append(path[:NAME_ENDS])
        elif parts:
            # A zip allows names far longer than any disk does.
            parts = [part[:NAME_ENDS] + part[NAME_ENDS:][-NAME_ENDS:] for part in parts[:-1][:NAME_PARTS] + parts[-1:]]
            root.add(parts, member, is_folder=path.endswith("/"))
            folders += len(parts)
        if folders > entries * 10:
            raise too_many
    return root, outside


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """macOS and Windows write names in their own encodings and do not say which."""
    unmarked = [
        member.filename
        for member in members
        if not (member.flag_bits & UTF8_NAME or member.filename.isascii()) and member.filename == member.orig_filename
    ]
    raw = "\0".join(unmarked).encode("cp437")
    text = decode_text(raw, "cp949", "cp850") or "\0".join(unmarked)
    proper = dict(zip(unmarked, text.split("\0"), strict=False))
    return [proper.get(member.filename, member.filename) for member in members]


@contextmanager
def opened(source: Path) -> Iterator[tuple[FileNode, list[str]]]:
    """Opens the instructor's folder or zip."""
    if source.is_dir():
        yield OnDisk(str(source), is_folder=True), []
        return
    try:
        stream = source.open("rb", buffering=0)
    except OSError as error:
        raise UsageError(_("Cannot read {file}: {reason}.").format(file=source, reason=error.strerror)) from None
    with stream:
        if source.suffix.lower() != ".zip" and not zipfile.is_zipfile(stream):
            message = _("{source} is neither a folder nor a zip. `grade submit` grades a single file.")
            raise UsageError(message.format(source=source))
        try:
            root, outside = open_zip(from_disk(source.name), stream, ENTRIES, EXPANDED_BYTES)
        except Unusable as error:
            raise UsageError(str(error)) from None
        yield root, outside
