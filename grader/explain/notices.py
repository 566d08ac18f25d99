"""Turns what a language noticed in its runs into causes of failed cases, and remarks on the others."""

from collections.abc import Iterator

from msgspec.structs import astuple, replace

from grader.explain.precedence import SYMPTOMS
from grader.explain.stops import folded_traceback
from grader.model.values import size_of
from grader.model.verdicts import CaseResult, Diagnosis, Example, Finding, Remark
from grader.plugins.attempts import Attempt

MOST_NOTICES = 8


def _noticed(attempt: Attempt, result: CaseResult) -> Iterator[Finding]:
    """The one at which the run stopped comes first."""
    line = result.run.stop and result.run.stop.line
    for notice in sorted(result.run.notices[:MOST_NOTICES], key=lambda notice: notice.line != line):
        yield attempt.language.explain(notice)


def with_noticed_cause(attempt: Attempt, diagnosis: Diagnosis) -> Diagnosis:
    """Puts a cause that the language saw in a failed run before the findings that only say how it failed."""
    failed = [result for result in attempt.results if result.run.notices and not result.passed]
    failed.sort(key=lambda result: (not result.run.stop, size_of([result.case.call.args, result.case.call.stdin])))
    found = [
        (result, notice) for result in failed for notice in _noticed(attempt, result) if not isinstance(notice, Remark)
    ]
    if not found or (diagnosis.findings and diagnosis.findings[0].code not in SYMPTOMS):
        return diagnosis
    result, cause = found[0]
    frames = result.run.stop.frames if result.run.stop and result.run.stop.line == cause.line else ()
    traceback = folded_traceback(frames, attempt.listing) if len(frames) > 1 else ()
    symptoms = tuple(dict.fromkeys(result.faults.values()))
    cause = replace(cause, case=result.case.name, symptoms=symptoms, traceback=traceback)
    explained = {result.case.name for result, _finding in found}
    others = [finding for finding in diagnosis.findings if finding.case not in explained]
    example = Example(result, rerun=("--case", result.case.name))
    return replace(diagnosis, findings=(cause, *others), example=example)


def noticed_remarks(attempt: Attempt, diagnosis: Diagnosis) -> list[Remark]:
    """One for each line that no finding has already."""
    remarks: dict[int | None, Remark] = {}
    lines = {attempt.listing.number(finding.file, finding.line) for finding in diagnosis.findings if finding.line}
    found = [(result, finding) for result in attempt.results for finding in _noticed(attempt, result)]
    for result, finding in sorted(found, key=lambda pair: isinstance(pair[1], Remark)):
        case = None if isinstance(finding, Remark) else result.case.name
        if finding.line not in lines:
            remarks.setdefault(finding.line, Remark(*astuple(replace(finding, case=case))))
    return list(remarks.values())
