"""Reads the verdict from a test's run, and puts it into words."""

from typing import Literal

import msgspec
from msgspec import Struct

from grader import Budget, Limits, Run, _, clipped, describe_stop
from grader.kinds.base import DEPTH_CEILING, DEPTH_FLOOR, steps_allowed

WIDTH = 200
LINES = 12


class RunnerResult(Struct, frozen=True, array_like=True):
    """The value of a call that runs a test."""

    outcome: Literal["passed", "failed", "skipped", "missing", "undefined", "signature", "wildcard"]
    """The last three are failures too: the work lacks a name, takes other arguments, or equals anything."""
    message: str = ""
    """What the runner said. For "undefined", the name. For "passed", any signs of cheating, one to a line."""
    place: str = ""
    """The test's file and line."""
    statement: str = ""
    """The statement of the test that failed."""
    share: float = 0
    """Of its points, what a failed test still awarded."""


def verdict_of(run: Run) -> RunnerResult:
    """A value that is no RunnerResult counts as a failure.

    The student's code shares the runner's process, so it can be anything.
    """
    try:
        return msgspec.convert(run.value, RunnerResult)
    except msgspec.ValidationError:
        return RunnerResult("failed")


def passed(run: Run) -> bool:
    return not run.stop and verdict_of(run).outcome == "passed"


def budget_for(limits: Limits, reference: Run, *, efficient: bool = False) -> Budget:
    """How far a test may go. A test's inputs are not known, so the reference's steps stand for their size."""
    depth = max(limits.depth_factor * reference.depth, min(DEPTH_FLOOR + 2 * reference.steps, DEPTH_CEILING))
    return Budget(steps_allowed(limits, reference.steps, efficient=efficient), depth)


def share_earned(run: Run) -> float:
    if passed(run):
        return 1
    share = verdict_of(run).share
    return share if 0 < share < 1 else 0


def fault(run: Run) -> str:
    """Why the test failed, in one sentence."""
    verdict = verdict_of(run)
    if verdict.outcome == "undefined":
        return _("The test uses `{name}`, but your file does not define it.").format(name=clipped(verdict.message, 80))
    if verdict.outcome == "signature":
        message = _("The test cannot call your code as it is written: {error}")
        return message.format(error=clipped(verdict.message, WIDTH))
    if run.stop:
        return describe_stop(run)
    if verdict.outcome == "skipped":
        return _("The test was skipped, and that counts as failed.")
    if verdict.outcome == "wildcard":
        message = _("Your code gave the test a `{type}` that is equal to anything. Give the real answer.")
        return message.format(type=clipped(verdict.message, 80))
    if verdict.outcome == "missing":
        return _("The test was not found when your file was loaded, and that counts as failed.")
    if not verdict.message.strip():
        gave = _("The test gave {percent}% of its points.").format(percent=int(share_earned(run) * 100))
        if share_earned(run):
            return gave
        statement = clipped(" ".join(verdict.statement.split()), WIDTH)
        return _("The test failed at `{statement}`").format(statement=statement) if statement else _("The test failed.")
    lines = verdict.message.strip().splitlines()
    # A first line such as "Expected:" says nothing without the next ones.
    summary = " ".join(verdict.message.split()) if lines[0].endswith(":") else lines[0]
    return _("The test failed: {why}").format(why=clipped(summary, WIDTH))


def account(run: Run) -> list[str]:
    """The statement that failed, and what else the runner said about it."""
    verdict = verdict_of(run)
    lines = [clipped(verdict.place, WIDTH)] if verdict.place else []
    lines += [f"  {clipped(line, WIDTH)}" for line in verdict.statement.splitlines()[-LINES:]]
    said = [line for line in verdict.message.splitlines() if line.strip()] if verdict.outcome == "failed" else []
    # The first line is left out because `fault` already shows it.
    if said and not said[0].endswith(":"):
        del said[0]
    return lines + [clipped(line, WIDTH) for line in said[:LINES]] + (["…"] if said[LINES:] else [])
