"""Detects state that leaks between the steps of a session, such as a mutable default argument."""

import ast

from msgspec.structs import replace

from grader.explain.input_search import InputSearch
from grader.explain.lessons import make_finding
from grader.i18n import _
from grader.model import wire
from grader.model.calls import free_names, parse_step
from grader.model.verdicts import CaseResult, Finding


def shared_state(search: InputSearch, smallest: CaseResult) -> Finding | None:
    """A finding if the last step passes without the unrelated steps before it.

    `smallest` has been shrunk already, so its last step is the wrong one.
    """
    call = smallest.case.call
    own = _steps_that_the_last_needs(call.script) if call.form == "session" else call.script
    alone = search.run(smallest.case, replace(call, script=own)) if own != call.script else None
    if not alone or not alone.passed or _last_outcome(alone) != _last_outcome(smallest):
        return None
    other = next(step for step in reversed(call.script) if step not in own)
    message = _("This step is right alone, but wrong after `{step}`. Something from that step is still there.")
    advice = _("Look for a default argument, or a class or global variable, that is changed and never reset.")
    fault = next(iter(smallest.faults.values()))
    text = f"{fault} {message.format(step=other)}"
    return make_finding("shared-value", text, next_step=advice, case=smallest.case.name)


def _last_outcome(result: CaseResult) -> object:
    """The reference's outcome of the last step. If dropping steps changes it, the task itself shares state."""
    outcome = result.expected.outcomes[-1]
    return wire.encode(outcome.value), outcome.output, outcome.stop and outcome.stop.error


def _steps_that_the_last_needs(script: tuple[str, ...]) -> tuple[str, ...]:
    """The last step, and those that share a variable with it, directly or through other steps."""
    outside = set(free_names(script))
    names = [
        {node.id for node in ast.walk(parse_step(step)) if isinstance(node, ast.Name)} - outside for step in script
    ]
    linked = set(names[-1])
    for _round in script:
        linked = linked.union(*(step_names for step_names in names if step_names & linked))
    return (*(step for step, step_names in zip(script[:-1], names, strict=False) if step_names & linked), script[-1])
