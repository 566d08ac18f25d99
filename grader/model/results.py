"""The small part of a report that is stored for gradebooks and the dashboard. Add fields with defaults only."""

from msgspec import UNSET, Struct, UnsetType

from grader.model.verdicts import Fix


class StoredFinding(Struct, frozen=True, gc=False):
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
    file: str = ""
    hidden: bool = False
    """It was found on a hidden case, so its words and its line are for staff alone."""


class QuestionScore(Struct, frozen=True, gc=False):
    name: str
    score: float
    max_score: float
    cause: str = ""
    """This is the code of the question's first finding."""
    bonus: bool | UnsetType = UNSET


class Verdict(Struct, frozen=True, gc=False):
    """The small part of a report that gradebooks and the dashboard need."""

    score: float
    max_score: float
    findings: tuple[StoredFinding, ...] = ()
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
    flag: str = ""
    """As in Report."""
    hints_due: bool = False
    """The score is final, but the search for causes and fixes has yet to run."""

    @property
    def bonus(self) -> float:
        """Returns the part of the score that bonus questions gave."""
        return sum(question.score for question in self.questions if question.bonus)

    @property
    def required(self) -> list[StoredFinding]:
        """Returns the findings outside the bonus questions. Work that has none has passed."""
        bonus = {question.name for question in self.questions if question.bonus}
        return [finding for finding in self.findings if finding.question not in bonus]

    @property
    def shown(self) -> list[StoredFinding]:
        """Returns the findings that the student may read."""
        return [finding for finding in self.findings if not finding.hidden]

    @property
    def root_causes(self) -> list[StoredFinding]:
        """Returns the first finding of each question, or of an assignment without questions."""
        first: dict[str, StoredFinding] = {}
        for finding in self.findings:
            first.setdefault(finding.question, finding)
        return list(first.values())
