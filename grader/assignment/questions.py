"""Splits an assignment's data into its questions.

Each question is the top-level keys with its own laid over them, so a kind sees an ordinary assignment.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

from msgspec import Meta, Struct

from grader.assignment.validation import validate
from grader.errors import AssignmentError, Key
from grader.i18n import Text, _, localised
from grader.model.schema import Assignment, CheckUse, Points, Rubric
from grader.model.verdicts import Case
from grader.plugins.parts import Check

FILE_KEYS = (
    "format",
    "kind",
    "reference",
    "work",
    "main",
    "stub",
    "plugins",
    "files",
    "given",
    "imports",
    "hints",
    "by_hand",
    "module",
    "classpath",
    "questions",
)
"""These keys hold for the whole file, so a question cannot set them."""
ADDED_KEYS = ("forbid", "checks")
"""A question's list adds to the assignment's, instead of replacing it."""
CHECK_SHARE = 0.1
"""The share of a question's points that a check gets if it states none."""
MOST_QUESTIONS = 50


class Heading(Struct, frozen=True):
    """The keys that only a question has."""

    name: Annotated[str, Meta(pattern=r"^\w[\w. ()-]{0,59}$", description="Names it in reports, and for -q.")]
    points: Annotated[Points, Meta(description="Its full marks, with its rules and checks.")] = 10
    title: Text = ""
    statement: Text = ""
    bonus: Annotated[bool, Meta(description="Its points add to the score, and not to the maximum.")] = False

    @property
    def shown_title(self) -> str:
        title = localised(self.title) or self.name
        return _("{title} (bonus)").format(title=title) if self.bonus else title


class Question(Struct, frozen=True):
    heading: Heading | None
    """None for the one question of an assignment that has no `questions`."""
    assignment: Assignment
    cases: tuple[Case, ...]
    checks: tuple[tuple[CheckUse, Check, Any], ...]
    """Each check with its options. Those named under `checks` come before the kind's own."""

    @property
    def name(self) -> str:
        return self.heading.name if self.heading else ""

    @property
    def public_cases(self) -> tuple[Case, ...]:
        return tuple(case for case in self.cases if not case.hidden)

    @property
    def graded_names(self) -> set[str]:
        """The names that its cases take from the work."""
        return {name for case in self.cases for name in (*case.call.function, *case.call.needs)}


class RawQuestion(Struct, frozen=True):
    """A question before its kind has read it."""

    data: dict[str, Any]
    heading: Heading | None = None
    position: int = 0
    inherited: frozenset[str] = frozenset()
    """The keys that it takes from the top of the file."""

    def place(self, key: Key) -> Key:
        """Where one of its keys stands in the whole file."""
        if not self.heading or (key and key[0] in self.inherited):
            return key
        return ("questions", self.position, *key)

    def validated(self, schema: type[Assignment]) -> Assignment:
        with self.placed():
            _check_rubrics(self.data.get("by_hand"))
            assignment: Assignment = validate(self.data, schema)
        return assignment

    @contextmanager
    def placed(self) -> Iterator[None]:
        """Makes the key of an AssignmentError start from the top of the file."""
        try:
            yield
        except AssignmentError as error:
            error.key = self.place(error.key)
            raise


def question_of(questions: Sequence[Question], case: Case) -> Question:
    """A case that names no question belongs to the first."""
    return next((question for question in questions if question.name == case.question), questions[0])


def split(data: dict[str, Any], checks: Mapping[str, Check] = {}) -> list[RawQuestion]:
    data = _with_advisory_points(data, {name for name, check in checks.items() if check.advisory})
    if "questions" not in data:
        return [RawQuestion(data)]
    questions = validate(data["questions"], tuple[dict[str, Any], ...], "questions")
    if not 1 <= len(questions) <= MOST_QUESTIONS:
        raise AssignmentError(_("There must be 1 to {most} questions.").format(most=MOST_QUESTIONS), "questions")
    if "cases" in data:
        raise AssignmentError(_("With `questions`, each case belongs under its question. Move these there."), "cases")
    shared = shared_keys(data)
    raw = [_raw_question(shared, own, position) for position, own in enumerate(questions)]
    headings = [question.heading for question in raw if question.heading]
    for position, heading in enumerate(headings):
        if any(heading.name.lower() == other.name.lower() for other in headings[:position]):
            problem = _("Two questions are named `{name}`. Rename one.").format(name=heading.name)
            raise AssignmentError(problem, "questions", position, "name")
    total = round(sum(heading.points for heading in headings if not heading.bonus), 2)
    if "points" not in shared and data.get("points", total) != total:
        problem = _("The questions add up to {total} points. Remove `points` here, or change theirs.")
        raise AssignmentError(problem.format(total=f"{total:g}"), "points")
    return raw


def _with_advisory_points(part: Any, advisory: set[str]) -> Any:
    """Gives 0 points to each use of an advisory check that states none. The data has not been validated yet."""
    if not isinstance(part, dict):
        return part
    changes = {}
    if isinstance(uses := part.get("checks"), list):
        changes["checks"] = [
            {"points": 0} | use if isinstance(use, dict) and str(use.get("name")) in advisory else use for use in uses
        ]
    if isinstance(questions := part.get("questions"), list):
        changes["questions"] = [_with_advisory_points(question, advisory) for question in questions]
    return part | changes


def shared_keys(data: dict[str, Any]) -> dict[str, Any]:
    """The keys that every question inherits. `points` is one only as a mapping: as a number, it is their total."""
    return {key: value for key, value in data.items() if key != "points" or isinstance(value, dict)}


def _raw_question(shared: dict[str, Any], own: dict[str, Any], position: int) -> RawQuestion:
    at = ("questions", position)
    for key in own:
        if key in FILE_KEYS:
            problem = _("`{key}` holds for the whole assignment. Move it out of the question.")
            raise AssignmentError(problem.format(key=key), *at, key)
    if type(own.get("name")) in (int, float):  # as in `name: 1`
        own = own | {"name": str(own["name"])}
    heading = validate(own, Heading, *at)
    rules = {key: value for key, value in own.items() if key not in Heading.__struct_fields__}
    data = shared | {key: _laid_over(key, shared.get(key), value) for key, value in rules.items()}
    question = RawQuestion(data, heading, position, frozenset(shared.keys() - rules.keys()))
    if isinstance(data.get("checks"), list):
        share = {"points": heading.points * CHECK_SHARE}
        data["checks"] = [share | check if isinstance(check, dict) else check for check in data["checks"]]
        with question.placed():
            if sum(use.points for use in validate(data["checks"], list[CheckUse], "checks")) >= heading.points:
                problem = _("The checks take all {points} points of `{name}`. Give them fewer, or the question more.")
                raise AssignmentError(problem.format(points=f"{heading.points:g}", name=heading.name), "checks")
    return question


def _laid_over(key: str, shared: Any, own: Any) -> Any:
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | own
    if key in ADDED_KEYS and own and isinstance(shared, list) and isinstance(own, list):
        return own + shared
    return own


def _check_rubrics(by_hand: Any) -> None:
    """Validates each item of `by_hand` alone, since msgspec does not say under which name it found a mistake."""
    names: set[str] = set()
    for name, data in by_hand.items() if isinstance(by_hand, dict) else ():
        at = ("by_hand", str(name))
        _require_new(str(name), names, *at)
        item = validate(data, Rubric if isinstance(data, dict) else Points, *at)
        texts: set[str] = set()
        for index, level in enumerate(item.levels if isinstance(item, Rubric) else ()):
            _require_new(level.text, texts, *at, "levels", index)
            if level.points > item.points:
                problem = _("This level has more points than `{name}` is worth. Give it at most {most}.")
                raise AssignmentError(problem.format(name=name, most=f"{item.points:g}"), *at, "levels", index)


def _require_new(text: str, seen: set[str], *at: str | int) -> None:
    plain = " ".join(text.casefold().split())
    if plain in seen:
        raise AssignmentError(_("`{text}` is there twice. Change one of the two.").format(text=text), *at)
    seen.add(plain)
