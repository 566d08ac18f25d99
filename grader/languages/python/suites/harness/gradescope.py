"""Replaces gradescope-utils, whether or not it is installed.

These decorators set the same attributes as the real ones.
"""

import ast
import os
import sys
import unittest
from collections.abc import Callable, Iterable
from functools import wraps
from numbers import Real
from types import ModuleType
from typing import Any

PACKAGE = "gradescope_utils.autograder_utils"
Decorator = Callable[[Any], Any]


def _marking(attribute: str, value: object) -> Decorator:
    def mark(test: Any) -> Any:
        setattr(test, attribute, value)
        return test

    return mark


def _with_setter(keyword: str, attribute: str) -> Decorator:
    """The test gets a function under this keyword, and what it passes to that is kept on the test."""

    def decorate(test: Any) -> Any:
        @wraps(test)
        def given_setter(*args: Any, **kwargs: Any) -> Any:
            kept.clear()
            return test(*args, **kwargs, **{keyword: kept.append})

        # It is a list so that outer decorators, which copy the test's attributes, still share it.
        kept: list[Any] = []
        return _marking(attribute, kept)(given_setter)

    return decorate


def partial_credit(weight: float) -> Decorator:
    return lambda test: _marking("__weight__", weight)(_with_setter("set_score", "__scores__")(test))


def check_submitted_files(paths: Iterable[str], base: str = "") -> list[str]:
    return [path for path in paths if not os.path.isfile(path)]


MODULES: dict[str, dict[str, Any]] = {
    "gradescope_utils": {},
    PACKAGE: {},
    f"{PACKAGE}.decorators": {
        "weight": lambda val: _marking("__weight__", val),
        "visibility": lambda val: _marking("__visibility__", val),
        "number": lambda val: _marking("__number__", str(val)),
        "tags": lambda *tags: _marking("__tags__", tags),
        "hide_errors": lambda val="Test failed": _marking("__hide_errors__", val),
        "leaderboard": lambda column_name, sort_order="desc": _with_setter("set_leaderboard_value", "__entries__"),
        "partial_credit": partial_credit,
    },
    f"{PACKAGE}.files": {"check_submitted_files": check_submitted_files, "SUBMISSION_BASE": "."},
    # A test file imports this for its `__main__` block, which does not run. See `hides_by_default`.
    f"{PACKAGE}.json_test_runner": {"JSONTestRunner": unittest.TextTestRunner},
}


def install() -> None:
    for name, members in MODULES.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(members)
        parent, _, last = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], last, module)


def attribute(item: Any, name: str) -> Any:
    """What a decorator left on a test."""
    return getattr(getattr(item, "function", None), f"__{name}__", None)


def is_hidden(item: Any, by_default: bool) -> bool:
    visibility = attribute(item, "visibility") or getattr(getattr(item, "cls", None), "__visibility__", None)
    return by_default if visibility is None else visibility != "visible"


def hides_by_default(sources: Iterable[bytes]) -> bool:
    """Whether a script gives JSONTestRunner a `visibility` that hides, or that is not known until it runs."""
    trees = (ast.parse(source) for source in sources if b"JSONTestRunner" in source)
    keywords = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.keyword))
    values = (keyword.value for keyword in keywords if keyword.arg == "visibility")
    return any(not isinstance(value, ast.Constant) or value.value not in (None, "visible") for value in values)


def share(item: Any) -> float | None:
    """The part of its weight that a test gave with `set_score`. It stands even if the test then fails."""
    scores, weight = attribute(item, "scores"), attribute(item, "weight")
    return max(float(scores[-1] / weight), 0.0) if scores and weight and isinstance(scores[-1], Real) else None
