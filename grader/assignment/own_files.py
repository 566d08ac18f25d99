"""Tells a student's own files from the copies of the instructor's that lie among them."""

from os.path import splitext
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.model.project import Submission


def own_files(exercise: Exercise, submission: Submission) -> Submission:
    """The work less its copies of given files and of tests, and less what a case brings or must write."""
    if not (sent := submission.set_aside | submission.files):
        return submission
    given = exercise.assignment.helper_files()
    replaced = {*given, exercise.file.name, *(file.name for file in exercise.plugin_files)}
    replaced.update(name for case in exercise.cases for name in (*case.call.files, *case.call.writes))
    # A package would be imported in place of the given module of its name.
    replaced.update([f"{stem}/__init__{suffix}" for stem, suffix in map(splitext, replaced)])
    replaced -= set(exercise.assignment.work)
    copies = {_identity(path, data) for path, data in exercise.test_files.items() if data.strip()}
    files = {
        path: data
        for path, data in sent.items()
        if path not in replaced and (path in exercise.assignment.work or _identity(path, data) not in copies)
    }
    unused = {path: data for path, data in sent.items() if path in given and path not in files}
    edited = {path: data for path, data in unused.items() if _identity(path, data) != _identity(path, given[path])}
    return replace(submission, files=files, set_aside=edited)


def _identity(path: str, data: bytes) -> tuple[str, bytes]:
    """Git and editors change the ends of lines."""
    return PurePosixPath(path).name, data.replace(b"\r\n", b"\n").strip()
