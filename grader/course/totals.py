"""A student's total for the term, with its categories and its letter."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from grader.course.other_scores import Scores
from grader.course.schema import Category, Settings
from grader.course.standing import Standing


class CategoryTotal(Struct, frozen=True):
    """One category of a student's total. A course without categories has one, with an empty name."""

    name: str
    category: Category
    assignments: list[str]
    scores: Scores
    """A category that is graded elsewhere has these in place of assignments."""
    dropped: set[str]
    """These are assignments, or else columns of the table of scores."""
    share: float | None
    """The weighted mean of its scores, as a fraction. It is None while there is none."""

    @property
    def score(self) -> float | None:
        return _percent(self.share)


def parts_of(
    standings: Mapping[str, Standing], others: Mapping[str, Scores], settings: Settings
) -> list[CategoryTotal]:
    """A student's total in each category.

    `others` has the student's scores in the categories that are graded elsewhere.
    """
    parts = []
    for name, category in (settings.categories or {"": Category(weight=1, drop_lowest=settings.drop_lowest)}).items():
        own = {id_: standing for id_, standing in standings.items() if standing.rules.homework.entry.category == name}
        entries, scores = {id_: standing.rules.homework.entry for id_, standing in own.items()}, others.get(name, {})
        weights = {id_: entry.weight for id_, entry in entries.items() if entry.weight}
        shares = {id_: share for id_ in weights if (share := own[id_].share) is not None}
        for column, points in scores.items():
            if points is not None:
                shares[column], weights[column] = points / category.maxima[column], 1
        never_dropped = [id_ for id_, entry in entries.items() if entry.never_drop]
        dropped, share = _best_mean(shares, weights, category.drop_lowest, never_dropped)
        parts.append(CategoryTotal(name, category, list(own), scores, dropped, share))
    return parts


def total_of(parts: list[CategoryTotal]) -> float | None:
    """Returns the weighted mean of the categories that have a score so far, out of 100."""
    scored = [(part.share, part.category.weight) for part in parts if part.share is not None]
    weights = sum(weight for _share, weight in scored)
    return _percent(sum(share * weight for share, weight in scored) / weights) if weights else None


def letter_for(total: float | None, letters: Mapping[str, float]) -> str | None:
    """The total is compared as it is shown, so that nobody reads 90 beside the letter for less."""
    reached = [letter for letter, least in letters.items() if total is not None and total >= least]
    return max(reached, key=letters.__getitem__, default="") if letters else None


def _percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share + 1e-9, 2)  # adding 1e-9 makes an exact half round up


def _best_mean(
    shares: Mapping[str, float], weights: Mapping[str, float], drop: int, never_dropped: Collection[str]
) -> tuple[set[str], float | None]:
    """Returns the dropped scores, and the weighted mean of the rest.

    It drops those scores, at most `drop`, that leave the highest mean. Under unequal weights they need not be the
    lowest. Dropping what pulls the present mean down most raises it until it is the highest (Dinkelbach's method).
    """
    if not shares:
        return set(), None
    droppable = [id_ for id_ in shares if id_ not in never_dropped]

    def mean_without(dropped: set[str]) -> float:
        kept = [id_ for id_ in shares if id_ not in dropped]
        return sum(shares[id_] * weights[id_] for id_ in kept) / sum(weights[id_] for id_ in kept)

    def worst_at(mean: float) -> set[str]:
        pulls = {id_: weights[id_] * round(shares[id_] - mean, 12) for id_ in droppable}
        worst = sorted((id_ for id_ in pulls if pulls[id_] <= 0), key=lambda id_: (pulls[id_], -weights[id_]))
        return set(worst[: min(drop, len(shares) - 1)])

    mean = mean_without(set())
    while (higher := mean_without(dropped := worst_at(mean))) > mean:
        mean = higher
    return dropped, mean
