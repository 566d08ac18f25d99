"""The people of a class: as a roster lists them, and as a row of a gradebook."""

from msgspec import Struct

from grader.i18n import _
from grader.model.results import Verdict
from grader.model.sums import Sum


class Problem(Struct, frozen=True, tag=True):
    """The reason why there is no verdict."""

    cause: str
    reason: str


EXCUSED = "excused"
FAULT = "grader-fault"
PENDING = "pending"
"""The cause of wrong work until its hints are in."""


class Person(Struct, frozen=True):
    """A row of a roster."""

    ids: tuple[str, ...]
    """The id to show comes first."""
    name: str
    section: str = ""
    canvas_id: str = ""
    sis_id: str = ""
    login: str = ""
    """These three are the ids in Canvas's own export."""
    groups: tuple[tuple[int, str], ...] = ()
    """Each pair is the column of a group set and the name of this person's group in it."""


class Student(Struct, kw_only=True):
    """A row of the gradebooks. A download or a roster says who it is, and a standing fills in the result."""

    key: str
    """The key is unique in the class, and fills the `student` column."""
    name: str = ""
    id: str = ""
    """The id comes from the roster, or else from the platform."""
    platform: str = ""
    platform_id: str = ""
    late: bool | None = None
    """This is None where the download does not say."""
    submitted: str = ""
    handed_in: bool = True
    not_due: bool = False
    """Nothing was handed in, but there is still time."""
    to_mark: bool = False
    to_do: str = ""
    """This says which marks the score awaits. Unlike `notes`, it asks for no attention."""
    roster_id: str = ""
    file: str = ""
    notes: list[str] = []
    attempt: int = 0
    """The id of the attempt whose page the row shows."""
    inputs: dict[str, str] = {}
    """The digest of the submission, and the fingerprint under which it was graded."""
    verdict: Verdict | None = None
    problem: Problem | None = None
    sum: Sum = Sum(automatic=None, automatic_max=0)
    override_note: str = ""
    outdated: bool = False
    """The score is from before a change to the assignment."""
    teamwork: str = ""
    """This says who handed the work in, and for which team of a course."""
    untimed: bool = False
    """A course could not check whether the work was late."""
    ids: tuple[str, ...] = ()
    """These are all the ids that the roster and Moodle's worksheet give."""
    section: str = ""
    person: Person | None = None
    members: tuple[Person, ...] = ()
    """A group has members, if the platform names them."""
    earlier_attempts: int = 0
    """This counts the download's attempts before the one that counts."""

    @property
    def overridden(self) -> bool:
        return self.sum.override is not None

    @property
    def score(self) -> float | None:
        return self.sum.score

    @property
    def cause(self) -> str:
        if self.verdict and self.verdict.hints_due:
            return PENDING
        if self.verdict:
            return next((finding.code for finding in self.verdict.required), "")
        return self.problem.cause if self.problem else ""

    @property
    def status(self) -> str:
        if self.overridden:
            return "overridden"
        if self.verdict and not self.verdict.flag:
            return "unfinished" if self.sum.unfinished else "graded"
        return "flagged" if self.handed_in else "missing"

    @property
    def missing(self) -> bool:
        """Tells whether work was expected and none came."""
        return not (self.handed_in or self.not_due or self.overridden) and self.cause != EXCUSED

    @property
    def ungraded(self) -> bool:
        """Tells whether work came and has no score, because the grader could not give one or has not yet."""
        return self.handed_in and not (self.verdict or self.overridden) and self.cause != "too-late"

    @property
    def needs_attention(self) -> bool:
        """Tells whether staff have something to decide or check. An override has settled it."""
        unsure = self.status == "flagged" or self.cause == "unmatched"
        return not self.overridden and (unsure or bool(self.notes))

    @property
    def note(self) -> str:
        reasons = [self.problem and self.problem.reason, *self.notes, self.to_do, self.teamwork]
        if self.untimed:
            reasons.append(_("The download gives no time, so lateness was not checked."))
        if self.earlier_attempts:
            message = _("The newest attempt counts. Earlier attempts: {count}.")
            reasons.append(message.format(count=self.earlier_attempts))
        ours = " ".join(reason for reason in reasons if reason)
        return " · ".join(filter(None, [self.override_note, ours]))


def row_for(student: str, person: Person) -> Student:
    return Student(
        key=student,
        id=student,
        roster_id=student,
        name=person.name,
        ids=person.ids,
        section=person.section,
        person=person,
    )
