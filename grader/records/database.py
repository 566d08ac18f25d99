"""The database of a course or a batch, and its transactions."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, OperationalError

from grader.errors import AssignmentError, UsageError
from grader.extras import install_command
from grader.i18n import _

WAIT_SECONDS = 60
WRITERS_LOCK = 0x6772616465
NO_RIGHTS, READ_ONLY = "42501", "25006"
"""PostgreSQL's codes for these errors."""


class Damaged(UsageError):
    def __init__(self, name: str, reason: object) -> None:
        advice = _("Move it aside, then run `grade course restore` with your last backup.")
        super().__init__(_("The store {name} is damaged ({reason}).").format(name=name, reason=reason) + " " + advice)
        self.reason = reason


class Store:
    """A database that threads and processes may share.

    Writers take turns, so what one has read stays true until it commits.
    """

    def __init__(self, url: URL) -> None:
        self.url = url
        self.file = Path(str(url.database)).absolute() if url.get_backend_name() == "sqlite" else None
        self.name = str(url.database) if self.file else url.set(query={}).render_as_string(hide_password=True)
        self.is_new = False
        self._opened: os.stat_result | None = None
        self._writer = threading.Lock()
        # The driver is told to leave transactions alone, because each kind begins with statements of its own.
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            pool_pre_ping=not self.file,
            max_overflow=40,
            connect_args={"timeout": WAIT_SECONDS} if self.file else {"connect_timeout": 10, "client_encoding": "utf8"},
        )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Sees the store as it was at one moment, and waits for no writer."""
        begin = "BEGIN" if self.file else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with self._transaction(begin) as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of it is on the disk when the block ends, or none of it if the block raises. Do not nest two."""
        sqlite = ("PRAGMA synchronous = FULL", "BEGIN IMMEDIATE")
        postgresql = ("BEGIN", f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})")
        # SQLite's writers sleep ever longer between tries, so among many threads some would wait for seconds.
        has_turn = self.file and self._writer.acquire(timeout=WAIT_SECONDS)
        try:
            with self._transaction(*(sqlite if self.file else postgresql)) as db:
                yield db
        finally:
            if has_turn:
                self._writer.release()

    def let_readers_pass_writers(self) -> None:
        if self.file:
            # Switching to WAL fails if another command is making the same new store, and that command does it.
            with suppress(UsageError), self._transaction("PRAGMA journal_mode = WAL", "BEGIN"):
                pass

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, *begin: str) -> Iterator[Connection]:
        self._require_same_file()
        try:
            with self._engine.connect() as db:
                self._opened = self._opened or (self.file.stat() if self.file else None)
                try:
                    for statement in begin:
                        db.exec_driver_sql(statement)
                    yield db
                    db.exec_driver_sql("COMMIT")
                except BaseException:
                    db.invalidate()  # closing the connection rolls back, in whatever state it was left
                    raise
        except DatabaseError as error:
            raise self._explained(error) or error from None

    def _require_same_file(self) -> None:
        """SQLite would go on writing to a file that has been deleted, or make an empty one."""
        if self.file and self._opened and not (self.file.exists() and os.path.samestat(self._opened, self.file.stat())):
            message = _("The store {name} was moved or deleted while it was open. Put it back, then start again.")
            raise UsageError(message.format(name=self.name))

    def _explained(self, error: DatabaseError) -> UsageError | None:
        """A database's error in a user's words. None for a wrong statement, which is our own fault."""
        reason, code = str(error.orig).strip().partition("\n")[0], getattr(error.orig, "sqlstate", None)
        if type(error) is DatabaseError or reason.startswith("no such table"):
            return Damaged(self.name, reason)
        if code == NO_RIGHTS:
            command = f'ALTER DATABASE "{self.url.database}" OWNER TO "{self.url.username or "USER"}";'
            advice = _("Its user must own the database and its tables. As an administrator, run: {command}")
            advice = advice.format(command=command)
        elif code == READ_ONLY or isinstance(error, OperationalError):
            advice = _("If the disk is full, make room: the same command then resumes.") if self.file else ""
        else:
            return None
        message = _("Cannot use the store {name}: {reason}. What it held is unchanged.")
        return UsageError(f"{message.format(name=self.name, reason=reason)} {advice}".strip())


def require_extra(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        message = _("The site and PostgreSQL need the extra `course`. To install it, run: {command}")
        raise UsageError(message.format(command=install_command("course")))


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def store_url(course_file: Path, database: str) -> URL:
    if not database:
        return sqlite_url(course_file.with_suffix(".sqlite"))
    try:
        url = make_url(database)
        if url.get_backend_name() in ("postgresql", "postgres"):
            require_extra("psycopg")
            return url.set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        pass
    message = _("`database` must look like postgresql://USER@HOST/NAME. Remove it to use SQLite.")
    raise AssignmentError(message, "database")
