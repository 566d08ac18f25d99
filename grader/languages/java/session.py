"""Runs calls against a Java submission, in a JVM that no other submission ever enters."""

from msgspec.structs import replace

from grader.errors import UsageError
from grader.i18n import _
from grader.languages.java.build import harness_jar
from grader.languages.java.jdk import confined_jvm, find_jdk
from grader.languages.java.names import java_type
from grader.languages.java.program import load_program
from grader.model.runs import Budget, Call, Run, Stop
from grader.model.schema import Limits
from grader.sandbox.session import CALLS_PER_PROCESS, Session, call_request

LARGEST_TABLE = 10_000_000


class JavaSession(Session):
    def __init__(self, main: str, helpers: dict[str, str], files: dict[str, bytes], limits: Limits) -> None:
        jdk = find_jdk()
        lifetime = limits.seconds * CALLS_PER_PROCESS
        jvm = confined_jvm(jdk, harness_jar(jdk), "Runner", heap_mb=limits.memory_mb, cpu_seconds=lifetime)
        setup = {"files": files, "seconds": limits.seconds, "output_bytes": limits.output_kb << 10}
        super().__init__(jvm, setup, limits.seconds)
        self._source = load_program(jdk, main, tuple(helpers.items()))

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        if call.function and not call.signature:
            message = _("This assignment gives no types for `{function}`, so it cannot be done in Java.")
            raise UsageError(message.format(function=call.function[0]))
        details = self._source.prepare(call)
        if isinstance(details, Stop):
            return Run(details)
        types = [java_type(each) for each in call.signature.parameters.values()] if call.signature else []
        request = call_request(call, budget, traced) | details | {"types": types}
        run = self.ask(request)
        if details["prepare"] and run.stop and run.stop.error == "ArrayIndexOutOfBoundsException":
            grown = self.ask(request | {"least_size": _largest_size(call) + 1})  # see driver.py
            run = run if grown.stop and grown.stop.reason in ("memory", "time") else grown
        return replace(run, stop=self._source.with_source_details(run.stop, call)) if run.stop else run


def _largest_size(call: Call) -> int:
    sizes = [len(each) if isinstance(each, str | list | tuple) else each for each in call.args]
    return max((size for size in sizes if isinstance(size, int) and size < LARGEST_TABLE), default=0)
