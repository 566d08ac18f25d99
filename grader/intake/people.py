"""What a class run knows about each student."""

from msgspec import UNSET, Struct, UnsetType

from grader.i18n import _
from grader.model.sums import Mark, Sum
from grader.model.verdicts import Fix

STORE = "grades.sqlite"


class Mistake(Struct, frozen=True, gc=False):
    code: str
    title: str
    message: str
    line: int | None
    question: str = ""
    fix: Fix | None = None
    """The fix is as staff see it, with the changed source. Never show it to a student."""
    cell: int | UnsetType = UNSET
    cell_line: int | UnsetType = UNSET
    """The cell and its line are set for a notebook, where `line` counts through all the cells."""


class QuestionScore(Struct, frozen=True, gc=False):
    name: str
    score: float
    max_score: float
    cause: str = ""
    """This is the code of the question's first finding."""


class Verdict(Struct, frozen=True, gc=False):
    """The small part of a report that gradebooks and the dashboard need."""

    score: float
    max_score: float
    findings: tuple[Mistake, ...] = ()
    failed: tuple[int, ...] = ()
    """These are the positions of the failed cases among the exercise's cases."""
    excerpt: tuple[tuple[int, str], ...] = ()
    """These are the numbered lines around the root cause."""
    unprotected: tuple[str, ...] = ()
    """These are the sandbox's protections that were missing."""
    questions: tuple[QuestionScore, ...] = ()
    """This is empty in an assignment without questions."""
    notes: tuple[str, ...] = ()
    """Notes are for staff only. One may say that the assignment's `accept` raised on an answer."""

    @property
    def root_causes(self) -> list[Mistake]:
        """Returns the first finding of each question, or of an assignment without questions."""
        first: dict[str, Mistake] = {}
        for finding in self.findings:
            first.setdefault(finding.question, finding)
        return list(first.values())


class Graded(Struct, frozen=True, tag=True):
    verdict: Verdict
    page: bytes
    """The student's Feedback, encoded, as `detail` is."""
    detail: bytes = b""
    """This is the page for staff, with the hidden cases. It is empty if it would be the same as `page`."""
    public: "Graded | None" = None
    """This is the result of the public cases alone, if the job asks for it and there are hidden cases."""
    exports: bytes = b""
    """What an order's wish asks for, packed. The page is left out where it would be `page`."""


class Problem(Struct, frozen=True, tag=True):
    """The reason why there is no verdict."""

    cause: str
    reason: str


Outcome = Graded | Problem
FAULT = "grader-fault"


class Override(Struct, frozen=True):
    score: float
    note: str
    out_of: float = 0
    """This was the maximum when the override was read."""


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
    roster_id: str = ""
    file: str = ""
    notes: list[str] = []
    source_digest: str = ""
    result_key: str = ""
    verdict: Verdict | None = None
    problem: Problem | None = None
    override: Override | None = None
    automatic_max: float = 0
    by_hand: dict[str, float] = {}
    marks: tuple[Mark, ...] = ()
    penalty: float = 0
    why_late: str = ""
    public_only: bool = False
    ids: tuple[str, ...] = ()
    """These are all the ids that the roster and Moodle's worksheet give."""
    section: str = ""
    person: Person | None = None
    members: tuple[Person, ...] = ()
    """A group has members, if the platform names them."""
    earlier_attempts: int = 0
    """This counts the download's attempts before the one that counts."""

    @property
    def sum(self) -> Sum:
        return Sum(
            automatic=self.verdict.score if self.verdict else None,
            automatic_max=self.verdict.max_score if self.verdict else self.automatic_max,
            by_hand=self.by_hand,
            marks=self.marks,
            penalty=self.penalty,
            why_late=self.why_late,
            override=self.override.score if self.override else None,
            public_only=self.public_only,
        )

    @property
    def score(self) -> float | None:
        return self.sum.score

    @property
    def cause(self) -> str:
        if self.verdict:
            return self.verdict.findings[0].code if self.verdict.findings else ""
        return self.problem.cause if self.problem else ""

    @property
    def status(self) -> str:
        if self.override:
            return "overridden"
        if self.verdict:
            return "unfinished" if self.sum.unfinished else "graded"
        return "flagged" if self.handed_in else "missing"

    @property
    def needs_attention(self) -> bool:
        """Tells whether staff have something to decide or check. An override has settled it."""
        unsure = self.status == "flagged" or self.cause == "unmatched"
        return not self.override and (unsure or bool(self.notes))

    @property
    def note(self) -> str:
        reasons = [self.problem and self.problem.reason, *self.notes]
        if self.earlier_attempts:
            message = _("The newest attempt counts. Earlier attempts: {count}.")
            reasons.append(message.format(count=self.earlier_attempts))
        ours = " ".join(reason for reason in reasons if reason)
        return " · ".join(filter(None, [self.override.note if self.override else "", ours]))


class ScoreChange(Struct, frozen=True):
    student: str
    before: float | None
    after: float | None
    why: str
