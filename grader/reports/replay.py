"""A trace as the steps that replay.js plays."""

from functools import lru_cache
from typing import Any

from grader.i18n import _
from grader.model.runs import Enter, Event, Leave, Read, show_call, show_sketch
from grader.model.values import clipped
from grader.model.verdicts import Example
from grader.reports.text import visible

STEPS = 3000
CHARACTERS = 60_000
AFTER_ENDLESS = 40
"""Steps shown past the first wrong one of a run that never ends."""


def replay_data(example: Example, focus: dict[int, str]) -> dict[str, Any] | None:
    run = example.result.run
    steps: list[list[Any]] = []
    wrong, characters, cut = None, 0, run.trace_cut
    for position, event in enumerate(run.trace):
        if isinstance(event, Read) and position != example.wrong_step:
            continue
        endless = run.stop and wrong is not None and len(steps) > wrong + AFTER_ENDLESS
        if len(steps) >= STEPS or characters > CHARACTERS or endless:
            cut = True
            break
        if position == example.wrong_step:
            wrong = len(steps) + 1
        steps.append(_step(event, focus.get(position)))
        characters += len(steps[-1][2]) + len(steps[-1][-1] or "")
    if not steps:
        return None
    words = {
        "start": _("Press Play, or step with the arrow keys."),
        "call": _("Call {text}"),
        "return": _("{call} returns {text}"),
        "raise": _("{call} ends with an error"),
        "read": _("Look at {cell}"),
        "write": _("Set {cell} to {text}"),
        "wrong": _("First wrong step:"),
        "play": _("Play"),
        "pause": _("Pause"),
        "more": _("… {count} more below"),
    }
    return {"steps": steps, "wrong": wrong, "cut": cut, "words": words}


def _step(event: Event, focus: str | None) -> list[Any]:
    """What happens, on which line, its text, and the element concerned."""
    if isinstance(event, Enter):
        return ["call", event.line or event.start, _short(show_call(event.function, event.args)), focus]
    if isinstance(event, Leave):
        return ["raise" if event.raised else "return", event.line, _short(show_sketch(event.value))]
    cell = ",".join(map(str, event.index[:3]))
    return (
        ["read", event.line, "", cell]
        if isinstance(event, Read)
        else ["write", event.line, _short(show_sketch(event.value)), cell]
    )


@lru_cache(maxsize=4096)
def _short(text: str) -> str:
    return clipped(visible(text[:200]), 100)
