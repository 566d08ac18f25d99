"""A run's calls as an indented tree."""

from grader.i18n import _
from grader.reports.text import clipped
from grader.runs import Run, activations, show_call, show_sketch

INDENT_LEVELS = 40


def call_tree(run: Run, limit: int) -> list[str]:
    calls = activations(run)
    depth: dict[int, int] = {}
    lines = []
    for call in calls[:limit]:
        level = depth[call.index] = depth[call.parent.index] + 1 if call.parent else 0
        margin = "| " * min(level, INDENT_LEVELS) + (f"[{level}] " if level > INDENT_LEVELS else "")
        outcome = f" -> {show_sketch(call.leave.value)}" if call.leave and not call.leave.raised else ""
        lines.append(margin + clipped(show_call(call.enter.function, call.enter.args) + outcome, 160))
    if run.calls > len(lines):
        lines.append(
            _("… only the first {shown} of {calls} calls are shown.").format(shown=len(lines), calls=run.calls)
        )
    return lines
