"""Corrects a finding's cause by looking at the verified fix, which is better evidence than the trace."""

from msgspec.structs import replace

from grader.explain.lessons import LESSONS, NO_BASE_CASE, NO_PROGRESS, STUCK, Lesson
from grader.i18n import _
from grader.model.edits import Edit, Repair
from grader.model.verdicts import Finding

BY_KIND = {
    "copy": "shared-value", "return": "missing-return", "widen": "overflow", "field": "field-not-set",
    "raise": "error-not-raised",
}  # fmt: skip
BY_PART = {
    "base-case": "wrong-base-case", "subproblem": "wrong-subproblem", "combination": "wrong-combination",
    "undo": "missing-undo",
}  # fmt: skip
UNCERTAIN = ("wrong-answer", "wrong-base-case", "wrong-subproblem", "wrong-combination")
"""The trace only suggests these codes, so a fix may overrule them."""
LOST_ANSWERS = ("missing-return", "result-ignored")
ENDLESS = {"wrong-base-case": LESSONS["wrong-base-case"], "wrong-subproblem": NO_PROGRESS}
"""The lesson for an endless recursion, by the code that its fix points to."""


def cause_from_fix(finding: Finding, repair: Repair) -> Finding:
    """The finding with the code and lesson that the fix points to.

    The message stays, since it says what happened. A finding about a run that stopped keeps its code too.
    """
    line = finding.line if finding.file == repair.file else None
    edits = sorted(repair.edits, key=lambda edit: edit.line != line)
    code = next(filter(None, map(_cause, edits)), None)
    if (first := repair.edits[0]).why and (own := _cause(first)):
        message = f"{finding.message.rstrip('.')}. {first.why}"
        return replace(_with_lesson(finding, own, LESSONS[own]), message=message, file=repair.file, line=first.line)
    if finding.code == "infinite-recursion" and code in ENDLESS and finding.title in _endless_titles():
        agrees = code == "wrong-base-case" and finding.title == _(NO_BASE_CASE.title)
        return finding if agrees else _with_lesson(finding, finding.code, ENDLESS[code])
    if finding.code in LOST_ANSWERS and (code in LOST_ANSWERS or edits[0].line == line):
        return finding
    may_change = finding.code in UNCERTAIN + LOST_ANSWERS or (finding.code, code) == ("shared-value", "missing-undo")
    if code and code != finding.code and may_change:
        return _with_lesson(finding, code, LESSONS[code])
    # The fix is on another line, so the exception is only a symptom.
    if code and finding.code == "exception" and line != edits[0].line:
        return replace(finding, idea=_(LESSONS[code].idea), next_step=_(LESSONS[code].next_step))
    return finding


def _cause(edit: Edit) -> str | None:
    """The finding code that an edit points to, if any."""
    if edit.kind == "return" and edit.part == "combination":
        return "result-ignored"
    return BY_KIND.get(edit.kind) or BY_PART.get(edit.part)


def _endless_titles() -> list[str]:
    """The titles of the general lessons on endless recursion. A kind's own lesson is never replaced."""
    return [_(lesson.title) for lesson in (NO_BASE_CASE, NO_PROGRESS, STUCK, LESSONS["infinite-recursion"])]


def _with_lesson(finding: Finding, code: str, lesson: Lesson) -> Finding:
    return replace(finding, code=code, title=_(lesson.title), idea=_(lesson.idea), next_step=_(lesson.next_step))
