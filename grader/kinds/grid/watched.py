"""Finds the grid among the arguments or globals of a call, or of its run."""

from typing import Any

from grader import Call, Run


def watched(call: Call, run: Run | None = None) -> Any:
    """The watched value before the call or, with its run, after it."""
    holder = run or call
    if isinstance(call.watch, int):
        args = holder.args if isinstance(holder.args, list | tuple) else ()
        return args[call.watch] if call.watch < len(args) else None
    return holder.globals.get(call.watch or "")
