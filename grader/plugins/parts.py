"""The four things a plugin can add: kinds, checks, languages and exporters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, Literal, Protocol, TypeVar

from msgspec import Struct

from grader.decoding import decode_text
from grader.errors import AssignmentError, UsageError
from grader.files import read_source
from grader.i18n import _
from grader.model.edits import Edit
from grader.model.notation import PYTHON, Notation
from grader.model.runs import Budget, Call, Run, Stop
from grader.model.schema import Assignment, CheckUse, Files
from grader.model.verdicts import Attempt, Case, CaseResult, Criterion, Diagnosis, Finding, Report, Submission
from grader.plugins.drafting import Draft, Solution
from grader.plugins.loading import load_module
from grader.plugins.notebooks import NotebookReader
from grader.plugins.runners import SuiteRunner
from grader.sandbox.session import Session

A = TypeVar("A", bound=Assignment)


class Folder(Protocol):
    """Reads the files that an assignment names, in `Kind.prepare`: `folder.path(assignment.words, "words")`.

    `key` leads to the name in the YAML, for errors and exports.
    """

    reference: Submission
    language: "Language"
    """The reference's."""
    directory: Path
    data: dict[str, Any]
    """The whole YAML file, as it is written."""

    @property
    def recorded(self) -> Sequence[Any] | None:
        """In a student copy: what was recorded of this question's cases."""

    def path(self, name: str, *key: str | int) -> Path: ...

    def texts(self, files: Files | str, *key: str | int) -> dict[str, str]:
        """The text of each file, by its name without the folder."""

    def cached(
        self, topic: str, inputs: object, work: Callable[[], bytes], keep: Callable[[bytes], bool] = bool
    ) -> bytes:
        """What `work` gives, which later commands reuse if `keep` accepts it. Student code cannot reach it.

        It must depend only on `inputs`, which msgspec can encode, on the package that defines it, and on the language.
        """


class Kind(ABC, Generic[A]):
    """A family of exercises, which knows no programming language. Subclass it.

    `class Factor(Kind[FactorAssignment])`.
    """

    name: str
    schema: type[A]
    template: Path | None = None
    """A Jinja file that draws one case. Without one, the page shows `describe`."""
    most_cases = 200
    input_key = ""
    """For a kind with `draft`: the key of a case that holds its input, written as `own_case` reads it."""
    exported_keys: tuple[str, ...] = ()
    """The keys whose files an export takes from `exported`, instead of copying them."""
    lessons: Mapping[str, tuple[str, str, str]] = {}
    """The title, idea and next step for each finding code of its own. A finding on a hidden case shows only these."""

    @abstractmethod
    def cases(self, assignment: A) -> Sequence[Case]:
        """Raise AssignmentError for anything that the schema could not catch."""

    @abstractmethod
    def judge(self, assignment: A, case: Case, run: Run, expected: Run) -> dict[str, str]:
        """The faults of a run by criterion: empty if it passes."""

    @abstractmethod
    def diagnose(self, attempt: Attempt) -> Diagnosis:
        """Called for every submission that loads. A failed case needs at least one finding."""

    def diagnose_further(self, attempt: Attempt, diagnosis: Diagnosis) -> Diagnosis:
        """A fuller diagnosis of failed cases, if that is slow to make. The score is shown first, and stays."""
        return diagnosis

    def require_case_count(self, count: int) -> None:
        """It is applied to what `cases` gives. Call it earlier if making too many would take long."""
        if not 1 <= count <= self.most_cases:
            problem = _("There must be 1 to {most} cases; this has {count}.")
            raise AssignmentError(problem.format(most=self.most_cases, count=count), "cases")

    def prepare(self, assignment: A, folder: Folder) -> A:
        """Called before `cases`, to read the files that the kind's own keys name."""
        return assignment

    def solved(self, case: Case) -> Run | None:
        """The reference's run, if `prepare` has made it already."""
        return None

    def exported(self, assignment: A, *, public: bool) -> tuple[dict[str, Any], dict[str, bytes]]:
        """For a kind with `exported_keys`: a question's keys and files in an export, `public` or with hidden cases."""
        return {}, {}

    def needs_trace(self, assignment: A, case: Case, earlier: Sequence[CaseResult]) -> bool:
        """Tracing is slow. This is asked only while every case passes; a run that fails is traced anyway."""
        return True

    def more_cases(self, assignment: A, count: int) -> Sequence[Case]:
        """Up to `count` further inputs from the exercise's domain, the same each time, for `grade bank check`."""
        return ()

    def review(self, case: Case, expected: Run) -> Iterable[str]:
        """Notes for the author on a case that may not ask what they meant, for `grade bank check`.

        To fail the check, raise an AssignmentError.
        """
        return ()

    def draft(self, draft: Draft) -> None:
        """Write the keys and first cases of a new assignment, for `grade bank new`."""
        raise UsageError(f"An assignment of the kind {self.name} cannot be made from a solution.")

    def score(self, attempt: Attempt) -> Sequence[Criterion]:
        return [Criterion("cases", _("Cases"), 100 * attempt.share_passed, 100)]

    def checks(self, assignment: A) -> Sequence[CheckUse]:
        """Checks that the kind's own keys ask for."""
        return ()

    def budget(self, assignment: A, case: Case, expected: Run) -> Budget:
        limits = assignment.limits
        return Budget(limits.step_factor * max(expected.steps, 1000), max(limits.depth_factor * expected.depth, 1000))

    def own_case(self, assignment: A, text: str, origin: str) -> Case:
        """A case from input that a student gave to `grade trace`. `origin` names it in errors."""
        raise UsageError(_("This assignment takes no input of your own. Use --case."))

    def describe(self, assignment: A, result: CaseResult) -> str:
        """The case and its outcome as plain text."""
        return "\n".join(result.faults.values())

    def focus(self, assignment: A, result: CaseResult) -> dict[int, str]:
        """For the replay: by trace position of a call, the `data-index` of the element that it works on."""
        return {}

    @staticmethod
    def load_module(file: Path) -> ModuleType:
        """Run a Python file of the instructor's as a plugin is run: trusted, and outside the sandbox."""
        return load_module(file)


class Use(Struct, frozen=True):
    """Something in a source file that an assignment may forbid: `Use("call", "sorted", line=4)`."""

    what: Literal["call", "import", "loop"]
    name: str
    """A dotted name as written or imported; for a loop, "for" or "while"."""
    line: int
    """0 in a helper file."""
    unused: bool = False
    """An import that the graded code never needs."""


class Language(ABC):
    """Runs source files in the sandbox, and knows no kind. Subclass it with `name = "c"` and `suffixes = (".c",)`."""

    name: str
    suffixes: tuple[str, ...]
    candidates = 1500
    """How many variants the search for a fix may try."""
    cheap_bytes = 0
    """If each variant is compiled whole: the size of work beyond which fewer are tried."""
    syntax = ""
    """Colours the page's listing: a pattern with the groups comment, literal and keyword.

    A highlighting library costs a sixth of a whole `grade submit` to load.
    """
    notation: Notation = PYTHON
    """How messages and pages write values for a file in this language."""
    notebooks = NotebookReader()
    system_packages: Mapping[str, str] = {}
    """The Ubuntu packages that an exported autograder needs, each with a command that succeeds if it has that one."""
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
        """Less the functions that are not written yet. It helps to pick the answer among a student's files."""
        return source

    def bound_names(self, source: str) -> set[str]:
        """The names that a file binds in other ways, and that may stand for functions."""
        return set()

    def text(self, source: bytes) -> str:
        """A file that cannot be decoded is still listed, with a mark for each bad byte."""
        return decode_text(source) or source.decode("utf-8-sig", errors="replace")

    def companions(self, file: Path, source: str) -> dict[str, bytes]:
        """The student's helper files that belong with this one."""
        return {}

    @staticmethod
    def read_source(file: Path) -> bytes:
        """For `companions`. Raises UsageError if the file cannot be read, or is larger than a submission may be."""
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

    def uses(self, submission: Submission, functions: Collection[str]) -> Iterable[Use]:
        """Those that a call of these functions can depend on; with none, those of the file as a program."""
        raise UsageError(f"The language {self.name} cannot check what this assignment forbids.")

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

    def reload(self, session: Session, submission: Submission, assignment: Assignment) -> Session:
        """A session for a variant of the file that `session` has: the same one, if its process can be kept."""
        session.close()
        return self.session(submission, assignment)

    def suite_runner(self) -> SuiteRunner:
        """For `kind: tests`."""
        raise UsageError(f"The language {self.name} cannot run a test suite.")

    def hint(self, stop: Stop, call: Call, line: str) -> str:
        """Advice that is particular to the language. `line` is the text of the line that stopped."""
        return ""


class Check(Struct, frozen=True):
    """A rule that an assignment can name under `checks`: `Check("short", short_enough, title="Length")`."""

    name: str
    run: Callable[[Attempt, Any], Iterable[Finding]]
    """Gets the attempt and the options. No findings means the check is passed."""
    title: str = ""
    options: Any = dict[str, Any]
    """A type that msgspec can validate the YAML's options into."""


class Exporter(Struct, frozen=True):
    """A format for reports: `Exporter("score", lambda report, kind, assignment: str(report.score))`."""

    name: str
    render: Callable[[Report, Kind[Any], Assignment], str]
    """Gets a report that is already redacted, unless it is for the instructor."""
