"""How a final score is added up from the automatic score, marks by hand and the late penalty."""

from msgspec import Struct

BY_CAUSE, BY_FIX = "cause:", "fix:"


class StaffMark(Struct, frozen=True):
    """Points or a comment from the staff. The student sees the item and the comment."""

    target: str
    """The target is a student's key, or everyone with one cause or fix: `cause:CODE` or `fix:SUMMARY`."""
    item: str = ""
    points: float | None = None
    comment: str = ""
    line: int | None = None
    stale: bool = False
    """The student handed in new work after the mark was given."""
    file: str = ""
    """The path, inside the project, of the file that `line` is in. Empty stands for the main file."""
    level: str = ""
    """The text of the rubric's level that gave the points."""


class Sum(Struct, frozen=True, kw_only=True):
    automatic: float | None
    """This is None if nothing was graded."""
    automatic_max: float
    bonus: float = 0
    """This much of the automatic score is from bonus questions."""
    by_hand: dict[str, float] = {}
    """These points are reserved for marking by hand, by item."""
    marks: tuple[StaffMark, ...] = ()
    penalty: float = 0
    why_late: str = ""
    override: float | None = None
    """A final score that was set by hand replaces the whole sum."""
    public_only: bool = False
    """The results of the hidden cases are still withheld, so the score may change."""
    awaits_groups: bool = False
    """Some causes or fixes carry points, and those of this work are not known yet."""

    @property
    def max_score(self) -> float:
        return round(self.automatic_max + sum(self.by_hand.values()), 2)

    @property
    def ceiling(self) -> float:
        """Marks raise a score this far. Only bonus questions take it past the maximum."""
        return round(self.max_score + self.bonus, 2)

    @property
    def lost(self) -> bool:
        """Tells whether the penalty takes everything, any bonus too."""
        return self.penalty >= self.max_score

    @property
    def unmarked(self) -> list[str]:
        """Returns the reserved items that have no points yet."""
        given = {mark.item.casefold() for mark in self.marks if mark.points is not None}
        return [item for item in self.by_hand if item.casefold() not in given]

    def reserved(self, mark: StaffMark) -> float | None:
        """Returns the points that are reserved for this mark's item."""
        return next((points for item, points in self.by_hand.items() if item.casefold() == mark.item.casefold()), None)

    @property
    def earned(self) -> float:
        """Returns the automatic score and the marks, before the maximum and the penalty."""
        return round((self.automatic or 0) + sum(mark.points or 0 for mark in self.marks), 2)

    @property
    def unfinished(self) -> bool:
        """Work whose penalty takes everything needs no marking."""
        waits = bool(self.unmarked) or self.awaits_groups
        return self.override is None and self.automatic is not None and waits and not self.lost

    @property
    def score(self) -> float | None:
        """Returns the final score, or None until there is an automatic score and every reserved item is marked."""
        if self.override is not None:
            return self.override
        if self.automatic is None or self.unfinished:
            return None
        return 0 if self.lost else round(max(min(self.earned, self.ceiling) - self.penalty, 0), 2)


def scaled(score: float, out_of: float, points: float) -> float:
    """Returns the same share of `points`, to two decimals. It is never rounded up to full marks."""
    share = round(score * points / out_of + 1e-9, 2)
    return min(share, round(max(points - 0.01, 0), 2)) if score < out_of else max(points, share)


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")
