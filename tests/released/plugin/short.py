from grader import Check, Finding, Section, hookimpl


class Options(Section, frozen=True):
    lines: int


def short_enough(attempt, options):
    if len(attempt.source.splitlines()) > options.lines:
        yield Finding("too-long", f"Keep the file within {options.lines} lines.", options.lines + 1)


@hookimpl
def grader_checks():
    return [Check("short", short_enough, title="Length", options=Options)]
