"""Tells which assignment a student's file is for."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

import msgspec

from grader.assignment.cache import cached
from grader.assignment.catalogue import catalogue, require_some
from grader.assignment.exercise import RECORDING_SUFFIX, Exercise
from grader.assignment.submission import read_work
from grader.decoding import decode
from grader.errors import UsageError
from grader.i18n import _
from grader.model.cells import is_notebook
from grader.model.verdicts import source_lines
from grader.plugins.registry import Registry


def recognise(file: Path) -> Exercise:
    """The assignment whose function the file defines, or whose name it has, or whose function it nearly defines."""
    # Opening a YAML file unasked could run its plugins, and a bundled namesake would be the wrong assignment.
    for recording in sorted(file.parent.glob("*" + RECORDING_SUFFIX)):
        copy = recording.with_name(recording.name.removesuffix(RECORDING_SUFFIX) + ".yaml")
        raise UsageError(
            _("Name the assignment for {file}. Add this to your command: -a {copy}").format(file=file, copy=copy)
        )
    registry = Registry()
    work = read_work(file, registry, ())
    language = registry.language_of(work.name)
    # A notebook may keep its answer in a file that a cell writes.
    parts = [work.source, *(work.files.values() if is_notebook(file.name) else ())]
    source = "\n".join(map(language.text, parts))
    defined = language.functions("\n".join(source_lines(source))) - {"main"}
    known = catalogue()
    require_some(known)
    named = [id_ for id_ in known if Path(language.stub_name(id_)).stem.lower() == file.stem.lower().replace("-", "_")]
    # Opening every assignment is slow, so look first at those that mention one of the names.
    mentioning = [id_ for id_, words in zip(known, _words(known.values()), strict=True) if defined.intersection(words)]
    opened = [Exercise(known[id_]) for id_ in mentioning]
    # A helper named `insert` or `merge` must not count as much as the whole of another assignment.
    shares = {exercise: _share_defined(exercise, defined) for exercise in opened}
    matches = [exercise for exercise, share in shares.items() if 0 < share == max(shares.values())]
    if len(matches) != 1 and named:
        return Exercise(known[named[0]])
    if not matches:
        lowered = [name.lower() for name in defined]
        matches = [
            exercise
            for exercise in map(Exercise, known.values())
            if any(get_close_matches(name.lower(), lowered, cutoff=0.8) for name in _functions(exercise))
        ]
    if len(matches) != 1:
        choices = ", ".join([exercise.id for exercise in matches] or known)
        message = _("Cannot tell which assignment {file} is for. Add -a and one of: {ids}.")
        raise UsageError(message.format(file=file, ids=choices))
    return matches[0]


def _words(files: Iterable[Path]) -> list[list[str]]:
    """Those of each file."""
    contents = [file.read_bytes() for file in files]

    def find() -> bytes:
        return msgspec.json.encode([set(re.findall(r"\w+", decode(content) or "")) for content in contents])

    data = cached("words", contents, ("assignment/recognising.py", "decoding.py"), find)
    return msgspec.json.decode(data, type=list[list[str]])


def _functions(exercise: Exercise) -> set[str]:
    return {name for case in exercise.cases for name in (*case.call.function, *case.call.needs)}


def _share_defined(exercise: Exercise, defined: set[str]) -> float:
    wanted = {frozenset((*case.call.function, *case.call.needs)) for case in exercise.cases}
    return sum(bool(names & defined) for names in wanted) / len(wanted)
