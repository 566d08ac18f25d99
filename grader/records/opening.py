"""Opens a store: makes its tables if it is new, and copies and upgrades it if it is old."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import (
    URL,
    Column,
    Connection,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    func,
    inspect,
    select,
    tuple_,
)

from grader.errors import UsageError
from grader.feedback.text import visible
from grader.files import atomic_path
from grader.i18n import _
from grader.records import tables
from grader.records.database import Store, sqlite_url

MIGRATIONS = Path(__file__).with_name("migrations")
VERSION = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))
FILES = Table("files", MetaData(), Column("path", Text, primary_key=True), Column("data", LargeBinary, nullable=False))
"""A backup has this table besides those of a store."""
ROWS_AT_ONCE = 200


@contextmanager
def open_store(
    url: URL,
    beside: Path | None = None,
    if_new: Callable[[Store], None] | None = None,
    files: Callable[[], dict[str, bytes]] = dict,
) -> Iterator[Store]:
    """Opens a store. Before an upgrade, a backup with `files` is written next to the file `beside`.

    `if_new` may refuse to make a new store.
    """
    with closing(Store(url)) as store:
        revision = None
        if not store.file or store.file.exists():
            with store.reading() as db:
                revision = _revision(db)
        if not revision and if_new:
            if_new(store)
        store.let_readers_pass_writers()
        if revision != tables.REVISION:
            kept = files() if revision else {}
            with store.writing() as db:
                _bring_up_to_date(store, db, beside, kept)
        yield store


def is_store(file: Path) -> bool:
    with suppress(UsageError), closing(Store(sqlite_url(file))) as store, store.reading() as db:
        return bool(_revision(db))
    return False


def has_attempts(file: Path) -> bool:
    with suppress(UsageError), closing(Store(sqlite_url(file))) as store, store.reading() as db:
        return bool(
            _revision(db) and db.execute(tables.attempts.select().with_only_columns(tables.attempts.c.id)).first()
        )
    return False


def _bring_up_to_date(store: Store, db: Connection, beside: Path | None, files: dict[str, bytes]) -> None:
    """Makes or upgrades the tables. It is all one transaction, so a kill leaves the store as it was."""
    revision = _revision(db)  # another command may have come first
    if not revision:
        _require_utf8(store, db)
        tables.metadata.create_all(db)
        VERSION.create(db)
        store.is_new = True
        if store.file:
            db.exec_driver_sql(f"PRAGMA user_version = {tables.FILE_VERSION}")
        db.execute(VERSION.insert().values(version_num=tables.REVISION))
    elif revision != tables.REVISION:
        if revision not in [file.stem for file in (MIGRATIONS / "versions").glob("*.py")]:
            message = _("{name} is from a newer version of `grade`. Upgrade `grade` to open it.")
            raise UsageError(message.format(name=store.name))
        if beside:
            copy = beside.with_name(f"{beside.stem}-before-{tables.REVISION}.backup")
            _back_up_as_it_is(db, revision, copy, files)
            message = _("Upgrading the store {name}. A backup of it as it was is in {file}.")
            print(visible(message.format(name=store.name, file=copy)), file=sys.stderr)
        migrate(db, tables.REVISION)


def migrate(db: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _back_up_as_it_is(db: Connection, revision: str, file: Path, files: dict[str, bytes]) -> None:
    """Writes a backup that the release which made the store can restore too."""
    with atomic_path(file) as partial, closing(Store(sqlite_url(partial))) as copy, copy.writing() as new:
        partial.chmod(0o600)  # it holds every grade, and the server's keys
        migrate(new, revision)
        copy_rows(db, new)
        add_files(new, files)


def add_files(backup: Connection, files: dict[str, bytes]) -> None:
    FILES.create(backup)
    for path, data in files.items():
        backup.execute(FILES.insert(), {"path": path, "data": data})


def copy_rows(source: Connection, target: Connection) -> None:
    """Replaces all that `target` holds. Both must be at one revision."""
    layout = MetaData()
    layout.reflect(source if source.dialect.name == "sqlite" else target, only=lambda name, _layout: name != FILES.name)
    for table in layout.sorted_tables:
        target.execute(table.delete())
        # Rows are copied a few at a time, or PostgreSQL's driver would hold every page of the term in memory.
        keys = tuple_(*table.primary_key)
        query = select(table).order_by(*table.primary_key).limit(ROWS_AT_ONCE)
        rows = source.execute(query).mappings().all()
        while rows:
            target.execute(table.insert(), [dict(row) for row in rows])
            last = tuple(rows[-1][column.name] for column in table.primary_key)
            rows = source.execute(query.where(keys > last)).mappings().all()
        counter = table.autoincrement_column
        if counter is not None and target.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(table.name, counter.name)
            target.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))


def _revision(db: Connection) -> str | None:
    return db.scalar(select(VERSION)) if inspect(db).has_table(VERSION.name) else None


def _require_utf8(store: Store, db: Connection) -> None:
    if not store.file and (encoding := db.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
        owner = store.url.username or "USER"
        command = (
            f"""CREATE DATABASE "{store.url.database}" OWNER "{owner}" ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0;"""
        )
        message = _("The database {name} has the encoding {encoding}, but names need UTF8. Make it anew: {command}")
        raise UsageError(message.format(name=store.name, encoding=encoding, command=command))
