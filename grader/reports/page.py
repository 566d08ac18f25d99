"""The report as one self-contained HTML page."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any, TypeVar

from markupsafe import Markup

from grader.i18n import current_language
from grader.model.cells import line_name, places
from grader.model.runs import Run
from grader.model.schema import Assignment
from grader.model.verdicts import Example, Report
from grader.plugins.parts import Kind
from grader.reports.hints import changed_rows, hint
from grader.reports.listing import listing
from grader.reports.replay import replay_data, words
from grader.reports.templating import HERE, environment
from grader.reports.text import cases_passed, rerun_command, sandbox_status, topics

CASES_BYTES = 400_000
"""With the limits in listing.py and replay.py, this keeps a page under 2 MB."""
REPLAYS = 8

T = TypeVar("T")


def _once(run: Run, part: str, owner: object, draw: Callable[[], T]) -> T:
    """A student's page and the staff's share most parts. Each is kept with its owner, whose id then stays its own."""
    return run.cached(f"{part} {id(owner)} {current_language()}", lambda: (owner, draw()))[1]


def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    template = kind.template or HERE / "templates" / "plain_case.html"
    drawings: Any = environment(template.parent).get_template(template.name).module
    own = partial(report.assignment_for, default=assignment)
    cases, room = [], CASES_BYTES
    for result in sorted(report.results, key=lambda each: (each.case.hidden, each.passed)):
        drawn = room > 0 and not (result.case.hidden and report.redacted)
        draw = partial(drawings.case, kind, own(result), result)
        cases.append((result, _once(result.run, "drawing", result, draw) if drawn else Markup()))
        room -= len(cases[-1][1].encode()) + (len(result.run.output[:1000]) * 5 if drawn else 0)
    examples = [each for each in report.examples if each != report.example][:REPLAYS]
    examples = [report.example, *examples] if report.example else examples

    def play(example: Example) -> tuple[dict[str, Any] | None, str]:
        result = example.result
        data = replay_data(example, kind.focus(own(result), result), len(examples))
        return data, drawings.board(kind, own(result), result) if data and hasattr(drawings, "board") else ""

    part = f"one of {len(examples)} replays"
    played = [(each, *_once(each.result.run, part, each, partial(play, each))) for each in examples]
    replays = [(example, board, data) for example, data, board in played if data]
    lines, source_cut = listing(report.source, report.syntax)
    page = environment().get_template("report.html")
    return page.render(
        report=report,
        file_name=PurePath(report.file).name,
        kind=kind,
        assignment_for=own,
        drawings=drawings,
        topics=topics(report),
        hint=hint,
        changed_rows=changed_rows,
        cases=cases,
        lines=lines,
        places=places(report.source),
        line_name=line_name,
        source_cut=source_cut,
        replays=replays,
        replay_words=words(),
        rerun_command=rerun_command,
        cases_passed=cases_passed(report),
        sandbox=sandbox_status(report.protections),
    )
