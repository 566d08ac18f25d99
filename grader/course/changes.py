"""Tells whose score has changed, and why."""

from collections.abc import Iterable

from msgspec import Struct

from grader.i18n import N_, _
from grader.intake.people import Student
from grader.model.sums import number
from grader.records.facts import SavedScore

REASONS = {
    "submission": N_("the submission changed"),
    "assignment": N_("the assignment changed"),
    "reference": N_("the reference changed"),
    "plugins": N_("a plugin changed"),
    "grader": N_("the grader changed"),
    "override": N_("the override changed"),
    "marks": N_("the marks changed"),
    "penalty": N_("the late penalty changed"),
}


class ScoreChange(Struct, frozen=True):
    student: str
    before: float | None
    after: float | None
    why: str


def saved_scores(rows: Iterable[Student]) -> dict[str, SavedScore]:
    scores = {}
    for row in rows:
        total = row.sum
        points = " ".join(number(mark.points) for mark in total.marks if mark.points is not None)
        by_hand = {"override": number(total.override), "marks": points, "penalty": number(total.penalty or None)}
        scores[row.key] = SavedScore(total.score, total.automatic, row.cause, {"submission": ""} | row.inputs | by_hand)
    return scores


def score_changes(before: dict[str, SavedScore], after: dict[str, SavedScore], gone: str) -> list[ScoreChange]:
    """Whose score has changed, and why.

    A new student is not listed. `gone` is the reason to give for a student who has no row any more.
    """
    found = []
    for key, old in before.items():
        new = after.get(key)
        if not new:
            if old.score is not None:
                found.append(ScoreChange(key, old.score, None, gone))
        elif old.score != new.score or (old.graded != new.graded and (new.score is None or new.inputs["override"])):
            known = [part for part in REASONS if part in old.inputs and part in new.inputs]
            why = [_(REASONS[part]) for part in known if old.inputs[part] != new.inputs[part]]
            if old.cause != new.cause:
                why.append(f"{old.cause or 'passed'} -> {new.cause or 'passed'}")
            if old.score == new.score and new.inputs["override"] and new.graded is not None:
                why.append(_("the override stands, but the grader now gives {score}").format(score=number(new.graded)))
            found.append(ScoreChange(key, old.score, new.score, "; ".join(why) or _("graded again")))
    return found
