"""Starts the JVM that runs a JUnit suite, and gives it the compiled suite."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader import Assignment, Budget, Call, Run, Stop, Submission, Suite, SuiteRunner, SuiteSession
from grader.languages.java.build import harness_jar
from grader.languages.java.jdk import confined_jvm, find_jdk
from grader.languages.java.packages import in_package
from grader.languages.java.suites import jars, sources
from grader.languages.java.suites.compiling import compile_suite
from grader.languages.java.syntax import Unit

ENTROPY = ("/dev/random", "/dev/urandom")
"""Without these, the JVM spends seconds on a seed for the name of a temporary file."""
Decoder = Callable[[bytes], str]


class JUnitSession(SuiteSession):
    def __init__(self, submission: Submission, assignment: Assignment, suite: Suite, text: Decoder) -> None:
        suite.require_language("java")
        self._text = text
        limits = assignment.limits
        jdk = find_jdk()
        self._jdk = jdk._replace(libraries=(str(jars.merged(tuple(suite.libraries.values()))),))
        lifetime = limits.process_seconds
        jvm = confined_jvm(self._jdk, harness_jar(jdk), "SuiteRunner", heap_mb=limits.memory_mb, cpu_seconds=lifetime)
        setup = {"seconds": limits.seconds, "output_bytes": limits.output_kb << 10}
        policy = replace(jvm.policy, read=(*jvm.policy.read, *ENTROPY), folders=True)
        super().__init__(replace(jvm, policy=policy), setup, limits.seconds)
        self._submission, self._given = submission, assignment.helper_files()

    def describe(self, suite: Suite) -> dict[str, Any] | Stop:
        given = self._java(self._given)
        tests = self._java({name: suite.files[name] for name in suite.tests if Path(name).name not in given})
        taken = {Path(name).name for name in suite.files}
        own = self._java({name: data for name, data in self._submission.files.items() if name not in taken})
        # Editors put a student's files in packages of their own choosing.
        package = sources.package_for(suite.module, map(Unit, tests.values()))
        main = in_package(self._text(self._submission.source), package)
        helpers = {name: in_package(source, package) for name, source in own.items()} | given
        compiled = compile_suite(self._jdk, main, tuple(helpers.items()), tuple(tests.items()))
        data = {name: content for name, content in suite.files.items() if not name.endswith(".java")}
        return compiled if isinstance(compiled, Stop) else compiled | {"files": data}

    def _java(self, files: dict[str, bytes]) -> dict[str, str]:
        return {name: self._text(data) for name, data in files.items() if name.endswith(".java")}

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        """Class files have no text, so the statement that failed is looked up here."""
        run = super().run(call, budget, traced=traced)
        match run.value:
            case [outcome, message, str(place)] if call.test and call.suite:
                file, _, line = place.rpartition(":")
                if file in call.suite.files and line.isdecimal():
                    statement = sources.statement_at(self._text(call.suite.files[file]), int(line[:9]))
                    return replace(run, value=[outcome, message, place, statement])
        return run


class JUnit(SuiteRunner):
    def __init__(self, text: Decoder) -> None:
        self._text = text

    def session(self, submission: Submission, assignment: Assignment, suite: Suite) -> JUnitSession:
        return JUnitSession(submission, assignment, suite, self._text)

    def holds_tests(self, name: str, content: bytes) -> bool:
        return name.endswith(".java")

    def without_tests(self, source: str, names: Collection[tuple[str, ...]]) -> str:
        return sources.without_tests(source, names)

    def libraries(self, file: Path) -> list[Path]:
        return jars.with_dependencies(file)
