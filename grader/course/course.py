"""A course file with what it names: the roster, the staff and the assignments. Opening it runs no code."""

import os
from collections.abc import Iterable
from datetime import datetime, time, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Struct

from grader.assignment.catalogue import BUNDLED, catalogue, files_in
from grader.assignment.document import Document
from grader.assignment.validation import not_one_of, validate
from grader.course.directory import Directory
from grader.course.schema import AssignmentEntry, Late, Settings, Staff
from grader.course.scheme import check_scheme, own_columns, read_percentages, validate_named
from grader.errors import AssignmentError, UsageError
from grader.i18n import _
from grader.intake.people import Person, row_for
from grader.intake.roster import read_roster
from grader.intake.times import END_OF_DAY, read_time
from grader.records.database import store_url

NEVER = datetime(9000, 1, 1, tzinfo=timezone.utc)


class CourseAssignment(Struct, frozen=True):
    """An assignment as this course sets it."""

    id: str
    file: Path
    due: datetime
    late: Late
    entry: AssignmentEntry
    opens: datetime | None = None
    teams_file: Path | None = None
    grace: timedelta = timedelta()
    """Work this little late is on time."""

    def is_open(self, now: datetime) -> bool:
        """Tells whether students may have anything of it yet."""
        return not self.opens or self.opens <= now

    @property
    def is_plain(self) -> bool:
        """Tells whether this is the one assignment of a plain batch, which has no deadline."""
        return self.due == NEVER

    @property
    def bundled(self) -> bool:
        return self.file.parent == BUNDLED / "assignments"


class Course:
    def __init__(self, file: Path) -> None:
        self.file, self.document = file, Document(file, cache=False)  # it may hold a database's password
        try:
            data = self.document.read_as(Settings)
            read_percentages(data)
            validate_named(data)
            self.settings: Settings = validate(data, Settings)
            self.zone = read_zone(self.settings.timezone)
            self.store_url = store_url(file, self.settings.database)
            self.assignments = self._assignments()
            check_scheme(self.settings, self.assignments)
            self.roster_file = self._beside(self.settings.roster, "roster")
            extensions = self.settings.extensions
            self.extensions_file = self._beside(extensions, "extensions") if extensions else None
            self.score_files = {
                name: self._beside(category.scores, "categories", name, "scores")
                for name, category in self.settings.categories.items()
                if category.scores
            }
            self.students = students_in(self.roster_file)
            self.staff = self._staff()
            """This holds the staff's names by id."""
            self.assistants = self._assistants()
            """Those of the staff who only mark, each with their sections as the roster spells them. None is all."""
        except AssignmentError as error:
            raise error.at(file, self.document.line_of(error.key)) from None

    def homework(self, name: str) -> CourseAssignment:
        """Finds an assignment by its ID, in any letter case, or by the path of its file."""
        wanted = Path(name).stem if _is_path(name) else name
        for homework in self.assignments.values():
            if homework.id.casefold() == wanted.casefold():
                if _is_path(name) and os.path.isfile(name) and not homework.file.samefile(name):
                    message = _("In this course, {id} is {file}, not {name}.")
                    raise UsageError(message.format(id=homework.id, file=homework.file, name=name))
                return homework
        problem = _("There is no assignment `{name}` in {file}.") if name else _("Say which assignment you mean.")
        advice = _("Use one of: {names}.").format(names=", ".join(self.assignments))
        raise UsageError(f"{problem.format(name=name, file=self.file)} {advice}")

    def opened(self, now: datetime) -> list[str]:
        return [id_ for id_, homework in self.assignments.items() if homework.is_open(now)]

    def names(self, students: Iterable[str]) -> str:
        """Lists those of these students who are in the roster."""
        return ", ".join(self.students[id_].name or id_ for id_ in students if id_ in self.students)

    def own_files(self) -> list[Path]:
        """Returns the course file, and then the roster and any tables of extensions, teams and scores."""
        tables = [self.extensions_file, *(homework.teams_file for homework in self.assignments.values())]
        return [self.file, self.roster_file, *dict.fromkeys(filter(None, [*tables, *self.score_files.values()]))]

    def relative(self, file: Path) -> str:
        """Returns a name for a file that stays the same if the course's folder moves."""
        folder, file = self.file.resolve().parent, file.resolve()
        return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()

    def _assignments(self) -> dict[str, CourseAssignment]:
        found: dict[str, CourseAssignment] = {}
        grace = timedelta(minutes=self.settings.grace_minutes)
        for index, entry in enumerate(self.settings.assignments):
            file = self._assignment_file(entry.assignment, "assignments", index, "assignment")
            if file.stem.casefold() in (*own_columns(self.settings), *map(str.casefold, found)):
                problem = _("The gradebook already has a column `{name}`. Give this assignment's file another name.")
                raise AssignmentError(problem.format(name=file.stem), "assignments", index, "assignment")
            due = self._time(entry.due, "assignments", index, "due")
            opens = self._time(entry.opens, "assignments", index, "opens", day_at=time.min) if entry.opens else None
            if opens and opens >= due:
                problem = _("The assignment opens only when it is already due. Make `opens` earlier than `due`.")
                raise AssignmentError(problem, "assignments", index, "opens")
            teams = self._beside(entry.teams, "assignments", index, "teams") if entry.teams else None
            late = entry.late or self.settings.late
            found[file.stem] = CourseAssignment(file.stem, file, due, late, entry, opens, teams, grace)
        if self.settings.grace_days and all(homework.late.days == 0 for homework in found.values()):
            problem = _("Grace days need a rule under which late work counts. Add: {rule}")
            raise AssignmentError(problem.format(rule="late: {percent_per_day: 10, days: 3}"), "grace_days")
        return found

    def _time(self, text: str, *key: str | int, day_at: time = END_OF_DAY) -> datetime:
        try:
            return read_time(text, self.zone, day_at)
        except ValueError as error:
            raise AssignmentError(str(error), *key) from None

    def _assignment_file(self, name: str, *key: str | int) -> Path:
        if _is_path(name):
            return self._beside(name, *key)
        known = catalogue() | files_in(self.file.parent)
        if name not in known:
            raise AssignmentError(not_one_of("assignment", name, known), *key)
        return known[name]

    def _beside(self, name: str, *key: str | int) -> Path:
        file = self.file.parent / name
        if not os.path.isfile(file):
            message = _("There is no file {file}. Create it, or give its path relative to this file.")
            raise AssignmentError(message.format(file=file), *key)
        return file

    def _staff(self) -> dict[str, str]:
        names = {}
        for index, written in enumerate(self.settings.staff):
            member = written if isinstance(written, Staff) else Staff(id=written)
            if str(member.id) in self.students:
                problem = _("`{id}` is a student in the roster too. Give the member of staff another id.")
                raise AssignmentError(problem.format(id=member.id), "staff", index)
            if str(member.id) in names and _is_assistant(self.settings, str(member.id)):
                raise AssignmentError(_("`{id}` is in `staff` twice. Remove one.").format(id=member.id), "staff", index)
            names[str(member.id)] = member.name or str(member.id)
        return names

    def _assistants(self) -> dict[str, frozenset[str] | None]:
        directory = Directory([row_for(id_, person) for id_, person in self.students.items()])
        spellings = {person.section for person in self.students.values()}
        found = {}
        for index, member in enumerate(self.settings.staff):
            if isinstance(member, Staff) and member.role == "assistant":
                try:
                    named = {directory.section(str(name)).casefold() for name in member.sections}
                except UsageError as error:
                    raise AssignmentError(str(error), "staff", index, "sections") from None
                found[str(member.id)] = frozenset(name for name in spellings if name.casefold() in named) or None
            elif isinstance(member, Staff) and member.sections:
                problem = _("Only an assistant has `sections`. Add `role: assistant`, or remove them.")
                raise AssignmentError(problem, "staff", index, "sections")
        return found


def read_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        given = name.casefold().replace(" ", "_")
        alike = sorted(zone for zone in available_timezones() if zone.casefold().endswith(given))
        if given and alike:
            advice = _("Did you mean `{name}`?").format(name=alike[0])
        else:
            advice = _("Give its IANA name, such as Asia/Seoul.")
        raise AssignmentError(_("Unknown time zone `{name}`.").format(name=name) + " " + advice, "timezone") from None


def students_in(roster: Path) -> dict[str, Person]:
    """Returns the roster's students by id. Records are kept under the id all term, so everyone needs one."""
    people = read_roster(roster)
    if not people:
        raise UsageError(_("{file} lists no students.").format(file=roster))
    if unnumbered := [person.name for person in people if not person.ids]:
        message = _("{file}: {name} has no id. In a course, each student needs one, in a column `id`.")
        raise UsageError(message.format(file=roster, name=unnumbered[0]))
    return {person.ids[0]: person for person in people}


def _is_assistant(settings: Settings, id_: str) -> bool:
    return any(isinstance(one, Staff) and (str(one.id), one.role) == (id_, "assistant") for one in settings.staff)


def _is_path(name: str) -> bool:
    return Path(name).suffix.lower() in (".yaml", ".yml")
