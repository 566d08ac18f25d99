"""Gathers the files that a backup holds beside the store: the course's own, and those of its assignments."""

import os
from collections.abc import Iterator
from pathlib import Path

from grader.assignment.document import Document
from grader.assignment.exercise import Exercise
from grader.course.course import Course
from grader.errors import GraderError
from grader.files import project_files
from grader.i18n import _
from grader.records.workers.cluster import files_of

COURSE_FILE = ""
"""The course file is stored under this path, since a restore may give it another name."""
OUTSIDE = "outside"
"""A restore writes only in the course's folder, so the files from elsewhere go into this folder there."""


def read_own_files(course: Course) -> tuple[dict[str, bytes], list[str]]:
    """Returns the files by their paths in a backup, and the reasons why some may be missing."""
    files, problems = course.own_files()[1:], []
    for homework in course.assignments.values():
        if not homework.bundled:
            files.append(homework.file)
            try:
                files += _named_beside(homework.file)
                files += files_of(Exercise(homework.file))
            except GraderError as error:
                problems.append(_("Files of {name} may be missing from it.").format(name=homework.id) + f" {error}")
    by_path = {COURSE_FILE: course.file} | {_stored_path(file, course.file.parent): file for file in files}
    read = {}
    for path, file in by_path.items():
        try:
            read[path] = file.read_bytes()
        except OSError as error:
            problems.append(_("Cannot read {file}: {reason}.").format(file=file, reason=error.strerror))
    return read, problems


def _named_beside(assignment: Path) -> Iterator[Path]:
    """Yields each file below an assignment's folder that its YAML names, alone or by a folder, under any key.

    This works where the assignment has a mistake, and finds what grading never reads, such as notes on a solution.
    """
    folder, waiting = Path(os.path.abspath(assignment.parent)), [Document(assignment).data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list | tuple):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str) and os.path.exists(folder / value):
            place = Path(os.path.abspath(folder / value))
            if folder in place.parents:
                yield from [place / path for path in project_files(place)] if place.is_dir() else [place]


def _stored_path(file: Path, folder: Path) -> str:
    """A link is kept under its own name, which is the one that the course uses."""
    file, folder = Path(os.path.abspath(file)), Path(os.path.abspath(folder))
    return (file.relative_to(folder) if folder in file.parents else Path(OUTSIDE, *file.parts[1:])).as_posix()
