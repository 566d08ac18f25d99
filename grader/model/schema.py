"""The keys that every assignment file has. A kind adds its own by subclassing Assignment."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from grader.i18n import Text
from grader.model.calls import Budget
from grader.model.suites import Suite

CALLS_PER_PROCESS = 200
STEP_FACTOR, DEPTH_FACTOR = 500, 4

Points = Annotated[float, Meta(gt=0, le=10_000)]

ForbidRules = Annotated[
    tuple[Annotated[str, Meta(pattern=r"^(\*\*|=|(import )?[^\W\d]\w*(\.\w+)*)$")], ...],
    Meta(description="Names such as sorted or math.gcd, `import itertools`, `for`, `while`, `loops`, `**` or `=`."),
]
"""The key `forbid`, and the options of the check of that name."""


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A mapping in an assignment file, whose mistakes are reported with their line:

    class Options(Section, frozen=True):
        lines: int
    """


Seconds = Annotated[int, Meta(ge=1, le=60, description="CPU seconds for one case.")]
Name = Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")]
FileName = Annotated[str, Meta(pattern=r"^\w[\w. -]{0,99}$")]
Files = tuple[str, ...] | dict[FileName, str]
"""Paths relative to the assignment, or each file's name and text."""


class Limits(Section, frozen=True, kw_only=True):
    """The key `limits`, which a language applies: `Policy(limits.memory_mb, limits.process_seconds)`."""

    seconds: Seconds = 2
    memory_mb: Annotated[int, Meta(ge=64, le=8192)] = 512
    output_kb: Annotated[int, Meta(ge=1, le=4096, description="Printed output for one case.")] = 1024
    step_factor: Annotated[int, Meta(ge=1, le=100_000, description="Steps allowed per reference step.")] = STEP_FACTOR
    depth_factor: Annotated[int, Meta(ge=1, le=100, description="Depth allowed per reference frame.")] = DEPTH_FACTOR

    @property
    def reference_budget(self) -> Budget:
        """How far the instructor's own solution may go. It grows with the factors."""
        usual = Budget.for_reference()
        steps = usual.steps * max(self.step_factor, STEP_FACTOR) // STEP_FACTOR
        return Budget(steps, usual.depth * max(self.depth_factor, DEPTH_FACTOR) // DEPTH_FACTOR)

    @property
    def process_seconds(self) -> int:
        """CPU seconds for the whole life of a process, which may run many cases."""
        return self.seconds * CALLS_PER_PROCESS


class CheckUse(Section, frozen=True, kw_only=True):
    """A check as an assignment asks for it: `CheckUse(name="recursion", points=15)`."""

    name: str
    points: Annotated[float, Meta(ge=0, le=10_000, description="Earned when the check finds nothing.")] = 10
    required: Annotated[bool, Meta(description="Failing the check sets the whole score to 0.")] = False
    options: dict[str, Any] = {}


class Level(Section, frozen=True, kw_only=True):
    """One choice in a rubric: `Level(points=5, text="Clear")`."""

    points: Annotated[float, Meta(ge=0, le=10_000)]
    text: Annotated[str, Meta(min_length=1, max_length=2000, description="What earns them. The student reads it.")]


class Rubric(Section, frozen=True, kw_only=True):
    """An item of `by_hand` whose points a marker gives by choosing a level."""

    points: Points
    levels: Annotated[tuple[Level, ...], Meta(max_length=50)] = ()


class Assignment(Section, frozen=True, kw_only=True):
    """The keys of an assignment file. A kind adds its own:

    class Sizes(Assignment, frozen=True, kw_only=True):
        sizes: list[int]
    """

    format: Literal[1]
    kind: str
    title: Text
    statement: Annotated[Text, Meta(description="Plain text, or a Markdown file relative to this file.")] = ""
    reference: Annotated[
        str, Meta(description="A file or a folder, relative to this file. Default: ../reference/ID.py.")
    ] = ""
    work: Annotated[
        tuple[str, ...],
        Meta(description="The files that students write, inside the reference's folder. Its other files are given."),
    ] = ()
    """Once the assignment is open: the path of each, the main one first. Empty where the reference is one file."""
    main: Annotated[str, Meta(description="The file or class that starts a program of several files.")] = ""
    stub: Annotated[
        str | dict[str, Text], Meta(description="Starting code, one per programming language, or a folder.")
    ] = ""
    limits: Limits = Limits()
    plugins: Annotated[tuple[str, ...], Meta(description="Python files, relative to this file.")] = ()
    checks: tuple[CheckUse, ...] = ()
    files: Annotated[
        Files,
        Meta(description="Helper modules and data for every run: paths relative to this file, or name: text."),
    ] = ()
    imports: Annotated[tuple[Name, ...], Meta(description="Installed packages that may be imported.")] = ()
    compiler: Annotated[
        dict[str, str], Meta(description="Flags for a language's compiler, such as its standard and its warnings.")
    ] = {}
    hints: Annotated[
        Literal["none", "line", "fix"],
        Meta(description="line: say where to look. fix: also show the change. none: do not search for one."),
    ] = "line"
    by_hand: Annotated[
        dict[Annotated[str, Meta(pattern=r"^\S(.*\S)?$")], Points | Rubric],
        Meta(description="Points that staff give, by item. They add to the maximum of a class's grades."),
    ] = {}
    given: Annotated[
        Files | str, Meta(description="The instructor's classes and helpers, which cases and students can use by name.")
    ] = ()
    questions: Annotated[
        tuple[dict[str, Any], ...], Meta(description="Parts with their own name, points, cases and rules.")
    ] = ()

    valid: Annotated[
        str | dict[Name, str],
        Meta(
            description="Which inputs the task allows, such as 0 <= n <= 20: for every function, or for each by name."
        ),
    ] = ""

    def rubrics(self) -> dict[str, Rubric]:
        """The items of `by_hand`. One that is only a number has no levels."""
        return {name: item if isinstance(item, Rubric) else Rubric(points=item) for name, item in self.by_hand.items()}

    def helper_files(self) -> dict[str, bytes]:
        """The instructor's files that every run has, by path. They are read when the assignment is opened."""
        files: Mapping[str, str | bytes] = self.files if isinstance(self.files, dict) else {}
        return {path: content.encode() if isinstance(content, str) else content for path, content in files.items()}

    def module_path(self) -> str:
        """The path, less its suffix, that a single file stands for whatever its name. Empty if it keeps its name."""
        return ""

    def suite(self) -> Suite | None:
        """The visible tests, if an instructor's own test suite does the grading."""
        return None

    def given_files(self) -> list[str]:
        return list(self.given) if isinstance(self.given, dict) else []

    def given_sources(self, suffixes: tuple[str, ...]) -> list[str]:
        """The text of the given files in one language."""
        helpers = self.helper_files()
        return [helpers[name].decode() for name in self.given_files() if name.endswith(suffixes)]
