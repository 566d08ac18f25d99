"""Works out which assignment a download is for."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from grader.assignment.beside import ExpectedFiles
from grader.assignment.catalogue import catalogue, local_ids, open_exercise
from grader.assignment.exercise import Exercise
from grader.assignment.recognising import recognise, refuse_in_student_copy
from grader.disk import laid_out, safe_name, to_disk
from grader.errors import UsageError
from grader.i18n import _
from grader.intake.files import StudentFiles, entries_of
from grader.intake.local import read_paths
from grader.intake.students import DownloadEntry, take_in
from grader.intake.tree import FileNode, Unusable
from grader.plugins.registry import Registry

ASKED = 20
VOTES = 5
FILES_EACH = 5


def recognise_class(source: Path, root: FileNode) -> Exercise:
    """Returns the assignment that the download is named after, or else the one that most of a few students answer."""
    name = source.resolve().stem
    if name in catalogue():
        return open_exercise(name)
    suffixes = Registry().suffixes
    everyone = list(take_in(root, [], suffixes).entries.values())
    answers = (_answered(entries, suffixes) for entries in everyone[:: len(everyone) // ASKED + 1])
    votes = Counter(islice(filter(None, answers), VOTES))
    for file, count in votes.items():
        if 2 * count > votes.total():
            return Exercise(file)
    choices = ", ".join([file.stem for file in votes] or [*local_ids(), *catalogue()])
    message = _("Cannot tell which assignment {source} is for. Add -a and a YAML file or one of: {choices}.")
    raise UsageError(message.format(source=source, choices=choices))


def recognise_work(paths: Sequence[Path]) -> Exercise:
    """Returns the assignment that one student's files, folder or zip answer."""
    for path in paths:
        refuse_in_student_copy(path if path.is_dir() else path.parent)
    registry = Registry()
    if file := _answered(entries_of(read_paths(paths, registry, ExpectedFiles())[1]), registry.suffixes):
        return Exercise(file)
    message = _("Cannot tell which assignment {file} is for. Add -a and one of: {ids}.")
    raise UsageError(message.format(file=paths[0], ids=", ".join([*local_ids(), *catalogue()])))


def _answered(entries: list[DownloadEntry], suffixes: list[str]) -> Path | None:
    with suppress(Unusable):
        for file in StudentFiles(entries, Registry(), suffixes).sources[:FILES_EACH]:
            name = safe_name(file.plain_name)
            with laid_out({name: file.data}) as folder, suppress(UsageError):
                return recognise(folder / to_disk(name)).file
    return None
