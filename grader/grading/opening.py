"""Opens the work that a student names, and the assignment that it is for."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from grader.assignment.beside import ExpectedFiles, read_with_its_project
from grader.assignment.catalogue import open_exercise
from grader.assignment.exercise import Exercise
from grader.assignment.own_files import own_files
from grader.assignment.recognising import recognise
from grader.errors import GraderError
from grader.files import read_source
from grader.model.cells import is_notebook
from grader.model.project import Submission
from grader.plugins.registry import Registry


def open_work(
    work: Path | Sequence[Path],
    assignment: str | Path | None,
    question: str | None = None,
    on_note: Callable[[str], object] = len,
) -> tuple[Exercise, Submission]:
    """Opens a student's work and its assignment.

    The work is a file, several, a folder or a zip. `on_note` hears of each file that is passed over.
    """
    paths = named_paths(work)
    if not is_one_file(paths):
        from grader.intake.local import chosen  # slow to import, and one file needs none of it
        from grader.intake.recognising import recognise_work

        exercise = open_exercise(assignment) if assignment else recognise_work(paths)
        submission, notes = chosen(exercise, paths)
        for note in notes:
            on_note(note)
        return exercise.only(question) if question else exercise, submission
    [file] = paths
    with suppress(GraderError):  # grading meets the same error, and the assignment may bring a language of its own
        Registry().language_of(file.name).warm_up()
    exercise = open_exercise(assignment) if assignment else recognise(file)
    exercise = exercise.only(question) if question else exercise
    wanted = ExpectedFiles.of(exercise, b"" if is_notebook(file.name) else read_source(file))
    submission = read_with_its_project(file, exercise.registry, wanted, exercise.graded_names, exercise.test_code)
    return exercise, own_files(exercise, submission)


def named_paths(work: Path | Sequence[Path]) -> list[Path]:
    """The paths to read. A report names a file inside a zip as `work.zip/price.py`, which stands for that zip."""
    paths = [work] if isinstance(work, Path) else work
    return list(
        dict.fromkeys(next((up for up in path.parents if _is_zip(up) and up.is_file()), path) for path in paths)
    )


def is_one_file(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and not _is_zip(paths[0]) and not os.path.isdir(paths[0])


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"
