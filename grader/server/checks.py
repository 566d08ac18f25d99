"""Runs of the public cases. They are no record of anything, so they live in memory and the oldest are forgotten."""

import secrets
import threading

from msgspec import Struct, field

from grader.model.results import Verdict
from grader.records.originals import OriginalUpload
from grader.records.workers.protocol import Graded, GradingOutcome, GradingRequest

PER_STUDENT = 5
KEPT_BYTES, LARGE_BYTES = 48 << 20, 1 << 20
WAITERS = 32
"""This many requests may wait for a verdict at once. The web server has more threads, so saves still get through."""


class PublicCheck(Struct, eq=False):
    student: str
    assignment: str
    request: GradingRequest
    original: OriginalUpload | None = None
    outcome: GradingOutcome | None = None
    is_outdated: bool = False
    """A newer check has taken its place, so nobody waits for its hints."""
    has_hints: bool = False
    receipt: int | None = None
    """The attempt that was handed in from its page."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    scored: threading.Event = field(default_factory=threading.Event)

    @property
    def verdict(self) -> Verdict | None:
        """Returns the verdict. There is none before the run, after a fault, and where no case is public."""
        return self.outcome.verdict if isinstance(self.outcome, Graded) and self.outcome.verdict.max_score else None

    @property
    def hints_due(self) -> bool:
        return bool(self.verdict and self.verdict.hints_due) and not (self.has_hints or self.is_outdated)

    @property
    def size(self) -> int:
        work, result = self.request.submission, self.outcome
        kept = (result.page, result.exports) if isinstance(result, Graded) else ()
        files = work.source, *work.files.values(), *work.documents.values()
        return sum(map(len, (*files, *kept, *(self.original or ()))))


class PublicChecks:
    def __init__(self) -> None:
        self._kept: dict[str, PublicCheck] = {}
        self._lock = threading.Lock()
        self.waiters = threading.Semaphore(WAITERS)

    def add(self, check: PublicCheck) -> None:
        with self._lock:
            for old in self._kept.values():
                if (old.student, old.assignment) == (
                    check.student,
                    check.assignment,
                ) and check.request.own_input is None:
                    old.is_outdated = True
            self._kept[check.id] = check
            for old in [other for other in self._kept.values() if other.student == check.student][:-PER_STUDENT]:
                del self._kept[old.id]
            excess = sum(other.size for other in self._kept.values()) - KEPT_BYTES
            # Large work goes first, so that one student's notebook does not end the checks of a class.
            for old in sorted(self._kept.values(), key=lambda kept: kept.size < LARGE_BYTES) if excess > 0 else ():
                if excess > 0 and old is not check:
                    excess -= self._kept.pop(old.id).size

    def wait_for(self, check: PublicCheck, seconds: float) -> None:
        if self.waiters.acquire(blocking=False):
            check.scored.wait(seconds)
            self.waiters.release()

    def get(self, id_: str, student: str) -> PublicCheck | None:
        check = self._kept.get(id_)
        return check if check and check.student == student else None

    def all(self) -> list[PublicCheck]:
        with self._lock:
            return list(self._kept.values())
