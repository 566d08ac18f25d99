"""The `forbid` check: calls, imports and loops that an assignment rules out."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader import N_, Attempt, Finding, Remark, Section, Submission, Use, _, make_finding
from grader.model.schema import ForbidRules

LOOPS = {"for": ("for",), "while": ("while",), "loop": ("for", "while"), "loops": ("for", "while")}
MESSAGES = {
    "call": N_("This assignment does not allow `{name}`."),
    "import": N_("This assignment does not allow importing `{name}`."),
    "loop": N_("This assignment does not allow `{name}` loops."),
}


class Forbidden(Section, frozen=True):
    names: ForbidRules


def check_forbidden(attempt: Attempt, options: Forbidden) -> Iterator[Finding]:
    uses = sorted(dict.fromkeys(_uses(attempt)), key=lambda use: (not use.line, use.line))
    in_use = [use for use in uses if not use.unused]
    # Each rule is reported once, at the first use that breaks it.
    broken = {next((use for use in in_use if breaks(rule, use)), None): rule for rule in options.names}
    for use in dict.fromkeys(use for use in uses if use in broken):
        name = broken[use].removeprefix("import ") if use.what == "call" else use.name
        message = _(MESSAGES[use.what]).format(name=name)
        yield make_finding("forbidden-call", message, use.line or None)
    for rule in options.names:
        breaking = [use for use in uses if breaks(rule, use)]
        if breaking and all(use.unused for use in breaking):
            yield _unused_import(breaking[0])


def _uses(attempt: Attempt) -> Iterator[Use]:
    """The uses that the cases can reach from each file in which they start."""
    language, listing, assignment = attempt.language, attempt.listing, attempt.assignment
    calls = [result.case.call for result in attempt.results]
    functions = {name for call in calls for name in (*call.function, *call.needs)}
    if any(call.loading == "plain" for call in calls):
        functions.add(language.TOP_LEVEL)
    starts = [path for path in assignment.work if path in listing.files] or [listing.main]
    if not calls:  # every case is hidden, so any function may be graded
        functions = {name for path in starts for name in language.functions(listing.files[path])}
    if assignment.main in listing.files:
        starts = [assignment.main]
    elif assignment.main in assignment.helper_files():  # the instructor's program may call anything
        functions = {name for path in starts for name in language.defines(listing.files[path])}
    own = _own_code(attempt).project
    for start in starts:
        others = {path: data for path, data in own.items() if path != start}
        work = replace(attempt.submission, source=own[start], files=others, path=start)
        numbered = language.listing(work)
        for use in language.uses(work, functions):
            place = numbered.place(use.line)
            yield replace(use, line=listing.number(*place) if place else 0)


def _own_code(attempt: Attempt) -> Submission:
    """The submission less the assignment's helpers and any copies of them, which may do what the student may not."""
    language, submission, helpers = attempt.language, attempt.submission, attempt.assignment.helper_files()
    given = attempt.assignment.given_sources(language.suffixes)

    def own(source: bytes) -> bytes:
        # The byte order mark overrules a coding line that names the file's first encoding.
        return language.without_copies(language.text(source), given).encode("utf-8-sig") if given else source

    files = {name: own(source) for name, source in submission.files.items() if name in attempt.listing.files}
    files |= dict.fromkeys(helpers, b"")
    return replace(submission, source=own(submission.source), files=files)


def _unused_import(use: Use) -> Remark:
    message = _("This assignment does not allow `{name}`. Your answer never uses it, so no points are lost.")
    title, next_step = _("An import is not needed"), _("Remove the import.")
    return Remark("forbidden-call", message.format(name=use.name), use.line or None, title, next_step=next_step)


def breaks(rule: str, use: Use) -> bool:
    """Whether a use of a name, an import or a loop breaks a rule."""
    if rule in LOOPS or use.what == "loop":
        return use.what == "loop" and use.name in LOOPS.get(rule, ())
    name = rule.removeprefix("import ")
    if use.what == "import":
        return f"{use.name}.".startswith(f"{name}.")
    # The rule `os.path` also covers `os.path.join`, as used after `from os import path`.
    is_inside = "." in name and f"{use.name}.".startswith(f"{name}.")
    return is_inside or (name == rule and f".{use.name}".endswith(f".{name}"))
