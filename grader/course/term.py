"""A course together with its store: each student's standings and total, as they are now."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.course.course import Course, CourseAssignment
from grader.course.directory import Directory
from grader.course.extensions import read_extensions
from grader.course.standing import Standing, StudentRules, standing
from grader.course.totals import term_total
from grader.intake import times
from grader.intake.matching import id_key, names_agree
from grader.intake.people import Person
from grader.records import attempts, grants, marks, roster, scales
from grader.records.database import Store, open_store
from grader.records.facts import Extension, Scale

STUDENT_VIEW = " student view"
"""Staff see a student's pages under this id, which has no records. No id of a roster starts with a space."""


class Transcript(Struct, frozen=True):
    student: str
    person: Person
    standings: dict[str, Standing]
    """The standings are by assignment, in the order of the course file."""
    dropped: set[str]
    total: float | None
    """The total is out of 100, and is None while nothing has a score."""
    grace_left: int


class Term:
    """The course's files are read once, here. The store is read at each call."""

    def __init__(self, course: Course, store: Store) -> None:
        self.course, self.store = course, store
        with store.reading() as db:
            known = roster.people(db)
        course.students = _under_known_ids(course.students, known)
        self.former = {student: person for student, person in known.items() if student not in course.students}
        """These students have left the roster. Their records stay."""
        # A download may have told us a Canvas id that the roster lacks.
        enrolled = {
            student: replace(person, canvas_id=person.canvas_id or known.get(student, person).canvas_id)
            for student, person in course.students.items()
        }
        self.people = enrolled | self.former
        self.directory = Directory(self.people)
        self.extensions = read_extensions(course, self.directory)
        if changed := {student: person for student, person in enrolled.items() if known.get(student) != person}:
            with store.writing() as db:
                roster.remember(db, changed)

    def transcript(self, student: str, *, as_student: bool = False, now: datetime | None = None) -> Transcript:
        return self.transcripts(student, as_student=as_student, now=now)[0]

    def released(self, assignment: str) -> bool:
        with self.store.reading() as db:
            return self.course.assignments[assignment].entry.released or assignment in grants.released(db)

    def enrolled(self, *, as_student: bool = False, now: datetime | None = None) -> list[Transcript]:
        return [each for each in self.transcripts(as_student=as_student, now=now) if each.student not in self.former]

    def transcripts(
        self, only: str | None = None, *, as_student: bool = False, now: datetime | None = None
    ) -> list[Transcript]:
        """Returns a transcript for everyone in the roster, and then for those who have left it.

        `as_student` works everything out from the public cases wherever hidden results are still withheld, so that
        neither the attempt that counts, nor the grace days, nor the total gives them away.
        """
        now = now or times.now()
        with self.store.reading() as db:
            handed_in, given = attempts.all_attempts(db, only), marks.marks_for(db, only)
            granted, released, scale_of = grants.extensions(db), grants.released(db), scales.all_scales(db)
        work, marked, extended = defaultdict(list), defaultdict(list), defaultdict(list)
        for attempt in handed_in:
            work[attempt.assignment, attempt.student].append(attempt)
        for each in given:
            marked[each.assignment, "" if each.for_group else each.mark.target].append(each)
        for extension in (*self.extensions, *granted):
            extended[extension.assignment, extension.student, extension.section].append(extension)

        def transcript(student: str) -> Transcript:
            person = Person((), "") if student == STUDENT_VIEW else self.people[student]
            grace_left, standings = self.course.settings.grace_days, {}
            own = {id_: extended[id_, student, ""] + extended[id_, "", person.section] for id_ in assignments}
            dues = {id_: _due(homework, own[id_]) for id_, homework in assignments.items()}
            for id_ in sorted(assignments, key=dues.__getitem__):
                shown = _hidden_shown(assignments[id_], id_ in released, now > dues[id_])
                rules = StudentRules(
                    homework=assignments[id_],
                    scale=scale_of.get(id_) or Scale(id_),
                    zone=self.course.zone,
                    due=dues[id_],
                    excused=any(extension.due is None for extension in own[id_]),
                    grace_left=grace_left,
                    hidden_shown=shown,
                    public_only=as_student and not shown,
                )
                standings[id_] = standing(rules, work[id_, student], marked[id_, student] + marked[id_, ""], now)
                grace_left -= standings[id_].grace_used
            standings = {id_: standings[id_] for id_ in assignments}
            dropped, total = term_total(standings, self.course.settings.drop_lowest)
            return Transcript(student, person, standings, dropped, total, grace_left)

        assignments = self.course.assignments
        return [transcript(student) for student in ([only] if only else self.people)]


@contextmanager
def open_term(file: Path) -> Iterator[Term]:
    course = Course(file)
    with open_store(course.store_url) as store:
        yield Term(course, store)


def _under_known_ids(listed: dict[str, Person], known: dict[str, Person]) -> dict[str, Person]:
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
    return not (one.name and other.name) or names_agree(one.name, other.name)


def _due(homework: CourseAssignment, extensions: list[Extension]) -> datetime:
    """An extension never shortens anyone's time, even after the deadline itself has moved."""
    return max([homework.due, *(extension.due for extension in extensions if extension.due)])


def _hidden_shown(homework: CourseAssignment, released: bool, past_due: bool) -> bool:
    entry = homework.entry
    return released or entry.released or entry.show_hidden == "now" or (entry.show_hidden == "after-due" and past_due)
