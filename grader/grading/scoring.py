"""The points and the findings of one question."""

import math
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.questions import Heading, Question
from grader.diagnosis.stops import explain_stop
from grader.errors import GraderFault, blamed_on
from grader.i18n import _, localised
from grader.model.verdicts import Attempt, CaseResult, Criterion, Diagnosis, Example, Finding, Remark, source_lines
from grader.plugins.parts import Kind


class Score(Struct, frozen=True):
    criteria: tuple[Criterion, ...]
    diagnosis: Diagnosis
    broken_rules: tuple[Finding, ...]
    """What the checks found."""
    remarks: tuple[Finding, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        known = {each.code for each in self.diagnosis.findings}
        return (*self.diagnosis.findings, *(each for each in self.broken_rules if each.code not in known))


def score(kind: Kind[Any], question: Question, attempt: Attempt) -> Score:
    loaded = _loaded(attempt)
    with blamed_on(f"The kind {kind.name}"):
        criteria = list(kind.score(attempt))
        diagnosis = kind.diagnose(attempt) if loaded else Diagnosis((explain_stop(attempt, attempt.results[0]),))
    diagnosis = _taken(kind, diagnosis, question, attempt)

    counts = attempted = loaded and not _nothing_written(attempt.results, diagnosis.findings)
    checked, broken_rules, remarks = [], [], []
    for use, check, options in question.checks:
        with blamed_on(f"The check {check.name}"):
            said = [_verified(finding) for finding in check.run(attempt, options)] if attempted else []
        found = [each for each in said if not isinstance(each, Remark)]
        remarks += [each for each in said if isinstance(each, Remark)]
        broken_rules += found
        counts &= not (found and use.required)
        checked.append(Criterion(check.name, _(check.title or check.name), 0 if found else use.points, use.points))

    if question.heading:
        named = len(question.assignment.checks)
        criteria = [_as_one(question.heading, [*criteria, *checked[named:]], checked[:named])]
    else:
        criteria += checked
    return Score(
        tuple(replace(each, score=rounded_down(each.score) if counts else 0) for each in criteria if each.max_score),
        diagnosis,
        _placed(broken_rules, question, attempt),
        _placed(remarks, question, attempt),
    )


def explained(kind: Kind[Any], question: Question, attempt: Attempt, scored: Score) -> Score:
    """With the same points, and the findings that the kind left until after the verdict."""
    if not _loaded(attempt) or all(result.passed for result in attempt.results):
        return scored
    with blamed_on(f"The kind {kind.name}"):
        diagnosis = kind.diagnose_further(attempt, scored.diagnosis)
    return replace(scored, diagnosis=_taken(kind, diagnosis, question, attempt))


def _loaded(attempt: Attempt) -> bool:
    return not all(each.run.stop and each.run.stop.is_load_failure for each in attempt.results)


def _taken(kind: Kind[Any], diagnosis: Diagnosis, question: Question, attempt: Attempt) -> Diagnosis:
    """A kind's diagnosis as one of this question's."""
    if not diagnosis.findings and not all(result.passed for result in attempt.results):
        raise GraderFault(f"The kind {kind.name} failed a case without saying why.")
    findings = _placed(diagnosis.findings, question, attempt)
    return replace(diagnosis, findings=findings, example=_adopted(diagnosis.example, question))


def _adopted(example: Example | None, question: Question) -> Example | None:
    """A kind that makes up an input of its own does not know which question it is for."""
    if not example or example.result.case.question == question.name:
        return example
    return replace(example, result=replace(example.result, case=replace(example.result.case, question=question.name)))


def _as_one(heading: Heading, own: Sequence[Criterion], named: Sequence[Criterion]) -> Criterion:
    """Named checks have their points, and the kind's criteria share the rest."""
    rest = heading.points - sum(each.max_score for each in named)
    share = sum(each.score for each in own) / sum(each.max_score for each in own)
    earned = rest * share + sum(each.score for each in named)
    return Criterion(heading.name, localised(heading.title) or heading.name, earned, rounded_down(heading.points))


def _placed(findings: Sequence[Finding], question: Question, attempt: Attempt) -> tuple[Finding, ...]:
    lines = range(1, len(source_lines(attempt.source)) + 1) if findings else ()
    return tuple(
        replace(each, question=question.name, line=each.line if each.line in lines else None) for each in findings
    )


def _nothing_written(results: Sequence[CaseResult], findings: Sequence[Finding]) -> bool:
    """A stub passes a case or a check only by luck. Of several functions, though, one may be finished."""
    if not any(finding.code == "not-implemented" for finding in findings):
        return False
    functions = {each.case.call.function for each in results}
    is_plain = not any(each.case.call.script for each in results)  # one class may have several methods
    return (len(functions) == 1 and is_plain) or not any(each.passed for each in results)


def _verified(finding: object) -> Finding:
    if not isinstance(finding, Finding) or not isinstance(finding.message, str) or not isinstance(finding.code, str):
        raise TypeError(f"expected a Finding, got {finding!r}")
    return finding


def rounded_down(points: float) -> float:
    """To two decimals, and never up to full marks."""
    rounded = math.floor(points * 100 + 1e-6) / 100
    return int(rounded) if rounded.is_integer() else rounded
