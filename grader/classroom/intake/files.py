"""Finds the source files among what one student handed in, looking into folders, zips and notebooks."""

import io
import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from unicodedata import normalize

import msgspec
from msgspec import Struct

from grader.classroom.intake.names import Origin
from grader.classroom.intake.tree import Node, Unusable, open_zip
from grader.i18n import _
from grader.submission import SOURCE_BYTES

FILES = 5_000
SOURCE_FILES = 200
NESTING = 3
FOLDERS_DEEP = 30
PACKED_BYTES = 32 << 20
"""For one student's zips and notebooks together."""
EXPANDED_BYTES = 256 << 20
CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "venv", "thumbs.db", "desktop.ini"}
COPY_MARK = r"(?:-[0-9]+| ?\([0-9]+\))*"
MAGIC = re.compile(r"^([ \t]*)(?=%%?[A-Za-z]|![^=])", re.MULTILINE)
OTHER_LANGUAGE_CELL = re.compile(r"%%(?!time|capture|writefile|prun)")


class SourceFile(Struct, frozen=True):
    path: PurePosixPath
    """As handed in."""
    name: str
    """With the suffix of its language."""
    data: bytes
    upload: int = 0
    problem: Unusable | None = None

    @property
    def plain_name(self) -> str:
        """Without the number that a browser or Canvas adds to a repeated name."""
        file = PurePosixPath(self.name)
        return (re.sub(rf"(?:{re.escape(file.suffix)})?{COPY_MARK}$", "", file.stem) or file.stem) + file.suffix


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def without_txt(name: str, suffixes: Collection[str]) -> str:
    """Notepad saves maze.py as maze.py.txt."""
    found = re.fullmatch(rf"(.+(\.\w+)){COPY_MARK}\.txt", name, re.IGNORECASE) if len(name) < 256 else None
    return found[1] if found and found[2].lower() in (*suffixes, ".ipynb") else name


class Handin:
    """Raises Unusable past a limit. A single file that cannot be read is only noted."""

    def __init__(self, entries: Iterable[tuple[Origin, Node]], suffixes: Collection[str]) -> None:
        self.sources: list[SourceFile] = []
        self.others: list[str] = []
        self.problems: list[Unusable] = []
        self._suffixes, self._seen, self._packed = suffixes, 0, 0
        for origin, node in entries:
            self._visit(node, PurePosixPath(normalize("NFC", origin.file)), origin.upload, 0)

    def _visit(self, node: Node, path: PurePosixPath, upload: int, nesting: int) -> None:
        self._seen += 1
        if self._seen > FILES or len(self.sources) > SOURCE_FILES or len(path.parts) > FOLDERS_DEEP:
            message = _("Past the limit of {files} files, {sources} source files or {depth} levels of folders.")
            raise Unusable("too-large", message.format(files=FILES, sources=SOURCE_FILES, depth=FOLDERS_DEEP))
        try:
            inside = self._open(node, path, upload, nesting)
        except Unusable as problem:
            self.problems.append(problem)
            return
        for child in inside:
            if not is_clutter(child.name):
                self._visit(child, path / normalize("NFC", child.name), upload, nesting + (not node.is_folder))

    def _open(self, node: Node, path: PurePosixPath, upload: int, nesting: int) -> list[Node]:
        if node.is_folder:
            return node.children()
        file = PurePosixPath(without_txt(path.name, self._suffixes))
        suffix = file.suffix.lower()
        if suffix == ".zip":
            return self._unzip(node, path, nesting)
        if suffix == ".ipynb":
            suffix, code = notebook_code(self._read_packed(node), node)
            self._add(path, file.stem + suffix, code, upload)
        elif suffix in self._suffixes:
            try:
                self._add(path, file.stem + suffix, node.read(SOURCE_BYTES), upload)
            except Unusable as problem:
                self.sources.append(SourceFile(path, file.stem + suffix, b"", upload, problem))
        else:
            self.others.append(str(path))
        return []

    def _add(self, path: PurePosixPath, name: str, data: bytes, upload: int) -> None:
        if PurePosixPath(name).suffix not in self._suffixes:
            self.others.append(str(path))
        elif len(data) > SOURCE_BYTES:
            message = _("{file} is larger than the limit of {size} KB.").format(file=path, size=SOURCE_BYTES >> 10)
            self.sources.append(SourceFile(path, name, b"", upload, Unusable("too-large", message)))
        else:
            self.sources.append(SourceFile(path, name, data, upload))

    def _unzip(self, node: Node, path: PurePosixPath, nesting: int) -> list[Node]:
        if nesting >= NESTING:
            raise Unusable("too-large", _("Zips are nested more than {count} deep.").format(count=NESTING))
        root, outside = open_zip(path.name, io.BytesIO(self._read_packed(node)), FILES, EXPANDED_BYTES)
        reasons = (_("{file}: its path leaves the zip").format(file=name) + "." for name in outside[:3])
        self.problems += [Unusable("unreadable", reason) for reason in reasons]
        return root.children()

    def _read_packed(self, node: Node) -> bytes:
        data = node.read(max(PACKED_BYTES - self._packed, 0))
        self._packed += len(data)
        if self._packed > PACKED_BYTES:
            message = _("{file} is larger than the limit of {size} KB.")
            raise Unusable("too-large", message.format(file=node.name, size=PACKED_BYTES >> 10))
        return data


class _Cell(Struct, gc=False):
    cell_type: str
    source: str | tuple[str, ...] = ""


class _LanguageInfo(Struct, frozen=True):
    file_extension: str = ".py"


class _Metadata(Struct, frozen=True):
    language_info: _LanguageInfo = _LanguageInfo()


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata = _Metadata()


def notebook_code(data: bytes, node: Node) -> tuple[str, bytes]:
    """The suffix of a notebook's language, and its code cells with Jupyter's own commands disabled."""
    try:
        notebook = msgspec.json.decode(data.decode("utf-8-sig"), type=_Notebook)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise node.unreadable(_("it is not a Jupyter notebook")) from None
    cells = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    code = "\n\n".join(cell for cell in cells if not OTHER_LANGUAGE_CELL.match(cell))
    return notebook.metadata.language_info.file_extension, (MAGIC.sub(r"\1pass  # ", code) + "\n").encode()
