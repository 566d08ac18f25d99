"""Wording that the terminal and the page share."""

import re
import shlex
import sys
from collections.abc import Sequence
from typing import NamedTuple

from grader import Example, Finding, Report, _

# Control characters but the line feed, and the marks that reverse text or hide a file name's real bytes.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _UNSAFE.sub(lambda found: "    " if found[0] == "\t" else ascii(found[0])[1:-1], text)


def command_line(*words: str) -> str:
    """Joins words into a command that the user can paste into this system's shell."""
    return " ".join(map(_quoted_for_windows if sys.platform == "win32" else _quoted, words))


def _quoted(word: str) -> str:
    """Quotes a word for a POSIX shell.

    `shlex` spends five marks on each apostrophe, which makes a call with text in it hard to read.
    """
    return f'"{word}"' if "'" in word and not re.search(r'["$`\\!]', word) else shlex.quote(word)


def _quoted_for_windows(word: str) -> str:
    """Quotes a word for both cmd and PowerShell.

    `subprocess.list2cmdline` suits neither: it leaves `(`, `&` and `,` bare.
    """
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    return '"' + re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", word).replace('"', '""') + '"'


def rerun_command(report: Report, example: Example | None = None) -> str | None:
    example = example or report.example
    if not example or not example.rerun:
        return None
    file = f"./{report.file}" if report.file.startswith("-") else report.file
    # The tree of calls explains a recursion, but says nothing of a loop.
    by_line = example.stepped and not any(call.recursion for call in example.result.run.activations)
    return command_line(
        "grade", "trace", file, "-a", report.selector, *example.rerun, *(["--lines"] if by_line else [])
    )


class Topic(NamedTuple):
    """What went wrong in one question, or in several for the very same reason, such as a syntax error."""

    title: str
    """The questions with their scores. Empty in an assignment without questions."""
    findings: list[Finding]
    example: Example | None


def topics(report: Report) -> list[Topic]:
    titles = {
        criterion.name: f"{criterion.title} {criterion.score:g}/{criterion.max_score:g}"
        for criterion in report.criteria
    }
    found: dict[object, Topic] = {}
    for question in dict.fromkeys(finding.question for finding in report.findings):
        findings = [finding for finding in report.findings if finding.question == question]
        examples = (
            example
            for example in (report.example, *report.examples)
            if example and example.result.case.question == question
        )
        root = findings[0]
        title, reason = titles[question] if question else "", (root.code, root.file, root.line, root.message)
        if reason in found and len(findings) == 1:
            found[reason] = found[reason]._replace(title=f"{found[reason].title}, {title}")
        else:
            found[question if reason in found else reason] = Topic(title, findings, next(examples, None))
    return list(found.values())


def beyond_message(description: str, finding: Finding) -> str:
    """A case's description less the finding's message, which stands beside it and may be one of the case's faults."""
    return f"\n{description}\n".replace(f"\n{finding.message}\n", "\n", 1)[1:-1]


def cases_passed(outcomes: Sequence[bool], withheld: int) -> str:
    text = _("{passed} of {total} cases pass").format(passed=sum(outcomes), total=len(outcomes))
    if withheld:
        text += ". " + _("Hidden cases that are not in this result: {count}").format(count=withheld)
    return text


def sandbox_status(protections: dict[str, bool]) -> str:
    active = ", ".join(name for name, holds in protections.items() if holds) or _("none")
    missing = ", ".join(name for name, holds in protections.items() if not holds)
    if not missing:
        return _("Sandbox: {active}.").format(active=active)
    return _("Sandbox: {active}. NOT active on this machine: {missing}.").format(active=active, missing=missing)
