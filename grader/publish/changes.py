"""Tells whose score has changed since the last run, and why."""

from grader.i18n import N_, _
from grader.intake.people import ScoreChange, Student
from grader.model.sums import number
from grader.publish.ledger import SavedScore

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


def saved_score(student: Student, fingerprint: dict[str, str]) -> SavedScore:
    override = number(student.override.score) if student.override else ""
    points = " ".join(number(mark.points) for mark in student.marks if mark.points is not None)
    inputs = fingerprint | {"submission": student.source_digest, "override": override, "marks": points}
    inputs["penalty"] = number(student.penalty or None)
    total = student.sum
    return SavedScore(total.score, total.automatic, student.cause, inputs, total.max_score)


def score_changes(before: dict[str, SavedScore], after: dict[str, SavedScore], gone: str = "") -> list[ScoreChange]:
    """Returns whose score has changed since the last finished run, and why.

    A new student is not listed. `gone` is the reason to give for a student who has no row any more.
    """
    found = []
    for key, old in before.items():
        new = after.get(key)
        if not new:
            if old.score is not None:
                found.append(ScoreChange(key, old.score, None, gone or _("no longer in the download")))
        elif old.score != new.score or (old.graded != new.graded and (new.score is None or new.inputs["override"])):
            why = [_(reason) for part, reason in REASONS.items() if old.inputs.get(part, "") != new.inputs[part]]
            if old.cause != new.cause:
                why.append(f"{old.cause or 'passed'} -> {new.cause or 'passed'}")
            if old.score == new.score and new.inputs["override"]:
                why.append(_("the override stands, but the grader now gives {score}").format(score=number(new.graded)))
            found.append(ScoreChange(key, old.score, new.score, "; ".join(why) or _("graded again")))
    return found
