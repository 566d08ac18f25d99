"""A course together with its store: each student's standings and total, as they are now."""

import glob
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec import Struct

from grader.course.assessment import StudentRules
from grader.course.course import Course, CourseAssignment
from grader.course.directory import Directory
from grader.course.enrolment import dispute, enrolment
from grader.course.extensions import read_extensions
from grader.course.flags import about_moves, about_teammates
from grader.course.other_scores import read_scores
from grader.course.standing import Standing, standing
from grader.course.teams import Team, members_named, read_teams
from grader.course.totals import CategoryTotal, letter_for, parts_of, total_of
from grader.errors import UsageError
from grader.feedback.text import visible
from grader.i18n import _
from grader.intake import times
from grader.intake.people import Person, row_for
from grader.records import attempts, grants, mark_schemes, marks
from grader.records.database import Store
from grader.records.earlier import STORE
from grader.records.facts import Extension, MarkScheme, StoredAttempt
from grader.records.opening import has_attempts, is_store, open_store

STUDENT_VIEW = " student view"
"""Staff see a student's pages under this id, which has no records. No id of a roster starts with a space."""


class Transcript(Struct, frozen=True):
    student: str
    person: Person
    standings: dict[str, Standing]
    """The standings are by assignment, in the order of the course file."""
    parts: list[CategoryTotal]
    total: float | None
    """The total is out of 100, and is None while nothing has a score."""
    letter: str | None
    """This is None in a course without letters, and empty while there is no total."""
    grace_left: int

    @property
    def dropped(self) -> set[str]:
        """Returns the dropped assignments, and any dropped column of a table after its category's name."""
        return {f"{part.name}: {name}" if part.scores else name for part in self.parts for name in part.dropped}

    @property
    def categories(self) -> dict[str, float | None]:
        """Returns each category's score, out of 100."""
        return {part.name: part.score for part in self.parts if part.name}


class Term:
    """A course with its store. The course's files are read once, here. The store is read at each call."""

    former: dict[str, Person]
    """These students have left the roster. Their records stay."""
    disputed: dict[str, Person]
    """The roster now gives these ids to other names. Each has the person whose records are kept under it."""

    def __init__(self, course: Course, store: Store) -> None:
        self.course, self.store = course, store
        course.students, self.former, self.disputed = enrolment(course.students, store)
        self.people = course.students | self.former
        self.directory = Directory([row_for(id_, person) for id_, person in self.people.items()])
        files = {id_: homework.teams_file for id_, homework in course.assignments.items() if homework.teams_file}
        tables = {file: read_teams(file, self.directory) for file in dict.fromkeys(files.values())}
        self.teams = {id_: tables[file] for id_, file in files.items()}
        """Each student's team, by assignment."""
        self.other_scores = {
            name: read_scores(file, course.settings.categories[name].maxima, self.directory)
            for name, file in course.score_files.items()
        }
        """Each student's scores, by category, where that is graded elsewhere."""
        self.extensions = read_extensions(course, self.directory, self.teams)

    def team(self, student: str, assignment: str) -> Team:
        return self.teams.get(assignment, {}).get(student) or Team("", (student,))

    def name_of(self, id_: str) -> str:
        """Returns the name of a student or of a member of staff, or else the id."""
        return (self.people[id_].name if id_ in self.people else self.course.staff.get(id_)) or id_

    def named(self, who: str, assignment: str) -> tuple[str, ...]:
        return members_named(who, self.teams.get(assignment, {}))

    def parts(self, student: str, standings: dict[str, Standing]) -> list[CategoryTotal]:
        others = {name: scores.get(student, {}) for name, scores in self.other_scores.items()}
        return parts_of(standings, others, self.course.settings)

    def disputes(self) -> list[str]:
        return [dispute(self.course.file, id_, was, self.people[id_]) for id_, was in self.disputed.items()]

    def transcript(
        self,
        student: str,
        *,
        as_student: bool = False,
        now: datetime | None = None,
        supposed: Sequence[StoredAttempt] = (),
        of: Collection[str] | None = None,
    ) -> Transcript:
        return self.transcripts(student, as_student=as_student, now=now, supposed=supposed, of=of)[0]

    def released(self, assignment: str) -> bool:
        with self.store.reading() as db:
            return self.course.assignments[assignment].entry.released or assignment in grants.released(db)

    def enrolled(self, *, as_student: bool = False, now: datetime | None = None, about: str = "") -> list[Transcript]:
        return [
            transcript
            for transcript in self.transcripts(as_student=as_student, now=now, about=about)
            if transcript.student not in self.former
        ]

    def transcripts(
        self,
        only: str | None = None,
        *,
        as_student: bool = False,
        now: datetime | None = None,
        supposed: Sequence[StoredAttempt] = (),
        of: Collection[str] | None = None,
        about: str = "",
    ) -> list[Transcript]:
        """Returns a transcript for everyone in the roster, and then for those who have left it.

        `as_student` works everything out from the public cases wherever hidden results are still withheld, so that
        neither the attempt that counts, nor the grace days, nor the total gives them away.
        The `supposed` attempts count as if they had been handed in, to tell a student what that would cost.
        With `of`, the course seems to have only those assignments.
        With `about`, a transcript has only that assignment's standing and no total, which takes a fraction of the time.
        """
        now, settings = now or times.now(), self.course.settings
        alone = about if not settings.grace_days else ""  # only grace days tie one assignment to another
        with self.store.reading() as db:
            handed_in, given = attempts.all_attempts(db, only, alone), marks.marks_for(db, only)
            for id_ in self.teams if only else ():
                for mate in set(self.team(only or "", id_).members) - {only or ""}:
                    handed_in += attempts.made_by(db, [mate], id_)
                    given += marks.all_marks(db, assignment=id_, target=mate)
            granted, released, scheme_of = grants.extensions(db), grants.released(db), mark_schemes.by_assignment(db)
        work, marked, extended, made_with = defaultdict(list), defaultdict(list), defaultdict(list), defaultdict(list)
        for attempt in (*handed_in, *supposed):
            work[attempt.assignment, attempt.student].append(attempt)
            for member in attempt.team.splitlines():
                made_with[attempt.assignment, member].append(attempt)
        for stored in given:
            marked[stored.assignment, "" if stored.for_group else stored.mark.target].append(stored)
        for extension in (*self.extensions, *granted):
            extended[extension.assignment, extension.student, extension.section].append(extension)

        def extensions_of(student: str, id_: str) -> list[Extension]:
            section = self.people[student].section if student in self.people else ""
            return extended[id_, student, ""] + extended[id_, "", section]

        def about_team(student: str, own: Standing) -> list[str]:
            id_, team, counted = own.rules.homework.id, own.rules.team, own.counted.attempt if own.counted else None
            flags = about_moves(student, team, counted, made_with[id_, student], self.name_of)
            theirs = [marked[id_, mate] for mate in team.members if mate != student]
            return flags + about_teammates(own.rules.mark_scheme, marked[id_, student], theirs) if theirs else flags

        def may_be_late(team: Team, id_: str, due: datetime) -> bool:
            sent = (attempt.time for member in team.members for attempt in work[id_, member])
            return any(time and max(times.moments(time, self.course.zone)) > due for time in sent)

        def transcript(student: str) -> Transcript:
            person = Person((), "") if student == STUDENT_VIEW else self.people[student]
            grace_left, standings = settings.grace_days, {}
            own = {id_: extensions_of(student, id_) for id_ in assignments}
            dues = {id_: _due(homework, own[id_]) for id_, homework in assignments.items()}
            for id_ in sorted(assignments, key=dues.__getitem__):
                team, last_due, made = self.team(student, id_), dues[id_], work[id_, student]
                if about and id_ != about and not (grace_left and may_be_late(team, id_, dues[id_])):
                    continue
                if team.name:  # hidden results wait for the member with the most time, who could use them
                    last_due = max(_due(assignments[id_], extensions_of(member, id_)) for member in team.members)
                    made = attempts.pooled(attempt for member in team.members for attempt in work[id_, member])
                shown = _hidden_shown(assignments[id_], id_ in released, now > last_due + assignments[id_].grace)
                rules = StudentRules(
                    homework=assignments[id_],
                    mark_scheme=scheme_of.get(id_) or MarkScheme(id_),
                    zone=self.course.zone,
                    due=dues[id_],
                    excused=any(extension.due is None for extension in own[id_]),
                    team=team,
                    grace_left=grace_left,
                    hidden_shown=shown,
                    public_only=as_student and not shown,
                )
                shared = [mark for mark in marked[id_, ""] if student not in mark.excepted]
                standings[id_] = standing(rules, made, marked[id_, student] + shared, now)
                if standings[id_].status not in ("excused", "overridden"):
                    standings[id_].flags.extend(about_team(student, standings[id_]))
                grace_left -= standings[id_].grace_used
                if id_ == about:
                    return Transcript(student, person, {about: standings[about]}, [], None, None, grace_left)
            standings = {id_: standings[id_] for id_ in assignments}
            parts = self.parts(student, standings)
            total = total_of(parts)
            return Transcript(student, person, standings, parts, total, letter_for(total, settings.letters), grace_left)

        of = [alone] if alone else of
        assignments = {id_: homework for id_, homework in self.course.assignments.items() if of is None or id_ in of}
        return [transcript(student) for student in ([only] if only else self.people)]


@contextmanager
def open_term(file: Path, *, announce_new: bool = True) -> Iterator[Term]:
    course = Course(file)

    def own_files() -> dict[str, bytes]:
        from grader.course.backup_files import read_own_files  # only an upgrade needs it, and it is slow to import

        return read_own_files(course)[0]

    with open_store(course.store_url, file, if_new=partial(refuse_if_lost, course), files=own_files) as store:
        if store.is_new and announce_new:
            print(visible(_("Starting a new store with no records: {name}").format(name=store.name)), file=sys.stderr)
        yield Term(course, store)


def refuse_if_lost(course: Course, store: Store) -> None:
    """Refuses where there are signs that the course had records, since an empty store would give everyone 0."""
    folder = course.file.parent
    outputs = [folder / f"{id_}-grades" for id_ in course.assignments]
    signs = [output for output in outputs if (output / "marks.csv").exists() and not (output / STORE).exists()]
    for file in folder.glob("*.sqlite"):  # of a course file that has been renamed, or that now names a database
        names = [file.with_suffix(suffix) for suffix in (".yaml", ".yml")]
        if file.absolute() != store.file and (course.file in names or not any(map(Path.exists, names))):
            signs += [file] if is_store(file) and file.name != STORE else []
    signs = signs or list(filter(has_attempts, folder.glob(f"{glob.escape(course.file.stem)}-*.backup")))
    if signs:
        message = _(
            "There is no store in {name}, but {sign} shows that this course has records. Put the store back under that "
            "name, or run `grade course restore`. To start with no records, move {sign} to another folder."
        )
        raise UsageError(message.format(name=store.name, sign=signs[-1]))


def _due(homework: CourseAssignment, extensions: list[Extension]) -> datetime:
    """The due time with extensions.

    An extension never shortens anyone's time, even after the deadline itself has moved.
    """
    return max([homework.due, *(extension.due for extension in extensions if extension.due)])


def _hidden_shown(homework: CourseAssignment, released: bool, past_due: bool) -> bool:
    entry = homework.entry
    return released or entry.released or entry.show_hidden == "now" or (entry.show_hidden == "after-due" and past_due)
