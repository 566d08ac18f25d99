"""Gets findings from a kind and from checks, and makes them ready for a report.

A finding is *private* if its `case` is hidden. Only staff read those. All others are made from an attempt that has no
hidden case in it, so they cannot depend on one.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from grader.assignment.questions import Question
from grader.errors import GraderFault, UsageError
from grader.explain.lessons import with_lesson
from grader.explain.notices import with_noticed_cause
from grader.explain.stops import explain_stop
from grader.model.calls import Budget, Call, Signature
from grader.model.project import Listing
from grader.model.runs import Run
from grader.model.verdicts import Case, CaseResult, Diagnosis, Example, Finding, Remark, Report
from grader.plugins.attempts import Attempt
from grader.plugins.parts import Check, Kind
from grader.trusted import blamed_on

LOAD_BUDGET = Budget(steps=10_000, depth=100)


def public_part(attempt: Attempt) -> Attempt:
    return replace(attempt, results=tuple(result for result in attempt.results if not result.case.hidden))


def is_loaded(attempt: Attempt) -> bool:
    return not all(result.run.stop and result.run.stop.is_load_failure for result in attempt.results)


def diagnosis_of(kind: Kind[Any], question: Question, attempt: Attempt) -> Diagnosis:
    """What the kind says of the attempt, or why the work did not load."""
    if not attempt.results:
        return Diagnosis()
    with blamed_on(f"The kind {kind.name}"):
        if is_loaded(attempt):
            diagnosis = with_noticed_cause(attempt, kind.diagnose(attempt))
        else:
            diagnosis = Diagnosis((explain_stop(attempt, attempt.results[0]),))
    return for_question(kind, question, attempt, diagnosis)


def compile_error(kind: Kind[Any], question: Question, attempt: Attempt) -> Diagnosis:
    """Asks a new sandbox whether the work compiles, for a question with no public case that would show it."""
    suite = attempt.assignment.suite()
    call = Call((), suite=suite) if suite else Call(("grader_probe",), signature=Signature())
    with suppress(UsageError):
        [run] = attempt.probe([(call, LOAD_BUDGET)])
        if run.stop and run.stop.reason in ("syntax", "encoding"):
            result = CaseResult(Case("", call), run, Run(), {"result": ""})
            return diagnosis_of(kind, question, replace(attempt, results=(result,)))
    return Diagnosis()


def for_question(kind: Kind[Any], question: Question, attempt: Attempt, diagnosis: Diagnosis) -> Diagnosis:
    """A kind's diagnosis with its findings and its example assigned to this question."""
    if not diagnosis.findings and not all(result.passed for result in attempt.results):
        raise GraderFault(f"The kind {kind.name} failed a case without saying why.")
    example = diagnosis.example
    # A kind that makes up an input does not know the question.
    if example and example.result.case.question != question.name:
        case = replace(example.result.case, question=question.name)
        example = replace(example, result=replace(example.result, case=case))
    return replace(diagnosis, findings=completed(kind, question, attempt, diagnosis.findings), example=example)


def reported_by(check: Check, options: Any, attempt: Attempt) -> list[Finding]:
    """A check's findings and remarks."""
    try:
        with blamed_on(f"The check {check.name}"):
            return [_verified(finding) for finding in check.run(attempt, options)]
    except GraderFault:
        if attempt.results:
            raise
        return []  # a check that reads only the source works with no case, and another need not


def _verified(finding: object) -> Finding:
    if not isinstance(finding, Finding) or not isinstance(finding.message, str) or not isinstance(finding.code, str):
        raise TypeError(f"expected a Finding, got {finding!r}")
    return finding


def completed(
    kind: Kind[Any], question: Question, attempt: Attempt, findings: Iterable[Finding]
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


def made_private(findings: Iterable[Finding], attempt: Attempt) -> list[Finding]:
    """Has each finding name a hidden case: its own, or else one that failed."""
    hidden = sorted((result for result in attempt.results if result.case.hidden), key=lambda result: result.passed)
    names = [result.case.name for result in hidden]
    return [finding if finding.case in names else replace(finding, case=names[0]) for finding in findings]


def hidden_names(results: Iterable[CaseResult]) -> set[str]:
    return {result.case.name for result in results if result.case.hidden}


def fails_only_hidden(results: Sequence[CaseResult]) -> bool:
    failed = [result for result in results if not result.passed]
    return bool(failed) and all(result.case.hidden for result in failed)


def with_explanation(report: Report, question: str, old: Sequence[Finding], new: Diagnosis) -> Report:
    """The report with a better diagnosis in place of the `old` findings of a question.

    If only hidden cases failed, the student now has an explanation, and the private findings become remarks.
    """
    hidden, codes = hidden_names(report.results), {finding.code for finding in new.findings}
    others = [finding for finding in report.findings if finding.question == question and finding not in old]
    explained = fails_only_hidden(report.results_of(question))
    private = [finding for finding in others if explained and finding.case in hidden]
    kept = [
        finding
        for finding in others
        if finding not in private and (finding.code not in codes or finding.case in hidden)
    ]
    findings = [*new.findings, *kept, *(finding for finding in report.findings if finding.question != question)]
    examples = {example.result.case.question: example for example in (*report.examples, new.example) if example}
    bonus = {criterion.name for criterion in report.criteria if criterion.bonus}
    order = ["", *sorted(report.questions, key=bonus.__contains__)]  # required work is told first
    in_order = tuple(examples[name] for name in order if name in examples)
    return replace(
        report,
        findings=tuple(sorted(findings, key=lambda finding: order.index(finding.question))),
        remarks=(*report.remarks, *map(as_remark, private)),
        example=in_order[0] if in_order else report.example,
        examples=in_order,
    )


def as_remark(finding: Finding) -> Remark:
    return Remark(**{name: getattr(finding, name) for name in Finding.__struct_fields__})


def default_example(results: Sequence[CaseResult], findings: Sequence[Finding]) -> Example | None:
    """The public case that the first finding names, or else a failed one, or else any run to replay."""
    public = [result for result in results if not result.case.hidden]
    traced = [result for result in public if result.run.trace]
    if not traced:
        return None
    named = findings[0].case if findings else None
    result = next(
        (result for result in public if result.case.name == named), min(traced, key=lambda result: result.passed)
    )
    shows_nothing = result.passed and named not in (None, result.case.name)
    return Example(result, rerun=() if shows_nothing else ("--case", result.case.name))
