"""What a language is asked to run, and what it observed. Facts only: verdicts are in verdicts.py."""

import ast
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from grader.model.pictures import Drawing, Plot
from grader.model.script import free_names, parse_step
from grader.model.snapshots import Snapshot
from grader.model.suites import Suite
from grader.model.trace import Activation, Event, call_tree

T = TypeVar("T")


class Budget(Struct, frozen=True):
    """How far one call may go: `Budget(steps=100_000, depth=1_000)`."""

    steps: int
    """Calls plus loop rounds."""
    depth: int
    events: int = 12_000
    """How much of the trace to record."""

    @classmethod
    def for_reference(cls) -> "Budget":
        """How far the instructor's own solution may go."""
        return cls(steps=20_000_000, depth=20_000)


class Signature(Struct, frozen=True, forbid_unknown_fields=True):
    """A function's types, for languages that need them: `Signature({"items": "int[]"}, returns="bool")`."""

    parameters: dict[str, str] = {}
    returns: str = "void"


class StandIn(Struct, frozen=True):
    """What a skipped call returns: `StandIn(value=0)`, or its own first argument with `StandIn(argument=0)`."""

    argument: int | None = None
    value: int | bool | None = None
    spared: tuple[tuple[str, int], ...] = ()
    """The name and first line of each function whose calls are never skipped."""


class _Caching(Struct, frozen=True, dict=True):
    def cached(self, name: str, work: Callable[[], T]) -> T:
        """What `work` gives. It is worked out once for each name, and kept with this record."""
        known: dict[str, T] = vars(self)
        key = f"cached {name}"  # so that no name hides a method
        if key not in known:
            known[key] = work()
        return known[key]


Form = Literal["function", "script", "session", "program", "test"]


class Call(_Caching, frozen=True):
    """What a case asks of a submission: `Call(("gcd",), (12, 18))`, a script, or a run as a program."""

    function: tuple[str, ...]
    """Accepted names, the proper one first. With none, the file is run as a program."""
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = {}
    globals: dict[str, Any] = {}
    """Values that take the place of the student's own assignments to these names."""
    watch: str | int | None = None
    """The list or list of lists whose reads and writes go into the trace: a global's name or an argument's position.
    The student's own variables for the size of such a global follow it. With "*", the writes to any list go in."""
    stdin: str = ""
    signature: Signature | None = None
    whole_output: bool = False
    """What is printed will be judged, so a harness must keep all of it, up to the output limit."""
    stand_in: StandIn | None = None
    """Skip, and leave out of the counts and the trace, every call of a function that is already running."""
    script: tuple[str, ...] = ()
    """Steps in Python's syntax, run in place of a plain call. The value of the last one is the result."""
    needs: tuple[str, ...] = ()
    """The names that the script takes from the submission. `function` has the first of them."""
    stepwise: bool = False
    """Report each step of the script as an Outcome, and go on after one that raises an exception."""
    argv: tuple[str, ...] = ()
    """A program's command-line arguments."""
    files: dict[str, str] = {}
    """Text files that lie in the working folder for this call alone."""
    writes: tuple[str, ...] = ()
    """Files to collect from the working folder after the call."""
    suite: Suite | None = None
    """With one, the call runs the `test` of that id or, if there is none, lists the tests."""
    test: str = ""
    coverage: bool = False
    """Note which lines run. A language need not."""
    types: dict[str, Signature] = {}
    """For a script: the signature of each function, constructor and Class.method."""
    homes: dict[str, str] = {}
    """In a project: for each name that the call takes from the work, the file that the reference defines it in."""
    player: str = ""
    """`FILE.py:FUNCTION`, which types each line as the program asks. A harness learns only that there is one."""
    draws: tuple[float, ...] | None = ()
    """The first of the fractions that stand behind unseeded random numbers. With None, the language's own generators
    give the numbers, from a fixed seed."""
    plots: bool = False
    """Describe the figures that the code makes. A language need not."""

    loading: Literal["", "plain", "script"] = ""
    """For a further try after `Run.forgave`: load the work as a plain import would, or as the file that was started."""
    snapshots: tuple[tuple[int, int], ...] = ()
    """Ranges of `Snapshot.number` to record, each without its end. A language need not record any."""

    @property
    def form(self) -> Form:
        """Which sort of call this is. A session is a script whose every step is judged."""
        if self.suite:
            return "test"
        if self.script:
            return "session" if self.stepwise else "script"
        return "function" if self.function else "program"

    @property
    def has_grid(self) -> bool:
        """Whether it watches one list, and not all or none."""
        return self.watch not in (None, "*")

    def parse_script(self) -> list[ast.Module]:
        """The syntax tree of each step."""
        return [parse_step(step) for step in self.script]

    def free_names(self) -> list[str]:
        """The names that the script reads and never binds, in the order in which they are written."""
        return free_names(self.script)


def other_loadings(call: Call) -> tuple[Call, ...]:
    """The further tries of a call whose run has `forgave`."""
    return replace(call, loading="plain"), replace(call, loading="script")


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


class Run(_Caching, frozen=True):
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
        outcomes=tuple(replace(each, value=convert(each.value)) for each in run.outcomes),
    )
