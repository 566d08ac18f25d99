"""What a language is asked to run, and what it observed. Facts only: verdicts are in verdicts.py."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader.model.notation import show_constant
from grader.model.suites import Suite

T = TypeVar("T")


class Budget(Struct, frozen=True):
    """How far one call may go: `Budget(steps=100_000, depth=1_000)`."""

    steps: int
    """Calls plus loop rounds."""
    depth: int
    events: int = 12_000
    """How much of the trace to record."""


class Signature(Struct, frozen=True, forbid_unknown_fields=True):
    """A function's types, for languages that need them: `Signature({"items": "int[]"}, returns="bool")`."""

    parameters: dict[str, str] = {}
    returns: str = "void"


class StandIn(Struct, frozen=True):
    """What a skipped call returns: its argument at this position, or else the value."""

    argument: int | None = None
    value: int | bool | None = None
    spared: tuple[tuple[str, int], ...] = ()
    """The name and first line of each function whose calls are never skipped."""


class Call(Struct, frozen=True, dict=True):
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


class _Event(Struct, frozen=True, array_like=True, gc=False):
    line: int
    """In the student's main file; 0 or past its end when the event happened elsewhere."""


class Enter(_Event, frozen=True, tag="call"):
    """`line` is the caller's. Arguments are sketches: numbers, short lists of numbers, or text to show."""

    function: str
    args: tuple[Any, ...]
    start: int
    """The line on which the function is defined."""


class Leave(_Event, frozen=True, tag="return"):
    value: Any
    """A sketch, like the arguments of Enter."""
    raised: bool = False
    bare: bool = False
    """It ran off its end, or its `return` names no value."""


class Read(_Event, frozen=True, tag="read"):
    """Logged before the access, with the index as written. A row is logged only when it does not exist."""

    index: tuple[int, ...]


class Write(_Event, frozen=True, tag="write"):
    index: tuple[int, ...]
    value: Any


Event = Enter | Leave | Read | Write


class Frame(Struct, frozen=True, array_like=True):
    function: str
    line: int
    args: tuple[Any, ...] | None = None


StopReason = Literal[
    "encoding", "syntax", "missing", "signature", "unimplemented",
    "loop", "steps", "depth", "time", "memory", "output", "exit", "exception", "denied", "crash", "skipped",
    "input",
]  # fmt: skip
LOAD_FAILURES = ("encoding", "syntax", "missing", "signature")


class Stop(Struct, frozen=True):
    """Why a call gave no result: `Stop("exception", line=3, error="IndexError")`."""

    reason: StopReason
    line: int | None = None
    error: str = ""
    """The type of the exception."""
    message: str = ""
    frames: tuple[Frame, ...] = ()
    """The student's own innermost frames, outermost first."""
    variables: dict[str, str] = {}
    """For "loop" and "steps": what stopped changing, with its value."""
    names: tuple[str, ...] = ()
    """For "missing": the functions that are defined. For "signature": the parameters.
    For "exception": the types that it inherits from."""


class Outcome(Struct, frozen=True):
    """What one step of a script did."""

    value: Any = None
    output: str = ""
    stop: Stop | None = None
    """The exception that it raised."""


class Run(Struct, frozen=True, dict=True):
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
    """With `coverage`: the lines of the main file that ran."""
    loose: bool = False
    """Its language has no tuples or generators, and spells names its own way."""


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


def remembered(record: Call | Run, name: str, work: Callable[[], T]) -> T:
    """What is asked of a record again and again is worked out once, and kept with it."""
    known: dict[str, T] = vars(record)
    if name not in known:
        known[name] = work()
    return known[name]


def show_sketch(sketch: Any) -> str:
    if isinstance(sketch, list | tuple):
        return f"({', '.join(map(show_sketch, sketch))})"
    return show_constant(sketch) if sketch is None or isinstance(sketch, bool) else str(sketch)


def show_call(function: str, args: tuple[Any, ...] | None) -> str:
    return function if args is None else f"{function}({', '.join(map(show_sketch, args))})"
