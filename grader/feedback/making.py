"""Makes the Feedback record of a report. All that needs the assignment, the kind or a run happens here."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import PurePath
from typing import Any, TypeVar

from msgspec.structs import replace

from grader import Assignment, CaseResult, Example, Finding, Kind, Report, Run, clipped, current_language
from grader.decoding import decode_text
from grader.feedback.drawings import Drawings
from grader.feedback.fix_text import changed_rows, hint
from grader.feedback.highlighting import listed
from grader.feedback.record import Feedback, Replay, ShownCase, ShownFinding, ShownTopic
from grader.feedback.replay import replay_steps
from grader.feedback.text import beyond_message, rerun_command, topics, visible
from grader.model.project import Listing

CASES_BYTES = 200_000
"""No page has room for more."""
FINDINGS = 20
REMARKS = 10
REPLAYS = 8

T = TypeVar("T")
Owner = TypeVar("Owner")
STATEMENT_LENGTH = 20_000


def feedback_of(report: Report, kind: Kind[Any], assignment: Assignment) -> Feedback:
    """Makes a report's Feedback record.

    It holds what the report holds, so a student's is made from a redacted report.
    """
    drawings = Drawings(kind, partial(report.assignment_for, default=assignment))
    replays = tuple(_replays(report, drawings))
    blamed: dict[str, list[int]] = {}
    for finding in report.findings:
        if finding.line:
            blamed.setdefault(finding.file or report.listing.main, []).append(finding.line)
        if finding.any_fix and finding.any_fix.file:
            blamed.setdefault(finding.any_fix.file, [])
    files, unlisted = listed(report.listing, blamed, _visited(report.listing, replays))
    return Feedback(
        format=1,
        language=current_language(),
        title=visible(report.title),
        statement=_shown(report.statement, STATEMENT_LENGTH),
        file_name=visible(PurePath(report.file).name),
        score=report.score,
        max_score=report.max_score,
        criteria=tuple(replace(criterion, title=visible(criterion.title)) for criterion in report.criteria),
        only_bonus_fails=report.passed and bool(report.findings),
        topics=tuple(_topics(report, drawings)),
        remarks=tuple(_finding(remark, report) for remark in report.remarks[:REMARKS]),
        notes=tuple(map(_shown, report.notes)),
        cases=tuple(_cases(report, drawings)),
        withheld=report.withheld,
        replays=replays,
        files=files,
        unlisted=unlisted,
        syntax=report.syntax,
        style=drawings.html("style"),
        legend=drawings.html("legend"),
        protections=report.protections,
        for_staff=not report.redacted,
    )


def reworded(feedback: Feedback, title: str, task: str) -> Feedback:
    return replace(feedback, title=visible(title), statement="", task=task)


def ungraded(title: str, reason: str, sources: Mapping[str, bytes] | None = None) -> Feedback:
    """The record of work that has no score. Staff get its `sources`, to mark them by hand."""
    texts = {path: decode_text(data) or "" for path, data in (sources or {}).items()}
    readable = {path: text for path, text in texts.items() if text.strip() and "\0" not in text}
    files, unlisted = listed(Listing(readable), {})
    return Feedback(
        format=1,
        language=current_language(),
        title=visible(title),
        graded=False,
        reason=visible(reason),
        files=files,
        unlisted=unlisted,
    )


def _shown(text: str, width: int = 2000) -> str:
    return visible(clipped(text, width))


def _topics(report: Report, drawings: Drawings) -> Iterator[ShownTopic]:
    found = topics(report)
    for topic in found:
        root, *others = (_finding(finding, report) for finding in topic.findings[: FINDINGS // len(found) or 1])
        if topic.example and topic.example.result.case.name == topic.findings[0].case:
            result = topic.example.result
            if drawings.kind.template:
                root = replace(root, drawing=drawings.of("case", result) + drawings.html("key", result))
            else:
                description = drawings.kind.describe(drawings.assignment_for(result), result)
                root = replace(root, description=_shown(beyond_message(description, topic.findings[0]), 3000))
        yield ShownTopic(visible(topic.title), (root, *others))


def _finding(finding: Finding, report: Report) -> ShownFinding:
    fix = finding.any_fix
    rows = changed_rows(report.listing, fix) if fix and fix.source else []
    return ShownFinding(
        code=_shown(finding.code, 80),
        message=_shown(finding.message),
        title=_shown(finding.title or finding.code),
        file=visible(finding.file),
        line=finding.line,
        traceback=_shown("\n".join(finding.traceback)),
        idea=_shown(finding.idea),
        next_step=_shown(finding.next_step),
        hint=visible(hint(fix, finding.question)) if fix else "",
        change=tuple((mark, _shown(line, 300)) for mark, line in rows),
        changed_file=visible(fix.file) if fix and rows else "",
        symptoms=_shown("; ".join(finding.symptoms)),
    )


def _cases(report: Report, drawings: Drawings) -> Iterator[ShownCase]:
    """Failed public cases come first, and so get the room for drawings first."""

    def named(result: CaseResult) -> ShownCase:
        case = result.case
        return ShownCase(_shown(case.shown_name, 200), result.passed, visible(case.question), case.hidden)

    def drawn(result: CaseResult) -> ShownCase:
        if not (drawing := drawings.of("case", result)):
            return named(result)
        faults = tuple(_shown(fault, 400) for fault in dict.fromkeys(result.faults.values()))
        return replace(named(result), drawing=drawing, faults=faults, output=_shown(result.run.output, 1000))

    room = CASES_BYTES
    for result in sorted(report.results, key=lambda result: (result.case.hidden, result.passed)):
        may_draw = room > 0 and not (result.case.hidden and report.redacted)
        case = _once(result.run, "card", result, drawn) if may_draw else named(result)
        # Escaping may take five bytes for a character, and a card's own markup about 200.
        room -= len(case.drawing.encode()) + 5 * sum(map(len, (case.name, case.output, *case.faults))) + 200
        yield case


def _replays(report: Report, drawings: Drawings) -> Iterator[Replay]:
    examples = [example for example in report.examples if example != report.example][:REPLAYS]
    examples = [report.example, *examples] if report.example else examples

    def replay(example: Example) -> Replay | None:
        result = example.result
        focus = drawings.kind.focus(drawings.assignment_for(result), result)
        if not (steps := replay_steps(example, focus, report.listing, len(examples))):
            return None
        return Replay(
            case=_shown(result.case.shown_name, 200),
            calls=result.run.calls,
            depth=result.run.depth,
            run=steps,
            question=visible(result.case.question),
            board=drawings.of("board", result),
            command=visible(rerun_command(report, example) or ""),
        )

    for example in examples:
        if made := _once(example.result.run, f"one of {len(examples)} replays", example, replay):
            yield made


def _visited(listing: Listing, replays: tuple[Replay, ...]) -> list[str]:
    if len(listing.files) == 1:
        return []
    numbers = dict.fromkeys(step[1] for replay in replays for step in (*replay.run.steps, *replay.run.lines))
    return [place[0] for place in map(listing.place, numbers) if place]


def _once(run: Run, part: str, owner: Owner, make: Callable[[Owner], T]) -> T:
    """A student's record and the staff's share most parts. Each is kept with its owner, whose id then stays its own."""
    return run.cached(f"{part} {id(owner)} {current_language()}", lambda: (owner, make(owner)))[1]
