"""Reads Moodle's grading worksheet: whose work is whose, and when and how it was handed in."""

import html
import re
from collections import Counter, defaultdict
from pathlib import Path

from grader.errors import UsageError
from grader.i18n import _
from grader.intake.groups import overridden_people
from grader.intake.matching import Matcher, names_agree
from grader.intake.people import Person, Problem, Student
from grader.intake.roster import ID_HEADINGS
from grader.intake.students import Intake, unique
from grader.intake.tables import letters, read_table, tidy
from grader.intake.times import CLOCK, stated_time

IDENTIFIER = re.compile(r"\D+?([0-9]+)")
MAXIMUM = re.compile(r"[0-9]{1,6}([.,][0-9]+)?")
NOT_IN_FILE_NAMES = re.compile(r"""[&<>"`|':\\/]""")
IDENTIFIER_HEADINGS = ("identifier", "식별자", "id")
STATUS_HEADINGS = ("status", "상태", "estado", "estatus", "estat", "statut", "stato", "ステータス", "状态", "статус")
GROUP_HEADINGS = ("group", "그룹", "모둠", "gruppe", "grupo", "groupe", "gruppo", "groep", "グループ")
NO_TIME = ("", "-")
MOODLES_ORDER = (
    IDENTIFIER_HEADINGS,
    ("full name", "전체 이름", "vollständiger name"),
    tuple(heading for heading in ID_HEADINGS if heading not in IDENTIFIER_HEADINGS),
    STATUS_HEADINGS,
    GROUP_HEADINGS,
    ("grade", "성적", "bewertung"),
    ("maximum grade", "최대 성적", "bestwertung"),
    ("last modified (submission)", "마지막 수정됨(제출)", "zuletzt geändert (abgabe)"),
    ("last modified (grade)", "마지막 수정됨(성적)", "zuletzt geändert (bewertung)"),
)
PLACES = {letters(heading): place for place, headings in enumerate(MOODLES_ORDER) for heading in headings}


class Participant:
    """One participant. `cells` are as Moodle wrote them."""

    def __init__(self, cells: list[str], sheet: "GradingWorksheet") -> None:
        def text(at: int | None) -> str:
            return "" if at is None else tidy(cells[at])

        self.cells, self.identifier = cells, text(0)
        self.number = _participant(cells)
        self.about = [text(at) for at in range(1, sheet.grade) if at != sheet.status]
        """These cells hold the name and ids, unless marking is anonymous, and then any group."""
        self.status = text(sheet.status).split(" - ")
        self.submitted = "" if text(sheet.submitted) in NO_TIME else text(sheet.submitted)
        self.graded = text(sheet.graded) not in NO_TIME
        ids = tuple(filter(None, map(text, range(2, sheet.status or sheet.grade))))
        self.person = Person(ids, self.identifier if sheet.status == 1 else text(1))

    @property
    def draft(self) -> bool:
        """Moodle's languages follow `Draft (not submitted)`, the only status with brackets."""
        return self.status[0].endswith((")", "\uff09"))

    @property
    def lateness(self) -> str:
        """Returns the part of the status that has a number, such as `1 day late`, unless it is an extension's date."""
        parts = (part for part in self.status[1:] if re.search("[0-9]", part) and not CLOCK.search(part))
        return next(parts, "")


class GradingWorksheet:
    """Moodle's worksheet. Its headings are in the teacher's language, so columns are also found by their cells."""

    def __init__(self, file: Path) -> None:
        table = _in_moodles_order(read_table(file))
        start = next((at for at, (_line, cells) in enumerate(table) if at and _participant(cells)), None)
        if start is None:
            problem = _("No row starts with an identifier such as `Participant 7315`.")
            raise UsageError(f"{file}:1: {problem} " + _("Use the file from Moodle's `Download grading worksheet`."))
        line, self.headings = max(table[:start], key=lambda row: sum(map(bool, row[1])))
        self.first_line = table[start][0]
        body = [cells for _line, cells in table[start:] if _participant(cells)]
        self._columns = [{tidy(cell) for cell in column} for column in zip(*body, strict=True)]
        maximum = self.column("maximum grade") or self._constant_column()
        self.maximum = body[0][maximum].strip() if maximum else ""
        if not maximum or not MAXIMUM.fullmatch(self.maximum):
            message = _("There is no maximum grade. Set the grade type to Point, not Scale.")
            raise UsageError(f"{file}:{line}: " + message)
        self.grade, self.status = self.column("grade") or maximum - 1, self.column(*STATUS_HEADINGS)
        times = [at for at in range(maximum + 1, len(self._columns)) if _holds_times(self._columns[at])]
        self.submitted = self.column("last modified (submission)") or (times[0] if len(times) > 1 else None)
        self.graded = self.column("last modified (grade)") or max(times, default=None)
        self.rows = [Participant(cells, self) for cells in body]
        self._by_number = {row.number: row for row in self.rows}

    def column(self, *headings: str) -> int | None:
        wanted = set(map(letters, headings))
        return next((at for at, heading in enumerate(self.headings) if letters(heading) in wanted), None)

    def _constant_column(self) -> int | None:
        """The column of the maximum: in any language, the last with the same number in every row."""
        constant = [at for at, cells in enumerate(self._columns) if len(cells) == 1 and MAXIMUM.fullmatch(min(cells))]
        return max(constant, default=None)

    def annotate(self, intake: Intake) -> None:
        """Adds the worksheet's facts to the work in Moodle's download."""
        groups = self._groups(intake.students)
        for student in intake.students:
            if rows := groups.get(student.key):
                student.members = tuple(row.person for row in rows)
            elif student.key not in groups and (row := self._own_row(student)):
                rows, student.ids = [row], row.person.ids
            else:
                continue
            attempt = intake.attempts[student.key][-1]
            attempt.time, attempt.draft = stated_time(rows[0].submitted), rows[0].draft
            student.submitted = attempt.time.isoformat(" ", "minutes") if attempt.time else rows[0].submitted
            if self.status and rows[0].submitted:
                # A group has one time, but some of its members may have an extension.
                student.late = attempt.late = any(row.lateness for row in rows)
            if attempt.draft:
                student.notes.append(_("Moodle has this as a draft, which was never submitted."))
            if self.submitted and not rows[0].submitted:
                student.notes.append(_("The Moodle worksheet shows no submission. Download a fresh one."))

    def add_absent(self, students: list[Student]) -> None:
        """Adds the students who handed in nothing, unless the worksheet is for another download."""
        owners = self.owners(students)
        if not (self.submitted and any(owners)):
            return
        seen = Counter(student.key for student in students)
        for row, owner in zip(self.rows, owners, strict=True):
            if not (owner or row.submitted):
                name = _as_file_name(row.person.name.removesuffix(row.number))
                student = Student(key=unique(f"{name}_{row.number}", seen), name=name, id=row.number, handed_in=False)
                student.platform, student.platform_id, student.ids = "moodle", row.number, row.person.ids
                student.problem = Problem("no-submission", _("Nothing was handed in."))
                students.append(student)

    def owners(self, students: list[Student], assignment: str = "") -> list[Student | None]:
        """Returns, for each row, the student whose score belongs in it."""
        groups, owners = self._groups(students), dict[str, Student]()
        apart = overridden_people(students)
        for student in students:
            if student.key in groups:
                owners |= {row.number: student for row in groups[student.key]}
                members = zip(groups[student.key], student.members, strict=False)
                owners |= {row.number: apart[member] for row, member in members if member in apart}
            elif row := self._own_row(student):
                owners.setdefault(row.number, student)
        placed = {student.key for student in owners.values()}
        others = [student for student in students if student.platform != "moodle" and student.key not in placed]
        free = [row for row in self.rows if row.number not in owners]
        for index, match in Matcher(others, [row.person for row in free], assignment).matches().items():
            if match.sure:
                owners[free[match.person].number] = others[index]
        return [owners.get(row.number) for row in self.rows]

    def gives_number_to_another(self, student: Student) -> bool:
        """Whether the sheet has this student's number under another name.

        A group's number, or one from another assignment's download, may equal some participant's.
        """
        row, name = self._by_number.get(student.platform_id), downloaded_name(student)
        if not row or letters(name + student.platform_id) == letters(row.identifier):  # the marking is anonymous
            return False
        return not any(names_agree(name, cell) for cell in row.about)

    def _own_row(self, student: Student) -> Participant | None:
        if student.platform != "moodle" or self.gives_number_to_another(student):
            return None
        return self._by_number.get(student.platform_id)

    def _groups(self, students: list[Student]) -> dict[str, list[Participant]]:
        """Returns each group's rows, by its key.

        Names must agree exactly, and a name that two groups share gets no rows.
        """
        names = {
            other.key: downloaded_name(other) for other in students if other.platform == "moodle" and other.handed_in
        }
        column = self.column(*GROUP_HEADINGS) or self._column_naming_most(list(names.values()))
        if column is None:
            return {}
        rows = defaultdict(list)
        for row in self.rows:
            for name in _file_names(tidy(row.cells[column])):
                rows[name].append(row)
        counts, groups = Counter(names.values()), {}
        for key, name in names.items():
            if name and name in rows:
                unique_name = counts[name] == 1 and len({row.cells[column] for row in rows[name]}) == 1
                groups[key] = rows[name] if unique_name else []
        return groups

    def _column_naming_most(self, names: list[str]) -> int | None:
        for at in range(self.grade - 1, 1, -1):
            held = {name for cell in self._columns[at] for name in _file_names(cell)}
            if 2 * sum(name in held for name in names) > len(names):
                return at
        return None


def _in_moodles_order(table: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Puts back the columns that were moved in a spreadsheet, if their headings are known.

    Moodle takes any order back.
    """
    rows = ([PLACES.get(letters(cell)) for cell in cells] for _line, cells in table[:20])
    places = next((row for row in rows if {0, 5, 6} <= set(row)), [])  # the identifier, the grade and the maximum
    known = [place for place in places if place is not None]
    if known == sorted(known) and places[:1] in ([], [0]):
        return table
    order = sorted(range(len(places)), key=lambda at: (places[at] is None, places[at]))
    return [(line, [cells[at] for at in order]) for line, cells in table]


def downloaded_name(student: Student) -> str:
    """Returns the name in Moodle's download, which the roster may have replaced in `student.name`."""
    return " ".join(student.key.partition("_")[0].split())


def _file_names(group: str) -> set[str]:
    """Moodle escapes a group's name as HTML before it makes a file name: `A & B` arrives as `A amp; B`."""
    return {_as_file_name(group), _as_file_name(html.escape(group, quote=False))}


def _as_file_name(name: str) -> str:
    return " ".join(NOT_IN_FILE_NAMES.sub("", name).replace("_", " ").split())


def _holds_times(cells: set[str]) -> bool:
    return cells != {""} and all(cell in NO_TIME or CLOCK.search(cell) for cell in cells)


def _participant(cells: list[str]) -> str:
    found = IDENTIFIER.fullmatch(tidy(cells[0]))
    return found[1] if found and sum(map(bool, cells)) > 2 else ""
