"""What a language is asked to run."""

import ast
import warnings
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader.model.suites import Suite

T = TypeVar("T")


class Budget(Struct, frozen=True):
    """How far one call may go: `Budget(steps=100_000, depth=1_000)`."""

    steps: int
    """Calls plus loop rounds."""
    depth: int
    events: int = 12_000
    """How much of the trace to record."""
    is_lenient: bool = False
    """It is only there to stop endless runs, so a compiled language may accept a longer run that ends quickly."""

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


class Caching(Struct, frozen=True, dict=True):
    def cached(self, name: str, work: Callable[[], T]) -> T:
        """What `work` gives. It is worked out once for each name, and kept with this record."""
        known: dict[str, T] = vars(self)
        key = f"cached {name}"  # so that no name hides a method
        if key not in known:
            known[key] = work()
        return known[key]


Form = Literal["function", "script", "session", "program", "test"]


class Call(Caching, frozen=True):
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


def parse_step(text: str) -> ast.Module:
    """The syntax tree of a step of a case's code, which is in Python's syntax whatever language runs it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


def free_names(script: Iterable[str]) -> list[str]:
    """The names that a script reads and never binds, in the order in which they are written."""
    read: list[ast.Name] = []
    bound: set[str] = set()
    for step in script:
        nodes = list(ast.walk(parse_step(step)))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        read += sorted(names, key=lambda node: (node.lineno, node.col_offset))
        bound.update(filter(None, map(_bound_by, nodes)))
    return list(dict.fromkeys(node.id for node in read if node.id not in bound))


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.alias(module, alias):
            return alias or module.partition(".")[0]
        case ast.ExceptHandler():
            return node.name
    return None
