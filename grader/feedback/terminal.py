"""The report in one screen."""

import os
import shutil
import sys
import textwrap
from typing import Any

from grader import Assignment, Finding, Kind, Report, _, clipped, line_name
from grader.feedback.fix_text import hint
from grader.feedback.text import Topic, beyond_message, cases_passed, rerun_command, topics, visible
from grader.model.cells import numbering

BOLD, DIM, RED, GREEN = "1", "2", "1;31", "1;32"
OTHER_FINDINGS = 3
EXAMPLE_LINES = 36


def wants_colour() -> bool:
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return wanted and _console_takes_colour()


def _console_takes_colour() -> bool:
    """The old console of Windows shows colour codes as text, until it is asked not to."""
    if sys.platform == "win32":
        from colorama.winterm import enable_vt_processing

        return bool(enable_vt_processing(sys.stdout.fileno()))
    return True


def render(report: Report, kind: Kind[Any], assignment: Assignment, *, colour: bool = False) -> str:
    return verdict(report, colour=colour) + details(report, kind, assignment, colour=colour)


def verdict(report: Report, *, colour: bool) -> str:
    word = _("PASSED") if report.passed else _("NOT YET")
    criteria = "  ".join(
        f"{criterion.title} {criterion.score:g}/{criterion.max_score:g}" for criterion in report.criteria
    )
    lines = [(f"{word}  {report.score:g}/{report.max_score:g}  {report.title}", GREEN if report.passed else RED)]
    cases = cases_passed([result.passed for result in report.results], report.withheld)
    if report.withheld:  # their count ends the sentence, and would run into the first score
        lines += [(f"{cases}.", DIM), (criteria, DIM)]
    else:
        lines.append((f"{cases}. {criteria}", DIM))
    return styled(lines, colour)


def details(report: Report, kind: Kind[Any], assignment: Assignment, *, colour: bool) -> str:
    lines = []
    with numbering(report.listing):
        for topic in topics(report):
            title = [(topic.title, RED)] if topic.title else []
            lines += [("", ""), *title, *_topic(report, topic, kind, assignment)]
        for remark in report.remarks[:OTHER_FINDINGS]:
            lines += [("", ""), (_("Note") + f": {_heading(remark)}", BOLD)]
            lines += [(line, "") for line in _evidence(report, remark)]
    return styled(lines, colour)


def styled(lines: list[tuple[str, str]], colour: bool) -> str:
    return "".join(
        f"\x1b[{style}m{visible(text)}\x1b[0m\n" if colour and style else f"{visible(text)}\n" for text, style in lines
    )


def _topic(report: Report, topic: Topic, kind: Kind[Any], assignment: Assignment) -> list[tuple[str, str]]:
    root, *others = topic.findings
    lines = [(_heading(root), BOLD), *((line, "") for line in _evidence(report, root))]
    if topic.example and topic.example.result.case.name == root.case:
        result = topic.example.result
        if picture := beyond_message(kind.describe(report.assignment_for(result, assignment), result), root):
            lines += [(f"  {clipped(line, 200)}", "") for line in picture.split("\n")[:EXAMPLE_LINES]]
    lines += [(_wrapped(root.idea), DIM)] if root.idea else []
    lines += [(_wrapped(_("Next") + f": {root.next_step}"), BOLD)] if root.next_step else []
    fix = root.any_fix
    lines += [(_wrapped(_("Hint") + f": {hint(fix, root.question)}"), BOLD)] if fix else []
    if fix and fix.source:
        lines.append((_wrapped(_("Try it yourself first. The feedback page can show the change.")), DIM))
    for other in others[:OTHER_FINDINGS]:
        lines += [(_("Also") + f": {_heading(other)}", BOLD), *((line, "") for line in _evidence(report, other))]
    if (topic.example or not topic.title) and (command := rerun_command(report, topic.example)):
        lines.append((_("Trace it") + f": {command}", ""))
    return lines


def _heading(finding: Finding) -> str:
    return f"{finding.title} [{finding.code}]" if finding.title else finding.code


def _evidence(report: Report, finding: Finding) -> list[str]:
    lines = []
    if finding.line:
        code = clipped(report.listing.text(report.listing.number(finding.file, finding.line)).strip(), 160)
        lines.append("  " + _("line {line}").format(line=line_name(finding.line, finding.file)) + f" | {code}")
    return [*lines, _wrapped(finding.message), *(f"    {clipped(line, 100)}" for line in finding.traceback[-4:])]


def _wrapped(text: str) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    # Hangul takes two columns a letter.
    narrow = width * len(text) // max(len(text) + sum(letter >= "\u1100" for letter in text), 1)
    return textwrap.fill(clipped(text, 600), max(narrow, 20), initial_indent="  ", subsequent_indent="  ")
