"""A backup is one SQLite file: the whole store, from either database, and the course's own files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, inspect, select

from grader.assignment.document import Document
from grader.assignment.exercise import Exercise
from grader.course.course import Course
from grader.course.term import refuse_if_lost
from grader.errors import GraderError, UsageError
from grader.files import project_files
from grader.i18n import _
from grader.records import tables
from grader.records.atomic import atomic_path, write_atomically
from grader.records.database import Store, sqlite_url
from grader.records.opening import FILES, copy_rows, open_store
from grader.records.workers.cluster import files_of

COURSE_FILE = ""
"""The course file is stored under this path, since a restore may give it another name."""
OUTSIDE = "outside"
"""A restore writes only in the course's folder, so the files from elsewhere go into this folder there."""


class _NotBegun(Exception):
    """The course has no store, and no sign that it ever had one."""


def back_up(course: Course, out: Path) -> list[str]:
    """Returns the reasons why it may not be whole. None of them stands in the way of saving the rest."""

    def make_no_store(store: Store) -> None:
        refuse_if_lost(course, store)
        raise _NotBegun(store.name)

    try:
        with open_store(course.store_url, course.file, if_new=make_no_store) as store:
            return _write(course, store, out)
    except _NotBegun as missing:
        message = _("There is no store in {name}, so it holds no grades. If the store was moved, put it back.")
        return [message.format(name=missing), *_write(course, None, out)]


def _write(course: Course, store: Store | None, out: Path) -> list[str]:
    if out.exists():
        raise UsageError(_("{file} already exists, so nothing was written. Choose another name.").format(file=out))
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
    with (
        atomic_path(out) as partial,
        open_store(sqlite_url(partial)) as copy,
        copy.writing() as new,
    ):
        partial.chmod(0o600)  # it holds every grade, and the server's keys
        if store:
            with store.reading() as old:
                copy_rows(old, new)
        FILES.create(new)
        for path, file in by_path.items():
            try:
                new.execute(FILES.insert(), {"path": path, "data": file.read_bytes()})
            except OSError as error:
                problems.append(_("Cannot read {file}: {reason}.").format(file=file, reason=error.strerror))
    return problems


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


def restore(backup: Path, course_file: Path) -> list[Path]:
    """Fills an empty store, and writes those of the course's files that are missing. Returns them."""
    with TemporaryDirectory() as folder:
        # An old backup is brought up to date in a copy, so that the backup itself never changes.
        try:
            scratch = shutil.copyfile(backup, Path(folder, "backup"))
        except OSError as error:
            raise UsageError(_("Cannot read {file}: {reason}.").format(file=backup, reason=error.strerror)) from None
        with closing(Store(sqlite_url(scratch))) as source:
            written = _restore_files(_files_in(source, backup), course_file)
        with (
            open_store(sqlite_url(scratch)) as source,
            open_store(Course(course_file).store_url, course_file) as store,
            source.reading() as old,
            store.writing() as new,
        ):
            if new.scalar(select(func.count()).select_from(tables.history)):
                message = _("The store {name} already holds records. Move it aside, or name an empty database.")
                raise UsageError(message.format(name=store.name))
            copy_rows(old, new)
    return written


def _files_in(source: Store, backup: Path) -> dict[str, bytes]:
    with suppress(UsageError), source.reading() as db:
        if inspect(db).has_table(FILES.name) and db.exec_driver_sql("PRAGMA quick_check").scalar() == "ok":
            return {row.path: row.data for row in db.execute(select(FILES))}
    raise UsageError(_("{file} is not a backup of a course, or it is damaged.").format(file=backup))


def _restore_files(files: dict[str, bytes], course_file: Path) -> list[Path]:
    folder, written = course_file.parent, []
    for path, data in files.items():
        file = course_file if path == COURSE_FILE else folder / path
        if not file.exists() and file.resolve().is_relative_to(folder.resolve()):
            write_atomically(file, data)
            written.append(file)
    return written
