"""What a plugin provides for a programming language."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from grader.decoding import decode_text
from grader.errors import UsageError
from grader.files import read_source
from grader.model.calls import Call
from grader.model.edits import Edit, FunctionOutline
from grader.model.notation import PYTHON, Notation
from grader.model.project import Listing, Submission
from grader.model.runs import Stop
from grader.model.schema import Assignment
from grader.model.verdicts import Finding, Remark
from grader.plugins.drafting import Solution
from grader.plugins.notebooks import NotebookReader
from grader.plugins.runners import SuiteRunner
from grader.sandbox.session import Session


class Use(Struct, frozen=True):
    """Something in a source file that an assignment may forbid: `Use("call", "sorted", line=4)`."""

    what: Literal["call", "import", "loop"]
    name: str
    """A dotted name as written or imported; for a loop, "for" or "while"."""
    line: int
    """Its number in the listing."""
    unused: bool = False
    """An import that the graded code never needs."""


class Language(ABC):
    """Runs source files in the sandbox, and knows no kind. Subclass it with `name = "c"` and `suffixes = (".c",)`."""

    name: str
    suffixes: tuple[str, ...]
    candidates = 1500
    """How many variants the search for a fix may try."""
    group = 1
    """How many of them `prepare` takes at once."""
    cheap_bytes = 0
    """If each variant is compiled whole: the size of work beyond which fewer are tried."""
    starts = 60
    """How many new processes take as long as all the `candidates`."""
    search_seconds = 0.6
    """About how long those take. One run of a variant gets a third of it."""
    is_partial = False
    """It cannot express all that `types` can, so those alone do not say that an assignment is meant for it."""
    syntax = ""
    """Colours the page's listing: a pattern with the groups comment, literal and keyword.

    A highlighting library costs a sixth of a whole `grade submit` to load.
    """
    editor_mode = ""
    """The mode in which the site's editor, Ace, colours and indents it, if that is not its `name`."""
    notation: Notation = PYTHON
    """How messages and pages write values for a file in this language."""
    notebooks = NotebookReader()
    system_packages: Mapping[str, str] = {}
    """The Ubuntu packages that an exported autograder needs, each with a command that succeeds if it has that one."""
    install_note = ""
    """What else a student must install, as a sentence for the README of a student copy."""
    environment: tuple[str, ...] = ()
    """The environment variables that choose its tools. A cached run is not reused after one of them changes."""

    @abstractmethod
    def session(self, submission: Submission, assignment: Assignment) -> Session:
        """Raise UsageError if a tool that the language needs is not installed."""

    @abstractmethod
    def functions(self, source: str) -> set[str]:
        """The names that a file seems to define, even if it does not compile."""

    def warm_up(self) -> None:  # noqa: B027 - most languages have nothing to start
        """Called when one file is about to be graded, before its assignment is read: start a slow tool, and return."""

    def defines(self, source: str) -> set[str]:
        """The functions, classes and variables that a case's code can take from a reference or a given file."""
        return self.functions(source)

    def public_functions(self, source: str) -> set[str]:
        """The functions and methods that other files can call, whatever the class that holds them is named."""
        return {name for name in self.functions(source) if name[0] != "_" and not name[0].isupper()} - {"main"}

    def parameters(self, source: str, names: Collection[str]) -> list[str]:
        """Those of the function with one of these names, for `valid` in an assignment that has no `types`."""
        return []

    def is_repeatable(self, code: str) -> bool:
        """Whether code is sure to give the same results each time, so that a reference's runs can be cached."""
        return False

    def obstacle(self, call: Call, assignment: Assignment) -> str:
        """A sentence that says why the language cannot run this call. Empty if it can."""
        return ""

    def without_placeholders(self, source: str) -> str:
        """The source less its unwritten functions. It helps to pick the answer among a student's files."""
        return source

    def bound_names(self, source: str) -> set[str]:
        """The names that a file binds in other ways, and that may stand for functions."""
        return set()

    def text(self, source: bytes) -> str:
        """A file that cannot be decoded is still listed, with a mark for each bad byte."""
        return decode_text(source) or source.decode("utf-8-sig", errors="replace")

    def listing(self, submission: Submission) -> Listing:
        """The text of the main file, and of each other file that is in this language."""
        files = submission.project.items()
        return Listing(
            {path: self.text(data) for path, data in files if path == submission.main or path.endswith(self.suffixes)}
        )

    def companions(self, file: Path, source: str) -> dict[str, bytes]:
        """The student's helper files that belong with this one."""
        return {}

    @staticmethod
    def read_source(file: Path) -> bytes:
        """Reads a file for `companions`. Raises UsageError if it is unreadable, or larger than a submission may be."""
        return read_source(file)

    def stub_name(self, assignment_id: str) -> str:
        return assignment_id.replace("-", "_") + self.suffixes[0]

    def stub(self, assignment_id: str, calls: Sequence[Call]) -> str:
        """Starting code made from the calls' signatures, for an assignment that has none in this language.

        A call may be hidden, so show values only of one with `has_grid`, which no hidden call has here.
        """
        return ""

    def skeleton(self, reference: str, names: Collection[str], given: Mapping[str, str]) -> str:
        """Starting code from a reference in this language: the definitions with these names, less their bodies."""
        return ""

    TOP_LEVEL = "<top level>"

    def uses(self, submission: Submission, functions: Collection[str]) -> Iterable[Use]:
        """Those that a call of these functions can depend on; with none, those of the file as a program.

        `TOP_LEVEL` is among the functions if a case passed only when the file's own calls of them were let run.
        """
        raise UsageError(f"The language {self.name} cannot check what this assignment forbids.")

    def can_recurse(self, listing: Listing) -> bool:
        """Whether a function in these files could be called while it runs. If not, no trace can say otherwise."""
        return True

    def without_copies(self, source: str, given: Collection[str]) -> str:
        """A student's file less its copies of the given code, which `forbid` allows. Lines keep their numbers."""
        return source

    def discarded_calls(self, source: str) -> Collection[tuple[int, str]]:
        """The line and the function's plain name for each call whose result the code throws away."""
        return ()

    def mutants(self, source: str) -> Iterable[str]:
        """Copies of a reference, each with one small mistake, for `grade bank check`."""
        return ()

    def solution(self, reference: Submission, assignment_id: str, tests: Mapping[str, bytes]) -> Solution:
        """What `grade bank new` can learn from a solution and its tests, without running them."""
        raise UsageError(f"No assignment can be made of a solution in {self.name}. Write its YAML yourself.")

    def edits(self, source: str, reference: str = "") -> Iterable[Edit]:
        """Small changes that might fix a student's file. `reference` is empty unless it is in this language."""
        return ()

    def edits_in(self, source: str, reference: str, lines: Collection[int]) -> Iterable[Edit]:
        """The edits of the functions that start in these lines."""
        return (edit for edit in self.edits(source, reference) if edit.line in lines)

    def outline(self, source: str) -> Sequence[FunctionOutline]:
        """The file's functions, so that a fix can be looked for in one at a time."""
        return ()

    def reload(self, session: Session, submission: Submission, assignment: Assignment) -> Session:
        """A session for a variant of the file that `session` has: the same one, if its process can be kept."""
        session.close()
        return self.session(submission, assignment)

    def shared_session(self, submission: Submission, assignment: Assignment) -> Session:
        """A session for runs that earn no points. Like variants, they keep one process for as long as they can."""
        return self.reload(self.session(submission, assignment), submission, assignment)

    def prepare(self, session: Session, variants: Sequence[Submission], call: Call, assignment: Assignment) -> None:  # noqa: B027
        """Compiles the variants that are about to run this call, where starting the compiler is what takes long."""

    def suite_runner(self) -> SuiteRunner:
        """The language's test framework, for `kind: tests`."""
        raise UsageError(f"The language {self.name} cannot run a test suite.")

    def explain(self, notice: Stop) -> Finding:
        """Words one of a run's `notices`. A Finding is the cause of a failed case, and a remark on a passed one."""
        return Remark("notice", notice.message, notice.line)

    def hint(self, stop: Stop, call: Call, line: str) -> str:
        """Advice that is particular to the language. `line` is the text of the line that stopped."""
        return ""
