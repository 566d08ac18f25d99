"""Converts a student's values to the shapes of the reference's, where the two languages differ only in idiom.

Java has no tuples and no generators, and writes `firstName` for `_first_name`. The items, their order and their number
are never changed.
"""

from collections import deque
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from grader import IteratorItems, Record, Run, Stop, nested_values

SEQUENCES = (list, tuple, deque)
CONTAINERS = (*SEQUENCES, set, frozenset, dict)
UNKNOWN = object()


def aligned(run: Run, expected: Run) -> Run:
    """The run with its values in the shapes that the reference's run has."""
    if run is expected or not (run.foreign_idiom or expected.foreign_idiom):
        return run
    return run.cached("aligned", lambda: _aligned(run, expected))


def _aligned(run: Run, expected: Run) -> Run:
    converter = _Converter(
        [expected.value, expected.args, expected.args_before, *(outcome.value for outcome in expected.outcomes)]
    )
    steps = [
        replace(
            student, value=converter.convert(student.value, reference.value), stop=_stop(student.stop, reference.stop)
        )
        for student, reference in zip(run.outcomes, expected.outcomes, strict=False)
    ]
    return replace(
        run,
        stop=_stop(run.stop, expected.stop),
        value=converter.convert(run.value, expected.value),
        args=converter.convert(run.args, expected.args),
        globals=converter.convert(run.globals, expected.globals),
        outcomes=(*steps, *run.outcomes[len(steps) :]),
    )


def _stop(student: Stop | None, reference: Stop | None) -> Stop | None:
    """Lets a Java exception match the Python one that it stands for.

    A Java exception lists its Python counterparts among its names, after the classes that it extends.
    """
    if student and reference and student.error.endswith("Error") and student.error in reference.names:
        return replace(student, names=(*student.names, reference.error))
    return student


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _is_nothing(value: Any) -> bool:
    """Whether it is None or `()`, with which some courses end a linked list."""
    return value is None or (type(value) is tuple and not value)


class _Converter:
    """Converts values to look like their models. A model is the reference's value in the same place."""

    def __init__(self, expected: list[Any]) -> None:
        self._names: dict[tuple[str, str], str] = {}
        self._models: dict[tuple[str, str], list[Any]] = {}
        """For each class and attribute, the values that the reference's objects have there, one of each type."""
        self._copies: dict[Record, Record] = {}
        self._unfilled: list[Record] = []
        for record in dict.fromkeys(part for part in nested_values(expected) if isinstance(part, Record)):
            for name, value in record.attributes.items():
                self._names[record.class_name, _plain(name)] = name
                self._models.setdefault((record.class_name, name), []).append(value)
        for models in self._models.values():
            models[:] = {type(model): model for model in sorted(models, key=bool)}.values()

    def convert(self, value: Any, model: Any) -> Any:
        """Gives a value the shape of the model.

        Objects are filled in by a loop, since a chain of them can be far longer than Python's stack allows.
        """
        converted = self._converted(value, model)
        while self._unfilled:
            original = self._unfilled.pop()
            for student, part in original.attributes.items():
                name = self._names.get((original.class_name, _plain(student)), student)
                name = student if name in original.attributes else name
                models = self._models.get((original.class_name, name), [])
                self._copies[original].attributes[name] = self._converted(part, _matching_model(part, models))
        return converted

    def _converted(self, value: Any, model: Any) -> Any:
        if _is_nothing(value) and _is_nothing(model):
            return model
        if isinstance(value, Record):
            # An object such as a Java Pair stands for a tuple of the same length.
            if type(model) is tuple and model and len(model) == len(value.attributes):
                return self._converted(list(value.attributes.values()), model)
            return self._copy(value)
        if isinstance(model, dict) and isinstance(value, list) and value and all(map(_is_pair, value)):
            # A Java map whose keys are lists arrives as a list of pairs.
            with suppress(TypeError):
                keyed = {_frozen(key): item for key, item in value if isinstance(key, list)}
                value = keyed if len(keyed) == len(value) else value
        if isinstance(value, dict):
            models = model if isinstance(model, dict) else {}
            return {
                self._converted(key, UNKNOWN): self._converted(item, models.get(key, UNKNOWN))
                for key, item in value.items()
            }
        return self._collection(value, model) if isinstance(value, CONTAINERS) else value

    def _collection(self, value: Any, model: Any) -> Any:
        models = list(model) if isinstance(model, CONTAINERS) else []
        usual = list({type(model): model for model in sorted(models, key=bool)}.values())
        items = [
            self._converted(item, _matching_model(item, models[index : index + 1] + usual))
            for index, item in enumerate(value)
        ]
        if isinstance(value, IteratorItems) and value.cut:
            cut = IteratorItems(items)
            cut.cut = True
            return cut
        if isinstance(value, SEQUENCES) and isinstance(model, SEQUENCES):
            return type(model)(items)
        if isinstance(model, set | frozenset) and any(isinstance(item, tuple) for item in items):
            # A Java set of lists arrives as a list.
            with suppress(TypeError):
                return set(items) if len(set(items)) == len(items) else items
        return type(value)(items)

    def _copy(self, record: Record) -> Record:
        if record not in self._copies:
            copy = self._copies[record] = Record(record.class_name, {})
            if record.constructor:
                names = [
                    self._names.get((record.class_name, _plain(parameter)), parameter)
                    for parameter in record.constructor[0]
                ]
                copy.constructor = [name.lstrip("_") for name in names], record.constructor[1]
            self._unfilled.append(record)
        return self._copies[record]


def _matching_model(value: Any, models: list[Any]) -> Any:
    """The first of the models that could be the same value in another language."""
    if value is None:
        return None if any(model is None for model in models) else next(filter(_is_nothing, models), UNKNOWN)
    fitting = (model for model in models if isinstance(model, CONTAINERS) or (model is None and _is_nothing(value)))
    return next(fitting, UNKNOWN) if isinstance(value, (*CONTAINERS, Record)) else UNKNOWN


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
