"""Finds what belongs with a file that a student names: other files of the project, imports and data."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.copies import own_names
from grader.assignment.exercise import Exercise
from grader.assignment.mentions import is_imported
from grader.assignment.submission import read_submission, read_work
from grader.errors import AssignmentError, UsageError
from grader.files import DATA_BYTES, PROJECT_BYTES, PROJECT_FILES, is_built, is_clutter, read_source, too_large
from grader.model.project import Submission
from grader.plugins.registry import Registry

FOLDERS_DEEP = 10
QUOTED_NAME = re.compile(r"""(?<=["'/\\])[^"'/\\\n]{1,120}(?=["'/\\])""")
"""The name of a file or a folder, alone in quotes or as a part of a path."""


class ExpectedFiles(Struct, frozen=True):
    """The files that an assignment takes. A course's site tells this to `grade submit --to`."""

    module: str = ""
    """The path, less its suffix, that a single file stands for."""
    others: tuple[str, ...] = ()
    """The paths that the cases need, whether or not the named file imports them."""

    @classmethod
    def of(cls, exercise: Exercise, source: bytes = b"") -> "ExpectedFiles":
        """The files that an exercise takes, given the source of the file that the student names."""
        if work := exercise.assignment.work:
            return cls(os.path.splitext(place_of(exercise, source))[0], work)
        words = set(re.findall(r"\w+", exercise.test_code))
        imported = [path for path in exercise.reference.files if PurePosixPath(path).stem in words]
        return cls(exercise.assignment.module_path(), tuple(imported))


def place_of(exercise: Exercise, source: bytes) -> str:
    """The path in `work` of a file with another name: the program's start, or the first file whose names it has."""
    assignment, language = exercise.assignment, exercise.language
    if assignment.main in assignment.work:
        return assignment.main
    with suppress(UsageError, AssignmentError):  # starting files that cannot be handed out stop no grading
        stubs = exercise.starting_files(language) if len(assignment.work) > 1 else {}
        for path in assignment.work:
            if path.endswith(language.suffixes) and own_names(stubs.get(path, b""), language) & own_names(
                source, language
            ):
                return path
    return assignment.work[0]


def read_with_its_project(
    file: Path, registry: Registry, wanted: ExpectedFiles, graded: Collection[str] = (), tests: str = ""
) -> Submission:
    """Reads a student's file, with the files near it that it or the assignment needs."""
    named = [path for path in wanted.others if PurePosixPath(path).stem.casefold() == file.stem.casefold()]
    place = max(named, key=lambda path: file.absolute().match(path), default=wanted.module)
    work = read_work(file, registry, graded, tests, place)
    files, language = dict(work.files), registry.language_of(work.name)
    folder, package = Path(os.path.abspath(file)).parent, PurePosixPath(work.main).parent.parts
    root = folder.parents[len(package) - 1] if package and folder.parts[-len(package) :] == package else folder
    own_path = os.path.splitext(place)[0] + Path(work.name).suffix
    for path in (path for path in wanted.others if path != own_path):
        found = next(filter(os.path.isfile, (root / path, folder / PurePosixPath(path).name)), None)
        if not found or found.samefile(file):
            continue
        if path.endswith(language.suffixes):
            files = read_submission(found, language, module=path).project | files
        elif not path.endswith(tuple(registry.suffixes)):
            files[path] = read_source(found, DATA_BYTES)
    work = replace(work, path=own_path) if own_path in wanted.others else work
    code = "\n".join(map(language.text, [work.source, *files.values()]))
    names = set(QUOTED_NAME.findall(normalize("NFC", code)))
    for start in dict.fromkeys([root, folder]):
        for found in _named_files(start, names, language.suffixes):
            path = normalize("NFC", found.relative_to(root).as_posix())
            if not path.endswith(tuple(registry.suffixes)):
                files.setdefault(path, read_source(found, DATA_BYTES))
            elif path.endswith(language.suffixes) and found.parent != start and is_imported(path, code):
                files = read_submission(found, language, module=path).project | files
    files.pop(work.main, None)
    if len(files) >= PROJECT_FILES or sum(map(len, files.values())) > PROJECT_BYTES:
        raise too_large()
    return replace(work, files=files)


def _named_files(folder: Path, names: Collection[str], suffixes: Collection[str], depth: int = 0) -> Iterator[Path]:
    """The files that have one of the names, in folders that have one too, and the source files of such folders."""
    with suppress(OSError):
        for entry in sorted(folder.iterdir()) if names and depth <= FOLDERS_DEEP else ():
            is_named = normalize("NFC", entry.name) in names
            if is_clutter(entry.name) or is_built(entry.name):
                continue
            if is_named and entry.is_dir():
                yield from _named_files(entry, names, suffixes, depth + 1)
            elif entry.suffix and entry.is_file() and (is_named or (depth and entry.suffix in suffixes)):
                yield entry
