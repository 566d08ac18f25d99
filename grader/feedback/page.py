"""The report as one self-contained HTML page."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import PurePath
from typing import Any, NamedTuple, TypeVar

from markupsafe import Markup

from grader import Assignment, CaseResult, Example, Kind, Report, Run, current_language, line_name
from grader.feedback.hints import changed_rows, hint
from grader.feedback.listing import listing
from grader.feedback.replay import replay_data, words
from grader.feedback.templating import HERE, environment, script_json
from grader.feedback.text import beyond_message, cases_passed, rerun_command, sandbox_status, topics
from grader.model.cells import places

CASES_BYTES = 400_000
"""With the limits in listing.py and replay.py, this keeps a page under 2 MB."""
REPLAYS = 8

T = TypeVar("T")
Owner = TypeVar("Owner")


class Replay(NamedTuple):
    example: Example
    board: str
    json: Markup
    cut_after: int
    """How many steps are shown, if the run has more."""


def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    template = kind.template or HERE / "templates" / "plain_case.html"
    drawings: Any = environment(template.parent).get_template(template.name).module
    own = partial(report.assignment_for, default=assignment)

    def card(result: CaseResult) -> Markup:
        drawing = drawings.case(kind, own(result), result)
        return _parts().card(result, drawing) if drawing else Markup()

    cards, undrawn, room = [], [], CASES_BYTES
    for result in sorted(report.results, key=lambda each: (each.case.hidden, each.passed)):
        may_draw = room > 0 and not (result.case.hidden and report.redacted)
        if may_draw and (html := _once(result.run, "card", result, card)):
            cards.append(html)
            room -= len(html.encode(errors="replace"))
        else:
            undrawn.append(result)

    examples = [each for each in report.examples if each != report.example][:REPLAYS]
    examples = [report.example, *examples] if report.example else examples

    def replay(example: Example) -> Replay | None:
        result = example.result
        data = replay_data(example, kind.focus(own(result), result), len(examples))
        if not data:
            return None
        board = drawings.board(kind, own(result), result) if hasattr(drawings, "board") else ""
        return Replay(example, board, script_json(data), len(data["steps"]) if data["cut"] else 0)

    replays = [_once(each.result.run, f"one of {len(examples)} replays", each, replay) for each in examples]
    blamed = tuple(finding.line for finding in report.findings)
    page = environment().get_template("report.html")
    return page.render(
        report=report,
        file_name=PurePath(report.file).name,
        kind=kind,
        assignment_for=own,
        drawings=drawings,
        topics=topics(report),
        beyond_message=beyond_message,
        hint=hint,
        changed_rows=changed_rows,
        cards=Markup("".join(cards)),
        undrawn=undrawn,
        lines=listing(report.source, report.syntax)[0],
        places=places(report.source),
        line_name=line_name,
        code=_code(report.source, report.syntax, blamed, current_language()),
        replays=[each for each in replays if each],
        replay_words=_replay_words(current_language()),
        rerun_command=rerun_command,
        cases_passed=cases_passed(report),
        sandbox=sandbox_status(report.protections),
    )


def _parts() -> Any:
    return environment().get_template("report_parts.html").module


def _once(run: Run, part: str, owner: Owner, draw: Callable[[Owner], T]) -> T:
    """A student's page and the staff's share most parts. Each is kept with its owner, whose id then stays its own."""
    return run.cached(f"{part} {id(owner)} {current_language()}", lambda: (owner, draw(owner)))[1]


@lru_cache(maxsize=1)  # for the staff's page, which follows the student's
def _code(source: str, syntax: str, blamed: tuple[int | None, ...], _language: str) -> Markup:
    html: Markup = _parts().code(*listing(source, syntax), places(source), blamed)
    return html


@lru_cache
def _replay_words(_language: str) -> Markup:
    return script_json(words())
