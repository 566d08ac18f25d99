"""Corrects a finding's cause and line by the verified fix, which is better evidence than the trace."""

import re

from msgspec.structs import replace

from grader.explain.lessons import LESSONS, NO_BASE_CASE, NO_PROGRESS, STUCK, Lesson
from grader.explain.precedence import precedence
from grader.i18n import _
from grader.model.cells import line_name
from grader.model.edits import Edit, Repair
from grader.model.verdicts import Finding

BY_KIND = {
    "copy": "shared-value", "return": "missing-return", "widen": "overflow", "field": "field-not-set",
    "raise": "error-not-raised", "self": "missing-self", "clash": "field-hides-method", "print": "prints-none",
}  # fmt: skip
BY_PART = {
    "base-case": "wrong-base-case", "subproblem": "wrong-subproblem", "combination": "wrong-combination",
    "undo": "missing-undo",
}  # fmt: skip
ENDLESS = {"wrong-base-case": LESSONS["wrong-base-case"], "wrong-subproblem": NO_PROGRESS}
"""The lesson for an endless recursion, by the code that its fix points to."""


def cause_from_fix(finding: Finding, repair: Repair) -> Finding:
    """The finding with the code, the lesson and the line that the fix points to. Its message says what happened."""
    if finding.code == "syntax-error":
        first = repair.edits[0]
        advice = "" if first.borrowed else first.why
        return replace(finding, file=repair.file, line=first.line, next_step=advice or finding.next_step)
    if named := next((edit for edit in repair.edits if edit.why and edit.kind in BY_KIND and not edit.borrowed), None):
        code, message = BY_KIND[named.kind], f"{finding.message.rstrip('.')}. {named.why}"
        return replace(_with_lesson(finding, code, LESSONS[code]), message=message, file=repair.file, line=named.line)
    line = finding.line if finding.file == repair.file else None
    edits = sorted(repair.edits, key=lambda edit: line not in (edit.line, *edit.other_lines))
    is_on_the_fix = line in (edits[0].line, *edits[0].other_lines)
    cause = _named(finding, edits, is_on_the_fix)
    if is_on_the_fix or (cause.line and edits[0].kind in precedence(cause).keeps_line_against):
        return cause
    return _moved(cause, repair)


def _named(finding: Finding, edits: list[Edit], is_on_the_fix: bool) -> Finding:
    # A part of the recursion is named only if the marked line is in it.
    telling = (edit for edit in edits if edit.line == edits[0].line or edit.kind in BY_KIND or finding.line)
    code = next(filter(None, map(_cause, telling)), None)
    if code == "missing-return" != finding.code and not re.search(r"\b(None|null)\b", finding.message):
        code = None  # the call did give an answer, only later than it should
    if finding.code == "infinite-recursion" and code in ENDLESS and finding.title in _endless_titles():
        agrees = code == "wrong-base-case" and finding.title == _(NO_BASE_CASE.title)
        return finding if agrees else _with_lesson(finding, finding.code, ENDLESS[code])
    if finding.code in BY_PART.values() and not code and not is_on_the_fix:
        return _with_lesson(finding, "wrong-answer", LESSONS["wrong-answer"])  # that part of the recursion is sound
    if finding.code == "missing-return" and not is_on_the_fix:
        # Only a fix that adds a `return` or a case shows that one was missing.
        is_missing = code == finding.code or (not code and any(edit.kind == "guard" for edit in edits))
        code = finding.code if is_missing else code or "wrong-answer"
        return _with_lesson(finding, code, LESSONS[code])
    if not code or (precedence(finding).leads and is_on_the_fix and code != "result-not-kept"):
        return finding
    # A slip inside a base case, such as a misspelt name, is better told by its own error.
    is_slip = finding.code == "exception" and edits[0].kind not in ("guard", "condition")
    if code != finding.code and code in precedence(finding).yields_to and not is_slip:
        return _with_lesson(finding, code, LESSONS[code])
    if finding.code == "exception" and not is_on_the_fix:
        return replace(finding, idea=_(LESSONS[code].idea), next_step=_(LESSONS[code].next_step))
    return finding


def _cause(edit: Edit) -> str | None:
    """The finding code that an edit points to, if any."""
    if edit.kind == "return" and edit.part == "combination":
        return "result-ignored"
    if edit.kind == "return" and not re.search(r"\b(return|yield)\b", edit.text):
        return "result-not-kept"
    return BY_KIND.get(edit.kind) or BY_PART.get(edit.part)


def _moved(finding: Finding, repair: Repair) -> Finding:
    """The finding on the line of the first edit. An added statement is passed over, unless the cause is a gap."""
    changes = [edit for edit in repair.edits if edit.kind != "insert"]
    is_about_a_gap = finding.line or finding.code.startswith("missing-")
    edit = (repair.edits if is_about_a_gap or not changes else changes)[0]
    moved = replace(finding, file=repair.file, line=edit.line)
    if finding.code != "exception" or not finding.line:
        return moved
    # The advice was about the line that raised the error.
    where = _("The error shows on line {raised}, but its cause is on line {line}.")
    if edit.kind in ("guard", "insert"):
        where = _("The error shows on line {raised}, but something is missing near line {line}.")
    raised = line_name(finding.line, finding.file)
    return replace(moved, next_step=where.format(raised=raised, line=line_name(edit.line, repair.file)))


def _endless_titles() -> list[str]:
    """The titles of the general lessons on endless recursion. A kind's own lesson is never replaced."""
    return [_(lesson.title) for lesson in (NO_BASE_CASE, NO_PROGRESS, STUCK, LESSONS["infinite-recursion"])]


def _with_lesson(finding: Finding, code: str, lesson: Lesson) -> Finding:
    idea = lesson.idea and _(lesson.idea)
    return replace(finding, code=code, title=_(lesson.title), idea=idea, next_step=_(lesson.next_step))
