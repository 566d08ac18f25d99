"""Finds what belongs with a file that a student names: other files of the project, imports and data."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.submission import read_submission, read_work
from grader.files import DATA_BYTES, PROJECT_BYTES, PROJECT_FILES, is_built, is_clutter, read_source, too_large
from grader.model.project import Submission
from grader.plugins.registry import Registry

QUOTED_PATH = re.compile(rb"""["']((?:[\w -]+[/\\]{1,2})*\w[\w .-]*\.\w+)["']""")


class Wanted(Struct, frozen=True):
    """The files that an assignment takes. A course's site tells this to `grade submit --to`."""

    module: str = ""
    """The path, less its suffix, that a single file stands for."""
    others: tuple[str, ...] = ()
    """The paths that the cases need, whether or not the named file imports them."""

    @classmethod
    def of(cls, exercise: Exercise) -> "Wanted":
        if work := exercise.assignment.work:
            return cls(os.path.splitext(work[0])[0], work)
        words = set(re.findall(r"\w+", exercise.test_code))
        imported = [path for path in exercise.reference.files if PurePosixPath(path).stem in words]
        return cls(exercise.assignment.module_path(), tuple(imported))


def read_with_its_project(
    file: Path, registry: Registry, wanted: Wanted, graded: Collection[str] = (), tests: str = ""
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
    files.pop(work.main, None)
    files = _named_data(root, b"\n".join([work.source, *files.values()]), registry) | files
    if len(files) >= PROJECT_FILES or sum(map(len, files.values())) > PROJECT_BYTES:
        raise too_large()
    return replace(work, files=files)


def _named_data(root: Path, code: bytes, registry: Registry) -> dict[str, bytes]:
    """The data files in a folder whose paths stand in quotes in the code."""
    found = {}
    for quoted in set(QUOTED_PATH.findall(code)):
        path = re.sub(r"[/\\]+", "/", quoted.decode())
        is_data = not path.endswith(tuple(registry.suffixes)) and not is_built(path)
        with suppress(OSError):
            if is_data and not any(map(is_clutter, path.split("/"))) and (root / path).is_file():
                found[path] = read_source(root / path, DATA_BYTES)
    return found
