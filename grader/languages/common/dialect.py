"""What the edit rules must know of a language: its abilities and spellings, as data."""

import re
from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Literal

from msgspec import Struct

Shape = Literal["", "integer", "real", "character", "truth", "text", "collection", "object"]
"""A rough type. It is empty if the source does not show it."""
NUMBERS = ("integer", "real")
SEQUENCES = ("text", "collection")
SHAPES: dict[Shape, str] = {
    "integer": r"((un)?signed|short|long|int|byte|size_t|Integer|Long| )+",
    "real": r"(long )?double|float|Double|Float",
    "character": r"((un)?signed )?char|Character",
    "truth": r"bool|boolean|Boolean",
    "text": r"str|String|char(\*|\[\])",
    "collection": r"list|.*\[\]|[\w.]*(List|Set|Map|Deque|Queue|Stack)(<.*)?",
    "object": r"(?!void$).+",
}


@cache
def shape_of(type_name: str) -> Shape:
    return next((shape for shape, pattern in SHAPES.items() if re.fullmatch(pattern, type_name)), "")


class Dialect(Struct, frozen=True, kw_only=True):
    """A language's abilities and spellings.

    The defaults are those of C. A table of patterns is keyed by regular expressions for types.
    """

    typed: bool = True
    """Variables declare their types. Compiling is then costly, so only edits that fit the types are made."""
    braces: bool = True
    """Blocks have braces, and statements end with a semicolon."""
    comment: str = r"//.*|/\*[\s\S]*?\*/"
    and_: str = "&&"
    or_: str = "||"
    not_: str = "!"
    true: str = "1"
    false: str = "0"
    null: str = "NULL"
    else_if: str = "else if"
    raise_: str = ""
    branch: str = "if ({test})\n    {body}"
    is_empty: str = "{size} == 0"
    steps: tuple[str, str] = ("{}++", "{}--")
    divide: str = "/"
    """Of integers."""
    real: str = "(double) {}"
    """Makes a division keep its fraction. Empty if it always does."""
    maths: Mapping[str, str] = MappingProxyType({"abs": "abs"})
    """How `abs`, `min` and `max` are written, if the language has them."""
    operators: Mapping[str, str] = {}
    """Adds to, or replaces, the shared table of the operators that a student may have meant."""
    confused: tuple[str, ...] = ()
    """Groups of functions that are easily mistaken for one another, such as "min max"."""
    results: Mapping[str, str] = {}
    """The types that the library's common functions return."""
    arguments: Mapping[str, str] = {}
    """The types that they take, where variables declare none."""
    sizes: Mapping[str, str] = {}
    """Patterns for the length of a value, such as "{}.length"."""
    copies: Mapping[str, str] = {}
    """Patterns for a copy of a value."""
    undo: Mapping[str, tuple[str, ...]] = {}
    """For a method that adds to a collection, the calls that take it back, with {owner} and {item}."""
    answers: tuple[str, ...] = ()
    """Further values that a function of no known type may return."""
    keywords: tuple[str, ...] = ("if", "else", "for", "while", "return", "break", "continue", "int", "void", "double")
    """Those that a misspelt word may stand for."""
    foreign: Mapping[str, str] = MappingProxyType(
        {"elif": "else if", "elseif": "else if", "and": "&&", "or": "||", "not": "!"}
    )
    """Words of other languages, each with this one's."""
    prints: tuple[str, ...] = ("printf", "puts")
    reads_input: str = r"\b(scanf|getchar|fgets|gets|getline|fopen)\b|\bargv *\["
    """Matches a file whose `main`, or top level, is part of the answer and not just a trial of its functions."""

    def statement(self, code: str) -> str:
        return code.rstrip() + ";" * self.braces

    def when(self, test: str, code: str) -> str:
        return self.branch.format(test=test, body=self.statement(code))


def by_name(types: Mapping[str, str]) -> dict[str, str]:
    """Turns `{"int": "len abs"}` into the type of each name."""
    return {name: kind for kind, names in types.items() for name in names.split()}


def spelt(patterns: Mapping[str, str], type_name: str, code: str) -> str:
    """The code in the first pattern that suits its type, or "" if there is none."""
    return next((form.format(code) for types, form in patterns.items() if re.fullmatch(types, type_name)), "")
