"""Draws a Feedback record as one self-contained HTML page."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from jinja2 import Template
from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from grader import Assignment, Kind, Report, _, current_language, line_name
from grader.feedback.highlighting import highlighted
from grader.feedback.making import feedback_of
from grader.feedback.plain_text import reflowed
from grader.feedback.record import Feedback, ShownCase, ShownFinding, SourceFile
from grader.feedback.replay import words
from grader.feedback.size_limit import PAGE_BYTES, smaller
from grader.feedback.templating import environment, script_json, static
from grader.feedback.text import cases_passed, sandbox_status
from grader.model.cells import numbering, places
from grader.model.project import Listing
from grader.model.sums import StaffMark, Sum

SCRIPTS = ("timeline.js", "panels.js", "structures.js", "variables.js", "replay.js")
LINES_BEFORE, LINES_AFTER = 2, 1
"""Around the line of a root cause."""


class StudentBanner(Struct, frozen=True):
    """What the banner of a staff page says about the student."""

    name: str
    about: str = ""
    note: str = ""


class Excerpt(NamedTuple):
    start: int
    """The number that the reader sees beside the first line. In a notebook it counts within the cell."""
    lines: list[Markup]
    blamed: int
    """A position in `lines`."""


def draw(
    feedback: Feedback,
    total: Sum | None = None,
    *,
    banner: StudentBanner | None = None,
    top: str = "",
    panel: str = "",
    served: bool = False,
    template: Template | None = None,
) -> str:
    """Draws the page. Its own words are in the current language, and the record's stay in theirs.

    `total` makes the final score the headline, shows how it adds up, and puts each comment beside its line.
    `top` and `panel` are our own HTML, for the start of the page and for below its header.
    A page that is `served` leaves its content security policy to the site's header.
    With a `template`, the site draws a part of the page.
    """
    if total and total == Sum(automatic=total.automatic, automatic_max=total.automatic_max):
        total = None  # it would only repeat the automatic score
    main = next((file.path for file in feedback.files if not file.offset), "")
    paths = [*(file.path for file in feedback.files), *feedback.unlisted]
    total = total and replace(total, marks=tuple(_with_whole_path(mark, paths) for mark in total.marks))
    for shown in smaller(feedback, {mark.file or main for mark in total.marks if mark.line} if total else ()):
        page = _page(
            shown, total, banner=banner, top=Markup(top), panel=Markup(panel), served=served, template=template
        )
        if len(page.encode(errors="replace")) - len(panel) < PAGE_BYTES:
            break
    return page


def _page(feedback: Feedback, total: Sum | None, template: Template | None, **parts: object) -> str:
    files = sorted(feedback.files, key=lambda file: file.offset)
    listing = Listing({file.path: file.text for file in files} | dict.fromkeys(feedback.unlisted, ""))
    lines = dict(zip((file.path for file in feedback.files), highlighted(feedback.files, feedback.syntax), strict=True))
    marks, language = total.marks if total else (), current_language()
    with numbering(listing):
        page = template or environment().get_template("report.html")
        return page.render(
            feedback=feedback,
            total=total,
            task=Markup(feedback.task) or reflowed(feedback.statement),
            several_files=len(listing.files) > 1,
            line_name=lambda line, file: _line_name(line, file or listing.main, listing),
            excerpt=lambda finding, is_root: _excerpt(finding, listing, lines, is_root),
            code=lambda file: code(file, lines[file.path], marks),
            cards=Markup("".join([_card(case, language) for case in feedback.cases if case.drawing])),
            cases_passed=cases_passed([case.passed for case in feedback.cases], feedback.withheld),
            sandbox=sandbox_status(feedback.protections),
            replay_data=script_json({"replays": [replay.run for replay in feedback.replays], "words": words(language)}),
            script=script(),
            **parts,
        )


def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
    return draw(replace(feedback_of(report, kind, assignment), task=report.task()))


def load_templates() -> None:
    """Loads ahead of time what `draw` would load. On a machine's first run, that means compiling it."""
    for name in environment().list_templates():
        environment().get_template(name)


@cache
def script() -> Markup:
    """The page's one script, which a site must allow by its hash."""
    return Markup('"use strict";\n') + Markup("\n").join(map(static, SCRIPTS))


def code(file: SourceFile, lines: Sequence[Markup], marks: Sequence[StaffMark] = ()) -> Markup:
    """One file's listing, with each comment below its line."""
    comments: dict[int | None, Markup] = {}
    for mark in marks:
        is_here = mark.file == file.path if mark.file else not file.offset
        if is_here and not mark.stale:  # in new work its line is some other line
            comments[mark.line] = comments.get(mark.line, Markup()) + _parts().comment(mark)
    html: Markup = _parts().code(file, lines, places(file.text), comments)
    return html


def _with_whole_path(mark: StaffMark, known: Sequence[str]) -> StaffMark:
    """Completes the path of a mark's file. In a sheet, staff may give only the end of a path, such as label.py."""
    ending = "/" + mark.file.replace("\\", "/")
    paths = [path for path in known if f"/{path}".endswith(ending)]
    return replace(mark, file=paths[0]) if len(paths) == 1 else mark


def _line_name(line: int, file: str, listing: Listing) -> str:
    """A comment may be on a file that is not listed, such as a text that goes with the code."""
    if file and file not in listing.files:
        return _("{line} of {file}").format(line=line, file=file)
    return line_name(line, file)


def _excerpt(finding: ShownFinding, listing: Listing, lines: dict[str, list[Markup]], is_root: bool) -> Excerpt | None:
    path, line = finding.file or listing.main, finding.line
    if not line or line > len(lines.get(path, ())) or not any(lines[path][:line]):
        return None
    cells = places(listing.files[path])
    number = cells[line - 1][1] if cells else line
    before = min(LINES_BEFORE, max(number - 1, 0)) if is_root else 0
    ends_its_cell = line < len(cells) and not cells[line][1]
    after = LINES_AFTER if is_root and not ends_its_cell else 0
    return Excerpt(number - before, lines[path][line - 1 - before : line + after], before)


@cache
def _parts() -> Any:
    return environment().get_template("report_parts.html").module


@lru_cache(maxsize=128)  # most of a class gets the same cards
def _card(case: ShownCase, _language: str) -> str:
    return str(_parts().card(case))
