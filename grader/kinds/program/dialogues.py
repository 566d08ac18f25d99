"""A program's run as a terminal would show it, and what a `player` typed in it."""

from grader import Call, Run, _, clipped, show_value
from grader.kinds.printed import listing

FIRST, LAST = 14, 6
"""How many lines are shown from the start and the end of a long dialogue."""
WIDTH = 100
END_OF_INPUT = ("EOFError", "NoSuchElementException")


def shown(call: Call, run: Run) -> list[str]:
    lines = run.on_screen(call.stdin).splitlines()
    kept = [*lines[:FIRST], "…", *lines[-LAST:]] if len(lines) > FIRST + LAST + 1 else lines
    return [f"│ {clipped(''.join(listing(line)), WIDTH)}".rstrip() for line in kept]


def ran_dry(call: Call, run: Run) -> bool:
    """Whether the program failed only because its player had stopped."""
    return bool(call.player and run.stop and run.stop.error in END_OF_INPUT)


def typed_fault(run: Run, expected: Run) -> str:
    """A prompt is not compared, but a wrong one leads the player astray. Further reads, as of a pause, do no harm."""
    lines = iter(run.typed.splitlines())
    for number, line in enumerate(expected.typed.splitlines(), 1):
        if line not in lines:
            message = _("The dialogue goes another way than it should: input {number} should have been `{line}`.")
            return message.format(number=number, line=show_value(line, 60))
    return ""
