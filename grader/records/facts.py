"""The facts that the store keeps. Nothing here depends on a deadline."""

from datetime import datetime
from enum import IntEnum

from msgspec import Struct

from grader.model.results import Verdict
from grader.model.sums import BY_CAUSE, BY_FIX, StaffMark

WAITING, GRADED, FAULTY, UNUSABLE = "waiting", "graded", "fault", "unusable"
EARLIER = "0.1.0"
"""In a fingerprint, the grader of that release."""


class Stage(IntEnum):
    """An attempt's place in the queue, the most urgent first. Nobody waits for bulk work: a download or a regrade."""

    SCORE = 1
    BULK_SCORE = 2
    HINTS = 3
    BULK_HINTS = 4

    @property
    def is_hints(self) -> bool:
        return self >= Stage.HINTS

    @property
    def hints(self) -> "Stage":
        """Returns the stage at which work that is scored at this one gets its hints."""
        return Stage.HINTS if self in (Stage.SCORE, Stage.HINTS) else Stage.BULK_HINTS


class StoredAttempt(Struct, frozen=True, kw_only=True, gc=False):
    id: int = 0
    student: str
    assignment: str
    time: datetime | None = None
    """The time is as it was recorded. If it has no zone, it is in the course's zone."""
    filed: datetime | None = None
    """When it came into the store. Work with no time of its own is at least this old."""
    late: bool | None = None
    """This is what the platform says, or None if it says nothing."""
    upload: int = 0
    """Canvas gives no time, but numbers its uploads in order."""
    download: str = ""
    """This names the download that the attempt came in. It is empty for work that was handed in to the site."""
    file: str = ""
    note: str = ""
    state: str = WAITING
    """In a regrade, an attempt waits again and keeps its old verdict meanwhile."""
    stage: Stage | None = None
    fingerprint: dict[str, str] = {}
    """What the verdict depended on."""
    cause: str = ""
    reason: str = ""
    """The cause and the reason say why an attempt is faulty or unusable."""
    free: bool = False
    """The grader had an error and the student was told to try again, so this never uses up an attempt."""
    void: bool = False
    """The staff cancelled this attempt."""
    submission: str | None = None
    """This is the digest of the attempt's files, or None if they are unusable."""
    documents: str | None = None
    """The digest of its written answers. It is empty if there are none, and None if they were not kept."""
    team: str = ""
    """The members of the student's team when it was filed, one to a line. It is empty if they worked alone."""
    verdict: Verdict | None = None
    public: Verdict | None = None
    """This is the verdict on the public cases alone."""

    @property
    def work(self) -> str:
        """Returns a name for all that a marker reads: the files and the written answers."""
        return f"{self.submission} {self.documents or ''}"

    @property
    def outdated(self) -> bool:
        """Tells whether the verdict is from before a regrade that has not ended."""
        return self.verdict is not None and self.state in (WAITING, FAULTY)

    @property
    def uses_an_attempt(self) -> bool:
        return not (self.free or self.void) and (self.verdict is not None or self.state == WAITING)


class MarkScheme(Struct, frozen=True):
    """What an assignment was worth when it was last opened, so that reading grades need not open it."""

    title: str = ""
    automatic_max: float = 0
    by_hand: dict[str, float] = {}
    bonus: float = 0
    """Bonus questions can add this much to the maximum."""
    levels: dict[str, dict[str, float]] = {}
    """For each item that has a rubric, the points of each level by its text."""
    former: tuple[str, ...] = ()
    """The items that `by_hand` once had, and has no more."""
    renamed: dict[str, str] = {}
    """For a former item, in lower case: the item that came in the same edit as it went."""

    def item(self, name: str) -> str:
        """Returns an item as `by_hand` spells it, or an empty string if it reserves nothing under that name."""
        return next((item for item in self.by_hand if item.casefold() == name.casefold()), "")

    @property
    def max_score(self) -> float:
        return round(self.automatic_max + sum(self.by_hand.values()), 2)


class Holder(Struct, frozen=True, array_like=True):
    """An attempt that keeps a group's mark, whatever a newer grader calls its mistake."""

    attempt: int
    public_only: bool
    """Whether this is about its verdict on the public cases alone."""
    line: int | None
    file: str


class StoredMark(Struct, frozen=True):
    id: int
    version: int
    assignment: str
    mark: StaffMark
    out_of: float | None
    """Only an override has this. The mark's points are then the final score, out of this many."""
    seen: int
    """This is the id of the assignment's newest attempt when the mark was given."""
    by: str
    excepted: frozenset[str] = frozenset()
    """The students whom a group's mark leaves out."""
    work: str = ""
    """What the marker read, if that is known: an attempt's `work`, or from a sheet only its `submission`."""
    holders: tuple[Holder, ...] = ()

    @property
    def for_group(self) -> bool:
        return self.mark.target.startswith((BY_CAUSE, BY_FIX))

    def predates(self, attempt: int) -> bool:
        return self.seen < attempt and not self.for_group


class Revision(Struct, frozen=True):
    """A mark that was added (no `before`), changed, or removed (no `after`)."""

    before: StaffMark | None
    after: StaffMark | None


class SavedScore(Struct, frozen=True):
    """A final score as it once was, to tell later whether it moved and why."""

    score: float | None
    graded: float | None
    """This is the score before any mark or override."""
    cause: str
    inputs: dict[str, str]


class FolderState(Struct):
    """What the last run left in an output folder."""

    written: dict[str, str] = {}
    """The checksum of each file. It is empty for one that may have been edited."""
    scores: dict[str, SavedScore] = {}
    """These are from the last run that finished."""
    unfinished: bool = False
    """A later run has written its gradebooks, and was stopped before its hints were in."""


class Extension(Struct, frozen=True, kw_only=True):
    """A later due time for a student or for a section."""

    assignment: str
    student: str = ""
    section: str = ""
    due: datetime | None
    """None excuses them from the assignment."""


class HistoryEntry(Struct, frozen=True):
    at: datetime
    by: str
    action: str
    assignment: str
    student: str
    before: str
    after: str
