"""Takes chance out of a run. Every generator that would be seeded by the system or the clock gets a fixed seed.

`random` starts from `seed(0)`. So does the first generator that asks for a fresh seed, if no number has been drawn yet.
Later ones get 1, 2 and so on, because two dice must not always agree.
"""

import os
import random
import sys
import time
from itertools import count
from typing import Any

CLOCK_UNITS = (1, 1e3, 1e6, 1e9)
CLOCK_SECONDS = 5
"""A seed that is this close to the time, in any of these units, was read from the clock."""

_shared: random.Random = vars(random)["_inst"]
_seed, _now = random.Random.seed, time.time
_system = random.Random(0)
"""Stands for the system's source, from which numpy, `secrets` and `uuid` draw."""
_start = random.Random(0).getstate()
_seeds = count()
_system_is_fresh = True


def install() -> None:
    random.Random.seed = _fixed_seed  # type: ignore[method-assign,assignment]
    vars(random).update(seed=_shared.seed, _urandom=_system_bytes)
    vars(os).update(urandom=_system_bytes)


def reset() -> None:
    """Starts every generator again, so that a run does not depend on the runs before it."""
    global _seeds, _system_is_fresh
    _seed(_shared, 0)
    _seeds = count()
    if not _system_is_fresh:
        _seed(_system, 0)
        _system_is_fresh = True
    if numpy := sys.modules.get("numpy.random"):  # as importing it now would
        numpy.set_state(numpy.RandomState().get_state())


def _system_bytes(size: int) -> bytes:
    global _system_is_fresh
    _system_is_fresh = False
    return _system.randbytes(size)


def _fixed_seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
    if a is None or _is_from_clock(a):
        a = next(_seeds)
        if a == 0 and _shared.getstate() != _start:
            a = next(_seeds)
    _seed(generator, a, version)


def _is_from_clock(seed: Any) -> bool:
    if type(seed) not in (int, float) or not 0 < seed < 1e20:
        return False
    return any(abs(seed / unit - _now()) < CLOCK_SECONDS for unit in CLOCK_UNITS)
