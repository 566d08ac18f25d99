"""The keys of a program assignment."""

from typing import Annotated, Literal

from msgspec import Meta

from grader.kinds.acceptance import Accept
from grader.kinds.printed import Whitespace
from grader.kinds.schema import CaseAssignment, CaseEntry

Player = Annotated[
    str, Meta(pattern=r"^.+\.py:\w+$", description="A trusted function that types each line: player.py:halving.")
]


class ProgramCase(CaseEntry, frozen=True, kw_only=True):
    stdin: Annotated[str | int | float, Meta(description="The input. When generated, {name} is a drawn value.")] = ""
    player: Player | None = None
    stdout: Annotated[str | int | float | None, Meta(description="Default: what the reference prints.")] = None
    args: Annotated[
        str | int | float | tuple[str | int | float, ...],
        Meta(description="Command-line arguments: a list, or one line to split."),
    ] = ()
    refuses: Annotated[
        bool, Meta(description="It must end with an exit status other than 0, and may print anything.")
    ] = False


class ProgramAssignment(CaseAssignment, frozen=True, kw_only=True):
    whitespace: Annotated[
        Whitespace,
        Meta(description="trailing: ignore it at the end of lines and of the output. any: compare only the words."),
    ] = "trailing"
    ignore_case: Annotated[bool, Meta(description="Treat upper and lower case alike.")] = False
    compare: Annotated[
        tuple[Literal["printed", "figure"], ...], Meta(min_length=1, description="What must match the reference.")
    ] = ("printed",)
    piped: Annotated[
        bool, Meta(description="As in `program < in > out`: no line break is added to the input, and prompts count.")
    ] = False
    accept: Accept | None = None
    cases: tuple[ProgramCase, ...]
