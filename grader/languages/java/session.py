"""Runs calls against a Java submission, in a JVM that no other submission ever enters."""

from functools import cached_property
from typing import Any

from msgspec.structs import replace

from grader import Assignment, Budget, Call, Run, Session, Stop, UsageError, _
from grader.languages.java import script
from grader.languages.java.compiler import GROUPS, warm_compiler
from grader.languages.java.declarations import declared_names
from grader.languages.java.harness_build import harness_jar
from grader.languages.java.jdk import confined_jvm, find_jdk
from grader.languages.java.names import java_type, python_errors, spellings
from grader.languages.java.pauses import is_closing_pause
from grader.languages.java.program import InstrumentedProgram, load_program
from grader.languages.java.project import Project, outline

LARGEST_TABLE = 10_000_000


class Supplied:
    """What the assignment supplies for Java: its given Java files, and whether Java can run its cases."""

    def __init__(self, assignment: Assignment) -> None:
        files = assignment.helper_files()
        self._sources = [data.decode(errors="replace") for name, data in files.items() if name.endswith(".java")]
        self._expects_java = any(path.endswith(".java") for path in (*files, *assignment.work, assignment.reference))

    @cached_property
    def classes(self) -> list[str]:
        return [name for source in self._sources for name in outline(source).classes]

    @cached_property
    def _names(self) -> set[str]:
        return {name for source in self._sources for name in declared_names(source)}

    def lacks_types(self, call: Call) -> bool:
        """Whether a call needs `types`.

        Without a Java file in the assignment, only `types` says that its values fit Java.
        """
        return bool(call.function) and not (call.signature or call.script or (self._expects_java and not call.kwargs))

    def obstacle(self, call: Call) -> str:
        if self.lacks_types(call):
            message = _("This assignment gives no types for `{function}`, so it cannot be done in Java.")
            return message.format(function=call.function[0])
        return script.obstacle(call, self._names)


class JavaSession(Session):
    def __init__(self, project: Project, files: dict[str, bytes], assignment: Assignment) -> None:
        self._jdk, self._supplied, limits = find_jdk(), Supplied(assignment), assignment.limits
        lifetime = limits.process_seconds
        jvm = confined_jvm(self._jdk, harness_jar(self._jdk), "Runner", heap_mb=limits.memory_mb, cpu_seconds=lifetime)
        data = {name: content for name, content in files.items() if not name.endswith((".py", ".java"))}
        if any("/" in name for name in data):
            jvm = replace(jvm, policy=replace(jvm.policy, folders=True))
        setup = {"files": data, "seconds": limits.seconds, "output_bytes": limits.output_kb << 10}
        super().__init__(jvm, setup, limits.seconds)
        warm_compiler(self._jdk).start_soon()
        self._start, self._project, self._group = assignment.main, project, next(GROUPS)
        self._programs: dict[tuple[str, ...], InstrumentedProgram] = {}

    def load(self, project: Project) -> None:
        """Switches to a variant. Each call brings its classes with it, so the JVM can keep running."""
        self._project, self._programs = project._replace(group=self._group), {}

    def _program_for(self, call: Call) -> InstrumentedProgram:
        wanted = (*call.function[:1], *call.needs) or ("main",)
        if wanted not in self._programs:
            self._programs[wanted] = load_program(self._jdk, self._project.in_use(spellings(*wanted)), self._start)
        return self._programs[wanted]

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        if obstacle := call.cached("java obstacle", lambda: self._supplied.obstacle(call)):
            # Any obstacle but missing types quotes the case, which may be hidden, so it is not shown.
            general = _("Java cannot run some cases of this assignment. `grade bank check` names them for its author.")
            raise UsageError(obstacle if self._supplied.lacks_types(call) else general)
        sizes = self._program_for(call).sizes(call)
        run = self._run(replace(call, globals=call.globals | sizes) if sizes else call, budget, traced)
        after = {name: value for name, value in run.globals.items() if name not in sizes}
        outcomes = tuple(replace(outcome, stop=self._completed(outcome.stop, call)) for outcome in run.outcomes)
        return replace(run, stop=self._completed(run.stop, call), globals=after, outcomes=outcomes, foreign_idiom=True)

    def _run(self, call: Call, budget: Budget, traced: bool) -> Run:
        details = self._program_for(call).prepare(call)
        if isinstance(details, Stop):
            return Run(details)
        request = Session.request(call, budget, traced) | details | self._case_details(call)
        if call.loading or not details["prepare"]:
            return self.ask(request | {"prepare": False})
        run = self.ask(request)
        if run.stop and run.stop.error == "ArrayIndexOutOfBoundsException":
            # A table that `main` made may be too small for this case. main_setup.py explains how it grows.
            grown = self.ask(request | {"least_size": _largest_size(call) + 1})
            run = run if grown.stop and grown.stop.reason in ("memory", "time") else grown
        return replace(run, forgave="driver")

    def _case_details(self, call: Call) -> dict[str, Any]:
        if call.script:
            return script.request(call) | {"given_classes": self._supplied.classes}
        types = call.signature.parameters.values() if call.signature else ()
        return {"parameters": [java_type(type_name).partition("<")[0] for type_name in types]}

    def _completed(self, stop: Stop | None, call: Call) -> Stop | None:
        if stop and stop.error == "NoSuchElementException" and call.form == "program":
            lines = [frame.line for frame in stop.frames]
            stop = None if is_closing_pause(self._program_for(call).units, lines) else stop
        if stop and stop.reason == "exception":
            stop = replace(stop, names=(*stop.names, *python_errors(stop.error, stop.names)))
        return stop and self._program_for(call).with_source_details(stop, call)


def _largest_size(call: Call) -> int:
    sizes = [len(argument) if isinstance(argument, str | list | tuple) else argument for argument in call.args]
    return max((size for size in sizes if isinstance(size, int) and size < LARGEST_TABLE), default=0)
