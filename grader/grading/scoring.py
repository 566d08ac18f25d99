"""Works out the points and the findings of one question.

All cases decide the points. What the student reads is made from the public cases, and from what the points show anyway.
"""

import math
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.questions import Heading, Question
from grader.explain.notices import noticed_remarks
from grader.grading.findings import (
    as_remark,
    compile_error,
    completed,
    diagnosis_of,
    fails_only_hidden,
    is_loaded,
    made_private,
    public_part,
    reported_by,
)
from grader.i18n import _
from grader.model.verdicts import Criterion, Diagnosis, Finding, Remark
from grader.plugins.attempts import Attempt
from grader.plugins.parts import Kind
from grader.trusted import blamed_on


class Score(Struct, frozen=True):
    criteria: tuple[Criterion, ...]
    diagnosis: Diagnosis
    """The kind's findings, followed by those of the checks."""
    remarks: tuple[Finding, ...]


class _Points(Struct, frozen=True):
    """What a question earns, given which of its checks are broken."""

    question: Question
    own: Sequence[Criterion]
    """The kind's criteria."""
    attempted: bool

    def criteria(self, broken: Collection[int]) -> tuple[Criterion, ...]:
        """Scores the question's criteria. `broken` has the positions of the checks that failed."""
        question = self.question
        checked = [
            Criterion(check.name, _(check.title or check.name), 0 if place in broken else use.points, use.points)
            for place, (use, check, _options) in enumerate(question.checks)
        ]
        criteria = [*self.own, *checked]
        if question.heading:
            named = len(question.assignment.checks)
            criteria = [_question_criterion(question.heading, [*self.own, *checked[named:]], checked[:named])]
        earns = self.attempted and not any(question.checks[place][0].required for place in broken)
        return tuple(
            replace(criterion, score=rounded_down(criterion.score) if earns else 0)
            for criterion in criteria
            if criterion.max_score
        )


def score(kind: Kind[Any], question: Question, attempt: Attempt) -> Score:
    public = public_part(attempt)
    with blamed_on(f"The kind {kind.name}"):
        own = list(kind.score(attempt))
        is_stub = is_loaded(attempt) and kind.is_unwritten(public if public.results else attempt)
    points = _Points(question, own, _is_attempted(attempt, is_stub))
    reported = [
        reported_by(check, options, attempt) if points.attempted else [] for _use, check, options in question.checks
    ]
    criteria = points.criteria(_broken(reported))

    shown, private = _diagnoses(kind, question, attempt, public, own)
    hidden_causes: list[Finding] = []
    hidden_rules: list[Finding] = []
    if len(public.results) < len(attempt.results):
        attempted = _is_attempted(public, is_stub) if public.results else not shown.findings
        reported, hidden_rules = _checked_in_public(points, public, attempted, reported)
        hidden_rules = made_private(hidden_rules, attempt)
        if fails_only_hidden(attempt.results) or (
            not shown.findings and any(criterion.score for criterion in criteria)
        ):
            hidden_causes = made_private(private.findings, attempt)

    said = {finding.code for finding in shown.findings}
    new = (
        finding for found in reported for finding in found if isinstance(finding, Remark) or finding.code not in said
    )
    rules = completed(kind, question, attempt, [*new, *hidden_causes, *hidden_rules, *noticed_remarks(public, shown)])
    findings = (*shown.findings, *(finding for finding in rules if not isinstance(finding, Remark)))
    example = private.example if hidden_causes and private.example and private.example.result.case.hidden else None
    diagnosis = Diagnosis(findings, shown.example or example, private.notes or shown.notes)
    return Score(criteria, diagnosis, tuple(finding for finding in rules if isinstance(finding, Remark)))


def _diagnoses(
    kind: Kind[Any], question: Question, attempt: Attempt, public: Attempt, own: Sequence[Criterion]
) -> tuple[Diagnosis, Diagnosis]:
    """The kind's diagnosis of the public cases, and of all cases if the hidden ones may have cost points."""
    shown = diagnosis_of(kind, question, public)
    hidden = attempt.results[len(public.results) :]
    if not hidden:
        return shown, Diagnosis()
    if not public.results and not any(result.passed for result in hidden):
        shown = compile_error(kind, question, public)
    if all(result.passed for result in attempt.results) and all(
        criterion.score >= criterion.max_score for criterion in own
    ):
        return replace(shown, findings=()), Diagnosis()
    if all(result.passed for result in hidden) and shown.findings:
        return shown, Diagnosis()
    private = diagnosis_of(kind, question, attempt)
    if shown.findings and not public.results:  # the work does not compile, and there is no more to say
        return shown, replace(private, findings=())
    said = {finding.code for finding in shown.findings}
    news = tuple(finding for finding in private.findings if finding.code not in said)
    return shown, replace(private, findings=news or private.findings)


def _checked_in_public(
    points: _Points, public: Attempt, attempted: bool, reported: Sequence[list[Finding]]
) -> tuple[list[list[Finding]], list[Finding]]:
    """Runs the checks again without the hidden cases. `reported` is what each said of all the cases.

    Returns what each says now, and what only the hidden cases showed. That is a remark unless it cost points, since a
    finding would tell the student of it.
    """
    broken = _broken(reported)
    earned = points.criteria(broken)
    again = []
    for place, (_use, check, options) in enumerate(points.question.checks):
        # The public cases may be too few to show that a rule is kept, while its points show that it is.
        is_kept = points.criteria(broken | {place}) != earned
        found = reported_by(check, options, public) if attempted and (check.remarks or not is_kept) else []
        again.append([finding for finding in found if isinstance(finding, Remark) or not is_kept])
    unexplained = broken - _broken(again)
    costs = points.criteria(broken - unexplained) != earned
    private = [
        finding if costs and place in unexplained else as_remark(finding)
        for place, found in enumerate(reported)
        for finding in found
        if finding.code not in {other.code for other in again[place]} or (costs and place in unexplained)
    ]
    return again, private


def _broken(reported: Sequence[Sequence[Finding]]) -> set[int]:
    return {place for place, found in enumerate(reported) if not all(isinstance(note, Remark) for note in found)}


def _question_criterion(heading: Heading, own: Sequence[Criterion], named: Sequence[Criterion]) -> Criterion:
    """One criterion for the whole question. Named checks keep their points, and the kind's criteria share the rest."""
    rest = heading.points - sum(criterion.max_score for criterion in named)
    share = sum(criterion.score for criterion in own) / sum(criterion.max_score for criterion in own)
    earned = rest * share + sum(criterion.score for criterion in named)
    return Criterion(heading.name, heading.shown_title, earned, rounded_down(heading.points), heading.bonus)


def _is_attempted(attempt: Attempt, is_stub: bool) -> bool:
    """Whether the work loads and is more than the stub, which passes a case or a check only by luck.

    With several functions, one may be finished while another is a stub.
    """
    if not is_loaded(attempt):
        return False
    if not is_stub:
        return True
    results = attempt.results
    functions = {result.case.call.function for result in results}
    # One class may have several methods.
    tests = (result.run for result in results if result.case.call.form == "test")
    tested = {call.function for run in tests for call in run.activations if not call.parent}
    is_plain = len(tested) <= 1 and not any(result.case.call.script for result in results)
    return not (len(functions) == 1 and is_plain) and any(result.passed for result in results)


def rounded_down(points: float) -> float:
    """Rounds down to two decimals, so that nearly full marks never become full marks."""
    rounded = math.floor(points * 100 + 1e-6) / 100
    return int(rounded) if rounded.is_integer() else rounded
