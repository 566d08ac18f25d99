"""Runs trusted code, such as a plugin, outside the sandbox, and names it if it crashes or hangs."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from grader.decoding import decode_text
from grader.errors import GraderError, GraderFault

PLUGIN_SECONDS = 120
TICK_SECONDS = 1.0


def load_module(file: Path) -> ModuleType:
    module = ModuleType(f"grader_plugin_{file.stem}")
    module.__file__ = str(file.absolute())
    sys.modules[module.__name__] = module  # dataclasses and msgspec look their classes' modules up here
    source = file.read_bytes()
    exec(compile(decode_text(source, coding_line=True) or source, file, "exec"), vars(module))
    return module


class _Stuck(BaseException):
    """Interrupts a plugin. It is no Exception, which the plugin might catch."""


_seconds_left: list[float] = []
"""For each open block of `TimeLimit` in the main thread. Only the innermost counts down."""


def _tick(_signal: int, _frame: object) -> None:
    # Counting ticks, not reading a clock, leaves out any time for which the whole program was suspended.
    if _seconds_left:
        _seconds_left[-1] -= TICK_SECONDS
        if _seconds_left[-1] < 0:
            raise _Stuck


class TimeLimit:
    """Interrupts a block that runs for too long.

    It needs the alarm signal, so it works only in the main thread of a Unix process that has no other use for that.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._counts = threading.current_thread() is threading.main_thread()

    def __enter__(self) -> None:
        if sys.platform != "win32" and self._counts:
            self._owns_alarm = not _seconds_left and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
            if self._owns_alarm:
                signal.signal(signal.SIGALRM, _tick)
                signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
            _seconds_left.append(self._seconds)

    def __exit__(self, *_: object) -> None:
        if sys.platform != "win32" and self._counts:
            _seconds_left.pop()
            if self._owns_alarm:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.signal(signal.SIGALRM, signal.SIG_DFL)


@contextmanager
def blamed_on(part: str) -> Iterator[None]:
    """Turn a crash of a plugin, even a call of sys.exit, or a hang into a fault that names it."""
    try:
        with TimeLimit(PLUGIN_SECONDS):
            yield
    except GraderError:
        raise
    except _Stuck:
        raise GraderFault(f"{part} was stuck for {PLUGIN_SECONDS:g} seconds, and was stopped.") from None
    except (Exception, SystemExit) as error:
        raise GraderFault(f"{part} crashed: {type(error).__name__}: {error}") from error
