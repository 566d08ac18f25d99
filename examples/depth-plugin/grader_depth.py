"""The check `max-depth`: no case may have more than so many calls running at once."""

from collections.abc import Iterator

from grader import Attempt, Check, Finding, Section, hookimpl


class Options(Section, frozen=True):
    calls: int


def max_depth(attempt: Attempt, options: Options) -> Iterator[Finding]:
    # Public cases come first, so the student gets the details wherever that is allowed.
    for result in attempt.results:
        if result.run.depth > options.calls:
            yield Finding(
                "too-deep",
                f"`{result.case.name}` went {result.run.depth} calls deep. The limit is {options.calls}.",
                title="The recursion goes too deep",
                next_step="Can one call halve the problem, and not just take one off it?",
                case=result.case.name,  # this is what gets the message redacted for a hidden case
            )
            return


@hookimpl
def grader_checks() -> list[Check]:
    return [Check("max-depth", max_depth, title="Depth", options=Options)]
