"""Files a download in a course, and gives the class's rows as that download knows them."""

from collections import Counter

from msgspec.structs import replace
from sqlalchemy import Connection

from grader.course.rows import student_row
from grader.course.term import Term, Transcript
from grader.i18n import N_, _
from grader.intake.choosing import Chooser
from grader.intake.people import Problem, Student, row_for
from grader.intake.roster import enrol
from grader.intake.students import Intake, RecordedAttempt, unique
from grader.intake.tree import Unusable
from grader.model.project import Submission
from grader.records import attempts, roster, snapshots
from grader.records.facts import UNUSABLE, StoredAttempt
from grader.records.fingerprint import digest

NOT_ENROLLED = "not-in-roster"


class Filing:
    """One download of one assignment. Making this finds its students in the roster, and changes nothing."""

    GONE = N_("no longer in the roster")

    def __init__(self, term: Term, assignment: str, intake: Intake) -> None:
        self.term, self.assignment, self.intake = term, assignment, intake
        self._identify()
        self.in_download = {owner: student for student in intake.students for owner in self._owners(student)}
        """The download's record of each student of the term who has work in it."""

    def nameable(self, *, for_overrides: bool) -> list[Student]:
        """Returns those whom a row of marks.csv or overrides.csv may name."""
        return [row_for(student, person) for student, person in self.term.people.items()]

    def file(self, db: Connection, chooser: Chooser, download: str, by: str) -> list[int]:
        """Stores the download's attempts, and returns the ids of those that were new."""
        added, contents, undated = [], [], []
        for student in self.intake.students:
            for recorded in self.intake.attempts[student.key] if self._owners(student) else ():
                attempt, submission = self._attempt(db, recorded, chooser, download)
                contents.append((student.key, attempts.content_of(attempt, submission)))
                for owner in self._owners(student):
                    own = self._as_work_of(owner, attempt)
                    added.append(attempts.file_download(db, own, submission, by=by, filed_before=True))
                    if not (added[-1] or attempt.time or attempt.upload):
                        undated.append((owner, recorded))
        # Only now is it known whether this download is new. In a new one, work that was seen before may be new again.
        if contents and snapshots.note_download(db, self.assignment, digest((download, sorted(contents)))):
            for owner, recorded in undated:
                attempt, submission = self._attempt(db, recorded, chooser, download)
                added.append(attempts.file_download(db, self._as_work_of(owner, attempt), submission, by=by))
        self._learn_canvas_ids(db)
        return sorted(filter(None, added))

    def rows(self, transcripts: list[Transcript]) -> list[Student]:
        """Returns a row for everyone in the roster, and then for each piece of work that is nobody's."""
        rows = [student_row(transcript, self.assignment) for transcript in transcripts]
        for row in rows:
            if student := self.in_download.get(row.key):
                row.notes += [note for note in student.notes if note not in row.note]
        seen, nothing = Counter(row.key for row in rows), replace(rows[0].sum, automatic=None, override=None, marks=())
        for student in self.intake.students:
            if student.problem:
                total = replace(nothing, penalty=0, why_late="", public_only=False)
                rows.append(replace(student, key=unique(student.key, seen), platform="", members=(), sum=total))
        return rows

    def on_platform(self, row: Student) -> Student | None:
        """Returns a row as the LMS knows it. Moodle goes by the name and number in its own download."""
        if row.key not in self.term.people:
            return None
        student = self.in_download.get(row.key)
        if student and student.platform == "moodle" and not student.members:
            return replace(row, key=student.key, platform="moodle", platform_id=student.platform_id)
        return row

    def warnings(self) -> list[str]:
        groups = [student.key for student in self.intake.students if student.members and student.platform == "moodle"]
        warning = _("In a course each member has a page of their own, so Moodle's feedback zip leaves out: {groups}.")
        return [warning.format(groups=", ".join(groups))] if groups else []

    def _identify(self) -> None:
        """Finds the download's students in the roster, or else among those who have left it."""
        term, students = self.term, self.intake.students
        # `enrol` adds the absent to the list that it is given.
        enrol(list(students), [term.people[student] for student in term.course.students], self.assignment)
        if unmatched := [student for student in students if not self._owners(student) and not student.members]:
            enrol(unmatched, list(term.former.values()), self.assignment)
        for student in students:
            student.notes = list(dict.fromkeys(student.notes))
            if not self._owners(student):
                reason = _("This work was not filed. Put the student's name or id in the roster, then run this again.")
                student.problem = Problem(NOT_ENROLLED, reason)

    def _owners(self, student: Student) -> list[str]:
        """Returns whose work it is: one student, the members of a group, or nobody in the course.

        Work under a disputed id waits, or it would go with the records of whoever had the id before.
        """
        ids = [member.ids[0] for member in student.members if member.ids] or [student.roster_id]
        return [id_ for id_ in ids if id_ in self.term.people and id_ not in self.term.disputed]

    def _attempt(
        self, db: Connection, recorded: RecordedAttempt, chooser: Chooser, download: str
    ) -> tuple[StoredAttempt, Submission | None]:
        upload = max((origin.upload for origin, _node in recorded.entries), default=0) % (1 << 63)
        attempt = StoredAttempt(
            student="",
            assignment=self.assignment,
            time=recorded.time,
            late=recorded.late,
            upload=upload,
            download=download,
        )
        try:
            submission, file, notes = chooser.choose(recorded.entries)
        except Unusable as error:
            documents = attempts.store_documents(db, error.documents)
            return replace(attempt, state=UNUSABLE, cause=error.cause, reason=str(error), documents=documents), None
        if recorded.draft:
            notes.append(_("Moodle has this as a draft, which was never submitted."))
        documents = attempts.store_documents(db, submission.documents)
        return replace(attempt, file=file, note=" ".join(notes), documents=documents), submission

    def _as_work_of(self, student: str, attempt: StoredAttempt) -> StoredAttempt:
        return replace(attempt, student=student, team=attempts.listed(self.term.team(student, self.assignment).members))

    def _learn_canvas_ids(self, db: Connection) -> None:
        people = self.term.people
        learnt = {
            owner: replace(people[owner], canvas_id=student.platform_id)
            for owner, student in self.in_download.items()
            if student.platform == "canvas" and not student.members and not people[owner].canvas_id
        }
        if learnt:
            roster.remember(db, learnt)
            people |= learnt
