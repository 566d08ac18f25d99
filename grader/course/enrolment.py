"""Compares the roster with the people whose records the store keeps."""

from difflib import SequenceMatcher
from pathlib import Path

from msgspec.structs import replace

from grader.feedback.text import command_line
from grader.i18n import _
from grader.intake.matching import id_key, names_agree
from grader.intake.people import Person
from grader.intake.tables import letters
from grader.records import roster
from grader.records.database import Store

People = dict[str, Person]
SPELT_ALIKE = 0.9


def enrolment(listed: People, store: Store) -> tuple[People, People, People]:
    """Returns the roster's students, those who have left it, and the earlier holders of ids that have changed hands."""
    with store.reading() as db:
        known = roster.people(db)
        listed = _under_known_ids(listed, known)
        others = [id_ for id_, person in listed.items() if not _is_same(person, known.get(id_, person))]
        disputed = {id_: known[id_] for id_ in others if roster.has_records(db, id_)}
    # A download may have told us a Canvas id that the roster lacks.
    students = {
        id_: person
        if id_ in others
        else replace(person, canvas_id=person.canvas_id or known.get(id_, person).canvas_id)
        for id_, person in listed.items()
    }
    if changed := {id_: person for id_, person in students.items() if known.get(id_) != person and id_ not in disputed}:
        with store.writing() as db:
            roster.remember(db, changed)
    return students, {id_: person for id_, person in known.items() if id_ not in students}, disputed


def dispute(course_file: Path, id_: str, was: Person, now: Person) -> str:
    command = command_line("grade", "course", "student", str(course_file), id_)
    message = _(
        "The id {id} was {old}, and is now {new} in the roster. Until you decide, it cannot sign in, and its grades go "
        "to no LMS. For one person, run `{command} --same`. For another person, run `{command} --new`."
    )
    return message.format(id=id_, old=was.name, new=now.name, command=command)


def _under_known_ids(listed: People, known: People) -> People:
    """A roster that was saved again may spell an id in another way, or have another id first."""
    absent = {id_key(student): student for student in known.keys() - listed.keys()}
    students = {}
    for student, person in listed.items():
        old = next((absent[key] for key in map(id_key, person.ids) if key in absent), None)
        if old and student not in known and old not in students and _may_be_one(person, known[old]):
            student, person = old, replace(person, ids=tuple(dict.fromkeys([old, *person.ids])))
        students[student] = person
    return students


def _may_be_one(one: Person, other: Person) -> bool:
    return one.name == other.name or not (one.name and other.name) or names_agree(one.name, other.name)


def _is_same(now: Person, before: Person) -> bool:
    """A second id, such as an email address, outweighs a change of name. So does the mending of a typo."""
    if _may_be_one(now, before) or set(now.ids[1:]) & set(before.ids[1:]):
        return True
    return SequenceMatcher(None, letters(now.name), letters(before.name)).ratio() >= SPELT_ALIKE
