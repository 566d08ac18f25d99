"""The one place where hidden cases leave a report."""

from msgspec.structs import replace

from grader.i18n import _
from grader.model.runs import Call, Run
from grader.model.verdicts import Case, CaseResult, Finding, Report


def redact(report: Report) -> Report:
    if report.redacted:
        return report
    hidden = [result.case.name for result in report.results if result.case.hidden]
    aliases = {name: f"hidden-{number}" for number, name in enumerate(hidden, 1)}
    example = report.example
    return replace(
        report,
        results=tuple(_blank(each, aliases[each.case.name]) if each.case.hidden else each for each in report.results),
        findings=tuple(
            _general(each, aliases[each.case]) if each.case in aliases else each for each in report.findings
        ),
        example=None if example and example.result.case.hidden else example,
        redacted=True,
    )


def _blank(result: CaseResult, alias: str) -> CaseResult:
    return CaseResult(Case(alias, Call(()), hidden=True), Run(), Run(), dict.fromkeys(result.faults, ""))


def _general(finding: Finding, alias: str) -> Finding:
    message = _("This happened on a hidden case, so the details are not shown.")
    return replace(finding, message=message, case=alias, traceback=())
