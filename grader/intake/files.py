"""Finds the source files among what one student handed in, looking into folders, zips and notebooks."""

import io
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from unicodedata import normalize

from msgspec import Struct

from grader.assignment.notebooks import notebook_code
from grader.files import PROJECT_FILES, SOURCE_BYTES, is_clutter
from grader.i18n import _
from grader.intake.names import COPY_MARK, Origin
from grader.intake.text_box import PAGES
from grader.intake.tree import FileNode, InMemory, Unusable, open_zip
from grader.plugins.notebooks import NotebookCode
from grader.plugins.registry import Registry

FILES = 5_000
NESTING = 3
FOLDERS_DEEP = 30
PACKED_BYTES = 32 << 20
"""This limit is for one student's zips and notebooks together."""
EXPANDED_BYTES = 256 << 20
DOCUMENTS = (b"%PDF-", b"{\\rtf", b"PK\3\4")
"""A PDF, rich text and a Word file start with these bytes, whatever they were renamed to."""


class StudentFile(Struct, frozen=True):
    path: PurePosixPath
    """The path is as it was handed in."""
    name: str
    """The name ends in the suffix of the file's language."""
    data: bytes
    upload: int
    in_download: str
    """This is the path together with what the platform put before it."""
    problem: Unusable | None = None
    scratch_cells: tuple[str, ...] = ()
    written: dict[str, bytes] = {}
    """These are the files that a notebook's cells write."""

    @property
    def plain_name(self) -> str:
        """Returns the name without the number that a browser or Canvas adds to a repeated name."""
        file = PurePosixPath(self.name)
        return (re.sub(rf"(?:{re.escape(file.suffix)})?{COPY_MARK}$", "", file.stem) or file.stem) + file.suffix


def entries_of(files: Mapping[str, bytes]) -> list[tuple[Origin, FileNode]]:
    """Files by path, as what one student handed in."""
    return [(Origin("", "", file=path), InMemory(PurePosixPath(path).name, data)) for path, data in files.items()]


def without_txt(name: str, suffixes: Collection[str]) -> str:
    """Notepad saves maze.py as maze.py.txt."""
    found = re.fullmatch(rf"(.+(\.\w+)){COPY_MARK}\.txt", name, re.IGNORECASE) if len(name) < 256 else None
    return found[1] if found and found[2].lower() in (*suffixes, ".ipynb") else name


class StudentFiles:
    """The files of one student. Raises Unusable past a limit. A single file that cannot be read is only noted."""

    def __init__(
        self,
        entries: Iterable[tuple[Origin, FileNode]],
        registry: Registry,
        suffixes: Collection[str],
        graded: Collection[str] = (),
    ) -> None:
        self.sources: list[StudentFile] = []
        self.others: list[str] = []
        """The paths of the files that are not source files in a wanted language."""
        self.data: list[tuple[PurePosixPath, FileNode]] = []
        self.notebooks: list[tuple[PurePosixPath, bytes]] = []
        self.text_boxes: list[tuple[PurePosixPath, FileNode]] = []
        self.problems: list[Unusable] = []
        self._registry = registry
        self._suffixes, self._graded, self._seen, self._packed = suffixes, graded, 0, 0
        for origin, node in entries:
            self._upload, self._entry = origin.upload, PurePosixPath(normalize("NFC", node.name))
            self._text_box = PAGES.get(origin.platform)
            self._top = PurePosixPath(normalize("NFC", origin.file))
            self._visit(node, self._top, 0)

    def _visit(self, node: FileNode, path: PurePosixPath, nesting: int) -> None:
        self._seen += 1
        if self._seen > FILES or len(self.sources) > PROJECT_FILES or len(path.parts) > FOLDERS_DEEP:
            message = _("There are more than {files} files, {sources} source files or {depth} levels of folders.")
            raise Unusable("too-large", message.format(files=FILES, sources=PROJECT_FILES, depth=FOLDERS_DEEP))
        try:
            inside = self._open(node, path, nesting)
        except Unusable as problem:
            self.problems.append(problem)
            return
        for child in inside:
            if not is_clutter(child.name):
                self._visit(child, path / normalize("NFC", child.name), nesting + (not node.is_folder))

    def _open(self, node: FileNode, path: PurePosixPath, nesting: int) -> list[FileNode]:
        if node.is_folder:
            return node.children()
        file = PurePosixPath(without_txt(path.name, self._suffixes))
        suffix = file.suffix.lower()
        if suffix == ".zip":
            return self._unzip(node, path, nesting)
        if suffix == ".ipynb":
            found = notebook_code(data := self._read_packed(node), self._registry, self._graded)
            if not found:
                raise node.unreadable(_("it is not a Jupyter notebook"))
            self.notebooks.append((path.with_name(file.name), data))
            self._add(path, file.stem + found[0], found[1])
        elif suffix in self._suffixes:
            try:
                data, notebooks = node.read(SOURCE_BYTES), self._registry.language_of(file.name).notebooks
                # A PDF's first line would pass for a notebook's magic, and be made a comment.
                unusable = len(data) > SOURCE_BYTES or data.startswith(DOCUMENTS)
                code = NotebookCode(data) if unusable else notebooks.downloaded(data, self._graded)
                self._add(path, file.stem + suffix, code)
            except Unusable as problem:
                self._add(path, file.stem + suffix, NotebookCode(b""), problem)
        else:
            self.others.append(str(path))
            if str(path) == self._text_box:
                self.text_boxes.append((path, node))
            elif suffix not in self._registry.suffixes:
                self.data.append((path, node))
        return []

    def _add(self, path: PurePosixPath, name: str, code: NotebookCode, problem: Unusable | None = None) -> None:
        data = code.source
        if PurePosixPath(name).suffix not in self._suffixes:
            self.others.append(str(path))
            return
        if len(data) > SOURCE_BYTES:
            message = _("{file} is larger than the limit of {size} KB.").format(file=path, size=SOURCE_BYTES >> 10)
            data, problem = b"", Unusable("too-large", message)
        in_download = str(self._entry / path.relative_to(self._top))
        self.sources.append(
            StudentFile(path, name, data, self._upload, in_download, problem, code.left_out, code.files)
        )

    def _unzip(self, node: FileNode, path: PurePosixPath, nesting: int) -> list[FileNode]:
        if nesting >= NESTING:
            raise Unusable(
                "too-large", _("There are more than {count} levels of zips inside zips.").format(count=NESTING)
            )
        root, outside = open_zip(path.name, io.BytesIO(self._read_packed(node)), FILES, EXPANDED_BYTES)
        reasons = (_("{file}: its path leaves the zip").format(file=name) + "." for name in outside[:3])
        self.problems += [Unusable("unreadable", reason) for reason in reasons]
        return root.children()

    def _read_packed(self, node: FileNode) -> bytes:
        data = node.read(max(PACKED_BYTES - self._packed, 0))
        self._packed += len(data)
        if self._packed > PACKED_BYTES:
            message = _("{file} is larger than the limit of {size} KB.")
            raise Unusable("too-large", message.format(file=node.name, size=PACKED_BYTES >> 10))
        return data
