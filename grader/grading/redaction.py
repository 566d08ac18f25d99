"""The one place where the student's view of a report is made.

It is built from the fields named here, so a field that is added later stays private until it is named too.
Of a hidden case, only pass or fail gets through.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from grader.grading.findings import default_example
from grader.i18n import N_, _
from grader.model.calls import Call
from grader.model.runs import Run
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
    examples = tuple(example for example in report.examples if not example.result.case.hidden)
    # All the private findings of a question become one, since even their number would say something.
    findings: dict[object, Finding] = {}
    for position, finding in enumerate(report.findings):
        if finding.case in aliases:
            findings.setdefault(finding.question, _on_hidden_case(report, finding.question, aliases))
        else:
            findings[position] = _finding(finding, report.hints)
    example = report.example
    if example and example.result.case.hidden:
        example = examples[0] if examples else default_example(report.results, list(findings.values()))
    return Report(
        **{name: getattr(report, name) for name in REPORT_FIELDS},
        results=tuple(
            _blank(result, aliases[result.case.name]) if result.case.hidden else result for result in report.results
        ),
        findings=tuple(findings.values()),
        remarks=tuple(_finding(remark, report.hints) for remark in report.remarks if remark.case not in aliases),
        example=example,
        examples=examples,
        redacted=True,
    )


def without_commands(report: Report) -> Report:
    """Removes the `grade trace` commands, for a student who has no files to run them on: on a site or in a notebook."""
    advice = _("Try inputs of your own: very small ones, large ones and unusual ones.")
    return replace(
        report,
        example=report.example and replace(report.example, rerun=()),
        examples=tuple(replace(example, rerun=()) for example in report.examples),
        findings=tuple(
            replace(finding, next_step=advice) if finding.next_step == _(TRY_WITH_TRACE) else finding
            for finding in report.findings
        ),
    )


def _blank(result: CaseResult, alias: str) -> CaseResult:
    title = _("hidden-{number}").format(number=alias.removeprefix("hidden-"))
    case = Case(alias, Call(()), hidden=True, question=result.case.question, title=title)
    return CaseResult(case, Run(), Run(), {} if result.passed else {"hidden": ""})


def _finding(finding: Finding, hints: str) -> Finding:
    fields = {name: getattr(finding, name) for name in FINDING_FIELDS}
    return Finding(**fields, fix=_fix(finding.fix, hints), partial_fix=_fix(finding.partial_fix, hints))


def _on_hidden_case(report: Report, question: str, aliases: Mapping[str, str]) -> Finding:
    """A finding in fixed words, which says no more than the points do."""
    hidden = [result for result in report.results_of(question) if result.case.hidden]
    failed = [result for result in hidden if not result.passed]
    message = _("A hidden case fails. Its details are not shown.")
    if not failed:
        message = _("On a hidden case, the code breaks a rule of the task. The details are not shown.")
    advice = _("Read the task again, and try inputs that the tests do not use.")
    return Finding(
        "wrong-answer" if failed else "hidden-rule",
        message,
        title=_("A hidden case shows a mistake"),
        next_step=_(TRY_WITH_TRACE) if report.takes_input else advice,
        case=aliases[(failed or hidden)[0].case.name] if hidden else None,
        question=question,
    )


def _fix(fix: Fix | None, hints: str) -> Fix | None:
    """The fix's lines. Its new source is shown only with `hints: fix`, and never if a classmate wrote any of it."""
    if not fix:
        return None
    shown = Fix(fix.lines, public_only=fix.public_only, kinds=fix.kinds, file=fix.file, function=fix.function)
    if hints != "fix":
        return shown
    return replace(shown, borrowed=True) if fix.borrowed else replace(shown, source=fix.source, summary=fix.summary)
