"""Gives each of a student's files its path inside the project, however they were packed or uploaded."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from grader.disk import safe_name
from grader.files import DATA_BYTES, PROJECT_BYTES, PROJECT_FILES, is_built, too_large
from grader.i18n import _
from grader.intake.files import DOCUMENTS, StudentFile, StudentFiles
from grader.intake.tree import Unusable
from grader.model.values import clipped

FOLDERS_DEEP = 11
LONGEST_NAME = 120
OWN_OUTPUT = ("-feedback.html", ".expected.json")

Placed = dict[str, StudentFile]


def find_work(
    work: Sequence[str], given: Collection[str], sources: Sequence[StudentFile], is_stub: Callable[[StudentFile], bool]
) -> Placed:
    """The student's file for each path of `work` that has one, in that order."""
    named: dict[str, list[StudentFile]] = {path: [] for path in work}
    by_name = defaultdict(list)
    for path in (*work, *given):
        by_name[PurePosixPath(path).name.casefold()].append(path)
    for file in sources:
        # Where several files of the project share its name, it is the one whose folders it has.
        paths = by_name[file.name.casefold()] or by_name[file.plain_name.casefold()]
        likeness = [_likeness(file, path) for path in paths]
        if paths and likeness.count(max(likeness)) == 1:
            named.get(paths[likeness.index(max(likeness))], []).append(file)
    # Of two copies of the project, such as the starting files and the answer, the fuller one counts.
    fullness: dict[PurePosixPath, set[str]] = {}
    for path, files in named.items():
        for file in files:
            fullness.setdefault(_prefixes(file.path, path)[0], set()).update([] if is_stub(file) else [path])

    def rank(file: StudentFile, path: str) -> tuple[int, ...]:
        source, target = _prefixes(file.path, path)
        is_exact = file.name == PurePosixPath(path).name
        return not is_stub(file), file.upload, -len(target.parts), len(fullness[source]), -len(source.parts), is_exact

    placed: Placed = {}
    for path, files in named.items():
        if files:
            best = max(rank(file, path) for file in files)
            tied = [file for file in files if rank(file, path) == best]
            if len({file.data for file in tied}) > 1:
                raise ambiguous(tied)
            placed[path] = tied[0]
    return placed


class RoomForData:
    """How many more bytes of data fit in a project with this code."""

    def __init__(self, code: Iterable[bytes]) -> None:
        self._code = b"\n".join(code)
        self.left = PROJECT_BYTES - len(self._code)

    @property
    def for_one_file(self) -> int:
        return min(self.left, DATA_BYTES)

    def is_used(self, name: str) -> bool:
        return is_named(name, self._code)


class ProjectLayout:
    """Where the other files go, now that those in `placed` have their paths: each keeps its place beside them."""

    def __init__(self, placed: Placed) -> None:
        self._placed = placed
        self._folders: dict[PurePosixPath, PurePosixPath] = {}
        for source, target in sorted((_prefixes(file.path, path) for path, file in placed.items()), key=_depth):
            self._folders.setdefault(source, target)

    def sources(self, handed_in: StudentFiles) -> tuple[Placed, Placed]:
        """The files inside the project, and by name those outside it. Of two uploads, the later one counts."""
        inside: Placed = {}
        outside: Placed = {}
        taken = {(file.path.parent, file.plain_name.casefold()) for file in self._placed.values()}
        for file in sorted(handed_in.sources, key=lambda file: (file.upload, file.name == file.plain_name)):
            if (file.path.parent, file.plain_name.casefold()) not in taken:
                path = self._path(file.path.with_name(file.plain_name))
                (inside if path else outside)[path or safe_name(file.plain_name, LONGEST_NAME)] = file
        return inside | self._placed, outside

    def with_data(self, code: Mapping[str, bytes], handed_in: StudentFiles) -> dict[str, bytes]:
        """Adds the data files that fit within the limits, those that the code names first."""
        files, room = dict(code), RoomForData(code.values())
        if room.left < 0:
            raise Unusable("too-large", str(too_large()))
        for source, node in sorted(handed_in.data, key=lambda pair: not room.is_used(pair[0].name)):
            path = self._path(source)
            if not path or path in files or is_built(path) or path.endswith(OWN_OUTPUT) or len(files) >= PROJECT_FILES:
                continue
            is_used, limit = room.is_used(source.name), room.for_one_file
            try:
                data = node.read(limit)
            except Unusable:
                if is_used:
                    raise
                continue
            if is_used and len(data) > limit:
                message = _("{file} is larger than the limit of {size} KB.")
                raise Unusable("too-large", message.format(file=source, size=limit >> 10))
            if is_used or (len(data) <= limit and not data.startswith(DOCUMENTS)):
                files[path] = data
                room.left -= len(data)
        return files

    def _path(self, file: PurePosixPath) -> str:
        """A file's path in the project. Empty for a file outside it."""
        source = next((folder for folder in file.parents if folder in self._folders), None)
        if source is None:
            return ""
        parts = (self._folders[source] / file.relative_to(source)).parts
        return "/".join(safe_name(part, LONGEST_NAME) for part in parts) if len(parts) <= FOLDERS_DEEP else ""


def is_named(name: str, code: bytes) -> bool:
    """Whether a text in quotes ends in a file's name. A comment that only speaks of the file does not count."""
    return any(f"{name}{quote}".encode(errors="replace") in code for quote in "'\"")


def writable(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files less each whose name a folder has too. A zip can hold both, and a disk cannot."""
    folders = {str(folder) for path in files for folder in PurePosixPath(path).parents}
    return {path: data for path, data in files.items() if path not in folders}


def ambiguous(files: Sequence[StudentFile]) -> Unusable:
    return Unusable("ambiguous", _("Cannot tell which file is the answer: {files}.").format(files=listed(files)))


def listed(files: Sequence[StudentFile], *beside: StudentFile) -> str:
    paths = [file.path for file in (*files, *beside)]
    return clipped(", ".join(file.in_download if paths.count(file.path) > 1 else str(file.path) for file in files), 300)


def _prefixes(file: PurePosixPath, path: str) -> tuple[PurePosixPath, PurePosixPath]:
    """The folders of a file and of its path in the project, less the end that they share."""
    source, target = file.parent, PurePosixPath(path).parent
    while target.name and source.name == target.name:
        source, target = source.parent, target.parent
    return source, target


def _likeness(file: StudentFile, path: str) -> tuple[bool, int]:
    """Whether the file lies at the whole path, and how many of the path's folders it lies in."""
    rest = len(_prefixes(file.path, path)[1].parts)
    return not rest, path.count("/") - rest


def _depth(prefixes: tuple[PurePosixPath, PurePosixPath]) -> int:
    return len(prefixes[1].parts)
