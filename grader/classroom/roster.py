"""The class list: reading it, and finding each student in it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from grader.classroom.intake.students import unique
from grader.classroom.matching import Matcher, Person
from grader.classroom.records import Problem, Student
from grader.classroom.tables import letters, read_table, tidy
from grader.errors import UsageError
from grader.i18n import _

ID_HEADINGS = (
    "id", "student id", "student number", "student no", "id number", "학번", "org defined id", "user id",
    "sis user id", "sis login id", "identifier", "roster identifier", "username", "github username", "github",
    "login", "login id", "netid", "sid", "uid", "matriculation number", "roll number", "아이디",
    "email", "email address", "이메일",
)  # fmt: skip
NAME_HEADINGS = ("name", "full name", "student name", "student", "성명", "이름")
FIRST_HEADINGS = ("first name", "given name", "first", "이름")
LAST_HEADINGS = ("last name", "surname", "family name", "last", "성")
NOT_PEOPLE = ("pointspossible", "studenttest")
"""Rows of Canvas's gradebook export."""


def read_roster(file: Path) -> list[Person]:
    rows = [(line, [tidy(cell) for cell in cells]) for line, cells in read_table(file)]
    # Title rows may come first, and may hold a heading's word by chance.
    scores = [len(_columns(cells, (*ID_HEADINGS, *NAME_HEADINGS, *LAST_HEADINGS))) for _line, cells in rows[:20]]
    if not any(scores):
        where = f"{file}:{rows[0][0] if rows else 1}"
        raise UsageError(f"{where}: No heading says who is who. Name a column `id`, `name`, `username` or `email`.")
    start = scores.index(max(scores))
    headings = rows[start][1]
    ids, first, last = (_columns(headings, each) for each in (ID_HEADINGS, FIRST_HEADINGS, LAST_HEADINGS))
    names = first[:1] + last[:1] if first and last else _columns(headings, NAME_HEADINGS)[:1] or last[:1]
    people: dict[object, tuple[int, Person]] = {}
    for line, cells in rows[start + 1 :]:
        person = Person(tuple(cells[at] for at in ids if cells[at]), " ".join(cells[at] for at in names).strip())
        if cells == headings or letters(person.name) in NOT_PEOPLE or not (person.ids or person.name):
            continue
        earlier_line, earlier = people.setdefault(person.ids[:1] or line, (line, person))
        if letters(earlier.name) != letters(person.name):
            raise UsageError(f"{file}:{line}: The id {person.ids[0]} is already on line {earlier_line}. Mend one.")
    return [person for _line, person in people.values()]


def _columns(cells: list[str], headings: Sequence[str]) -> list[int]:
    found = [letters(cell) for cell in cells]
    return list(dict.fromkeys(found.index(letters(each)) for each in headings if letters(each) in found))


def enrol(students: list[Student], people: list[Person], assignment: str = "") -> None:
    """Give students their roster's id and name, and add the people who handed in nothing."""
    matcher = Matcher(students, people, assignment)
    matched, namesakes = matcher.matches(), defaultdict(list)
    for index, student in enumerate(students):
        if match := matched.get(index):
            person = people[match.person]
            student.roster_id = person.ids[0] if person.ids else ""
            student.id, student.name = student.roster_id or student.id, person.name or student.name
            if not match.sure:
                note = _("Matched to {person} in the roster on weak evidence: please check.")
                student.notes.append(note.format(person=person.name or student.id))
        else:
            student.notes.append(_("Not found in the roster."))
            for at in matcher.candidates(student):
                namesakes[at].append(student.key)
    seen, present = Counter(student.key for student in students), {match.person for match in matched.values()}
    for at, person in ((at, person) for at, person in enumerate(people) if at not in present):
        problem = Problem("no-submission", _("Nothing was handed in."))
        if maybe := sorted(namesakes[at]):
            message = _("The name is not enough to tell whether this is {students}.")
            problem = Problem("unmatched", message.format(students=", ".join(maybe[:5])))
        identifier = person.ids[0] if person.ids else ""
        key = unique(identifier or person.name, seen)
        students.append(Student(key=key, name=person.name, id=identifier, handed_in=False, problem=problem))
