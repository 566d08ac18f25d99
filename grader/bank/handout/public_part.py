"""Takes the hidden cases, and the files that only they use, out of an assignment's data."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import shared_keys, split
from grader.assignment.recording import inputs_of
from grader.assignment.validation import validate
from grader.errors import AssignmentError
from grader.i18n import _
from grader.model.verdicts import Case
from grader.trusted import blamed_on

Whole = Callable[[dict[str, Any]], dict[str, Any]]
"""Turns the keys of a question into the whole assignment that its kind reads."""


def without_hidden_cases(exercise: Exercise, data: dict[str, Any]) -> dict[str, Any]:
    """A question whose cases are all hidden is left out whole."""
    data = _without_private_files(exercise, data)
    if not exercise.questions[0].heading:
        return _public_entries(exercise, data, exercise.cases, lambda trial: trial)
    shared = shared_keys(data)

    def alone(own: dict[str, Any]) -> dict[str, Any]:
        [question] = split(shared | {"questions": [own]})
        return question.data | {"questions": data["questions"]}

    questions = [
        _public_entries(exercise, own, question.cases, alone)
        for own, question in zip(data["questions"], exercise.questions, strict=True)
        if question.public_cases
    ]
    return shared | {"questions": questions}


def _without_private_files(exercise: Exercise, data: dict[str, Any]) -> dict[str, Any]:
    if not exercise.private_files or "files" not in data:
        return data
    files = data["files"]
    names = [name for name in files if name not in exercise.private_files]
    return data | {"files": {name: files[name] for name in names} if isinstance(files, dict) else names}


def _public_entries(exercise: Exercise, data: dict[str, Any], cases: Sequence[Case], whole: Whole) -> dict[str, Any]:
    """Drops each entry that makes only hidden cases. The kind says which those are, so this works for any kind."""
    wanted = inputs_of(case for case in cases if not case.hidden)
    hidden = sum(case.hidden for case in cases)
    while hidden:
        for smaller in _smaller(data):
            trial, remaining = _opened(exercise, smaller, whole)
            left = sum(case.hidden for case in remaining)
            if left < hidden and inputs_of(case for case in remaining if not case.hidden) == wanted:
                data, hidden = trial, left
                break
        else:
            problem = _("Without the hidden cases, the public ones change. Give them separate entries and seeds.")
            raise AssignmentError(problem, "cases")
    return data


def _smaller(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    # First drop every entry with `hidden: true` at once. That is usually enough, and saves a trial for each entry.
    yield {key: _unmarked(value) for key, value in data.items()}
    yield from _less_one_entry(data)


def _unmarked(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return [item for item in value if not (isinstance(item, dict) and item.get("hidden") is True)]


def _less_one_entry(value: Any) -> Iterator[Any]:
    """Each way to remove one key or item from nested data, the outer ones first."""
    if isinstance(value, dict):
        yield from ({other: item for other, item in value.items() if other != key} for key in value)
        for key, item in value.items():
            yield from (value | {key: less} for less in _less_one_entry(item))
    elif isinstance(value, list):
        yield from (value[:index] + value[index + 1 :] for index in range(len(value)))
        for index, item in enumerate(value):
            yield from ([*value[:index], less, *value[index + 1 :]] for less in _less_one_entry(item))


def _opened(exercise: Exercise, data: dict[str, Any], whole: Whole) -> tuple[dict[str, Any], Sequence[Case]]:
    """The data and its cases; none if it is no assignment. A setting that no case needs any more is dropped."""
    try:
        with blamed_on(f"The kind {exercise.kind.name}"):
            assignment = validate(whole(data), exercise.kind.schema)
            if assignment.given:  # cases may name its classes
                assignment = replace(assignment, given=exercise.assignment.given, files=exercise.assignment.files)
            return data, exercise.kind.cases(assignment)
    except AssignmentError as error:
        match error.key:
            case (str(section), name) if isinstance(data.get(section), dict) and name in data[section]:
                rest = {key: value for key, value in data[section].items() if key != name}
                return _opened(exercise, data | {section: rest}, whole)
        return data, ()
