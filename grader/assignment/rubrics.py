"""Checks the items of `by_hand`."""

from typing import Any

from grader.assignment.validation import validate
from grader.errors import AssignmentError
from grader.i18n import _
from grader.model.schema import Points, Rubric


def check_rubrics(by_hand: Any) -> None:
    """Validates each item alone, since msgspec does not say under which name it found a mistake."""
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
