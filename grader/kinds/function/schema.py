"""The keys of a function assignment."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta

from grader import Signature
from grader.kinds.acceptance import Accept
from grader.kinds.grid.schema import GridKeys
from grader.kinds.schema import CaseAssignment, CaseEntry
from grader.model.schema import Name

Aspect = Literal["result", "arguments", "globals", "printed", "figure"]
Compare = Annotated[tuple[Aspect, ...], Meta(min_length=1, description="What must match the reference after a call.")]
Ordering = Annotated[
    Literal["exact", "any", "any-nested"],
    Meta(description="any: the items may come in any order. any-nested: so may the items inside them."),
]
MemberName = Annotated[str, Meta(pattern=r"^[^\W\d]\w*(\.[^\W\d]\w*)?$")]
Globals = Annotated[dict[Name, Any], Meta(description="Global variables to set, in place of the student's own.")]
CALL_OR_SESSION = {"oneOf": [{"required": ["call"]}, {"required": ["session"]}]}


class FunctionCase(CaseEntry, frozen=True, kw_only=True):
    call: Annotated[str, Meta(description="Any Python expression, such as gcd(12, 18).")] = ""
    session: Annotated[str, Meta(description="Steps in doctest's form, in place of `call`.")] = ""
    globals: Globals = {}
    returns: Annotated[Any, Meta(description="The expected value. Default: what the reference returns.")] = UNSET
    raises: Annotated[Name | tuple[Name, ...], Meta(description="The expected exception, or any of several.")] = ()
    prints: Annotated[str | int | None, Meta(description="The expected printed text.")] = None
    compare: Compare | None = None
    order: Ordering | None = None
    accept: Accept | None = None


class FunctionAssignment(CaseAssignment, frozen=True, kw_only=True):
    compare: Compare = ("result",)
    order: Ordering = "exact"
    accept: Accept | None = None
    globals: Globals = {}
    aliases: Annotated[dict[Name, tuple[Name, ...]], Meta(description="Other accepted names of a function.")] = {}
    types: Annotated[
        dict[MemberName, Signature],
        Meta(description="For Java: the types of each function, constructor and Class.method."),
    ] = {}
    grid: Annotated[GridKeys | None, Meta(description="Draw a grid, and diagnose a search of it.")] = None
    cases: Annotated[tuple[FunctionCase, ...], Meta(extra_json_schema={"allOf": [{"items": CALL_OR_SESSION}]})]
