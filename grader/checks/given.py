"""Takes the instructor's own code out of a trace, so that its recursion is not taken for the student's."""

from collections.abc import Collection

from msgspec.structs import replace

from grader import Attempt, Enter, Leave, Run


def given_functions(attempt: Attempt) -> set[tuple[str, int]]:
    """The name and first line of each function that ran and is in none of the student's files."""
    entered = (event for result in attempt.results for event in result.run.trace if isinstance(event, Enter))
    return {
        (name, start)
        for name, start in {(event.function, event.start) for event in entered}
        if start not in attempt.listing
    }


def without_calls(run: Run, functions: Collection[tuple[str, int]]) -> Run:
    """The run as if these functions did their work without a call."""
    if not functions:
        return run
    dropped = {place for call in run.activations if call.function in functions for place in (call.index, call.end)}
    trace = tuple(event for place, event in enumerate(run.trace) if place not in dropped)
    depth = deepest = 0
    for event in trace:
        if isinstance(event, Enter):
            depth += 1
        elif isinstance(event, Leave):
            depth -= 1
        deepest = max(deepest, depth)
    return replace(run, trace=trace, depth=run.depth if run.trace_cut else deepest)
