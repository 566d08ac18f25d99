"""Puts into a report what the search for a fix concludes."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.explain.cause_from_fix import cause_from_fix
from grader.explain.changes import summary
from grader.explain.lessons import WRONG_METHOD
from grader.explain.patches import with_line_feeds
from grader.explain.precedence import TABLE, cured_with
from grader.grading.attempts import attempt_of
from grader.grading.findings import diagnosis_of, hidden_names, public_part, with_explanation
from grader.grading.repair import Conclusion, RepairSearch
from grader.grading.unwritten import with_unwritten
from grader.i18n import _
from grader.model.edits import Repair
from grader.model.project import Listing, Submission
from grader.model.trace import Enter
from grader.model.verdicts import Diagnosis, Finding, Fix, Report

SHARE = 0.5
"""Questions share one budget. Each may take this much of what is left, since the first ones are read first."""


def with_fixes(exercise: Exercise, submission: Submission, report: Report, classmates: Sequence[Submission]) -> Report:
    failed = [
        question
        for question in exercise.questions
        if not all(result.passed for result in report.results_of(question.name))
    ]
    left, earlier = 1.0, None
    for place, question in enumerate(failed, 1):
        if left <= 0:
            break
        share = left if place == len(failed) else left * SHARE
        search = RepairSearch(exercise, question, submission, report, classmates, share)
        found = search.conclusion(earlier)
        left, earlier = left - found.effort, found.repair or earlier
        root = report.cause(question.name)
        if found.repair and not search.is_vetoed(found):
            report = _with_repair(exercise, question, submission, report, found)
        elif found.needs_another_method and root and root.code == "wrong-answer" and not root.line:
            title, idea, next_step = map(_, WRONG_METHOD)
            cause = replace(root, title=title, idea=idea, next_step=next_step)
            report = with_explanation(report, question.name, [root], Diagnosis((cause,)))
    return report


def _with_repair(
    exercise: Exercise, question: Question, submission: Submission, report: Report, found: Conclusion
) -> Report:
    root, hidden, repair = report.cause(question.name), hidden_names(report.results), found.repair
    assert root
    assert repair
    fix = as_fix(repair, report.listing, public_only=bool(exercise.withheld or exercise.recording))
    shown = [finding for finding in report.findings if finding.question == question.name and finding.case not in hidden]
    if not found.function:
        cause = replace(cause_from_fix(root, _nearest_first(exercise, submission, report, root, repair)), fix=fix)
        return with_explanation(report, question.name, [root, *cured_with(cause, shown)], Diagnosis((cause,)))
    # The repaired function comes first, and what is still wrong with the others follows it.
    attempt, names = (
        attempt_of(exercise, question, submission, report.results),
        {result.case.name for result in found.cured},
    )
    example = next((example.result.case for example in report.examples if example.result.case.name == root.case), None)
    is_same = example and example.call.form == "function" and example.call.function == found.cured[0].case.call.function
    if root.code == "syntax-error":
        cause = replace(cause_from_fix(root, repair), partial_fix=replace(fix, function=found.function))
        return with_explanation(report, question.name, [root], Diagnosis((cause,)))
    own = Diagnosis((root,))
    if root.case not in names and not is_same:
        own = diagnosis_of(exercise.kind, question, replace(attempt, results=found.cured))
    others = tuple(
        replace(result, faults={}) if result.case.name in names else result for result in public_part(attempt).results
    )
    rest = diagnosis_of(exercise.kind, question, replace(attempt, results=others)).findings
    cause = replace(cause_from_fix(own.findings[0], repair), partial_fix=replace(fix, function=found.function))
    old = [finding for finding in shown if finding is root or finding.code in TABLE or finding.case in names]
    report = with_explanation(report, question.name, old, Diagnosis((cause, *rest), own.example))
    return with_unwritten(exercise, submission, report)


def _nearest_first(exercise: Exercise, submission: Submission, report: Report, root: Finding, repair: Repair) -> Repair:
    """Puts first the edits in functions that the finding's example called, so that its line fits that example."""
    if len(repair.edits) == 1:
        return repair
    listing, language = report.listing, exercise.registry.language_of(submission.name)
    traces = (example.result.run.trace for example in report.examples if example.result.case.name == root.case)
    starts = {event.start for trace in traces for event in trace if isinstance(event, Enter)}
    called: set[int] = set()
    for function in language.outline(listing.files[repair.file]):
        lines = range(function.first, function.last + 1)
        if function.name and any(listing.number(repair.file, line) in starts for line in lines):
            called.update(lines)
    return replace(repair, edits=tuple(sorted(repair.edits, key=lambda edit: edit.line not in called)))


def as_fix(repair: Repair, listing: Listing, *, public_only: bool) -> Fix:
    """The repair as a report shows it: the changed lines, the fixed file and a summary in words."""
    source = listing.files[repair.file]
    draft, summaries = with_line_feeds(source), []
    for edit in repair.edits:
        summaries.append((edit.line, summary(draft[edit.start : edit.end], edit.text, edit.kind)))
        draft = edit.apply(draft)
    kinds = {line: edit.kind for edit in reversed(repair.edits) for line in (edit.line, *edit.other_lines)}
    lines = tuple(sorted(kinds))
    words = "; ".join(dict.fromkeys(words for _line, words in sorted(summaries)))
    fixed = repair.source.replace("\n", "\r\n") if "\r\n" in source else repair.source
    return Fix(
        lines,
        fixed,
        words,
        public_only,
        tuple(kinds[line] for line in lines),
        repair.file,
        borrowed=any(edit.borrowed for edit in repair.edits),
        from_reference=any(edit.from_reference for edit in repair.edits),
    )
