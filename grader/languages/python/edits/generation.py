"""Python's edits and mutants: the shared rules, and its own."""

import re
from collections.abc import Collection, Iterable

from grader import Edit, FunctionOutline
from grader.languages.common import generation
from grader.languages.common.rules import Rules
from grader.languages.common.typos import typo_edits
from grader.languages.python.edits import classes, expressions, habits, statements
from grader.languages.python.edits.view import PYTHON, read
from grader.languages.python.parsing import compiles, error_line

RULES = Rules(generation.SHARED, statements.RULES, expressions.RULES, habits.RULES, classes.RULES)


def edits(source: str, reference: str = "", lines: Collection[int] | None = None) -> Iterable[Edit]:
    # `return` outside a function is such an error, though it parses.
    typos, file = typo_edits(source, PYTHON, error_line), read(source)
    return typos or (generation.edits(file, read(reference) if reference else None, lines, RULES) if file else ())


def mutants(source: str) -> Iterable[str]:
    file = read(re.sub(r"\r\n?", "\n", source))
    # Compiling finds errors that parsing alone does not, such as a `nonlocal` name that is never bound.
    return filter(compiles, generation.mutants(file)) if file else ()


def outline(source: str) -> list[FunctionOutline]:
    return generation.outline(file) if (file := read(source)) else []
