"""A backup is one SQLite file: the whole store, from either database, and the course's own files."""

import shutil
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, inspect, select

from grader.course.backup_files import COURSE_FILE, read_own_files
from grader.course.course import Course
from grader.course.term import refuse_if_lost
from grader.errors import UsageError
from grader.files import atomic_path, write_atomically
from grader.i18n import _
from grader.records import tables
from grader.records.database import Store, sqlite_url
from grader.records.opening import FILES, add_files, copy_rows, open_store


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
    files, problems = read_own_files(course)
    with (
        atomic_path(out) as partial,
        open_store(sqlite_url(partial)) as copy,
        copy.writing() as new,
    ):
        partial.chmod(0o600)  # it holds every grade, and the server's keys
        if store:
            with store.reading() as old:
                copy_rows(old, new)
        add_files(new, files)
    return problems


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
