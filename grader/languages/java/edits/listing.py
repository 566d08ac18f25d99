"""Java's edits and mutants: the shared rules, and its own."""

from collections.abc import Collection, Iterable

from grader import Edit, FunctionOutline
from grader.languages.common import listing
from grader.languages.common.rules import Rules
from grader.languages.java.edits import classes, types
from grader.languages.java.edits.view import read

RULES = Rules(listing.SHARED, classes.RULES, types.RULES)


def edits(source: str, reference: str = "", lines: Collection[int] | None = None) -> Iterable[Edit]:
    file = read(source)
    return listing.edits(file, read(reference) if reference else None, lines, RULES) if file else ()


def mutants(source: str) -> list[str]:
    return listing.mutants(file) if (file := read(source)) else []


def outline(source: str) -> list[FunctionOutline]:
    return listing.outline(file) if (file := read(source)) else []
