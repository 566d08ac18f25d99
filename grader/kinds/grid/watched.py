"""Where a call and its run hold the grid."""

from typing import Any

from grader.model.runs import Call, Run


def watched(call: Call, run: Run | None = None) -> Any:
    """The watched value before the call or, with its run, after it."""
    holder = run or call
    if isinstance(call.watch, int):
        return (
            holder.args[call.watch] if isinstance(holder.args, list | tuple) and call.watch < len(holder.args) else None
        )
    return holder.globals.get(call.watch or "")
