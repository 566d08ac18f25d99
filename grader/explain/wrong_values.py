"""Detects mistakes that show in the wrong answer itself: a number that did not fit, or one list stored many times."""

from typing import Any

from grader.explain.lessons import Detection, make_finding
from grader.i18n import _
from grader.model.notation import current_notation
from grader.model.verdicts import CaseResult
from grader.plugins.attempts import Attempt

EXACT_IN_A_FLOAT = 2**53


def overflow(attempt: Attempt, result: CaseResult) -> Detection | None:
    """Detects an integer that wrapped around, or that lost its last digits in a float."""
    if result.run.stop:
        return None
    for wanted, got in _first_wrong_number(result):
        if not -(2**31) <= wanted < 2**31 and type(got) is int and (wanted - got) % 2**32 == 0:
            return _detection("overflow", result, _("The right number is too large for the type that holds it."))
        if EXACT_IN_A_FLOAT < abs(wanted) < 10**300 and abs(got) < 10**300 and abs(wanted - got) * 10**13 < abs(wanted):
            real = current_notation().real
            advice = _("Where does your code make a {type}? Use only whole numbers and whole-number division.")
            explanation = _("A {type} keeps only about 16 digits.").format(type=real)
            return _detection("overflow", result, explanation, advice.format(type=real))
    return None


def _first_wrong_number(result: CaseResult) -> list[tuple[int, Any]]:
    """The first pair of values that differ, if the reference has an integer there and the student a number."""
    right, answer = result.expected.value, result.run.value
    if result.case.call.whole_output and right is None:
        right, answer = ([_as_number(word) for word in run.output.split()] for run in (result.expected, result.run))
    pairs = zip(right, answer, strict=False) if type(right) is type(answer) is list else [(right, answer)]
    differing = [(wanted, got) for wanted, got in pairs if wanted != got]
    return [(wanted, got) for wanted, got in differing[:1] if type(wanted) is int and type(got) in (int, float)]


def _as_number(word: str) -> int | str:
    return int(word) if len(word) < 300 and word.removeprefix("-").isdecimal() else word


def shared_rows(attempt: Attempt, result: CaseResult) -> Detection | None:
    """Detects an answer that has the right number of lists, which are all the same but should not be."""
    right, answer = result.expected.value, result.run.value
    if result.run.stop or not type(right) is type(answer) is list or len(right) != len(answer) or len(right) < 2:
        return None
    if not all(type(row) is list and row == answer[0] for row in answer) or all(row == right[0] for row in right):
        return None
    return _detection("shared-value", result, _("Every list in the answer is the same."))


def _detection(code: str, result: CaseResult, explanation: str, advice: str = "") -> Detection:
    return make_finding(code, f"{next(iter(result.faults.values()))} {explanation}", next_step=advice), None
