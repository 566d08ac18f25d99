"""Joins `rand` to the stream of fractions that stands behind the random numbers of every language."""

import random
import re
from array import array
from functools import cache

from grader import Call
from grader.languages.c.toolchain import RUNTIME

FRACTIONS = 100_000
HEADER = b"""int _grade_below(long drawn, long count);
#ifdef __clang__ /* whose sanitizer links in a `time` of its own */
#pragma redefine_extname time _grade_time
#endif
"""


def is_used(source: str) -> bool:
    return bool(re.search(r"\b(s?rand|s?random|arc4random\w*)\s*\(", source))


def sources() -> dict[str, bytes]:
    return {"grade-chance.h": HEADER, "grade-chance.c": (RUNTIME / "chance.c").read_bytes()}


def draws(call: Call) -> dict[str, bytes]:
    """The file that `rand` reads."""
    return {} if call.draws is None else {"grade.draws": array("d", call.draws).tobytes() + _usual_fractions()}


@cache
def _usual_fractions() -> bytes:
    stream = random.Random(0)
    return array("d", [stream.random() for _draw in range(FRACTIONS)]).tobytes()
