"""Tells which assignment a student's file is for."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from grader.assignment.cache import cached
from grader.assignment.catalogue import catalogue, local_ids, require_some
from grader.assignment.exercise import RECORDING_SUFFIX, Exercise
from grader.assignment.submission import read_work
from grader.decoding import decode_text
from grader.errors import UsageError
from grader.i18n import _
from grader.model.cells import is_notebook
from grader.model.project import source_lines
from grader.plugins.language import Language
from grader.plugins.registry import Registry


def recognise(file: Path) -> Exercise:
    """The assignment whose function the file defines, or whose name it has, or whose function it nearly defines."""
    refuse_in_student_copy(file.parent)
    language, defined = _defined_in(file)
    known = catalogue()
    require_some(known)
    matches = _best_matches(known, defined)
    if len(matches) != 1:
        for id_, assignment in known.items():
            if Path(language.stub_name(id_)).stem.lower() == file.stem.lower().replace("-", "_"):
                return Exercise(assignment)
    matches = matches or _near_matches(known, defined)
    if len(matches) != 1:
        choices = ", ".join([exercise.id for exercise in matches] or [*local_ids(), *known])
        message = _("Cannot tell which assignment {file} is for. Add -a and one of: {ids}.")
        raise UsageError(message.format(file=file, ids=choices))
    return matches[0]


def refuse_in_student_copy(folder: Path) -> None:
    """Opening its YAML unasked could run plugins, and a bundled assignment of that name would be the wrong one."""
    if recording := min(folder.glob("*" + RECORDING_SUFFIX), default=None):
        copy = recording.with_name(recording.name.removesuffix(RECORDING_SUFFIX) + ".yaml")
        raise UsageError(_("Name the assignment. Add this to your command: -a {copy}").format(copy=copy))


def _defined_in(file: Path) -> tuple[Language, set[str]]:
    registry = Registry()
    work = read_work(file, registry, ())
    language = registry.language_of(work.name)
    # A notebook may keep its answer in a file that a cell writes.
    parts = [work.source, *(work.files.values() if is_notebook(file.name) else ())]
    source = "\n".join(map(language.text, parts))
    return language, language.functions("\n".join(source_lines(source))) - {"main"}


def _best_matches(known: dict[str, Path], defined: set[str]) -> list[Exercise]:
    # Opening every assignment is slow, so open only those that mention one of the names.
    files = zip(known.values(), _words(known.values()), strict=True)
    opened = [Exercise(file) for file, words in files if defined.intersection(words)]
    # A helper named `insert` or `merge` must not count as much as the whole of another assignment.
    shares = {exercise: _share_defined(exercise, defined) for exercise in opened}
    return [exercise for exercise, share in shares.items() if 0 < share == max(shares.values())]


def _near_matches(known: dict[str, Path], defined: set[str]) -> list[Exercise]:
    from difflib import get_close_matches  # most files match exactly, and need not load it

    lowered = [name.lower() for name in defined]
    return [
        exercise
        for exercise in map(Exercise, known.values())
        if any(get_close_matches(name.lower(), lowered, cutoff=0.8) for name in exercise.graded_names)
    ]


def _words(files: Iterable[Path]) -> list[list[str]]:
    """The words in each file."""
    contents = [file.read_bytes() for file in files]

    def find() -> bytes:
        return msgspec.json.encode([set(re.findall(r"\w+", decode_text(content) or "")) for content in contents])

    data = cached("words", contents, ("assignment/recognising.py", "decoding.py"), find)
    return msgspec.json.decode(data, type=list[list[str]])


def _share_defined(exercise: Exercise, defined: set[str]) -> float:
    wanted = {frozenset((*case.call.function, *case.call.needs)) for case in exercise.cases}
    return sum(bool(names & defined) for names in wanted) / len(wanted)
