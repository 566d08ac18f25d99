"""The YAML keys and types of value that several kinds share."""

from typing import Annotated, Literal

from msgspec import Meta

from grader import Assignment, Kind, Limits, Section
from grader.i18n import Text
from grader.model.schema import FileName, Files, ForbidRules, Name, Points, Seconds

Efficient = Annotated[bool, Meta(description="Allow only 20 times the reference's steps.")]
Tolerance = Annotated[float | str, Meta(description="How far floats may differ, relatively or absolutely: 1e-9.")]
Writes = Annotated[tuple[FileName, ...], Meta(description="Files that must be written as the reference writes them.")]


class Generate(Section, frozen=True, kw_only=True):
    seed: Annotated[int, Meta(description="The same seed gives the same cases everywhere.")]
    count: Annotated[int, Meta(ge=1, le=Kind.most_cases, description="How many cases to make.")] = 1
    values: Annotated[
        dict[Name, str | int | float], Meta(description="Named recipes, drawn in order, such as n: int(0, 12).")
    ] = {}


class CaseEntry(Section, frozen=True, kw_only=True):
    name: Annotated[str, Meta(max_length=80, description="Default: made from the input.")] = ""
    title: Annotated[Text, Meta(description="What the feedback page shows in place of the name.")] = ""
    hidden: Annotated[bool, Meta(description="Students see only whether it passes.")] = False
    generate: Annotated[Generate | None, Meta(description="Make seeded random cases from this one.")] = None
    efficient: Efficient | None = None
    weight: Annotated[Points, Meta(description="Its share of the points, beside the other cases' weights.")] = 1
    files: Annotated[Files, Meta(description="Data for this case alone: paths, or name: text.")] = ()
    writes: Writes | None = None
    tolerance: Tolerance | None = None
    draws: Annotated[
        tuple[Annotated[float, Meta(ge=0, lt=1)], ...],
        Meta(description="The first random draws, as fractions: with 0.415, randint(1, 100) is 42."),
    ] = ()


class PatientLimits(Limits, frozen=True, kw_only=True):
    seconds: Seconds = 10


class RuledAssignment(Assignment, frozen=True, kw_only=True):
    points: Annotated[Points, Meta(description="Full marks, shared among the cases.")] = 100
    recursion: Annotated[bool, Meta(description="Require recursion, for 15% of the points.")] = False
    efficient: Efficient = False
    forbid: ForbidRules = ()
    limits: PatientLimits = PatientLimits()


class CaseAssignment(RuledAssignment, frozen=True, kw_only=True):
    writes: Writes = ()
    tolerance: Tolerance = 0.0
    drawing_ignores: Annotated[
        tuple[Literal["colour", "width", "position"], ...], Meta(description="What is free in a turtle's drawing.")
    ] = ()
    cases: tuple[CaseEntry, ...]
