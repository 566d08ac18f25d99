"""A warm, confined javac for each grading process: starting one costs ten times more than using it."""

import atexit
import os
import threading
from contextlib import suppress
from functools import cache
from itertools import count

from grader import GraderFault, Run, Session
from grader.languages.java.harness_build import harness_jar
from grader.languages.java.jdk import OPEN_JAVAC, Jdk, confined_jvm

SECONDS = 10
HEAP_MB = 384
COMPILATIONS_PER_PROCESS = 5000
GROUPS = count(1)
"""Gives each session's variants the number of their group."""


class Compiler:
    def __init__(self, jdk: Jdk) -> None:
        lifetime = SECONDS * COMPILATIONS_PER_PROCESS
        program = confined_jvm(
            jdk, harness_jar(jdk), "Compiler", "-Xss16m", OPEN_JAVAC, heap_mb=HEAP_MB, cpu_seconds=lifetime
        )
        self._session = Session(program, {}, SECONDS)
        self._lock = threading.Lock()
        self._compilations = 0
        self._owner = os.getpid()
        atexit.register(self.close)

    def start_soon(self) -> None:
        """Starts the compiler's JVM in the background, while the assignment is read and the file is rewritten."""
        if not self._compilations:
            threading.Thread(target=self._start).start()

    def _start(self) -> None:
        with self._lock, suppress(GraderFault):  # `compile` tries again, and reports it
            self._session.start()

    def compile(self, sources: dict[str, str], group: int = 0) -> Run:
        """Compiles files, and returns a run whose value is the classes.

        A stop is an error in the source, or the compiler's time or memory running out.
        """
        with self._lock:
            self._compilations += 1
            if self._compilations % COMPILATIONS_PER_PROCESS == 0:
                self._session.close()
            run = self._session.ask({"sources": sources, "group": group})
            # The failure may be the compiler's own, so a fresh one is tried before the file is blamed.
            if run.stop and run.stop.reason != "syntax":
                self._session.close()
                run = self._session.ask({"sources": sources, "group": group})
        if run.stop and run.stop.reason in ("exit", "crash"):
            raise GraderFault(f"The Java compiler stopped working. {run.stop.message}")
        return run

    def close(self) -> None:
        if self._owner == os.getpid():
            self._session.close()


@cache
def _compiler(jdk: Jdk, pid: int) -> Compiler:
    return Compiler(jdk)


def warm_compiler(jdk: Jdk) -> Compiler:
    """Returns this process's compiler. A forked worker never shares its parent's."""
    return _compiler(jdk, os.getpid())
