"""How the student's programming language writes values. Like the language of messages, it is set for a whole task."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct


class Notation(Struct, frozen=True):
    """How a language writes values in messages: `Notation("true", "false", "null", double_quotes=True)`."""

    true: str = "True"
    false: str = "False"
    none: str = "None"
    double_quotes: bool = False
    real: str = "float"
    """The usual type of a number with a fraction."""
    void: str = "None"
    """The result of a call that returns no value."""
    errors: dict[str, str] = {}
    """For an exception that a case names, the language's own that counts for it."""
    top_level: str = ""
    """The replay's title for the variables outside any call, if "Top level" does not suit. It is translated."""


PYTHON = Notation()
_current = ContextVar("notation", default=PYTHON)


def current_notation() -> Notation:
    return _current.get()


@contextmanager
def writing(notation: Notation) -> Iterator[None]:
    token = _current.set(notation)
    try:
        yield
    finally:
        _current.reset(token)


def show_constant(value: bool | None) -> str:
    notation = current_notation()
    return notation.none if value is None else notation.true if value else notation.false


def show_error(name: str) -> str:
    """The exception to ask a student for: in Java, `show_error("ValueError")` is "IllegalArgumentException"."""
    return current_notation().errors.get(name, name)
