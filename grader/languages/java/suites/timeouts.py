"""Makes JUnit's own timeouts count.

Counting steps slows code down and pauses are skipped, so the clock of the usual run proves nothing. It only picks the
tests that are run again, on the code as it was written and with their timeouts on.
"""

import re
import time
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from grader import Budget, Call, Run, Session

DECLARED = re.compile(
    r"\btimeout\s*=\s*(?:(?P<milliseconds>\d+)L?\s*[,)])?|(?:@Timeout|Timeout\.seconds)\s*\((?P<seconds>\d+)\)"
    r"|@Timeout\b|\bTimeout\s*[.(]|assertTimeout|timeout\.\S*default"
)
TIMED_OUT = re.compile(r"(test|execution|\)) (timed out after|exceeded timeout of) \d+.*")
SHORTEST = 0.1
"""Seconds. Below this, a test's time is mostly the JVM's."""
STARVED = 1.5


def shortest_limit(sources: Iterable[str]) -> float | None:
    """Returns the suite's shortest timeout in seconds, or None if it has none.

    Where the text does not show the number, it is taken to be low.
    """
    found = [limit for source in sources for limit in DECLARED.finditer(source)]
    limits = [int(limit["milliseconds"] or 0) / 1000 + int(limit["seconds"] or 0) for limit in found]
    return max(SHORTEST, min(limits)) if limits else None


def _timeout_in(run: Run) -> str:
    """JUnit's message, if the test failed for its time."""
    match run.stop.message if run.stop else run.value:
        case str(message) | ["failed", str(message), *_] if TIMED_OUT.search(message):
            return message
    return ""


def _is_starved() -> bool:
    """Whether other processes take so much of the machine that any code would seem slow."""
    wall, own = time.perf_counter(), time.thread_time()
    while time.thread_time() - own < 0.05:
        pass
    return time.perf_counter() - wall > STARVED * (time.thread_time() - own)


class Timeouts:
    """Applies JUnit's timeouts to one submission. `plain` opens a session in which nothing is counted or skipped."""

    def __init__(self, limit: float, plain: Callable[[], Session]) -> None:
        self._limit, self._open = limit, plain
        self._session: Session | None = None
        self._earlier: list[Call] = []
        """The tests that passed and have not been run again. A later one may depend on what they left behind."""

    def close(self) -> None:
        if self._session:
            self._session.close()

    def judged(self, call: Call, run: Run, seconds: float, paused: float) -> Run:
        """The run with plain JUnit's verdict on its time. It took `seconds`, and skipped `paused` more."""
        if not run.stop and _timeout_in(run):  # `assertTimeout`, which cannot be switched off
            return replace(run, value=["passed"]) if self._passes(self._plain(call)) else run
        if self._passes(run) and seconds + paused <= self._limit:
            self._earlier.append(call)
        elif self._passes(run):
            # One late run may be the machine's fault.
            messages = (_timeout_in(self._plain(call)) for _attempt in range(2))
            if next(messages) and (message := next(messages)) and (paused > self._limit or not _is_starved()):
                return replace(run, value=["failed", message, ""])
        return run

    @staticmethod
    def _passes(run: Run) -> bool:
        return not run.stop and run.value == ["passed"]

    def _plain(self, call: Call) -> Run:
        session = self._session = self._session or self._open()
        calls, self._earlier = [*self._earlier, call], []
        # The outer session keeps a hidden test's message in.
        shown = (replace(test, suite=test.suite and replace(test.suite, hidden=False)) for test in calls)
        return [session.run(test, Budget.for_reference(), traced=False) for test in shown][-1]
