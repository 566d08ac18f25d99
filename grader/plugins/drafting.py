"""For `grade bank new`: what a language reads in a solution, and what a kind writes its first cases with."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from msgspec import Struct

from grader.model.runs import Run
from grader.model.verdicts import Case

Guesses = Callable[[int], Iterable[str]]
"""Gives code to try, the likeliest first. Each number gives other values."""


class Definition(Struct, frozen=True):
    """A function or class that students could write: `Definition("gcd", "gcd(m, n)", lambda seed: ["gcd(4, 6)"])`.

    All code here is written as in a case.
    """

    name: str
    heading: str
    """What to call it in a statement."""
    guesses: Guesses
    """Calls of the function or class, with guessed arguments."""
    description: str = ""
    doctests: Sequence[Sequence[Any]] = ()
    """Each is a list of `doctest.Example`, whose module is too slow to import here."""
    calls: Sequence[str] = ()
    """The calls that the solution makes to try it out."""
    is_class: bool = False
    methods: Sequence[Guesses] = ()
    """For each public method, uses of it on an object named `it`."""


class Solution(Struct, frozen=True):
    """What the source of a solution says about its exercise: `Solution(description="Add.", reads_input=True)`."""

    definitions: Sequence[Definition] = ()
    description: str = ""
    given: Mapping[str, bytes] = {}
    """The files with what the examples need besides the definitions, such as a class of tree nodes."""
    notes: Sequence[str] = ()
    """Sentences for the author on what is not among the definitions, and why."""
    reads_input: bool = False
    separator: str = ""
    """What it splits text at, if it does."""
    module: str = ""
    """The name under which the tests import it."""
    test_helpers: Mapping[str, bytes] = {}
    """The other files beside it that the tests import."""
    imports: Sequence[str] = ()
    """The installed packages that it or the tests import."""
    absent: Sequence[str] = ()
    """Those that are not installed."""


class Draft(Protocol):
    """A new assignment, which `Kind.draft` fills in: `draft.add_question("f", "Write f.", draft.answered(...))`."""

    id: str
    solution: Solution
    tests: Mapping[str, bytes]
    """The author's test files, by name. Empty for a project, whose `keys` name them already."""
    keys: dict[str, Any]
    """The keys at the top of the YAML file."""
    notes: list[str]
    skipped: list[str]
    """What could not be used, and why. With these and no question, nothing is written."""

    def add_file(self, path: str, content: bytes) -> None:
        """Adds a file to write. The path is relative to the YAML file."""

    def runs(self, **keys: Any) -> Sequence[Run]:
        """The reference's run of each case, with these keys added. Raises AssignmentError if that is not sound."""

    def answered(self, inputs: Iterable[str], like: str) -> list[tuple[Case, Run]]:
        """Those inputs that the reference answers. `Kind.own_case` reads them, with `like` as the only case."""

    def add_question(self, name: str, statement: str, solved: Iterable[tuple[Case, Run]], **keys: Any) -> None:
        """Adds a question.

        Its cases are those under `cases`, if any, and the `solved` ones. Variations of them are added later.
        """
