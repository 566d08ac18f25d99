"""Takes chance out of a run. Every generator that would be seeded by the system or the clock gets a fixed seed.

`random` starts from `seed(0)`. So does the first generator that asks for a fresh seed, if no number has been drawn yet.
Later ones get 1, 2 and so on, because two dice must not always agree.

With a call's `draws`, those generators all take their numbers from one stream of fractions: a draw among n things is
`int(fraction * n)`, however the code asks for it. Chance.java has the same stream.
"""

import dis
import os
import random
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, count
from types import FrameType
from typing import Any

CLOCK_UNITS = (1, 1e3, 1e6, 1e9)
CLOCK_SECONDS = 5
"""A seed that is this close to the time, in any of these units, was read from the clock."""
EVER_NEW = {"now", "utcnow", "today", "ctime", "time_ns", "perf_counter", "monotonic", "getpid", "urandom"}
"""A seed on a line that uses one of these is meant to differ on each run."""
WIDEST = 2**48
"""A fraction has too few digits to choose among more things."""
MOST_NOTED = 2_000

_shared: random.Random = vars(random)["_inst"]
_seed, _getstate, _setstate, _now = random.Random.seed, random.Random.getstate, random.Random.setstate, time.time
_own_fraction, _own_index = random.Random.random, vars(random.Random)["_randbelow"]
_system, _stream = random.Random(0), random.Random(0)
"""The first stands for the system's source, from which numpy, `secrets` and `uuid` draw."""
_start = random.Random(0).getstate()
_seeds = count()
_system_is_fresh = True
_fraction: Callable[[], float] | None = None
"""Gives the next of the stream. Without one, each generator draws for itself."""
_noted: list[float] = []


def install() -> None:
    random.Random.seed = _fixed_seed  # type: ignore[method-assign,assignment]
    vars(random).update(seed=_shared.seed, _urandom=_system_bytes)
    vars(os).update(urandom=_system_bytes)


def share_draws() -> None:
    """Lets `reset` take `draws`. Code that saves or restores a generator's state gets that generator's own numbers."""
    for name, method in (("getstate", _getstate), ("setstate", _setstate)):
        setattr(random.Random, name, _on_its_own(method))
        setattr(random, name, getattr(_shared, name))
    vars(random).update(random=lambda: _shared.random())
    for name, stand_in in {"_randbelow": _index, "random": _system_fraction}.items():
        setattr(random.SystemRandom, name, stand_in)


def reset(draws: Iterable[float] | None = None) -> None:
    """Starts every generator again, so that a run does not depend on the runs before it."""
    global _seeds, _system_is_fresh, _fraction
    _seed(_shared, 0)
    _seed(_stream, 0)
    _fraction = None if draws is None else chain(draws, iter(_stream.random, None)).__next__
    _seeds = count()
    _noted.clear()
    _follow(_shared)
    if not _system_is_fresh:
        _seed(_system, 0)
        _system_is_fresh = True
    if numpy := sys.modules.get("numpy.random"):  # as importing it now would
        numpy.set_state(numpy.RandomState().get_state())


def noted() -> list[float] | None:
    """The fractions that would repeat what the generators drew for themselves. None if there are too many."""
    return _noted if len(_noted) < MOST_NOTED else None


def _note(fraction: float) -> float:
    if len(_noted) < MOST_NOTED:
        _noted.append(fraction)
    return fraction


def _index(generator: random.Random, size: int) -> int:
    if _fraction and 0 < size <= WIDEST:
        return int(_fraction() * size)
    index: int = _own_index(generator, size)
    if 0 < size <= WIDEST:
        _note((index + 0.5) / size)
    return index


def _noted_fraction(generator: random.Random) -> float:
    return _note(_own_fraction(generator))


def _system_fraction(generator: random.Random, own: Any = random.SystemRandom.random) -> float:
    return _fraction() if _fraction else _note(own(generator))


def _follow(generator: random.Random) -> None:
    if type(generator) is random.Random:  # a subclass may have a source of its own
        fraction = _fraction or partial(_noted_fraction, generator)
        vars(generator).update(random=fraction, _randbelow=partial(_index, generator))


def _on_its_own(method: Callable[..., Any]) -> Callable[..., Any]:
    def stand_in(generator: random.Random, *args: Any) -> Any:
        for name in ("random", "_randbelow"):
            vars(generator).pop(name, None)
        return method(generator, *args)

    return stand_in


def _system_bytes(size: int) -> bytes:
    global _system_is_fresh
    _system_is_fresh = False
    return _system.randbytes(size)


def _fixed_seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
    is_chosen = a is not None and not _is_from_clock(a) and not (_fraction and _is_ever_new(a, sys._getframe(1)))
    if not is_chosen:
        a = next(_seeds)
        if a == 0 and _getstate(_shared) != _start:
            a = next(_seeds)
    _on_its_own(_seed)(generator, a, version)
    if not is_chosen:
        _follow(generator)


def _is_ever_new(seed: Any, caller: FrameType) -> bool:
    if caller.f_globals is vars(random) and caller.f_back:  # `Random(seed)`
        caller = caller.f_back
    code = caller.f_code
    if type(seed) not in (int, float, str, bytes) or EVER_NEW.isdisjoint(code.co_names):
        return False
    start = min(start for start, _end, line in code.co_lines() if line == caller.f_lineno)
    loads = (step for step in dis.get_instructions(code) if start <= step.offset < caller.f_lasti)
    return any(step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in EVER_NEW for step in loads)


def _is_from_clock(seed: Any) -> bool:
    if type(seed) not in (int, float) or not 0 < seed < 1e20:
        return False
    return any(abs(seed / unit - _now()) < CLOCK_SECONDS for unit in CLOCK_UNITS)
