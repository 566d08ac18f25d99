"""The one table that says which finding comes first, which ones it makes needless, and what a fix may overrule."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from grader.model.verdicts import Finding


class Precedence(NamedTuple):
    leads: bool = False
    """It often causes others, so it is listed first."""
    explains: Collection[str] = ()
    """Findings of these codes are only further signs of it."""
    yields_to: Collection[str] = ()
    """A fix that points to one of these causes overrules it."""
    keeps_line_against: Collection[str] = ()
    """A fix of one of these kinds does not move it to another line."""


LIMITS = ("timeout", "memory-limit", "output-limit", "step-limit")
SYMPTOMS = (*LIMITS, "exception", "wrong-answer", "infinite-loop", "overflow", "missing-return")
"""These say only how a run failed, so what its language noticed on the way comes before them."""
PARTS = ("wrong-base-case", "wrong-subproblem", "wrong-combination", "missing-undo")
ANY_CAUSE = (*PARTS, "shared-value", "overflow", "missing-return", "result-ignored", "result-not-kept")
TABLE = {
    # A generator whose result is ignored never starts, which makes the code look as if it did not recurse.
    "result-ignored": Precedence(True, ("missing-return", "not-recursive"), PARTS),
    "missing-return": Precedence(True, yields_to=ANY_CAUSE),
    # On a large input, endless code hits another limit first.
    "repeated-subproblem": Precedence(True, LIMITS),
    "infinite-loop": Precedence(explains=LIMITS),
    "infinite-recursion": Precedence(explains=LIMITS),
    "exception": Precedence(yields_to=("wrong-base-case",)),
    "missing-bounds-check": Precedence(keeps_line_against=("guard", "insert")),
    "shared-value": Precedence(yields_to=("missing-undo",)),
    "wrong-base-case": Precedence(yields_to=ANY_CAUSE),
    "wrong-subproblem": Precedence(yields_to=ANY_CAUSE),
    "wrong-combination": Precedence(yields_to=ANY_CAUSE),
    "wrong-answer": Precedence(yields_to=ANY_CAUSE),
}


def precedence(finding: Finding) -> Precedence:
    return TABLE.get(finding.code, Precedence())


def ranked(findings: Collection[Finding]) -> list[Finding]:
    """The findings that no other explains, the root cause first."""
    explained = {code for finding in findings for code in precedence(finding).explains}
    kept = (finding for finding in findings if finding.code not in explained)
    return sorted(kept, key=lambda finding: not precedence(finding).leads)


def cured_with(cause: Finding, others: Iterable[Finding]) -> list[Finding]:
    """The findings that a cause with a verified fix explains. That includes failures on lines which the fix leaves."""
    assert cause.fix
    changed = {(cause.fix.file, line) for line in cause.fix.lines}
    return [
        finding
        for finding in others
        if finding.code in precedence(cause).explains
        or (finding.code in TABLE and (finding.file, finding.line) not in changed)
    ]
