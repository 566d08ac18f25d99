"""Starts the JVM that runs a JUnit suite, and gives it the compiled suite."""

import re
import time
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader import (
    Assignment,
    Budget,
    Call,
    Definition,
    Language,
    Run,
    Stop,
    Submission,
    Suite,
    SuiteRunner,
    SuiteSession,
)
from grader.languages.java.compiler import GROUPS
from grader.languages.java.compiling import Mismatch
from grader.languages.java.harness_build import harness_jar
from grader.languages.java.jdk import confined_jvm, find_jdk
from grader.languages.java.project import Project
from grader.languages.java.suites import jars, sources
from grader.languages.java.suites.compiling import CompiledSuite, compile_suite, compile_variant
from grader.languages.java.suites.definitions import definitions
from grader.languages.java.suites.jars import find_jars
from grader.languages.java.suites.timeouts import Timeouts, shortest_limit

ENTROPY = ("/dev/random", "/dev/urandom")
"""Without these, the JVM spends seconds on a seed for the name of a temporary file."""
TIMED = ("-XX:TieredStopAtLevel=4", "-Dtimeouts=enabled")
STARTING_SECONDS = 15
LISTING_FACTOR = 30
"""Listing may take a run of the whole suite, so it gets the time of this many tests."""
STARTER = """\
// {{{{statement}}}}
{heading}import static {home}.{checks}.*;

import {home}.Test;

public class {name}Test {{
    @Test
    public void first() {{
        assertNotNull({name}.class);
    }}
}}
"""


class JUnitSession(SuiteSession):
    leaves_runs = False

    def __init__(
        self, submission: Submission, assignment: Assignment, suite: Suite, language: Language, *, timed: bool = False
    ) -> None:
        """A `timed` session runs the code as it was written, at full speed and under JUnit's own timeouts."""
        suite.require_language("java")
        self._language, self._submission, self._assignment = language, submission, assignment
        self._compiled = CompiledSuite({}, {}, [])
        self._allowed, self._steps = suite.allowed, False
        self._original, self._sent = submission, self._compiled
        self.group = 0
        """Set once it serves the search for a fix. It then takes variants, and runs each test by itself."""
        self._timed = timed
        self._graded: Call | None = None
        """The call under way, unless it is an experiment."""
        limit = None if timed else shortest_limit(map(language.text, suite.files.values()))
        self._timeouts = limit and Timeouts(
            limit, partial(JUnitSession, submission, assignment, suite, language, timed=True)
        )
        limits = assignment.limits
        jdk = find_jdk()
        self._jdk = jdk._replace(libraries=(str(jars.merged(tuple(suite.libraries.values()))),))
        # Maven and Gradle both turn `assert` on.
        jvm = confined_jvm(
            self._jdk,
            harness_jar(jdk),
            "SuiteRunner",
            "-ea",
            *(TIMED if timed else ()),
            heap_mb=limits.memory_mb,
            cpu_seconds=limits.process_seconds,
        )
        setup = {"seconds": limits.seconds, "output_bytes": limits.output_kb << 10}
        policy = replace(jvm.policy, read=(*jvm.policy.read, *ENTROPY), folders=True)
        super().__init__(replace(jvm, policy=policy), setup, limits.seconds)

    def load(self, variant: Submission) -> None:
        self._submission = variant

    def _compile(self, suite: Suite) -> CompiledSuite | Stop:
        original, project = (
            Project.of(self._language, work, self._assignment, suite.files)
            for work in (self._original, self._submission)
        )
        if not self.group:
            return compile_suite(self._jdk, project, suite.module, suite.tests, self._steps, self._timed)
        return compile_variant(self._jdk, original, project._replace(group=self.group), suite.module, suite.tests)

    def describe(self, suite: Suite) -> dict[str, Any] | Stop:
        compiled = self._compile(suite)
        if isinstance(compiled, Stop):
            return compiled
        self._compiled, self._allowed = compiled, suite.allowed
        files = self._submission.files | suite.files
        data = {path: content for path, content in files.items() if not path.endswith(".java")}
        # Maven and Gradle put these on the class path, as the working folder is here.
        resources = {found[1]: data[path] for path in data if (found := re.search(r"src/\w+/resources/(.+)", path))}
        return compiled.request | {"files": resources | data}

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        if call.coverage and not self.group:
            self.group = next(GROUPS)
        if self.group and call.suite and isinstance(stop := self.describe(call.suite), Stop):
            return Run(stop)
        if (call.stand_in or self.group) and call.suite:  # an experiment on one test, which leaves no run half done
            call = replace(call, suite=replace(call.suite, plan=()))
        if call.snapshots and not self._steps:  # they take other classes, and so another process
            self._steps = True
            self.close()
        self._graded = None if self.group or call.stand_in or call.snapshots else call
        run = super().run(call, budget, traced=traced)
        # Class files have no text, so the statement that failed is looked up here.
        match run.value:
            case [outcome, message, str(place)] if call.test and call.suite:
                file, _colon, line = place.rpartition(":")
                if file in call.suite.files and line.isdecimal():
                    statement = sources.statement_at(self._language.text(call.suite.files[file]), int(line[:9]))
                    return replace(run, value=[outcome, message, place, statement])
        return run

    def ask(self, request: dict[str, Any]) -> Run:
        seconds, lost = self._assignment.limits.seconds, self._compiled.lost
        if not request["test"]:
            listed = self._ask_within(STARTING_SECONDS + LISTING_FACTOR * seconds, request)
            return _not_compiled(next(iter(lost.values())), "CompileError") if lost else listed
        if request["plan"]:
            if not request["suite"] and self._sent is not self._compiled:
                request |= {"suite": self._compiled.request}
            self._sent = self._compiled
            ready = self._ask_within(STARTING_SECONDS, request)
            if ready.stop:
                return ready
        run = self._within_its_time(request | {"suite": None, "plan": None})
        if cause := lost.get(re.split(r"[ $]", request["test"])[1]):
            return _not_compiled(cause)
        causes = {str(number): cause for number, cause in enumerate(self._compiled.uncompiled)}
        if run.stop and run.stop.error == "uncompiled" and run.stop.message in causes:
            return _not_compiled(causes[run.stop.message])
        sign = f"wildcard in {request['test']}"
        match run.value:
            case ["wildcard", _name] if self._allowed is None or sign in self._allowed:
                return replace(run, value=["passed", sign])
        return run

    def _within_its_time(self, request: dict[str, Any]) -> Run:
        started, paused = time.monotonic(), 0.0
        run = super().ask(request)
        match run.value:
            case ["passed", int(milliseconds)]:
                run, paused = replace(run, value=["passed"]), milliseconds / 1000
        if self._timeouts and self._graded and self._graded.test == request["test"]:
            return self._timeouts.judged(self._graded, run, time.monotonic() - started, paused)
        return run

    def close(self) -> None:
        if self._timeouts:
            self._timeouts.close()
        super().close()

    def _ask_within(self, seconds: int, request: dict[str, Any]) -> Run:
        with self.allowing(seconds):
            return super().ask(request)

    def hurried(self, seconds: float) -> AbstractContextManager[None]:
        """A new JVM needs longer than that to load what its first test uses."""
        return super().hurried(seconds) if self.has_process else nullcontext()


def _not_compiled(cause: Stop | Mismatch, error: str = "NoSuchMethodError") -> Run:
    """The run of a test that could not be compiled."""
    if isinstance(cause, Stop):
        return Run(cause)
    complaint = " ".join(cause.message.split())[:250]
    symbol = re.search(r"cannot find symbol\s+symbol:\s+\w+ (.+)", cause.message)
    verdict = ["undefined", symbol[1], cause.place] if symbol else ["signature", complaint, cause.place]
    return Run(Stop("exception", error=error, message=complaint), verdict)


class JUnit(SuiteRunner):
    folder_files = ("junit-platform.properties",)
    takes_variants = True

    def __init__(self, language: Language) -> None:
        self._language = language

    def session(self, submission: Submission, assignment: Assignment, suite: Suite) -> JUnitSession:
        return JUnitSession(submission, assignment, suite, self._language)

    def holds_tests(self, name: str, content: bytes) -> bool:
        return name.endswith(".java")

    def without_tests(self, source: str, names: Collection[tuple[str, ...]]) -> str:
        return sources.without_tests(source, names)

    def starter(self, suite: Suite) -> tuple[str, str]:
        package, _dot, name = suite.module.rpartition(".")
        is_jupiter = "org.junit.jupiter.api.Test" in jars.class_names(str(jars.merged(tuple(suite.libraries.values()))))
        home, checks = ("org.junit.jupiter.api", "Assertions") if is_jupiter else ("org.junit", "Assert")
        heading = f"package {package};\n\n" if package else ""
        return f"{name}Test.java", STARTER.format(heading=heading, home=home, checks=checks, name=name)

    def definitions(self, program: Submission) -> Sequence[Definition]:
        return list(definitions(self._language.text(program.source)))

    def find_libraries(self, code: str, folders: Sequence[Path]) -> tuple[list[Path], list[str]]:
        patterns = ("*.jar", "lib*/*.jar")
        return find_jars(code, sorted({jar for at in folders for pattern in patterns for jar in at.glob(pattern)}))

    def libraries(self, file: Path) -> list[Path]:
        return jars.with_dependencies(file)
