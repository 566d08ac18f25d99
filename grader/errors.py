"""Everything that ends a command without a grade."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.i18n import _

PLUGIN_SECONDS = 120
TICK_SECONDS = 1.0


class GraderError(Exception):
    """Ends a command with a message and no traceback. `except GraderError` catches all three sorts."""

    exit_status = 2


class UsageError(GraderError):
    """The command cannot be carried out as given: `UsageError("No JDK is installed.")`."""


class AssignmentError(GraderError):
    """A mistake in an assignment, with the keys that lead to it.

    `AssignmentError("Too large.", "cases", 3, "grid")`.
    """

    def __init__(self, problem: str, *key: str | int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.key = key
        self.file: Path | None = None
        self.line: int | None = None

    def at(self, file: Path, line: int) -> "AssignmentError":
        self.file, self.line = file, line
        return self

    def suggesting(self, given: object, known: Iterable[str]) -> "AssignmentError":
        """The same error about an unknown name, followed by the nearest known one, or else by all of them."""
        return AssignmentError(f"{self.problem} {suggestion(given, known)}", *self.key)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.problem}" if self.file else self.problem


def suggestion(given: object, known: Iterable[str]) -> str:
    from difflib import get_close_matches  # a command that meets no mistake need not load it

    choices = sorted(known)
    if close := get_close_matches(str(given).lower(), choices, 1):
        return _("Did you mean `{name}`?").format(name=close[0])
    return _("Use one of: {names}.").format(names=", ".join(choices)) if choices else _("Remove it.")


class GraderFault(GraderError):
    """The grader or a plugin broke, which is never a score: `GraderFault("The checker gave no answer.")`."""

    exit_status = 3


class _Stuck(BaseException):
    """Not an Exception, which the plugin might catch."""


_seconds_left: list[float] = []
"""For each open block of `TimeLimit` in the main thread. Only the innermost counts down."""


def _tick(_signal: int, _frame: object) -> None:
    # Counting ticks, not reading a clock, leaves out any time for which the whole program was suspended.
    if _seconds_left:
        _seconds_left[-1] -= TICK_SECONDS
        if _seconds_left[-1] < 0:
            raise _Stuck


class TimeLimit:
    """It needs the alarm signal: so the main thread of a Unix process that has no other use for that signal."""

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
