"""A submission as classes that report to the harness, or the reason why a call cannot have them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from grader import Call, Stop
from grader.languages.common.parsing import field, text
from grader.languages.java.compiling import TOO_COMPLEX, Compilation, TooComplex
from grader.languages.java.given import arrangements
from grader.languages.java.instrument import Rewriting
from grader.languages.java.jdk import Jdk
from grader.languages.java.loading import Reachability, given_fields
from grader.languages.java.names import literal, spellings
from grader.languages.java.project import Project, Source
from grader.languages.java.rewriting import Rewriter
from grader.languages.java.sizes import size_names
from grader.languages.java.syntax import MEMBERS, TYPES, Unit, name_of, parameters
from grader.languages.java.tampering import tampering

POLLS = ("ready", "available")


class InstrumentedProgram:
    def __init__(self, compilation: Compilation, start: str) -> None:
        """`start` is the path of the file that has a program's `main`, if the assignment says."""
        self._compilation, self._start = compilation, start
        self._rewriter = Rewriter(compilation)
        self._prepared: dict[Any, Stop | dict[str, Any]] = {}
        self._size_names: dict[Any, dict[str, int]] = {}

    @property
    def units(self) -> list[Unit]:
        return list(self._compilation.units.values())

    def sizes(self, call: Call) -> dict[str, int]:
        """The values of the student's own variables for the size of the case's grid."""
        grid = call.globals.get(call.watch) if isinstance(call.watch, str) else None
        if not (isinstance(grid, list) and grid and isinstance(grid[0], list | str)):
            return {}
        key = call.watch, tuple(call.globals)
        if key not in self._size_names:
            given = given_fields(self.units, call.globals)
            found = size_names(self.units, given[str(call.watch)]) if call.watch in given else {}
            self._size_names[key] = {n: axis for n, axis in found.items() if all(n != f.name for f in given.values())}
        return {name: len(grid[0] if axis else grid) for name, axis in self._size_names[key].items()}

    def prepare(self, call: Call) -> Stop | dict[str, Any]:
        """What the harness needs besides the call itself, or a stop if a file that it needs does not compile."""
        if self._shape(call) not in self._prepared:
            # Preparing may find that constants are needed, which changes the call's shape.
            details = tampering(self._compilation.project.own) or self._prepare(call)
            self._prepared[self._shape(call)] = details
        return self._blame(call) or self._prepared[self._shape(call)]

    def _constants(self, call: Call) -> dict[str, str]:
        scalars = {name: value for name, value in call.globals.items() if isinstance(value, int | str)}
        return {name: literal(value) for name, value in scalars.items() if self._rewriter.needs_constants}

    def _shape(self, call: Call) -> Any:
        """Returns a key that is equal for calls which can share their compiled classes."""
        constants = tuple(self._constants(call).values())
        return (
            call.function,
            call.needs,
            tuple(call.globals),
            call.watch,
            call.coverage,
            bool(call.snapshots),
            constants,
        )

    def _prepare(self, call: Call) -> Stop | dict[str, Any]:
        details: dict[str, Any] = {}
        try:
            classes = self._rewriter.compile(lambda: self._plan(call, details))
        except TooComplex:
            return TOO_COMPLEX
        # Another file may have a `main` or a method of the same name.
        homes = [source.offset for source in self._homes(call)]
        classes.sort(key=lambda row: (row[2] not in homes, row[2]))
        return details | {"classes": classes, "end": self._compilation.project.end}

    def _plan(self, call: Call, details: dict[str, Any]) -> Rewriting:
        """How to rewrite the files for a call. What the harness must then know is put in `details`."""
        units = self.units
        given = given_fields(units, call.globals)
        function = spellings(*call.function, *call.needs)
        reach = Reachability(units, function)
        # If a class is graded, `main` is not run: its objects could be left counted in the class's static fields.
        grades_class = any(name_of(node) in function for unit in units for node in unit.find(*TYPES))
        prepare = bool(reach.shared - {member.name for member in given.values()}) and not grades_class
        loads = prepare or any(unit.find("static_initializer", "constructor_declaration") for unit in units)
        members = {name_of(node) for unit in units for node in unit.find(*MEMBERS)}
        set_up = members - reach.off_limits if function and loads else set()
        details |= {
            "function": function,
            "fields": {name: (member.owner, member.name) for name, member in given.items()},
            "off_limits": sorted(reach.off_limits),
            "prepare": prepare,
            "polls": any(name_of(node) in POLLS for unit in units for node in unit.find("method_invocation")),
        }
        watch, driver = call.watch is not None, reach if prepare else None
        return Rewriting(given, self._constants(call), watch, set_up, driver, call.coverage, bool(call.snapshots))

    def _paths(self, call: Call) -> list[str]:
        """Where the reference has what the call needs."""
        paths = [self._start] if call.form == "program" else list(call.homes.values())
        return [path for path in paths if path.endswith(".java")]

    def _homes(self, call: Call) -> list[Source]:
        project = self._compilation.project
        return [source for source in map(project.find, self._paths(call)) if source] or [project.own[0]]

    def _blame(self, call: Call) -> Stop | None:
        """The stop for a call that needs a file which is absent or does not compile."""
        project, lost = self._compilation.project, self._compilation.lost
        if not lost and not project.absent:
            return None
        sound = [source for source in (*project.own, *project.given) if source not in lost]
        names = (*call.function[:1], *call.needs, *call.free_names()) or ("main",)
        lacking = [name for name in names if not _declaring(name, sound)]
        for path in self._paths(call):
            if path in project.absent and (call.form == "program" or path in map(call.homes.get, lacking)):
                return Stop("no-file", message=path)
        needed = [*self._homes(call), *(source for name in lacking for source in _declaring(name, lost))]
        # With none of the student's files left, nothing has been compiled.
        needed += [] if set(project.own) - lost.keys() else project.own
        return next((cause for source in needed if isinstance(cause := lost.get(source), Stop)), None)

    def with_source_details(self, stop: Stop, call: Call) -> Stop:
        """Adds lines and names to a stop from the source, since class files do not say where a method starts."""
        if stop.reason not in ("missing", "signature") and stop.error != "NoSuchMethodError":
            return stop
        homes = [source.offset for source in self._homes(call)]
        own = [unit for unit in self.units if unit.offset < self._compilation.project.end]
        own.sort(key=lambda unit: unit.offset not in homes)
        members = [(node, unit.line(field(node, "name"))) for unit in own for node in unit.find(*MEMBERS)]
        methods = [(node, line) for node, line in members if node.type == "method_declaration"]
        if call.form == "program" and stop.reason != "exception":
            return Stop("missing", next((line for node, line in methods if name_of(node) == "main"), None))
        if stop.reason == "missing":
            declared = [*(node for node, _line in methods), *(node for unit in own for node in unit.find(*TYPES))]
            return replace(stop, names=tuple(dict.fromkeys(map(name_of, declared))))
        if called := stop.error == "NoSuchMethodError" and re.match(r"no `(\w+)`", stop.message):
            return replace(stop, line=next((line for node, line in members if name_of(node) == called[1]), None))
        for node, line in methods if stop.reason == "signature" else ():
            if name_of(node) in spellings(*call.function):
                listed = " ".join(text(node.child_by_field_name("parameters"))[1:-1].split())
                return replace(stop, line=line, names=(listed,) if parameters(node) else ())
        return stop


def _declaring(name: str, sources: Iterable[Source]) -> list[Source]:
    return [source for source in sources if source.outline.declared.intersection(spellings(name))]


def best_compilation(jdk: Jdk, projects: Iterable[Project]) -> Compilation:
    """The first arrangement of the files that compiles, or else the one with the fewest faults."""
    compilations = [Compilation(jdk, project) for project in dict.fromkeys(projects)]
    sound = (compilation for compilation in compilations if len(compilations) == 1 or not compilation.faults)
    return next(sound, None) or min(compilations, key=lambda compilation: compilation.faults)


# Diagnosis opens several sessions on one submission, and only the first should compile it.
@lru_cache(maxsize=2)
def load_program(jdk: Jdk, project: Project, start: str) -> InstrumentedProgram:
    return InstrumentedProgram(best_compilation(jdk, arrangements(project)), start)
