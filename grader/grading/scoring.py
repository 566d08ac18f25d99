"""Works out the points and the findings of one question."""

import math
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.questions import Heading, Question
from grader.errors import GraderFault, blamed_on
from grader.explain.lessons import with_lesson
from grader.explain.stops import explain_stop
from grader.i18n import _, localised
from grader.model.project import Listing
from grader.model.verdicts import CaseResult, Criterion, Diagnosis, Example, Finding, Remark
from grader.plugins.attempts import Attempt
from grader.plugins.parts import Kind


class Score(Struct, frozen=True):
    criteria: tuple[Criterion, ...]
    diagnosis: Diagnosis
    """The kind's findings, followed by those of the checks."""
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
    diagnosis = _for_question(kind, diagnosis, question, attempt)

    earns_points = attempted = loaded and not _nothing_written(attempt.results, diagnosis.findings)
    checked, broken_rules, remarks = [], [], []
    for use, check, options in question.checks:
        with blamed_on(f"The check {check.name}"):
            reported = [_verified(finding) for finding in check.run(attempt, options)] if attempted else []
        found = [each for each in reported if not isinstance(each, Remark)]
        remarks += [each for each in reported if isinstance(each, Remark)]
        broken_rules += found
        if found and use.required:
            earns_points = False
        checked.append(Criterion(check.name, _(check.title or check.name), 0 if found else use.points, use.points))

    if question.heading:
        named = len(question.assignment.checks)
        criteria = [_question_criterion(question.heading, [*criteria, *checked[named:]], checked[:named])]
    else:
        criteria += checked
    rounded = tuple(
        replace(each, score=rounded_down(each.score) if earns_points else 0) for each in criteria if each.max_score
    )
    return Score(
        rounded,
        diagnosis,
        _completed(broken_rules, kind, question, attempt),
        _completed(remarks, kind, question, attempt),
    )


def explained(kind: Kind[Any], question: Question, attempt: Attempt, scored: Score) -> Score:
    """The score with the same points, and with the findings that the kind left until after the verdict."""
    if not _loaded(attempt) or all(result.passed for result in attempt.results):
        return scored
    with blamed_on(f"The kind {kind.name}"):
        diagnosis = kind.diagnose_further(attempt, scored.diagnosis)
    return replace(scored, diagnosis=_for_question(kind, diagnosis, question, attempt))


def _loaded(attempt: Attempt) -> bool:
    return not all(each.run.stop and each.run.stop.is_load_failure for each in attempt.results)


def _for_question(kind: Kind[Any], diagnosis: Diagnosis, question: Question, attempt: Attempt) -> Diagnosis:
    """A kind's diagnosis with its findings and its example assigned to this question."""
    if not diagnosis.findings and not all(result.passed for result in attempt.results):
        raise GraderFault(f"The kind {kind.name} failed a case without saying why.")
    findings = _completed(diagnosis.findings, kind, question, attempt)
    return replace(diagnosis, findings=findings, example=_in_question(diagnosis.example, question))


def _in_question(example: Example | None, question: Question) -> Example | None:
    """Sets the question of an example's case. A kind that makes up an input does not know the question."""
    if not example or example.result.case.question == question.name:
        return example
    return replace(example, result=replace(example.result, case=replace(example.result.case, question=question.name)))


def _question_criterion(heading: Heading, own: Sequence[Criterion], named: Sequence[Criterion]) -> Criterion:
    """One criterion for the whole question. Named checks keep their points, and the kind's criteria share the rest."""
    rest = heading.points - sum(each.max_score for each in named)
    share = sum(each.score for each in own) / sum(each.max_score for each in own)
    earned = rest * share + sum(each.score for each in named)
    return Criterion(heading.name, localised(heading.title) or heading.name, earned, rounded_down(heading.points))


def _completed(
    findings: Sequence[Finding], kind: Kind[Any], question: Question, attempt: Attempt
) -> tuple[Finding, ...]:
    """Gives each finding its question, its lesson and its file."""
    return tuple(
        replace(located(with_lesson(finding, kind.lessons), attempt.listing), question=question.name)
        for finding in findings
    )


def located(finding: Finding, listing: Listing) -> Finding:
    """The finding with its file and the line in that file, or with no line if it is outside the student's files."""
    file, line = listing.place(finding.line and listing.number(finding.file, finding.line)) or (finding.file, None)
    return replace(finding, file=file, line=line)


def _nothing_written(results: Sequence[CaseResult], findings: Sequence[Finding]) -> bool:
    """Whether the file is still the stub, which passes a case or a check only by luck.

    With several functions, one may be finished while another is a stub.
    """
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
    """Rounds down to two decimals, so that nearly full marks never become full marks."""
    rounded = math.floor(points * 100 + 1e-6) / 100
    return int(rounded) if rounded.is_integer() else rounded
