"""Kinds, checks and exporters: what a plugin can add, beside a language."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, Protocol, TypeVar

from msgspec import Struct

from grader.errors import AssignmentError, UsageError
from grader.i18n import _
from grader.model.calls import Budget, Call
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.schema import Assignment, CheckUse, Files
from grader.model.verdicts import Case, CaseResult, Criterion, Diagnosis, Finding, Report
from grader.plugins.attempts import Attempt
from grader.plugins.drafting import Draft
from grader.plugins.language import Language
from grader.sandbox.session import Session
from grader.trusted import load_module

A = TypeVar("A", bound=Assignment)


class Folder(Protocol):
    """Reads the files that an assignment names, in `Kind.prepare`: `folder.path(assignment.words, "words")`.

    `key` leads to the name in the YAML, for errors and exports.
    """

    reference: Submission
    language: Language
    """The reference's."""
    private: dict[str, bytes]
    """The files of a project that only hidden tests use, by path. They are not among the assignment's helper files."""
    directory: Path
    data: dict[str, Any]
    """The whole YAML file, as it is written."""

    @property
    def recorded(self) -> Sequence[Any] | None:
        """What a student copy has recorded of this question's cases."""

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
    shows_examples = False
    """Whether the task's page draws public cases, each as a result that `is_example`."""
    input_key = ""
    """For a kind with `draft`: the key of a case that holds its input, written as `own_case` reads it."""
    exported_keys: tuple[str, ...] = ()
    """The keys whose files an export takes from `exported`, instead of copying them."""
    sealed = False
    """Whether the reference runs in the student's process. There is then no student copy, own input or replay."""
    lessons: Mapping[str, tuple[str, str, str]] = {}
    """The title, idea and next step for each finding code of its own."""

    @abstractmethod
    def cases(self, assignment: A) -> Sequence[Case]:
        """Raise AssignmentError for anything that the schema could not catch."""

    @abstractmethod
    def judge(self, assignment: A, case: Case, run: Run, expected: Run) -> dict[str, str]:
        """The faults of a run by criterion: empty if it passes."""

    @abstractmethod
    def diagnose(self, attempt: Attempt[A]) -> Diagnosis:
        """The findings for a submission that loads. A failed case needs at least one.

        Students read what it says of the public cases alone. For staff, it may be called again with all cases.
        """

    def diagnose_further(self, attempt: Attempt[A], diagnosis: Diagnosis) -> Diagnosis:
        """A fuller diagnosis, if that is slow to make. The score is shown first, and stays.

        The attempt has no hidden case. If all its cases passed, a hidden one failed: try inputs with `attempt.probe`.
        """
        return diagnosis

    def is_unwritten(self, attempt: Attempt[A]) -> bool:
        """Whether the work is still the stub, in whole or in part. A stub earns nothing for what it passes by luck."""
        failed = [result.run for result in attempt.results if not result.passed]
        stops = [run.stop for run in failed] + [outcome.stop for run in failed for outcome in run.outcomes]
        return any(stop and stop.reason == "unimplemented" for stop in stops)

    def require_case_count(self, count: int) -> None:
        """Refuses too few or too many cases.

        It is applied to what `cases` gives. Call it earlier if making too many would take long.
        """
        if not 1 <= count <= self.most_cases:
            problem = _("There must be 1 to {most} cases; this has {count}.")
            raise AssignmentError(problem.format(most=self.most_cases, count=count), "cases")

    def paths(self, assignment: A) -> Mapping[str, bool]:
        """The files and folders that the kind's own keys name, each with whether it is hidden from students.

        They are no part of the solution, even where they lie in its folder.
        """
        return {}

    def prepare(self, assignment: A, folder: Folder) -> A:
        """Called before `cases`, to read the files that the kind's own keys name."""
        return assignment

    def session(self, language: Language, submission: Submission, assignment: A) -> Session:
        """The session in which the cases run."""
        return language.session(submission, assignment)

    def answer(self, assignment: A, reference: Submission) -> Submission | None:
        """The work that must get full marks, if there is any."""
        return reference

    def solved(self, case: Case) -> Run | None:
        """The reference's run, if `prepare` has made it already."""
        return None

    def exported(self, assignment: A, *, public: bool) -> tuple[dict[str, Any], dict[str, bytes]]:
        """A question's keys and files in an export, `public` or with hidden cases, for a kind with `exported_keys`."""
        return {}, {}

    def needs_trace(self, assignment: A, case: Case, earlier: Sequence[CaseResult]) -> bool:
        """Whether to trace a case.

        Tracing is slow. This is asked only while every case passes; a run that fails is traced anyway.
        """
        return True

    def with_input(self, case: Case, call: Call) -> Case | None:
        """A case that is judged like this one, with another input. The reference gives its answer.

        A kind that defines it gets failing inputs shrunk, and fixes checked on inputs like its public cases.
        """
        return None

    @property
    def takes_inputs(self) -> bool:
        return type(self).with_input is not Kind.with_input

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

    def score(self, attempt: Attempt[A]) -> Sequence[Criterion]:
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

    def own_text(self, assignment: A, case: Case) -> str:
        """The text from which `own_case` makes this case, unless that is its call or its standard input."""
        return ""

    def describe(self, assignment: A, result: CaseResult) -> str:
        """The case and its outcome as plain text."""
        return "\n".join(result.faults.values())

    def pictures(self, result: CaseResult) -> list[tuple[str, str]]:
        """What a run drew, as HTML with a caption each. For Run on the site, the result has no expected run."""
        return []

    def wrong_output_line(self, assignment: A, result: CaseResult) -> int | None:
        """The first line of the run's output, counted from 0, that the replay can mark as wrong."""
        return None

    def focus(self, assignment: A, result: CaseResult) -> dict[int, str]:
        """The `data-index` of the element that each call works on in the replay, by its position in the trace."""
        return {}

    @staticmethod
    def load_module(file: Path) -> ModuleType:
        """Run a Python file of the instructor's as a plugin is run: trusted, and outside the sandbox."""
        return load_module(file)


class Check(Struct, frozen=True):
    """A rule that an assignment can name under `checks`: `Check("short", short_enough, title="Length")`."""

    name: str
    run: Callable[[Attempt[Any], Any], Iterable[Finding]]
    """Gets the attempt and the options. No findings means the check is passed."""
    title: str = ""
    options: Any = dict[str, Any]
    """A type that msgspec can validate the YAML's options into."""
    remarks: bool = True
    """False if it never yields a Remark. Work that passes it is then not checked again on the public cases alone."""
    packages: tuple[str, ...] = ()
    """Optional packages that it imports, each named as pip names it too. An assignment is not graded without them."""
    advisory: bool = False
    """Whether it carries no points unless the assignment gives it some."""


class Exporter(Struct, frozen=True):
    """A format for reports: `Exporter("score", lambda report, kind, assignment: str(report.score))`."""

    name: str
    render: Callable[[Report, Kind[Any], Assignment], str]
    """Gets a report that is already redacted, unless it is for the instructor."""
