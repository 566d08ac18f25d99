"""The work that a student names on the command line: several files, a folder or a zip."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from grader.assignment.beside import ExpectedFiles, read_with_its_project
from grader.assignment.exercise import Exercise
from grader.assignment.notebooks import read_notebook
from grader.errors import UsageError
from grader.files import DATA_BYTES, SOURCE_BYTES, project_files, read_source
from grader.i18n import _
from grader.intake.choosing import Chooser
from grader.intake.documents import SUFFIXES as REPORTS
from grader.intake.files import PACKED_BYTES, entries_of
from grader.intake.layout import OWN_OUTPUT, RoomForData
from grader.intake.tree import Unusable
from grader.model.cells import is_notebook
from grader.model.project import Submission
from grader.plugins.registry import Registry


def chosen(exercise: Exercise, paths: Sequence[Path]) -> tuple[Submission, list[str]]:
    """The submission among these paths, with notes on what was passed over."""
    root, files = read_paths(paths, exercise.registry, ExpectedFiles.of(exercise))
    try:
        submission, main, notes = Chooser(exercise).choose(entries_of(files))
    except Unusable as problem:
        advice = _("Name only the files of your answer.") if problem.cause in ("ambiguous", "too-large") else ""
        raise UsageError(f"{problem} {advice}".strip()) from None
    name = (root / main).with_suffix(Path(submission.name).suffix)
    name = name.relative_to(Path.cwd()) if name.is_relative_to(Path.cwd()) else name
    return replace(submission, name=str(name), path=submission.main), notes


def read_paths(paths: Sequence[Path], registry: Registry, wanted: ExpectedFiles) -> tuple[Path, dict[str, bytes]]:
    """A folder that holds all that the paths bring, and those files by their paths in it."""
    named: dict[Path, bytes] = {}
    beside: dict[Path, bytes] = {}
    for path in paths:
        if path.is_dir():
            named |= _folder(path, registry)
            continue
        named[path] = _read(path, registry)
        if path.suffix.lower() in registry.suffixes:
            work = read_with_its_project(path, registry, ExpectedFiles(others=wanted.others))
            package = PurePosixPath(work.main).parent
            beside |= {path.parent / os.path.relpath(other, package): data for other, data in work.files.items()}
    files = {Path(os.path.abspath(file)): data for file, data in (*beside.items(), *named.items())}
    folders = [Path(os.path.abspath(path)) for path in paths if path.is_dir()]
    root = Path(os.path.commonpath([*folders, *(file.parent for file in files)]))
    return root, {file.relative_to(root).as_posix(): data for file, data in files.items()}


def _folder(folder: Path, registry: Registry) -> dict[Path, bytes]:
    """Reads a folder's code and data. A zip is opened only where there is no code, since it is often an older copy."""
    found = [folder / path for path in project_files(folder) if not path.endswith(OWN_OUTPUT)]
    found = [file for file in found if file.is_file()]
    code = [file for file in found if file.suffix.lower() in registry.suffixes or is_notebook(file.name)]
    zips = [file for file in found if file.suffix.lower() == ".zip"]
    files = {file: _read_anyway(file, registry) if code else _read(file, registry) for file in code or zips}
    room = RoomForData(files.values())
    for file in sorted(set(found).difference(code, zips), key=lambda file: (not room.is_used(file.name), file)):
        is_report = file.suffix.lower() in REPORTS and file.stat().st_size <= room.left
        if is_report or room.is_used(file.name) or file.stat().st_size <= room.for_one_file:
            files[file] = _read(file, registry)
            room.left -= len(files[file])
    return files


def _read_anyway(file: Path, registry: Registry) -> bytes:
    """Reads a file or, if it is too large or no notebook, enough to show that.

    The fault matters only if the work needs the file.
    """
    try:
        return _read(file, registry)
    except UsageError:
        with suppress(OSError), file.open("rb") as stream:
            return stream.read(SOURCE_BYTES + 1)
        raise


def _read(file: Path, registry: Registry) -> bytes:
    if is_notebook(file.name):
        return read_notebook(file)
    if file.suffix.lower() in registry.suffixes:
        return read_source(file)
    return read_source(file, PACKED_BYTES if file.suffix.lower() in (".zip", *REPORTS) else DATA_BYTES)
