"""The `style` check: ruff, with a few rules that suit beginners."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import find_spec
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from grader import N_, Attempt, Finding, GraderFault, Policy, Program, Remark, Section, _, run_tool

ADVICE = {
    "A001": N_("Python already has something of this name, and your variable hides it. Choose another name."),
    "E701": N_("Start a new line after the colon."),
    "E702": N_("Put each statement on a line of its own."),
    "E711": N_("Write `is None` or `is not None`."),
    "E712": N_("A condition needs no `== True`. Write `if done:` or `if not done:`."),
    "E722": N_("Name the error that you expect, as in `except ValueError:`."),
    "F401": N_("Remove the import."),
    "F632": N_("Compare numbers and text with `==`. `is` asks whether two things are the very same object."),
    "F841": N_("Use the variable, or remove it."),
}
"""The default rules."""
MOST_FINDINGS = 10
SECONDS, MEMORY_MB, ADDRESS_SPACE_MB = 20, 512, 8192

RuleCodes = tuple[Annotated[str, Meta(pattern=r"^[A-Z]+\d*$")], ...]


class Style(Section, frozen=True):
    select: Annotated[RuleCodes, Meta(min_length=1)] = tuple(ADVICE)
    ignore: RuleCodes = ()
    line_length: Annotated[int, Meta(ge=20, le=320)] = 100

    def __post_init__(self) -> None:
        """A list for flake8 may have codes that ruff lacks. If ruff itself is missing, that is told later."""
        if not ADVICE.keys() >= set(self.select) and find_spec("ruff") and (unknown := _unknown(self.select)):
            raise ValueError(_("ruff has no rule {codes}. Take it out of `select`").format(codes=", ".join(unknown)))


class _Place(Struct):
    row: int


class _Violation(Struct):
    code: str | None
    message: str
    filename: str
    location: _Place


def check_style(attempt: Attempt, options: Style) -> Iterator[Finding]:
    assignment, listing = attempt.assignment, attempt.listing
    points = sum(use.points or use.required for use in assignment.checks if use.name == "style")
    paths = [path for path in listing.files if path.endswith(".py") and path not in assignment.helper_files()]
    found = _violations(tuple(listing.files[path] for path in paths), options) if paths else []
    shown = 0
    for violation in found:
        path = paths[int(re.findall(r"\d+", violation.filename)[-1])]
        number = listing.number(path, violation.location.row)
        if shown < MOST_FINDINGS and _is_students_choice(violation, path, attempt):
            shown += 1
            message, advice = f"{violation.message} ({violation.code})", ADVICE.get(violation.code or "")
            title, record = _("The style can be better"), Finding if points else Remark
            yield record("style", message, number, title, next_step=_(advice) if advice else "")


def _is_students_choice(violation: _Violation, path: str, attempt: Attempt) -> bool:
    """The task sets some names, and the starting file imports what is given. A syntax error is told already."""
    if not re.fullmatch(r"[A-Z]+\d+", violation.code or ""):
        return False
    quoted = set(re.findall(r"`(\w+)", violation.message))
    if violation.code == "F401":
        project = (*attempt.assignment.helper_files(), *attempt.assignment.work)
        modules = {part for file in project for part in file.removesuffix(".py").split("/")}
        return not quoted & modules and not path.endswith("__init__.py")
    calls = [result.case.call for result in attempt.results]
    is_about_a_name = (violation.code or "").rstrip("0123456789") in ("A", "N")
    return not (is_about_a_name and any(quoted.intersection((*call.function, *call.needs)) for call in calls))


@lru_cache(maxsize=4)  # each question asks, with and without its hidden cases
def _violations(sources: tuple[str, ...], options: Style) -> list[_Violation]:
    flags = [f"--select={','.join(options.select)}", f"--line-length={options.line_length}"]
    flags += [f"--ignore={rule}" for rule in options.ignore if rule not in _unknown(options.ignore)]
    return _ruff(sources, flags)


@lru_cache(maxsize=16)
def _unknown(rules: RuleCodes) -> RuleCodes:
    """ruff names only the first code that it does not know, so the list is halved until each stands alone."""
    try:
        _ruff(("",), [f"--select={','.join(rules)}"])
    except GraderFault as fault:
        if not re.search("Unknown rule|removed", str(fault)):
            raise
        half = len(rules) // 2
        return _unknown(rules[:half]) + _unknown(rules[half:]) if half else rules
    return ()


def _ruff(sources: tuple[str, ...], flags: list[str]) -> list[_Violation]:
    """Runs ruff on the sources. Neither a `noqa` comment nor a settings file of the student's has any effect."""
    from ruff import find_ruff_bin

    ruff = os.path.realpath(find_ruff_bin())
    files = {f"{index}.py": text.encode(errors="replace") for index, text in enumerate(sources)}
    command = [ruff, "check", "--isolated", "--no-cache", "--ignore-noqa", "--exit-zero", "--output-format=json"]
    policy = Policy(
        ADDRESS_SPACE_MB,
        SECONDS,
        execute=(ruff, *Policy.shared_libraries()),
        system_calls=("execve", "arch_prctl"),
        resident_mb=MEMORY_MB,
    )
    program = Program(policy, command=(*command, *flags, *files), variables={"RAYON_NUM_THREADS": "1"})
    finished = run_tool(program, SECONDS, files=files, output_bytes=64 << 20)
    if finished.status or finished.limit:
        why = " ".join(finished.errors.decode(errors="replace").split())[:300]
        raise GraderFault(f"ruff could not check the style: {why or finished.limit}")
    return msgspec.json.decode(finished.output, type=list[_Violation])
