"""The class list: reading it, and finding each student in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from grader.errors import UsageError
from grader.i18n import _
from grader.intake.matching import Matcher, spellings
from grader.intake.people import Person, Problem, Student
from grader.intake.students import unique
from grader.intake.tables import letters, read_table, tidy

ID_HEADINGS = (
    "id", "student id", "student number", "student no", "id number", "학번", "org defined id", "user id",
    "sis user id", "sis login id", "identifier", "roster identifier", "username", "github username", "github",
    "login", "login id", "netid", "sid", "uid", "matriculation number", "roll number", "아이디",
    "email", "email address", "이메일", "이메일 주소", "e-mail-adresse", "식별자",
)  # fmt: skip
NAME_HEADINGS = ("name", "full name", "student name", "student", "성명", "이름", "전체 이름", "vollständiger name")
FIRST_HEADINGS = ("first name", "given name", "first", "이름")
LAST_HEADINGS = ("last name", "surname", "family name", "last", "성")
SECTION_HEADINGS = ("section", "sections", "section name", "lab section", "class section", "분반")
GROUP_HEADING = re.compile(r"(group|team|그룹|모둠|팀)(?!.*id$)", re.IGNORECASE)
NOT_PEOPLE = ("pointspossible", "studenttest")
"""Canvas's gradebook export has these rows, which are not students."""
ROUNDED = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+")


def read_roster(file: Path) -> list[Person]:
    rows = [(line, [tidy(cell) for cell in cells]) for line, cells in read_table(file)]
    # Title rows may come first, and may hold a heading's word by chance.
    scores = [len(_columns(cells, (*ID_HEADINGS, *NAME_HEADINGS, *LAST_HEADINGS))) for _line, cells in rows[:20]]
    if not any(scores):
        where = f"{file}:{rows[0][0] if rows else 1}"
        message = _("No heading says who is who. Name a column `id`, `name`, `username` or `email`.")
        raise UsageError(f"{where}: " + message)
    start = scores.index(max(scores))
    headings, body = rows[start][1], [row for row in rows[start + 1 :] if row[1] != rows[start][1]]
    layout = _Layout(headings, [cells for _line, cells in body])
    people: dict[object, tuple[int, Person]] = {}
    for line, cells in body:
        person = layout.person(cells)
        if letters(person.name) in NOT_PEOPLE or not (person.ids or person.name):
            continue
        if person.ids and ROUNDED.fullmatch(person.ids[0]):
            advice = _("Format the column as text and enter the ids again, or give the .xlsx file.")
            message = _("A spreadsheet has rounded the id to {id}.")
            raise UsageError(f"{file}:{line}: " + message.format(id=person.ids[0]) + " " + advice)
        earlier_line, earlier = people.setdefault(person.ids[:1] or line, (line, person))
        if letters(earlier.name) != letters(person.name):
            message = _("The id {id} is already on line {line}. Fix one.")
            raise UsageError(f"{file}:{line}: " + message.format(id=person.ids[0], line=earlier_line))
    return [person for _line, person in people.values()]


class _Layout:
    """Tells which column of a roster holds what."""

    def __init__(self, headings: list[str], rows: list[list[str]]) -> None:
        first, last = _columns(headings, FIRST_HEADINGS), _columns(headings, LAST_HEADINGS)
        self._names = first[:1] + last[:1] if first and last else _columns(headings, NAME_HEADINGS)[:1] or last[:1]
        self._ids = _columns(headings, ID_HEADINGS)
        for at, heading in enumerate(headings):  # such as `Campus ID`, but not a `Course ID` that all share
            if at not in self._ids and re.search(r"(?i)[ _]id$", heading):
                values = [cells[at] for cells in rows if cells[at]]
                if len(set(values)) == len(values):
                    self._ids.append(at)
        self._section = _columns(headings, SECTION_HEADINGS)
        self._sis_id, self._login = _columns(headings, ["sis user id"]), _columns(headings, ["sis login id"])
        exported = (
            self._sis_id
            or self._login
            or any(letters(cells[at]) in NOT_PEOPLE for cells in rows for at in (0, *self._names))
        )
        self._canvas_id = _columns(headings, ["canvas user id", *(["id"] if exported else [])])[:1]
        self._groups = [at for at, heading in enumerate(headings) if GROUP_HEADING.match(heading)]

    def person(self, cells: list[str]) -> Person:
        def identifiers(columns: list[int]) -> list[str]:
            """A program that took them for numbers writes 417 as 417.0."""
            return [re.sub(r"^([0-9]+)\.0$", r"\1", cells[at]) for at in columns if cells[at]]

        return Person(
            ids=tuple(dict.fromkeys(identifiers(self._ids))),
            name=" ".join(cells[at] for at in self._names).strip(),
            section=next((cells[at] for at in self._section), ""),
            canvas_id="".join(identifiers(self._canvas_id)),
            sis_id="".join(identifiers(self._sis_id)),
            login="".join(identifiers(self._login)),
            groups=tuple((at, cells[at]) for at in self._groups if cells[at]),
        )


def _columns(cells: list[str], headings: Sequence[str]) -> list[int]:
    found = [letters(cell) for cell in cells]
    return list(dict.fromkeys(found.index(letters(heading)) for heading in headings if letters(heading) in found))


def enrol(students: list[Student], people: list[Person], assignment: str = "") -> None:
    """Gives students what the roster says about them, and adds the people who handed in nothing."""
    in_moodle_groups = [student for student in students if student.members]
    in_canvas_groups = _find_canvas_groups(students, people)
    alone = [student for student in students if not student.members]
    matcher = Matcher(alone, people, assignment)
    matched, namesakes = matcher.matches(), defaultdict(list)
    people = _with_canvas_ids(people, [(alone[index], people[match.person]) for index, match in matched.items()])
    for index, student in enumerate(alone):
        if match := matched.get(index):
            _identify(student, people[match.person])
            if not match.sure:
                note = _("Matched to {person} in the roster on weak evidence: please check.")
                student.notes.append(note.format(person=people[match.person].name or student.id))
        else:
            student.notes.append(_("Not found in the roster."))
            for at in matcher.candidates(student):
                namesakes[at].append(student.key)
    present = {match.person for match in matched.values()}
    present |= in_canvas_groups | _enrol_groups(in_moodle_groups, people)
    seen = Counter(student.key for student in students)
    for at, person in enumerate(people):
        if at in present:
            continue
        problem = Problem("no-submission", _("Nothing was handed in."))
        if maybe := sorted(namesakes[at]):
            message = _("The name is not enough to tell whether this is {students}.")
            problem = Problem("unmatched", message.format(students=", ".join(maybe[:5])))
        key = unique(person.ids[0] if person.ids else person.name, seen)
        students.append(Student(key=key, handed_in=False, problem=problem))
        _identify(students[-1], person)


def _identify(student: Student, person: Person) -> None:
    student.person, student.section = person, person.section
    student.ids = tuple(dict.fromkeys([*person.ids, *student.ids]))
    student.roster_id = person.ids[0] if person.ids else ""
    student.id, student.name = student.roster_id or student.id, person.name or student.name


def _find_canvas_groups(students: list[Student], people: list[Person]) -> set[int]:
    """Canvas names a group and one member. Gives each group all its members, and returns their positions."""
    by_name: dict[str, dict[tuple[int, str], list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, person in enumerate(people):
        for column, name in person.groups:
            by_name[letters(name)][column, name].append(at)
    own_names = {spelling for person in people for spelling in spellings(person.name)} if by_name else set()
    found: set[int] = set()
    for student in students:
        name = letters(student.name)
        if student.platform != "canvas" or not name or name not in by_name or name in own_names:
            continue
        fitting = {
            tuple(members)
            for members in by_name[name].values()
            if any(people[at].canvas_id in ("", student.platform_id) for at in members)
        }
        if len(fitting) == 1:
            members = fitting.pop()
            student.members = tuple(people[at] for at in members)
            found.update(members)
        else:
            student.notes.append(_("This looks like a group's work, but the roster does not tell who is in the group."))
    return found


def _enrol_groups(groups: list[Student], people: list[Person]) -> set[int]:
    """Puts the roster's records in place of the members that it has, and returns their positions."""
    members = [(group, member) for group in groups for member in group.members]
    stand_ins = [Student(key=member.name, name=member.name, ids=member.ids) for _group, member in members]
    found = {index: match.person for index, match in Matcher(stand_ins, people).matches().items() if match.sure}
    for group in groups:
        group.members = ()
    for index, (group, member) in enumerate(members):
        group.members += (people[found[index]] if index in found else member,)
        if index not in found:
            group.notes.append(_("{person} is not in the roster.").format(person=member.name))
    return set(found.values())


def _with_canvas_ids(people: list[Person], matches: list[tuple[Student, Person]]) -> list[Person]:
    """A roster whose ids are those of a Canvas download gives Canvas's id for the absent too."""
    from_canvas = [(student, person) for student, person in matches if student.platform == "canvas"]
    if not from_canvas or any(person.ids[:1] != (student.platform_id,) for student, person in from_canvas):
        return people
    return [structs.replace(person, canvas_id=person.canvas_id or "".join(person.ids[:1])) for person in people]
