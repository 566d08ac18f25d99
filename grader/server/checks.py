"""Runs of the public cases. They are no record of anything, so they live in memory and the oldest are forgotten."""

import secrets
import threading

from msgspec import Struct, field

from grader.records.workers.work import Graded, Order, Outcome

PER_STUDENT = 5
KEPT_BYTES = 48 << 20


class Check(Struct, eq=False):
    student: str
    assignment: str
    order: Order
    outcome: Outcome | None = None
    hints_due: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def size(self) -> int:
        work, result = self.order.submission, self.outcome
        kept = (result.page, result.exports) if isinstance(result, Graded) else ()
        return sum(map(len, (work.source, *work.files.values(), *work.documents.values(), *kept)))


class Checks:
    def __init__(self) -> None:
        self._kept: dict[str, Check] = {}
        self._lock = threading.Lock()

    def add(self, check: Check) -> None:
        with self._lock:
            self._kept[check.id] = check
            for old in [each for each in self._kept.values() if each.student == check.student][:-PER_STUDENT]:
                del self._kept[old.id]
            excess = sum(each.size for each in self._kept.values()) - KEPT_BYTES
            while excess > 0:
                excess -= self._kept.pop(next(iter(self._kept))).size

    def get(self, id_: str, student: str) -> Check | None:
        check = self._kept.get(id_)
        return check if check and check.student == student else None

    def all(self) -> list[Check]:
        with self._lock:
            return list(self._kept.values())
