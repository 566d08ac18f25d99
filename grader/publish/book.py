"""`grade course book`: writes the term's gradebooks and its page side by side."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.course import regrading
from grader.course.term import Term, Transcript
from grader.disk import from_disk, to_disk
from grader.errors import GraderError, UsageError
from grader.feedback.text import command_line
from grader.files import atomic_path, write_atomically
from grader.i18n import _
from grader.intake import times
from grader.model.values import clipped
from grader.publish.folder import DASHBOARD, INSTRUCTOR, file_names
from grader.publish.term_books import canvas_csv, term_csv, term_xlsx
from grader.publish.term_page import has_notes, has_records, own_total_page, term_page
from grader.records import checksums, mark_schemes
from grader.records.facts import FAULTY, WAITING
from grader.records.fingerprint import Fingerprint
from grader.records.workers.pool import job_for


class TermBook(Struct, frozen=True):
    transcripts: list[Transcript]
    files: list[Path]
    warnings: list[str]


def write_book(term: Term, out: Path) -> TermBook:
    """Writes the gradebooks and the page. `out` names any one of the files. The others take its stem."""
    if out.suffix.lower() not in (".csv", ".xlsx", ".html"):
        raise UsageError(_("--out must end in .csv, .xlsx or .html, such as term.csv."))
    names = {end: out.with_name(out.stem + end) for end in (".csv", ".xlsx", "-canvas.csv", ".html")}
    names[out.suffix.lower()] = out
    for file in names.values():
        if file.resolve() in [own.resolve() for own in term.course.own_files()]:
            raise UsageError(_("{file} is one of the course's own files. Give --out another name.").format(file=file))
    about_results = list(_check_results(term))
    everyone = term.transcripts()
    enrolled = [transcript for transcript in everyone if transcript.student not in term.former]
    for_canvas, warnings = canvas_csv(enrolled, term.disputed)
    page = b"".join(piece.encode(errors="replace") for piece in term_page(term, everyone, _links(term, out)))
    for file, data in zip(names.values(), (term_csv(enrolled), term_xlsx(enrolled), for_canvas, page), strict=True):
        if kept := _write(term, file, data):
            warnings.append(_("{file} was made or edited by hand. It is kept as {copy}.").format(file=file, copy=kept))
    if left := [
        transcript.student for transcript in everyone if transcript.student in term.former and has_records(transcript)
    ]:
        warning = _("No longer in the roster, and only on the term's page: {students}.")
        warnings.append(warning.format(students=", ".join(left)))
    return TermBook(enrolled, list(names.values()), warnings_about_totals(term, enrolled) + about_results + warnings)


def write_own_totals(term: Term, folder: Path) -> None:
    """Writes a page for each student, with nothing that is withheld or has not opened."""
    transcripts = term.transcripts(as_student=True, of=term.course.opened(times.now()))
    names = file_names(term.course.students)
    for transcript in transcripts:
        if transcript.student in names and transcript.student not in term.disputed:
            page = own_total_page(term, transcript).encode(errors="replace")
            write_atomically(folder / to_disk(f"{names[transcript.student]}.html"), page)


def _links(term: Term, out: Path) -> Callable[[str, str], str]:
    """Links to the pages of each assignment's folder, where it has its usual place."""
    names, pages = file_names(term.course.students), {}
    for id_ in term.course.assignments:
        folder = term.course.file.with_name(f"{id_}-grades")
        if (folder / DASHBOARD).exists():
            with suppress(ValueError):  # Windows has no relative path to another drive
                address = quote(Path(os.path.relpath(folder, out.parent)).as_posix(), errors="replace")
                pages[id_] = address, {from_disk(file.stem) for file in (folder / INSTRUCTOR).glob("*.html")}

    def link(assignment: str, student: str) -> str:
        address, written = pages.get(assignment, ("", set()))
        if not student:
            return address and f"{address}/{DASHBOARD}"
        name = names.get(student, "")
        return f"{address}/{INSTRUCTOR}/{quote(name, errors='replace')}.html" if name in written else ""

    return link


def warnings_about_totals(term: Term, transcripts: list[Transcript]) -> list[str]:
    """Returns the reasons why a total may not be final."""
    warnings = []
    for id_, homework in term.course.assignments.items():
        standings = [transcript.standings[id_] for transcript in transcripts]
        statuses = Counter(standing.status for standing in standings)
        if statuses["missing"] and not any(standing.attempts for standing in standings):
            warnings.append(_("{id} is past due, but no work was filed. It counts as 0.").format(id=id_))
        extensions = [extension for extension in term.extensions if extension.assignment == id_]
        if too_early := [
            extension.student or extension.section
            for extension in extensions
            if extension.due and extension.due < homework.due
        ]:
            warning = _("These extensions for {id} end before it is due, so they change nothing: {students}.")
            warnings.append(warning.format(id=id_, students=", ".join(too_early)))
        if alone := [team.name for team in term.teams.get(id_, {}).values() if len(team.members) == 1]:
            warning = _("These teams for {id} have one member. Check how their names are spelt: {teams}.")
            warnings.append(warning.format(id=id_, teams=clipped(", ".join(alone), 300)))
        if statuses["unfinished"]:
            warning = _("Unfinished grades in {id}, which the totals leave out: {count}.")
            warnings.append(warning.format(id=id_, count=statuses["unfinished"]))
        if untimed := sum(standing.untimed for standing in standings):
            warnings.append(about_untimed(id_, untimed))
        if outdated := [transcript.student for transcript in transcripts if transcript.standings[id_].outdated]:
            warning = _("These scores in {id} are outdated until it is graded again, and go to no LMS: {students}.")
            warnings.append(warning.format(id=id_, students=clipped(", ".join(outdated), 300)))
        if any(graded.attempt.state in (WAITING, FAULTY) for standing in standings for graded in standing.candidates):
            command = command_line("grade", "course", "regrade", str(term.course.file), "-a", id_)
            warnings.append(
                _("Some attempts at {id} wait to be graded. Run: {command}").format(id=id_, command=command)
            )
    warnings += _about_blank_scores(term, [transcript.student for transcript in transcripts])
    if noted := sum(map(has_notes, transcripts)):
        warnings.append(_("Students with a note on the term's page: {count}.").format(count=noted))
    return warnings


def _about_blank_scores(term: Term, students: list[str]) -> Iterator[str]:
    """Names those who have no score in a column of a table, once others have one."""
    for category, scores in term.other_scores.items():
        columns = term.course.settings.categories[category].maxima
        for column in columns:
            without = [student for student in students if column not in scores.get(student, {})]
            if 0 < len(without) < len(students):
                name = f"{category}: {column}" if len(columns) > 1 else category
                warning = _("These students have no score in {name}, so their totals leave it out: {students}.")
                yield warning.format(name=name, students=clipped(", ".join(without), 300))


def about_untimed(assignment: str, count: int) -> str:
    warning = _("Students whose work for {id} came with no time, so that lateness was not checked: {count}.")
    return warning.format(id=assignment, count=count)


def offer_of_regrade(term: Term, assignment: str, now: Fingerprint) -> list[str]:
    with term.store.reading() as db:
        count = regrading.on_offer(db, term.course.assignments[assignment], now)
    command = command_line("grade", "course", "regrade", str(term.course.file), "-a", assignment, "--all")
    offer = _(
        "Attempts at {id} that another version of `grade` graded: {count}. "
        "They keep their scores until you run: {command}"
    )
    return [offer.format(id=assignment, count=count, command=command)] if count else []


def _check_results(term: Term) -> Iterator[str]:
    """Marks the results that an edit has outdated, and yields warnings. It runs no student's code."""
    with term.store.reading() as db:
        opened = mark_schemes.by_assignment(db)
    for id_, homework in term.course.assignments.items():
        if id_ in opened:
            try:
                exercise = Exercise(homework.file)
                job = job_for(exercise)
            except GraderError as error:
                yield _("The scores in {id} may be outdated, since it cannot be opened: {reason}").format(
                    id=id_, reason=error
                )
            else:
                if not homework.bundled:  # that changes with `grade`, which moves no score
                    _take_up_wording(term, id_, exercise)
                regrading.start(term, id_, exercise, job, by="grade")
                yield from offer_of_regrade(term, id_, job.fingerprint)


def _take_up_wording(term: Term, assignment: str, exercise: Exercise) -> None:
    """Saves the mark scheme as it is worded now. A new title or `by_hand` outdates no result, and counts at once."""
    with term.store.writing() as db:
        mark_schemes.save(db, assignment, mark_schemes.as_worded(mark_schemes.by_assignment(db)[assignment], exercise))


def _write(term: Term, file: Path, data: bytes) -> Path | None:
    """Returns where the old file went, if it was not just as we wrote it."""
    key, kept = term.course.relative(file), None
    with term.store.writing() as db, atomic_path(file) as partial:
        partial.write_bytes(data)
        if file.is_file() and _checksum(file.read_bytes()) not in (checksums.get(db, key), _checksum(data)):
            copies = (file.with_name(f"{file.stem}.kept-{number}{file.suffix}") for number in count(1))
            kept = file.rename(next(copy for copy in copies if not copy.exists()))
        checksums.save(db, key, _checksum(data))
    return kept


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
