"""Picks the file to grade from whatever a student uploaded or pushed."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.errors import UsageError
from grader.i18n import _
from grader.model import Submission
from grader.parts import Language
from grader.submission import read_source, read_submission
from grader.values import clipped

NOT_WORK = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}


def find_work(exercise: Exercise, folder: Path, languages: Sequence[Language]) -> Submission:
    """Raises UsageError with what to hand in instead."""
    received = sorted(_plain_files(folder))
    wanted = [language.stub_name(exercise.id) for language in languages]
    given = {*exercise.assignment.helper_files(), *(file.name for file in exercise.plugin_files)} - set(wanted)
    sources = {path: each for path in received for each in languages if path.suffix.lower() in each.suffixes}
    ranks = {path: _rank(exercise, folder, path, each) for path, each in sources.items() if path.name not in given}
    top = max(ranks.values(), default=None)
    best = [path for path, rank in ranks.items() if rank == top]
    if len(best) != 1:
        message = (
            _("Cannot tell which of these files to grade: {files}. Hand in just one, named {name}.")
            if best
            else _("There is no file to grade. Hand in your work as {name}. Received: {files}.")
        )
        listing = clipped(", ".join(path.as_posix() for path in best or received), 300)
        raise UsageError(message.format(name=" / ".join(wanted), files=listing or _("none")))
    [main] = best
    # Helper modules are looked for in a copy, which has no links that could lead to the reference.
    with tempfile.TemporaryDirectory() as stage:
        for path in sources:
            Path(stage, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / path, Path(stage, path))
        try:
            return replace(read_submission(Path(stage, main), sources[main]), name=main.as_posix())
        except UsageError as error:
            raise UsageError(str(error).replace(stage + os.sep, "")) from None


def _plain_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in NOT_WORK and not name.startswith(".")]
        for file in (Path(parent, name) for name in names if not name.startswith(".")):
            if file.is_file() and not file.is_symlink():
                yield file.relative_to(folder)


def _rank(exercise: Exercise, folder: Path, path: Path, language: Language) -> tuple[int, ...]:
    """The right name counts most, unless it is only the stub, left as it came."""
    source = stub = ""
    with suppress(UsageError):  # too large, which is said if it is chosen; or there is no stub
        source = language.text(read_source(folder / path))
        stub = exercise.stub(language)
    named = path.name.lower().replace("-", "_") == language.stub_name(exercise.id).lower()
    defines = not language.functions(source).isdisjoint(name for case in exercise.cases for name in case.call.function)
    untouched = bool(stub) and source.split() == stub.split()
    return (named or defines) and not untouched, named, defines, -len(path.parts)
