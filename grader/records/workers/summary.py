"""Makes the verdict that is stored beside a report's feedback."""

from msgspec import UNSET

from grader.feedback.text import visible
from grader.model.cells import cell_keys, lines_around
from grader.model.results import QuestionScore, StoredFinding, Verdict
from grader.model.values import clipped
from grader.model.verdicts import Finding, Report

FINDINGS = 10
EXCERPT_MARGIN = 3


def verdict_of(report: Report, *, hinted: bool) -> Verdict:
    """Takes the staff's report."""
    causes = {name: report.cause(name) for name in report.questions}
    kept = [found for at, found in enumerate(report.findings) if at < FINDINGS or found is causes.get(found.question)]
    failed = tuple(index for index, result in enumerate(report.results) if not result.passed)
    return Verdict(
        score=report.score,
        max_score=report.max_score,
        findings=tuple(_mistake(finding, report) for finding in kept),
        failed=failed,
        excerpt=_excerpt(kept[0], report) if kept else (),
        unprotected=tuple(name for name, holds in report.protections.items() if not holds),
        questions=tuple(
            QuestionScore(part.name, part.score, part.max_score, _code(causes[part.name]), part.bonus or UNSET)
            for part in report.criteria
            if part.name in causes
        ),
        notes=tuple(_short(note, 600) for note in dict.fromkeys(report.notes))[:FINDINGS],
        flag=report.flag,
        hints_due=bool(failed) and not (hinted or report.flag == "tampering"),
    )


def _mistake(finding: Finding, report: Report) -> StoredFinding:
    return StoredFinding(
        _code(finding),
        _short(finding.title, 200),
        _short(finding.message, 600),
        finding.line,
        finding.question,
        finding.any_fix,
        **cell_keys(_source(finding, report), finding.line),
        file=finding.file,
        hidden=any(result.case.hidden and result.case.name == finding.case for result in report.results),
    )


def _excerpt(finding: Finding, report: Report) -> tuple[tuple[int, str], ...]:
    if not (line := finding.line):
        return ()
    lines = lines_around(_source(finding, report), line)
    return tuple((at, _short(text, 120)) for at, text in lines if abs(at - line) <= EXCERPT_MARGIN)


def _source(finding: Finding, report: Report) -> str:
    return report.listing.files.get(finding.file, report.source)


def _code(finding: Finding | None) -> str:
    return _short(finding.code, 80) if finding else ""


def _short(text: str, width: int) -> str:
    return clipped(visible(clipped(text, width)), width)
