"""Mistakes that show in the wrong answer itself: a number that did not fit, or one list stored many times."""

from typing import Any

from grader.diagnosis.lessons import Detection, make_finding
from grader.i18n import _
from grader.model.verdicts import Attempt, CaseResult

EXACT_IN_A_FLOAT = 2**53


def overflow(attempt: Attempt, result: CaseResult) -> Detection | None:
    if result.run.stop:
        return None
    for wanted, got in _numbers(result):
        if not -(2**31) <= wanted < 2**31 and type(got) is int and (wanted - got) % 2**32 == 0:
            return _clue("overflow", result, _("The right number is too large for the type that holds it."))
        if EXACT_IN_A_FLOAT < abs(wanted) < 10**300 and abs(got) < 10**300 and abs(wanted - got) * 10**13 < abs(wanted):
            advice = _("Where does a float come in? Use whole numbers, and whole-number division, all the way.")
            return _clue("overflow", result, _("A float keeps only about 16 digits."), advice)
    return None


def _numbers(result: CaseResult) -> list[tuple[int, Any]]:
    """The first place at which the answers differ, if the reference has an integer there and the student a number."""
    ours, theirs = result.expected.value, result.run.value
    if result.case.call.whole_output and ours is None:
        ours, theirs = ([_as_number(word) for word in run.output.split()] for run in (result.expected, result.run))
    pairs = zip(ours, theirs, strict=False) if type(ours) is type(theirs) is list else [(ours, theirs)]
    differing = [(wanted, got) for wanted, got in pairs if wanted != got]
    return [(wanted, got) for wanted, got in differing[:1] if type(wanted) is int and type(got) in (int, float)]


def _as_number(word: str) -> int | str:
    return int(word) if len(word) < 300 and word.removeprefix("-").isdecimal() else word


def shared_rows(attempt: Attempt, result: CaseResult) -> Detection | None:
    """As many lists as there should be, and all alike."""
    ours, theirs = result.expected.value, result.run.value
    if result.run.stop or not type(ours) is type(theirs) is list or len(ours) != len(theirs) or len(ours) < 2:
        return None
    if not all(type(row) is list and row == theirs[0] for row in theirs) or all(row == ours[0] for row in ours):
        return None
    return _clue("shared-value", result, _("Every list in the answer is the same."))


def _clue(code: str, result: CaseResult, sign: str, advice: str = "") -> Detection:
    return make_finding(code, f"{next(iter(result.faults.values()))} {sign}", next_step=advice), None
