"""The class list: reading it, and finding each student in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from grader.classroom.intake.students import unique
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
NUMBERED = ("canvas", "moodle", "brightspace")


class Person(Struct, frozen=True):
    ids: tuple[str, ...]
    """The one to show comes first."""
    name: str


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


def enrol(students: list[Student], people: list[Person]) -> None:
    """Give students their roster's id and name, and add the people who handed in nothing."""
    matched = match(students, people)
    namesakes = defaultdict(list)
    for index, student in enumerate(students):
        if index in matched:
            person = people[matched[index]]
            student.id, student.name = person.ids[0] if person.ids else student.id, person.name or student.name
        else:
            student.notes.append(_("Not found in the roster."))
            namesakes[letters(student.name or student.key)].append(student.key)
    seen, present = Counter(student.key for student in students), set(matched.values())
    for person in (person for index, person in enumerate(people) if index not in present):
        problem = Problem("no-submission", _("Nothing was handed in."))
        if maybe := sorted(key for spelling in _spellings(person.name) for key in namesakes.get(spelling, ())):
            message = _("The name is not enough to tell whether this is {students}.")
            problem = Problem("unmatched", message.format(students=", ".join(maybe[:5])))
        identifier = person.ids[0] if person.ids else ""
        key = unique(identifier or person.name, seen)
        students.append(Student(key=key, name=person.name, id=identifier, handed_in=False, problem=problem))


def match(students: Sequence[Student], people: Sequence[Person]) -> dict[int, int]:
    """Positions of students to positions of people: by the surest evidence first, and never by a guess."""
    stages: list[tuple[Callable[[Student], Iterable[object]], Callable[[Person], Iterable[object]]]] = [
        (
            lambda s: [(id_key(s.platform_id), letters(s.name))],
            lambda p: [(each, name) for each in _ids(p) for name in _spellings(p.name)],
        ),
        (lambda s: [] if s.platform in NUMBERED else [s.platform_id], lambda p: p.ids),
        (lambda s: [] if s.platform in NUMBERED else [id_key(s.platform_id)], _ids),
        (lambda s: [letters(s.name or s.key)], lambda p: _spellings(p.name)),
        # A platform's own number may equal someone else's student number, so it comes after the name.
        (lambda s: [id_key(s.platform_id)], _ids),
        (lambda s: map(id_key, _pieces(s.name or s.key)), _ids),
        (lambda s: map(letters, _pieces(s.name or s.key)), lambda p: _spellings(p.name)),
    ]
    matched: dict[int, int] = {}
    for of_student, of_person in stages:
        taken, holders = set(matched.values()), defaultdict(set)
        for index, person in enumerate(people):
            for key in filter(None, of_person(person)):
                holders[key].add(index)
        claims = defaultdict(list)
        for index, student in enumerate(students):
            if index not in matched:
                found = {at for key in of_student(student) for at in holders.get(key, ()) if at not in taken}
                if len(found) == 1:
                    claims[found.pop()].append(index)
        matched |= {claimants[0]: person for person, claimants in claims.items() if len(claimants) == 1}
    return matched


def id_key(identifier: str) -> str:
    """A spreadsheet may have dropped the zeros of 00417."""
    return identifier.lstrip("0") or "0" if identifier.isdigit() else identifier.casefold()


def _ids(person: Person) -> set[str]:
    """With an email address's first half, and the number in Moodle's `Participant 7315`."""
    return {id_key(form) for each in person.ids for form in (each, re.sub(r"@.*|^\D+ (?=\d+$)", "", each))}


def _spellings(name: str) -> set[str]:
    """Platforms differ on whether the surname comes first."""
    words = name.replace(",", " ").split()[:8]
    return {letters("".join(words[at:] + words[:at])) for at in range(len(words))}


def _pieces(name: str) -> list[str]:
    """Every run of whole words, to find `ada-ok` in the repository `maze-ada-ok`."""
    words = list(re.finditer(r"[^\W_]+", name))[:8]
    return [name[first.start() : last.end()] for at, first in enumerate(words) for last in words[at:]]
