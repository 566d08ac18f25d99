"""Opens the store, brings its tables up to date, and hands out transactions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, OperationalError

from grader.errors import AssignmentError, UsageError
from grader.i18n import _

MIGRATIONS = Path(__file__).with_name("migrations")
WAIT_SECONDS = 60
WRITERS_LOCK = 0x6772616465


class Store:
    """The course's database, which threads and processes may share.

    Writers take turns, so what one has read stays true until it commits.
    """

    def __init__(self, url: URL) -> None:
        self._sqlite = url.get_backend_name() == "sqlite"
        self.name = str(url.database) if self._sqlite else url.set(query={}).render_as_string(hide_password=True)
        # The driver is told to leave transactions alone, because each kind begins with statements of its own.
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            pool_pre_ping=not self._sqlite,
            max_overflow=40,
            connect_args={"timeout": WAIT_SECONDS} if self._sqlite else {"connect_timeout": 10},
        )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Sees the store as it was at one moment, and waits for no writer."""
        begin = "BEGIN" if self._sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with self._transaction(begin) as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of it is on the disk when the block ends, or none of it if the block raises. Do not nest two."""
        sqlite = ("PRAGMA synchronous = FULL", "BEGIN IMMEDIATE")
        postgresql = ("BEGIN", f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})")
        with self._transaction(*(sqlite if self._sqlite else postgresql)) as db:
            yield db

    def close(self) -> None:
        self._engine.dispose()

    def upgrade(self) -> None:
        if self._sqlite:
            # Switching to WAL fails if another command is making the same new store, and that command does it.
            with suppress(UsageError), self._transaction("PRAGMA journal_mode = WAL", "BEGIN"):
                pass
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        scripts = ScriptDirectory.from_config(config)
        with self.reading() as db:
            current = set(MigrationContext.configure(db).get_current_heads())
        if current == set(scripts.get_heads()):
            return
        if current - {each.revision for each in scripts.walk_revisions()}:
            message = _("{name} is from a newer version of `grade`. Upgrade `grade` to open it.")
            raise UsageError(message.format(name=self.name))
        with self.writing() as db:
            config.attributes["connection"] = db
            command.upgrade(config, "heads")

    @contextmanager
    def _transaction(self, *begin: str) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                try:
                    for statement in begin:
                        db.exec_driver_sql(statement)
                    yield db
                    db.exec_driver_sql("COMMIT")
                except BaseException:
                    db.invalidate()  # closing the connection rolls back, in whatever state it was left
                    raise
        except OperationalError as error:
            why = str(error.orig).strip().partition("\n")[0]
            message = _("Cannot use the store {name}: {reason}. What it held is unchanged.")
            raise UsageError(message.format(name=self.name, reason=why)) from None
        except DatabaseError as error:
            if type(error) is not DatabaseError:  # a subclass means a wrong statement, not a damaged file
                raise
            advice = _("Move it aside, then run `grade course restore` with your last backup.")
            message = _("The store {name} is damaged ({reason}).")
            raise UsageError(message.format(name=self.name, reason=error.orig) + " " + advice) from None


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def store_url(course_file: Path, database: str) -> URL:
    if not database:
        return sqlite_url(course_file.with_suffix(".sqlite"))
    try:
        url = make_url(database)
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        pass
    message = _("`database` must look like postgresql://USER@HOST/NAME. Remove it to use SQLite.")
    raise AssignmentError(message, "database")


@contextmanager
def open_store(url: URL) -> Iterator[Store]:
    store = Store(url)
    try:
        store.upgrade()
        yield store
    finally:
        store.close()
