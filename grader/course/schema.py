"""The keys of a course file."""

import json
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from grader.model.schema import Points, Section

SCHEMA_FILE = "course.schema.json"

Days = Annotated[int, Meta(ge=0, le=1000)]
PERCENTAGE = r"^([0-9]+(?:\.[0-9]+)?) ?%$"
OR_PERCENTAGE = Meta(extra_json_schema={"pattern": PERCENTAGE})
Percent = Annotated[float, Meta(ge=0, le=100), OR_PERCENTAGE]
Weight = Annotated[
    float, Meta(ge=0, le=10_000, description="Its share, beside the weights of the others."), OR_PERCENTAGE
]


class Late(Section, frozen=True, kw_only=True):
    percent_per_day: Annotated[Percent, Meta(description="The share of the maximum that each started day costs.")] = 0
    days: Annotated[Days | None, Meta(description="Work later than this does not count. Default: no limit.")] = None


class Staff(Section, frozen=True, kw_only=True):
    id: Annotated[str | int, Meta(description="A login, an email address or a number.")]
    name: str = ""
    role: Annotated[
        Literal["instructor", "assistant"], Meta(description="An assistant marks, and cannot change the course.")
    ] = "instructor"
    sections: Annotated[
        tuple[str | int, ...], Meta(min_length=1, description="The sections that an assistant sees. Default: all.")
    ] = ()


class Category(Section, frozen=True, kw_only=True):
    weight: Weight
    drop_lowest: Annotated[int, Meta(ge=0, description="How many of its scores each student may leave out.")] = 0
    scores: Annotated[str, Meta(description="In place of assignments: a table with a row for each student.")] = ""
    out_of: Annotated[
        Points | Annotated[dict[str, Points], Meta(min_length=1, max_length=200)],
        Meta(description="The maximum of that table's column `score`, or of each of several columns, by heading."),
    ] = 100

    @property
    def maxima(self) -> dict[str, float]:
        """Returns the maximum of each column in the table of scores."""
        return self.out_of if isinstance(self.out_of, dict) else {"score": self.out_of}


class AssignmentEntry(Section, frozen=True, kw_only=True):
    assignment: Annotated[str, Meta(min_length=1, description="An ID, or a YAML file relative to this file.")]
    due: Annotated[str, Meta(description="Such as 2027-03-01 23:59, in the course's time zone.")]
    opens: Annotated[str, Meta(description="Students get nothing of it before this time. Default: it is open.")] = ""
    category: Annotated[str, Meta(description="One of the course's `categories`.")] = ""
    weight: Weight = 1
    teams: Annotated[str, Meta(description="A table with the columns student and team.")] = ""
    keep: Annotated[Literal["last", "best"], Meta(description="Which attempt counts.")] = "last"
    attempts: Annotated[int, Meta(ge=1, le=10_000, description="Default: no limit.")] | None = None
    show_hidden: Annotated[
        Literal["now", "after-due", "on-release"], Meta(description="When a student learns which hidden cases passed.")
    ] = "now"
    released: Annotated[bool, Meta(description="Show the results of the hidden cases from now on.")] = False
    late: Annotated[Late | None, Meta(description="Replaces the course's late rule.")] = None
    never_drop: Annotated[bool, Meta(description="`drop_lowest` passes over it.")] = False
    canvas: Annotated[str, Meta(description='Its column in Canvas, such as "Lab 3 (60412)".')] = ""
    points: Annotated[Points | None, Meta(description="What full marks are worth in Canvas or Moodle.")] = None


class Settings(Section, frozen=True, kw_only=True):
    format: Literal[1]
    title: str
    timezone: Annotated[str, Meta(description="An IANA name, such as Asia/Seoul.")]
    roster: Annotated[str, Meta(description="The class list, as CSV or .xlsx, relative to this file.")]
    extensions: Annotated[str, Meta(description="A table with the columns student, assignment and due.")] = ""
    late: Annotated[Late, Meta(description="Default: late work does not count.")] = Late(days=0)
    grace_days: Annotated[Days, Meta(description="Late days in the term that cost a student nothing.")] = 0
    grace_minutes: Annotated[int, Meta(ge=0, lt=24 * 60, description="Work this little late is on time.")] = 0
    drop_lowest: Annotated[int, Meta(ge=0, description="How many scores each student's total leaves out.")] = 0
    categories: Annotated[dict[str, Category], Meta(max_length=50, description="The parts of the total.")] = {}
    letters: Annotated[dict[str, Percent], Meta(max_length=101, description="Each letter's least total.")] = {}
    staff: tuple[str | int | Staff, ...] = ()
    database: Annotated[str, Meta(description="A postgresql:// URL. Default: a SQLite file beside this file.")] = ""
    url: Annotated[
        str,
        Meta(pattern=r"^(https?://[\w.:\[\]-]+(/[\w./~-]*)?)?$", description="Where students reach `grade serve`."),
    ] = ""
    assignments: Annotated[tuple[AssignmentEntry, ...], Meta(min_length=1, max_length=200)]


def schema_text() -> str:
    """Returns the JSON Schema in draft 7, which editors support best."""
    (reference,), definitions = msgspec.json.schema_components([Settings], ref_template="#/definitions/{name}")
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A course for grade",
        "allOf": [reference],
        "definitions": definitions,
    }
    return json.dumps(json.loads(msgspec.json.encode(schema), object_hook=_with_percentages), indent=2) + "\n"


def _with_percentages(part: dict[str, object]) -> dict[str, object]:
    """msgspec sees only the number that `25%` is turned into, but an editor sees the text."""
    return part | {"type": ["number", "string"]} if part.get("pattern") == PERCENTAGE else part
