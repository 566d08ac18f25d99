"""What a page says about one piece of work, as plain data that is stored and drawn later.

A stored record must open in every later release. Add fields with defaults; never rename one or change its meaning.
Text is stored as it is shown: clipped, and without control characters. It is escaped when it is drawn, except in the
fields that say they are HTML. Those come from a kind's template, which needs the assignment and the run.
"""

from typing import Any, Literal

from msgspec import Struct

from grader.model.verdicts import Criterion


class _Record(Struct, frozen=True, omit_defaults=True, gc=False):
    pass


class SourceFile(_Record, frozen=True):
    path: str
    text: str
    cut: bool = False
    """Some of the text was left out, to keep the page small."""
    offset: int = 0
    """What a step of a replay adds to the number of a line in this file. It is 0 for the main file."""
    blamed: tuple[int, ...] = ()
    skipped: int = 0
    """So many lines at its start were emptied, and are not drawn."""


class ShownFinding(_Record, frozen=True):
    code: str
    message: str
    title: str = ""
    file: str = ""
    line: int | None = None
    traceback: str = ""
    description: str = ""
    """The case that shows the mistake, from a kind that has no template."""
    drawing: str = ""
    """HTML: the same, from a kind that has one."""
    idea: str = ""
    next_step: str = ""
    hint: str = ""
    change: tuple[tuple[str, str], ...] = ()
    """The lines of the fix, each after its mark: `-`, `+` or a space."""
    changed_file: str = ""
    symptoms: str = ""


class ShownTopic(_Record, frozen=True):
    title: str
    findings: tuple[ShownFinding, ...]


class ShownCase(_Record, frozen=True):
    name: str
    passed: bool
    question: str = ""
    hidden: bool = False
    drawing: str = ""
    """HTML. Without it, the page gives only the case's name and whether it passed."""
    faults: tuple[str, ...] = ()
    output: str = ""


class Steps(_Record, frozen=True):
    """What replay.js plays. Steps are counted from 1."""

    steps: list[list[Any]]
    """Each has what happens, its line, its text, the element of the board, and for a call the function's file."""
    cut: bool = False
    wrong: int | None = None
    wrong_call: int | None = None
    last_stack: list[str] | None = None
    expected: dict[int, str] = {}
    right_calls: list[int] = []
    lines: list[list[Any]] = []
    """The run line by line. Where there are none, or at a gap in them, `steps` are played.

    Each has what happens, the line that ran, the next line, the end of the loop that this one heads, how many of
    `steps` are done, the depth, the stack (0 if it is unchanged), the rows that changed with their ids first, the
    text that was printed, and the value that is returned.
    """
    unfinished: bool = False
    """The run goes on after the last of `lines`."""
    wrong_line: int | None = None
    """One of `lines`. It comes before `wrong`."""
    evidence: str = ""
    top_level: str = ""
    """The title of the variables outside any call, if the language has one of its own."""
    drawn: list[int] = []
    """For each of `steps`, how many marks a turtle has made. One of `lines` has that count last, unless it is 0."""


class Replay(_Record, frozen=True):
    case: str
    calls: int
    depth: int
    run: Steps
    question: str = ""
    board: str = ""
    """HTML."""
    command: str = ""


class Feedback(_Record, frozen=True, kw_only=True):
    """One reader's view of one result. A student's holds nothing that the student may not see."""

    format: Literal[1]
    language: str
    """The language that its texts are in."""
    title: str
    graded: bool = True
    reason: str = ""
    """Why it was not graded. Such a record has only files besides."""
    statement: str = ""
    task: str = ""
    """HTML: the statement. It may hold pictures, so it is added when the page is drawn, and never stored."""
    file_name: str = ""
    score: float = 0
    max_score: float = 0
    criteria: tuple[Criterion, ...] = ()
    only_bonus_fails: bool = False
    topics: tuple[ShownTopic, ...] = ()
    remarks: tuple[ShownFinding, ...] = ()
    notes: tuple[str, ...] = ()
    cases: tuple[ShownCase, ...] = ()
    withheld: int = 0
    replays: tuple[Replay, ...] = ()
    files: tuple[SourceFile, ...] = ()
    unlisted: tuple[str, ...] = ()
    """The files for which the page has no room."""
    syntax: str = ""
    """As in Language."""
    style: str = ""
    """The kind's CSS."""
    legend: str = ""
    """HTML: the key to the kind's drawings."""
    protections: dict[str, bool] = {}
    for_staff: bool = False

    @property
    def passed(self) -> bool:
        return self.only_bonus_fails or not self.topics
