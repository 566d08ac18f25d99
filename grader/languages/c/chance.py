"""Joins `rand` to the stream of fractions that stands behind the random numbers of every language."""

import random
import re
from array import array
from functools import cache

from grader import Call
from grader.languages.c.toolchain import RUNTIME

FRACTIONS = 100_000
HEADER = b"int grade_below(int drawn, long count);\n"


def is_used(text: str) -> bool:
    return bool(re.search(r"\bs?rand\s*\(", text))


def with_ranges(source: str) -> str:
    """`rand() % n` becomes a draw from a range, since a remainder would not follow the fraction."""
    if not is_used(source):
        return source
    from grader.languages.c.syntax import parse
    from grader.languages.common.parsing import Edits, field, text, walk

    unit = parse(source)
    edits = Edits(unit.source)
    for node in walk(unit.root) if "rand" not in unit.functions else ():
        sign = field(node, "operator")
        if sign.type == "%" and re.fullmatch(r"\(*rand\s*\(\s*\)\)*", text(field(node, "left"))):
            edits.wrap(node, "grade_below(", ")")
            edits.replace(sign.start_byte, sign.end_byte, ",")
    return edits.apply()


def sources() -> dict[str, bytes]:
    return {"grade-chance.h": HEADER, "grade-chance.c": (RUNTIME / "chance.c").read_bytes()}


def draws(call: Call) -> dict[str, bytes]:
    """The file that `rand` reads."""
    return {} if call.draws is None else {"grade.draws": array("d", call.draws).tobytes() + _usual_fractions()}


@cache
def _usual_fractions() -> bytes:
    stream = random.Random(0)
    return array("d", [stream.random() for _draw in range(FRACTIONS)]).tobytes()
