"""What grading starts from and what it concludes."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct

from grader.i18n import Text, current_language
from grader.model.calls import Call
from grader.model.project import Listing
from grader.model.runs import Run

if TYPE_CHECKING:
    import typing_extensions

    Data = typing_extensions.TypeVar("Data", default=Any, covariant=True)
else:
    Data = TypeVar("Data")


class Case(Struct, Generic[Data], frozen=True):
    """One input, such as `Case("small", Call(("gcd",), (12, 18)))`."""

    name: str
    call: Call
    hidden: bool = False
    data: Data = None  # type: ignore[assignment]
    """Whatever else the kind needs to judge it. A `Case[Maze]` has a Maze."""
    weight: float = 1
    question: str = ""
    """Set by the grader. Empty in an assignment without questions."""
    key: tuple[str | int, ...] = ()
    """Where it is written in the assignment, such as ("cases", 3)."""
    title: Text = ""

    @property
    def shown_name(self) -> str:
        """What a page calls it: its title in the reader's language, or else its name."""
        return (self.title if isinstance(self.title, str) else self.title.get(current_language())) or self.name


class CaseResult(Struct, Generic[Data], frozen=True):
    """A case with its run and its verdict. `result.run.value` is what the student's code gave."""

    case: Case[Data]
    run: Run
    expected: Run
    """The reference's run, without its trace."""
    faults: dict[str, str] = {}
    """For each criterion that the run misses, a sentence that says how."""

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def is_example(self) -> bool:
        """Whether it only shows what the task wants, so that no student's run is in it."""
        return self.run is self.expected


class Fix(Struct, frozen=True, omit_defaults=True):
    """A small change to the student's file that was run and passed: `finding.fix.lines` may be `(3,)`."""

    lines: tuple[int, ...]
    source: str = ""
    """The whole file with the change made. Students get it only with `hints: fix`."""
    summary: str = ""
    """The change in a few words, by which staff group a class. Students get it only with `source`."""
    public_only: bool = False
    """It was checked on the public cases alone."""
    kinds: tuple[str, ...] = ()
    """For each of `lines`, the kind of edit, such as `operator`."""
    file: str = ""
    """The path, inside the project, of the file that it changes."""
    function: str = ""
    """For a partial fix: the function that it repairs."""
    borrowed: bool = False
    """It has text of a classmate's. No student may see its `source` or `summary`, or any run of it."""
    from_reference: bool = False
    """It has text of the reference's. Without `hints: fix`, a student sees no value that its run makes."""


class Finding(Struct, frozen=True):
    """A mistake, such as `Finding("too-long", "Keep the file within 20 lines.", line=21)`."""

    code: str
    message: str
    """What happened."""
    line: int | None = None
    title: str = ""
    """The mistake in a few words that hold for any student and any case."""
    idea: str = ""
    next_step: str = ""
    case: str | None = None
    """The case whose details are quoted. If it is hidden, only staff read the finding."""
    traceback: tuple[str, ...] = ()
    symptoms: tuple[str, ...] = ()
    question: str = ""
    """Set by the grader, like a case's."""
    fix: Fix | None = None
    file: str = ""
    """The path, inside the project, of the file that `line` is in. Left empty, the grader finds it from the listing."""
    partial_fix: Fix | None = None
    """A change that repairs one function, while others still fail."""

    @property
    def any_fix(self) -> Fix | None:
        return self.fix or self.partial_fix


class Remark(Finding, frozen=True):
    """Worth saying, but no mistake: a check with `yield Remark("long", "It could be shorter.")` gives its points."""


class Example(Struct, frozen=True):
    """A run worth showing and replaying: `Example(result, rerun=("--case", result.case.name))`."""

    result: CaseResult
    wrong_step: int | None = None
    """A position in the trace."""
    rerun: tuple[str, ...] = ()
    """The arguments of `grade trace` that select this input."""
    wrong_call: int | None = None
    """Where the first wrong call begins in the trace: its own inner calls were right, and its answer was not."""
    expected: dict[int, str] = {}
    """What each call that is known to be wrong should have given, by where it begins."""
    right_calls: tuple[int, ...] = ()
    """Where the calls begin that are known to be right."""
    stepped: Run | None = None
    """The same run again, with snapshots. The grader adds it, and the next two."""
    wrong_moment: int | None = None
    """The number of the snapshot that first shows the mistake. It comes before `wrong_step`."""
    evidence: str = ""
    """What is wrong there, in words that the student may read."""


class Diagnosis(Struct, frozen=True):
    """What a kind has to say of an attempt: `Diagnosis((Finding("wrong-answer", "..."),))`."""

    findings: tuple[Finding, ...] = ()
    """The root cause first."""
    example: Example | None = None
    notes: tuple[str, ...] = ()
    """For staff only."""


class Criterion(Struct, frozen=True, omit_defaults=True):
    """One part of a score: `Criterion("cases", "Cases", score=60, max_score=100)`."""

    name: str
    title: str
    score: float
    max_score: float
    bonus: bool = False
    """Its points add to the report's score, and not to its maximum."""


class Report(Struct, frozen=True):
    """The grade of one submission, with all that explains it: `grade("work.py", "gcd").findings[0].line`."""

    assignment: str
    selector: str
    """What to give `-a` to get this assignment again."""
    title: str
    statement: str
    kind: str
    file: str
    language: str
    syntax: str
    source: str
    score: float
    max_score: float
    criteria: tuple[Criterion, ...]
    findings: tuple[Finding, ...]
    results: tuple[CaseResult, ...]
    example: Example | None
    protections: dict[str, bool]
    withheld: int = 0
    """Hidden cases that were not run, because this is a student copy of the assignment."""
    redacted: bool = False
    remarks: tuple[Finding, ...] = ()
    questions: tuple[str, ...] = ()
    """Their names, in order. Each has the criterion of that name. Empty in an assignment without questions."""
    examples: tuple[Example, ...] = ()
    """The example of each question that failed."""
    hints: str = "line"
    notes: tuple[str, ...] = ()
    """For staff only: something that needs their attention."""
    takes_input: bool = True
    """Whether `grade trace --input` works with this kind."""
    assignments: Mapping[str, Any] = {}
    """Each question's own, while the report is being written out."""
    task: Callable[[], str] = str
    """Gives the statement as HTML, while the report is being written out."""
    listing: Listing = Listing()
    """All of the student's source files. `source` is the first of them."""
    flag: str = ""
    """For staff only: `tampering` or `encoding`, where a person must look at the work."""

    @property
    def passed(self) -> bool:
        """Tells whether nothing is wrong, bonus questions aside."""
        bonus = {criterion.name for criterion in self.criteria if criterion.bonus}
        return all(finding.question in bonus for finding in self.findings)

    def assignment_for(self, result: CaseResult, default: Any) -> Any:
        """The assignment to describe or draw a result with, since a question may have keys of its own."""
        return self.assignments.get(result.case.question, default)

    def results_of(self, question: str) -> list[CaseResult]:
        return [result for result in self.results if result.case.question == question]

    def cause(self, question: str) -> Finding | None:
        """The root cause of a question's lost points."""
        return next((finding for finding in self.findings if finding.question == question), None)
