"""Java's edits and mutants: the shared rules, and its own."""

from collections.abc import Collection, Iterable

from grader import Edit, FunctionOutline
from grader.languages.common import curly, generation
from grader.languages.common.rules import Rules
from grader.languages.common.typos import typo_edits
from grader.languages.java.edits import classes, errors, types
from grader.languages.java.edits.view import JAVA, read
from grader.languages.java.syntax import parse

RULES = Rules(generation.SHARED, classes.RULES, errors.RULES, types.RULES)


def edits(source: str, reference: str = "", lines: Collection[int] | None = None) -> Iterable[Edit]:
    if file := read(source):
        return generation.edits(file, read(reference) if reference else None, lines, RULES)
    return typo_edits(source, JAVA, lambda code: curly.error_line(parse(code.encode())))


def mutants(source: str) -> list[str]:
    return generation.mutants(file) if (file := read(source)) else []


def outline(source: str) -> list[FunctionOutline]:
    return generation.outline(file) if (file := read(source)) else []
