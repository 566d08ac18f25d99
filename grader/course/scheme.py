"""Checks the grading scheme of a course file: its categories, drops and letters."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from grader.assignment.validation import validate
from grader.course.schema import PERCENTAGE, Category, Percent, Settings
from grader.errors import AssignmentError, Key, suggestion
from grader.i18n import _
from grader.intake import tables


def read_percentages(data: Any) -> None:
    """Turns `25%` into 25 where a syllabus would write it so. Beside such a weight, 0.75 or 1 could mean anything."""
    weights: dict[str | None, dict[Key, Any]] = defaultdict(dict)
    for name, category in _below(data, "categories").items():
        if isinstance(category, dict):
            weights[None]["categories", name, "weight"] = category.get("weight")
            _read_percentage(category, "weight")
    for index, entry in _below(data, "assignments").items():
        if isinstance(entry, dict):
            weights[str(entry.get("category", ""))]["assignments", index, "weight"] = entry.get("weight", 1)
            _read_percentage(entry, "weight")
            _read_percentage(_below(entry, "late"), "percent_per_day")
    _read_percentage(_below(data, "late"), "percent_per_day")
    for letter in _below(data, "letters"):
        _read_percentage(data["letters"], letter)
    for together in weights.values():
        bare = [key for key, weight in together.items() if weight and isinstance(weight, int | float)]
        if bare and any(re.match(PERCENTAGE, str(weight)) for weight in together.values()):
            problem = _("Other weights here have `%`, and this one has none. Write them all in one way.")
            raise AssignmentError(problem, *bare[0])


def _below(data: Any, key: str) -> dict[Any, Any]:
    """Returns what stands under a key, with a list's items by position. Nothing has been validated yet."""
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, dict) else dict(enumerate(value)) if isinstance(value, list) else {}


def _read_percentage(holder: Any, key: Any) -> None:
    if isinstance(holder, dict) and (found := re.match(PERCENTAGE, str(holder.get(key)))):
        holder[key] = float(found[1])


def validate_named(data: Any) -> None:
    """Validates each category and letter alone, since msgspec does not say under which name it found a mistake."""
    for key, record in (("categories", Category), ("letters", Percent)):
        if isinstance(data, dict) and isinstance(data.get(key), dict):
            for name, value in data[key].items():
                validate(value, record, key, name)


def own_columns(settings: Settings) -> list[str]:
    """Returns the gradebook's columns that neither an assignment nor a category may be named after."""
    return ["student", "total", *(["letter"] if settings.letters else [])]


def check_scheme(settings: Settings, assignments: Collection[str]) -> None:
    _check_categories(settings, assignments)
    _check_drops(settings)
    for name, category in settings.categories.items():
        _check_columns(name, category)
    _check_letters(settings.letters)


def _check_categories(settings: Settings, assignments: Collection[str]) -> None:
    columns = {name.casefold() for name in (*own_columns(settings), *assignments)}
    for name in settings.categories:
        if name.casefold() in columns or not name.strip():
            problem = _("The gradebook already has a column `{name}`. Give this category another name.")
            raise AssignmentError(problem.format(name=name), "categories", name)
        columns.add(name.casefold())
    if settings.categories and not any(category.weight for category in settings.categories.values()):
        raise AssignmentError(_("Give at least one category a weight above 0."), "categories")
    for index, entry in enumerate(settings.assignments):
        if entry.category and entry.category not in settings.categories:
            problem = _("`categories` has no `{name}`.").format(name=entry.category)
            example = f"categories: {{{entry.category}: {{weight: 40}}}}"
            advice = suggestion(entry.category, settings.categories) if settings.categories else example
            raise AssignmentError(f"{problem} {advice}", "assignments", index, "category")
        if entry.category and settings.categories[entry.category].scores:
            problem = _("`{name}` takes its scores from a table, so it can have no assignments. Use another category.")
            raise AssignmentError(problem.format(name=entry.category), "assignments", index, "category")
        if settings.categories and entry.weight and not entry.category:
            problem = _("This assignment needs a `category`, one of: {names}. If it does not count, write `weight: 0`.")
            raise AssignmentError(problem.format(names=", ".join(settings.categories)), "assignments", index)


def _check_drops(settings: Settings) -> None:
    """Checks `drop_lowest`. A category may have more drops than scores so far, since it grows during the term."""
    if settings.drop_lowest and settings.categories:
        problem = _("With categories, each one has its own `drop_lowest`. Move this into one of them.")
        raise AssignmentError(problem, "drop_lowest")
    if settings.drop_lowest >= len(settings.assignments):
        problem = _("`drop_lowest` must be less than the {count} assignments.")
        raise AssignmentError(problem.format(count=len(settings.assignments)), "drop_lowest")


def _check_columns(name: str, category: Category) -> None:
    headings = {"", "student"}
    for column in category.maxima:
        if tables.letters(column) in headings:
            problem = _("`{column}` cannot be told from another heading. Rename it here and in the table.")
            raise AssignmentError(problem.format(column=column), "categories", name, "out_of", column)
        headings.add(tables.letters(column))
    if category.scores and category.drop_lowest and not isinstance(category.out_of, dict):
        problem = _("`drop_lowest` would leave no score. Name each column of the table with its maximum: {example}")
        example = "out_of: {Quiz 1: 10, Quiz 2: 10, Quiz 3: 20}"
        raise AssignmentError(problem.format(example=example), "categories", name, "drop_lowest")


def _check_letters(letters: dict[str, float]) -> None:
    starting_at: dict[float, str] = {}
    for letter, least in letters.items():
        if starting_at.setdefault(least, letter) != letter:
            problem = _("`{one}` and `{other}` start at the same total. Change one of them.")
            raise AssignmentError(problem.format(one=starting_at[least], other=letter), "letters", letter)
    if letters and 0 not in starting_at:
        raise AssignmentError(_("The lowest totals have no letter. Add one that starts at 0, as in `F: 0`."), "letters")
    if 0 < max(starting_at, default=0) <= 1:
        raise AssignmentError(_("A letter's least total is out of 100. Write 90, not 0.9."), "letters")
