"""What a language observed of a call. Facts only: verdicts are in verdicts.py."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from grader.model.calls import Caching
from grader.model.pictures import Drawing, Plot
from grader.model.snapshots import Snapshot
from grader.model.trace import Activation, Event, call_tree


class Frame(Struct, frozen=True, array_like=True):
    """A call that was running when a run stopped: `Frame("gcd", line=3, args=(6, 0))`."""

    function: str
    line: int
    args: tuple[Any, ...] | None = None


StopReason = Literal[
    "encoding", "syntax", "missing", "signature", "unimplemented",
    "loop", "steps", "depth", "time", "memory", "output", "exit", "exception", "denied", "crash", "skipped",
    "input", "no-file", "tampering",
]  # fmt: skip
LOAD_FAILURES = ("encoding", "syntax", "missing", "signature", "no-file")
CODES = {
    "encoding": "encoding", "syntax": "syntax-error", "missing": "function-missing", "signature": "wrong-signature",
    "unimplemented": "not-implemented", "loop": "infinite-loop", "depth": "infinite-recursion", "steps": "step-limit",
    "time": "timeout", "skipped": "timeout", "memory": "memory-limit", "output": "output-limit", "exit": "exited",
    "exception": "exception", "crash": "exception", "denied": "forbidden-action", "input": "exception",
    "no-file": "file-missing", "tampering": "tampering",
}  # fmt: skip


class Stop(Struct, frozen=True):
    """Why a call gave no result: `Stop("exception", line=3, error="IndexError")`."""

    reason: StopReason
    line: int | None = None
    """Its number in the listing."""
    error: str = ""
    """The type of the exception."""
    message: str = ""
    """For "no-file": the path of the file."""
    frames: tuple[Frame, ...] = ()
    """The student's own innermost frames, outermost first."""
    variables: dict[str, str] = {}
    """For "loop" and "steps": what stopped changing, with its value."""
    names: tuple[str, ...] = ()
    """For "missing": the functions that are defined. For "signature": the parameters.
    For "exception": the types that it inherits from."""

    @property
    def code(self) -> str:
        """The code of its usual finding, such as `infinite-loop`."""
        return CODES[self.reason]

    @property
    def is_load_failure(self) -> bool:
        """The file does not compile, or has no function that fits the call. So the input played no part."""
        return self.reason in LOAD_FAILURES


class Outcome(Struct, frozen=True):
    """What one step of a script did: `Outcome(value=5)`, or `Outcome(output="hello")`."""

    value: Any = None
    output: str = ""
    stop: Stop | None = None
    """The exception that it raised."""


class Run(Caching, frozen=True):
    """What a harness saw of one call: `Run(value=6)`, or a `stop` that says why there is no value."""

    stop: Stop | None = None
    value: Any = None
    args: Any = ()
    """The arguments after the call, keyword arguments last."""
    globals: dict[str, Any] = {}
    """The call's globals after it."""
    output: str = ""
    steps: int = 0
    calls: int = 0
    depth: int = 0
    trace: tuple[Event, ...] = ()
    """Student code can forge this. It may explain a result, never replace one."""
    trace_cut: bool = False
    prompts: tuple[tuple[int, str], ...] = ()
    """For reads of standard input: how many UTF-8 bytes of `output` came before, and the prompt that was
    passed to the reading call itself, which is not in `output`."""
    outcomes: tuple[Outcome, ...] = ()
    """One for each step of a stepwise script that ended. A `stop` belongs to the step after them."""
    args_before: Any = ()
    """For a script: the arguments of its first call into the submission. `args` has the same ones afterwards."""
    written: dict[str, str] = {}
    """The text of each file under the call's `writes` that exists."""
    prints: tuple[tuple[int, int, int], ...] = ()
    """For printing while the trace was recorded: its length then, the line, and the UTF-8 bytes of `output` so far."""
    lines: tuple[int, ...] = ()
    """With `coverage`: the lines of the student's files that ran."""
    foreign_idiom: bool = field(default=False, name="loose")
    """Its language has no tuples or generators, and spells names its own way. Student copies store this as `loose`."""
    opening: int | None = None
    """How many UTF-8 bytes of `output` came before the very first read, which `prompts` lacks if there were none."""
    can_print: bool = False
    """For a session: its steps can reach code that prints. If the reference's can, the task is about printing."""
    forgave: Literal["", "driver", "set-up"] = ""
    """The harness left out top-level code, or ran more of it. A failed case is tried with each other `loading`.
    With "set-up" that code seems to build what the call needs, so a reference is always loaded plainly."""
    snapshots: tuple[Snapshot, ...] = ()
    """Those that the call asked for. Student code can forge them, like the trace."""
    moments: int = 0
    """If the call asked for snapshots: how many there would be of the whole run."""
    reads: tuple[tuple[int, str, int], ...] | None = None
    """For the first reads of a program: as in `prompts`, and then how many UTF-8 bytes of input had been taken."""
    typed: str = ""
    """All that the call's player typed. The grader sets it, and `player_error`."""
    player_error: str = ""
    """The exception that the player raised, which ended the input. For staff only."""
    draws: tuple[float, ...] | None = ()
    """From a harness whose call had no `draws`: those that would repeat its numbers, or None if they are too many.
    In the reference's run of a case: what `draws` the case needs."""
    drawing: Drawing | None = None
    """What is on the screen at the end, if the code can draw with a turtle."""
    plots: tuple[Plot, ...] = ()
    """If the call asked: each pair of axes with data, in the order of the figures."""
    notices: tuple[Stop, ...] = ()
    """What was amiss without deciding the result, such as a read past an array. `Language.explain` has the words."""

    @cached_property
    def activations(self) -> list[Activation]:
        """The trace as a tree of calls, listed in the order in which they begin."""
        return call_tree(self.trace)

    def on_screen(self, stdin: str, start: int = 0, end: int | None = None) -> str:
        """The output as a terminal shows it, with each prompt and line of input in its place.

        `start` and `end` count UTF-8 bytes of `output`. A read belongs to the output that follows it.
        """
        output, typed = self.output.encode(errors="replace"), (self.typed or stdin).encode(errors="replace")
        parts, printed, taken = [], start, 0
        for at, prompt, upto in self.reads or ():
            if start <= at and (end is None or at < end):
                parts += [output[printed:at], prompt.encode(errors="replace"), typed[taken:upto]]
                printed = max(at, printed)
            taken = max(upto, taken)
        return b"".join([*parts, output[printed:end]]).decode(errors="replace")

    @property
    def reentries(self) -> list[Activation]:
        """The calls of a function that was already running."""
        return [call for call in self.activations if call.reenters]

    @property
    def recurses(self) -> bool:
        if self.stop and self.stop.reason == "depth":
            return True
        calls = self.activations
        # Past the end of a cut trace, only recursion explains a stack much deeper than there are functions.
        unseen = self.trace_cut and self.depth > len({call.enter.start for call in calls}) + 2
        return unseen or any(call.recursion for call in calls)


def with_values(run: Run, convert: Callable[[Any], Any]) -> Run:
    """The run with each of its values encoded, or decoded."""
    return replace(
        run,
        value=convert(run.value),
        args=convert(run.args),
        args_before=convert(run.args_before),
        globals={name: convert(value) for name, value in run.globals.items()},
        outcomes=tuple(replace(outcome, value=convert(outcome.value)) for outcome in run.outcomes),
    )
