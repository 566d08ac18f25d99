"""Wording that the terminal and the page share."""

import re
import shlex

from grader.i18n import _
from grader.model.verdicts import Report

# Control characters but the line feed, and the marks that reverse text or hide a file name's real bytes.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _UNSAFE.sub(lambda found: "    " if found[0] == "\t" else ascii(found[0])[1:-1], text)


def rerun_command(report: Report) -> str | None:
    if not report.example or not report.example.rerun:
        return None
    file = f"./{report.file}" if report.file.startswith("-") else report.file
    return shlex.join(["grade", "trace", file, "-a", report.selector, *report.example.rerun])


def cases_passed(report: Report) -> str:
    passed = sum(result.passed for result in report.results)
    text = _("{passed} of {total} cases pass").format(passed=passed, total=len(report.results))
    if report.withheld:
        text += ". " + _("Hidden cases remain, to be run after you hand in: {count}").format(count=report.withheld)
    return text


def sandbox_status(protections: dict[str, bool]) -> str:
    active = ", ".join(name for name, holds in protections.items() if holds) or _("none")
    missing = ", ".join(name for name, holds in protections.items() if not holds)
    if not missing:
        return _("Sandbox: {active}.").format(active=active)
    return _("Sandbox: {active}. NOT active on this machine: {missing}.").format(active=active, missing=missing)
