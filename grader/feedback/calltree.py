"""A run's calls as an indented tree."""

from grader import Run, _, clipped
from grader.model.trace import show_result

INDENT_LEVELS = 40


def call_tree(run: Run, limit: int) -> list[str]:
    calls = run.activations
    depth: dict[int, int] = {}
    lines = []
    for call in calls[:limit]:
        level = depth[call.index] = depth[call.parent.index] + 1 if call.parent else 0
        margin = "| " * min(level, INDENT_LEVELS) + (f"[{level}] " if level > INDENT_LEVELS else "")
        outcome = f" -> {show_result(call.leave)}" if call.leave and call.returned and not call.enter.constructs else ""
        lines.append(margin + clipped(f"{call}{outcome}", 160))
    if run.calls > len(lines):
        lines.append(
            _("… only the first {shown} of {calls} calls are shown.").format(shown=len(lines), calls=run.calls)
        )
    return lines
