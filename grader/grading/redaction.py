"""The one place where the student's view of a report is made.

It is built from the fields named here, so a field that is added later stays private until it is named too.
Of a hidden case, only pass or fail and a finding's code and line get through.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from grader.explain.lessons import LESSONS
from grader.i18n import N_, _
from grader.model.runs import Call, Run
from grader.model.verdicts import Case, CaseResult, Finding, Fix, Report

REPORT_FIELDS = (
    "assignment", "selector", "title", "statement", "kind", "file", "language", "syntax", "source", "score",
    "max_score", "criteria", "protections", "withheld", "questions", "hints", "listing",
)  # fmt: skip
FINDING_FIELDS = (
    "code", "message", "line", "title", "idea", "next_step", "case", "traceback", "symptoms", "question", "file",
)  # fmt: skip
TRY_WITH_TRACE = N_("Try inputs of your own with `grade trace --input`: very small ones, large ones and unusual ones.")


def redact(report: Report) -> Report:
    if report.redacted:
        return report
    hidden = [result.case.name for result in report.results if result.case.hidden]
    aliases = {name: f"hidden-{number}" for number, name in enumerate(hidden, 1)}
    examples = tuple(each for each in report.examples if not each.result.case.hidden)
    public = report.example and not report.example.result.case.hidden
    return Report(
        **{name: getattr(report, name) for name in REPORT_FIELDS},
        results=tuple(_blank(each, aliases[each.case.name]) if each.case.hidden else each for each in report.results),
        findings=tuple(_finding(each, aliases, report) for each in report.findings),
        remarks=tuple(_finding(each, aliases, report) for each in report.remarks),
        example=report.example if public else next(iter(examples), None),
        examples=examples,
        redacted=True,
    )


def without_commands(report: Report) -> Report:
    """Removes the `grade trace` commands, for a student who has no files to run them on: on a site or in a notebook."""
    advice = _("Try inputs of your own: very small ones, large ones and unusual ones.")
    return replace(
        report,
        example=report.example and replace(report.example, rerun=()),
        examples=tuple(replace(each, rerun=()) for each in report.examples),
        findings=tuple(
            replace(each, next_step=advice) if each.next_step == _(TRY_WITH_TRACE) else each for each in report.findings
        ),
    )


def _blank(result: CaseResult, alias: str) -> CaseResult:
    title = _("hidden-{number}").format(number=alias.removeprefix("hidden-"))
    case = Case(alias, Call(()), hidden=True, question=result.case.question, title=title)
    return CaseResult(case, Run(), Run(), {} if result.passed else {"hidden": ""})


def _finding(finding: Finding, aliases: Mapping[str, str], report: Report) -> Finding:
    if finding.case is not None and finding.case in aliases:
        shown = _on_hidden_case(finding, aliases[finding.case], {**LESSONS, **report.lessons})
        if not report.takes_input:
            shown = replace(shown, next_step=_("Read the task again, and try inputs that the tests do not use."))
    else:
        shown = Finding(**{name: getattr(finding, name) for name in FINDING_FIELDS})
    return replace(shown, fix=_fix(finding.fix, report.hints))


def _on_hidden_case(finding: Finding, alias: str, lessons: Mapping[str, tuple[str, str, str]]) -> Finding:
    """The finding in fixed words that depend only on its code, so that nothing of the hidden run shows."""
    title, idea, _next_step = (_(text) if text else "" for text in lessons.get(finding.code, ("", "", "")))
    return Finding(
        finding.code,
        _("This happened on a hidden case, so the details are not shown."),
        finding.line,
        title,
        idea,
        _(TRY_WITH_TRACE),
        case=alias,
        question=finding.question,
    )


def _fix(fix: Fix | None, hints: str) -> Fix | None:
    """The fix's lines. Its new source is shown only with `hints: fix`."""
    if not fix:
        return None
    shown = Fix(fix.lines, public_only=fix.public_only, kinds=fix.kinds, file=fix.file)
    return replace(shown, source=fix.source, summary=fix.summary) if hints == "fix" else shown
