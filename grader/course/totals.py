"""A student's total for the term."""

from collections.abc import Mapping

from grader.course.standing import Standing


def term_total(standings: Mapping[str, Standing], drop: int) -> tuple[set[str], float | None]:
    """Returns the dropped assignments, and the weighted mean of the rest, out of 100.

    It drops those scores, at most `drop`, that leave the highest mean. Under unequal weights they need not be the
    lowest. Dropping what pulls the present mean down most raises it until it is the highest (Dinkelbach's method).
    """
    entries = {id_: standing.rules.homework.entry for id_, standing in standings.items()}
    weights = {id_: entry.weight for id_, entry in entries.items() if entry.weight}
    shares = {id_: share for id_ in weights if (share := standings[id_].share) is not None}
    if not shares:
        return set(), None
    droppable = [id_ for id_ in shares if not entries[id_].never_drop]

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
    return dropped, round(100 * mean + 1e-9, 2)  # adding 1e-9 makes an exact half round up
