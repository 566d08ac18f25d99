"""Reads what release 0.1.0 stored in forms that no migration of tables can convert."""

import sqlite3
from contextlib import closing, suppress
from itertools import product
from pathlib import Path

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from grader.assignment.catalogue import selector
from grader.assignment.exercise import Exercise
from grader.disk import checksum_of, to_disk
from grader.errors import UsageError
from grader.i18n import LANGUAGES, _
from grader.model.results import Verdict
from grader.model.sums import StaffMark
from grader.records import attempts, fingerprint, history, mark_schemes, marks, results, sheets, tables
from grader.records.facts import EARLIER, UNUSABLE, FolderState, MarkScheme, Revision, SavedScore, StoredAttempt
from grader.records.fingerprint import Fingerprint, digest

RELEASED_CODE = "bfd01f5bf985c1ae2277bef66bd5570d"
"""That release's digest of its own files."""
STORE, OLD_STORE = "grades.sqlite", "grades.old.sqlite"
MARKS, OVERRIDES = "marks.csv", "overrides.csv"


def split_fingerprints(db: Connection, assignment: str, exercise: Exercise, now: Fingerprint) -> None:
    """Finds the results that the release made from the assignment as it is now. Only their grader differs.

    It kept one digest for a whole fingerprint, so this works out each digest that it could have had.
    """
    table = tables.attempts
    whole = (table.c.assignment == assignment, table.c.job.startswith('{"whole"'))
    if not db.scalar(select(table.c.id).where(*whole).limit(1)):
        return
    suffixes = {".py", ".html", ".css", ".js", ".po", *exercise.registry.suffixes}
    files = exercise.assignment.helper_files(), fingerprint.named_contents(exercise)
    plugins = fingerprint.contents(fingerprint.plugin_files(exercise)), fingerprint.data_digests(exercise)
    parts = {
        "assignment": digest((exercise.id, exercise.document.raw, *files)),
        "reference": digest((exercise.reference.source, exercise.reference.files)),
        "plugins": digest((*plugins, sorted(fingerprint.installed_plugins(suffixes)))),
    }
    shown = _selector(exercise)
    for language in LANGUAGES:
        graders = (digest(((3, minor), RELEASED_CODE)) for minor in range(10, 16))
        digests = (digest((parts | {"grader": grader, "language": language}, shown)) for grader in graders)
        known = table.c.job.in_([results.version_of({"whole": one}) for one in digests])
        version = results.version_of(now | {"grader": EARLIER, "language": language})
        db.execute(table.update().where(*whole, known).values(job=version))


def _selector(exercise: Exercise) -> str:
    return exercise.id if selector(exercise) == exercise.id else exercise.file.name


class _Standing(SavedScore, frozen=True):
    max_score: float | None = None


class _Mark(StaffMark, frozen=True):
    work: str = ""
    """The digest of the submission that was marked."""


class OldFolder(Struct):
    """What the release kept in an output folder's grades.sqlite. It had no files for its results."""

    state: FolderState
    max_score: float
    marks: list[_Mark]
    overrides: list[_Mark]
    history: list[tuple[str, str, Revision]]
    results: list[tuple[str, str, str]] = []
    """The key, the fingerprint and the verdict of each."""


def set_old_store_aside(folder: Path) -> None:
    """Gives a grades.sqlite of version 1 or 2 the name under which it stays, unchanged, and is read."""
    file = folder / STORE
    if file.is_file():
        try:
            with closing(sqlite3.connect(file)) as old:  # closing it takes in its write-ahead log
                (version,) = old.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            raise damaged(file, error) from None
        if version > tables.FILE_VERSION:
            message = _("{file} is from a newer version of `grade`. Upgrade, or change --out.")
            raise UsageError(message.format(file=file))
        if version in (1, 2):
            file.replace(folder / OLD_STORE)


def read_old_folder(folder: Path) -> OldFolder | None:
    file = folder / OLD_STORE
    if not file.is_file():
        return None
    try:
        with closing(sqlite3.connect(file)) as old:
            return _read(old, folder, file.stat().st_mtime_ns)
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise damaged(file, error) from None


def damaged(file: Path, reason: object) -> UsageError:
    message = _("{file} is damaged ({reason}). Delete it and run the same command again. Overrides and marks stay.")
    return UsageError(message.format(file=file, reason=reason))


def _read(old: sqlite3.Connection, folder: Path, last_run: int) -> OldFolder:
    decode = msgspec.json.decode
    standings = {key: decode(data, type=_Standing) for key, data in old.execute("SELECT * FROM standings")}
    scores = {}
    for key, standing in standings.items():
        inputs = {part: standing.inputs.get(part, "") for part in ("submission", "override", "marks", "penalty")}
        scores[key] = SavedScore(standing.score, standing.graded, standing.cause, inputs | {"grader": EARLIER})
    maxima = [standing.max_score for standing in standings.values() if standing.max_score]
    maxima += [
        decode(data)["max_score"] for (data,) in old.execute("SELECT verdict FROM results ORDER BY rowid LIMIT 1")
    ]
    found = OldFolder(FolderState({}, scores), maxima[0] if maxima else 0, [], [], [])
    if old.execute("PRAGMA user_version").fetchone() == (1,):
        # It has no checksums. It was written last, so a newer file has been edited.
        for name in [*(name for (name,) in old.execute("SELECT path FROM written")), "grades.previous.csv"]:
            file = folder / to_disk(name)
            if checksum := checksum_of(file):
                found.state.written[name] = checksum if file.stat().st_mtime_ns <= last_run else ""
        given = ((key, score.inputs) for key, score in scores.items() if score.inputs["override"])
        found.overrides = [
            _Mark(key, points=float(inputs["override"]), work=inputs["submission"]) for key, inputs in given
        ]
    else:
        found.state.written = dict(old.execute("SELECT path, checksum FROM written"))
        by_sheet = {name: decode(data, type=list[_Mark]) for name, data in old.execute("SELECT * FROM marks")}
        found.marks, found.overrides = by_sheet.get(MARKS, []), by_sheet.get(OVERRIDES, [])
        entries = old.execute("SELECT * FROM history ORDER BY rowid")
        found.history = [(time, name, decode(data, type=Revision)) for time, name, data in entries]
        found.results = old.execute("SELECT key, fingerprint, verdict FROM results").fetchall()
    return found


def import_batch(db: Connection, assignment: str, exercise: Exercise, old: OldFolder) -> list[StoredAttempt]:
    """Fills a plain batch's new store. Each student's last work gets an attempt, whose files the download brings.

    Returns those attempts with the release's verdicts, which are not stored.
    """
    mark_schemes.save(db, assignment, MarkScheme(automatic_max=old.max_score))
    work = {key: name for key, score in old.state.scores.items() if (name := score.inputs["submission"])}
    ids = {
        key: attempts.insert(db, StoredAttempt(student=key, assignment=assignment, state=UNUSABLE), None, name)
        for key, name in work.items()
    }
    for name, given, out_of in (OVERRIDES, old.overrides, old.max_score), (MARKS, old.marks, None):
        rows = [StaffMark(mark.target, mark.item, mark.points, mark.comment, mark.line) for mark in given]
        for mark, row in zip(given, rows, strict=True):
            seen = ids.get(mark.target, 0) if mark.work == work.get(mark.target) else 0
            stored = marks.write(db, assignment, None, row, out_of, "")
            db.execute(tables.marks.update().filter_by(id=stored.id).values(seen=seen))
        sheets.remember(db, assignment, name, rows, out_of)
    db.execute(tables.history.delete())
    for time, name, revision in old.history:
        history.record(db, "", "override" if name == OVERRIDES else "mark", assignment, revision=revision, at=time)
    verdicts, versions = {key: data for key, _version, data in old.results}, {row[1] for row in old.results}
    graded = []
    for student, version in product(work, versions):
        with suppress(KeyError, msgspec.DecodeError):  # the work had no result, or it is damaged
            verdict = msgspec.json.decode(verdicts[digest((work[student], version, _selector(exercise)))], type=Verdict)
            graded.append(StoredAttempt(id=ids[student], student=student, assignment=assignment, verdict=verdict))
    return graded
