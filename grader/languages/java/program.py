"""Rewrites and compiles a submission into classes that report to the harness, or says why it does not compile."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from msgspec.structs import replace

from grader import Call, GraderFault, Run, Stop
from grader.languages.java.compiler import warm_compiler
from grader.languages.java.given import Files, arrangements
from grader.languages.java.instrument import Rewriting, rewrite, without_unused_imports
from grader.languages.java.jdk import Jdk
from grader.languages.java.loading import Reach, given_fields
from grader.languages.java.names import literal, spellings
from grader.languages.java.sizes import size_names
from grader.languages.java.syntax import MAIN_FILE, MEMBERS, TYPES, Unit, field, name_of, parameters, text, units

MISSING_PACKAGES = 10
POLLS = ("ready", "available")
TOO_COMPLEX = Stop("syntax", error="TooComplex")
LITERALS_AND_COMMENTS = r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"'


class Program:
    def __init__(self, jdk: Jdk, main: str, helpers: Files) -> None:
        self._jdk = jdk
        self._units = units(main, dict(helpers).values())
        self._real_names = {unit.name: name for unit, (name, _source) in zip(self._units[1:], helpers, strict=True)}
        self._prepared: dict[Any, Stop | dict[str, Any]] = {}
        self._size_names: dict[Any, dict[str, int]] = {}
        self._needs_constants = False
        """Whether a value of the case must stay a constant, as in `case N - 1:`, and so be compiled in."""

    def sizes(self, call: Call) -> dict[str, int]:
        """The values of the student's own variables for the size of the case's grid."""
        grid = call.globals.get(call.watch) if isinstance(call.watch, str) else None
        if not (isinstance(grid, list) and grid and isinstance(grid[0], list | str)) or self._too_deep:
            return {}
        key = call.watch, tuple(call.globals)
        if key not in self._size_names:
            given = given_fields(self._units, call.globals)
            found = size_names(self._units, given[str(call.watch)]) if call.watch in given else {}
            self._size_names[key] = {n: axis for n, axis in found.items() if all(n != f.name for f in given.values())}
        return {name: len(grid[0] if axis else grid) for name, axis in self._size_names[key].items()}

    @property
    def _too_deep(self) -> bool:
        return any(unit.too_deep for unit in self._units)

    def prepare(self, call: Call) -> Stop | dict[str, Any]:
        """What the harness needs besides the call itself, or a stop if the files do not compile."""
        if self._shape(call) not in self._prepared:
            # Preparing may find that constants are needed, which changes the call's shape.
            details = self._prepare(call)
            self._prepared[self._shape(call)] = details
        return self._prepared[self._shape(call)]

    def _constants(self, call: Call) -> dict[str, str]:
        scalars = {name: value for name, value in call.globals.items() if isinstance(value, int | str)}
        return {name: literal(value) for name, value in scalars.items() if self._needs_constants}

    def _shape(self, call: Call) -> Any:
        """Calls of the same shape can share their compiled classes."""
        return (
            call.function,
            call.needs,
            tuple(call.globals),
            call.watch,
            call.coverage,
            tuple(self._constants(call).values()),
        )

    def _prepare(self, call: Call) -> Stop | dict[str, Any]:
        if self._too_deep:
            return TOO_COMPLEX
        given = given_fields(self._units, call.globals)
        function = spellings(*call.function, *call.needs)
        reach = Reach(self._units, function)
        # If a class is graded, `main` is not run: its objects could be left counted in the class's static fields.
        grades_class = any(name_of(node) in function for unit in self._units for node in unit.find(*TYPES))
        prepare = bool(reach.shared - {each.name for each in given.values()}) and not grades_class
        loads = prepare or any(unit.find("static_initializer", "constructor_declaration") for unit in self._units)
        members = {name_of(node) for unit in self._units for node in unit.find(*MEMBERS)}
        set_up = members - reach.off_limits if function and loads else set()
        classes = self._compile(
            call, Rewriting(given, {}, call.watch is not None, set_up, reach if prepare else None, call.coverage, False)
        )
        if isinstance(classes, Stop):
            return classes
        return {
            "function": function,
            "classes": classes,
            "fields": {name: (each.owner, each.name) for name, each in given.items()},
            "off_limits": sorted(reach.off_limits),
            "prepare": prepare,
            "polls": any(name_of(node) in POLLS for unit in self._units for node in unit.find("method_invocation")),
        }

    def _compile(self, call: Call, how: Rewriting) -> Stop | list[list[str]]:
        # Rewriting a broken file could fix it by accident, so the original is compiled first.
        if any(unit.misread for unit in self._units) and (error := self.own_error()):
            return error
        for cautious in (False, True):
            how = how._replace(constants=self._constants(call), cautious=cautious)
            run = self._javac(partial(rewrite, how=how))
            if not run.stop:
                return self._main_file_first(run.value)
            if run.stop.reason != "syntax":
                return TOO_COMPLEX
            if not cautious and (error := self.own_error()):
                return error
            if "too large" in run.stop.message:
                return TOO_COMPLEX
            if "constant" in run.stop.message and not self._needs_constants:
                self._needs_constants = True
                return self._compile(call, how)
            problem = f"line {run.stop.line}: {run.stop.message}"
        raise GraderFault(f"The file compiles, but not once it is rewritten for grading ({problem}).")

    def _javac(self, render: Callable[[Unit], str]) -> Run:
        """Compiles the files, dropping star imports of packages that javac says do not exist.

        If such a package was needed, the next compilation fails where it is used.
        """
        while True:
            run = warm_compiler(self._jdk).compile({unit.name: render(unit) for unit in self._units})
            missing = re.fullmatch(r"package (\S+) does not exist", run.stop.message) if run.stop else None
            known = self._units[0].missing_packages
            if not missing or missing[1] in known or len(known) >= MISSING_PACKAGES:
                return run
            for unit in self._units:
                unit.missing_packages.add(missing[1])

    def _main_file_first(self, classes: list[list[str]]) -> list[list[str]]:
        """Puts the main file's classes first, since a helper may also have a `main` or a method of the same name."""
        own = [name_of(node) for node in self._units[0].root.named_children] + [MAIN_FILE.removesuffix(".java")]
        return sorted(classes, key=lambda each: re.split(r"\$", each[0].rpartition(".")[2])[0] not in own)

    def own_error(self) -> Stop | None:
        """The compiler's first complaint about the files as the student wrote them."""
        stop = self._javac(lambda unit: without_unused_imports(unit).apply()).stop
        if not stop or stop.reason != "syntax":
            return stop and TOO_COMPLEX
        message = "; ".join(" ".join(line.split()) for line in stop.message.splitlines()[:3])[:300]
        if helper := self._real_names.get(stop.names[0]):
            return Stop("syntax", message=f"{helper}:{stop.line}: {message}")
        line = stop.line if stop.line and stop.line > 0 else None
        code = re.sub(LITERALS_AND_COMMENTS, lambda match: "\n" * match[0].count("\n"), self._units[0].source.decode())
        if line and "\N{REPLACEMENT CHARACTER}" in "".join(re.split(r"\r\n?|\n", code)[line - 1 : line]):
            return Stop("encoding", line)
        return Stop("syntax", line, message=message)

    def with_source_details(self, stop: Stop, call: Call) -> Stop:
        """Adds lines and names to a stop from the source, since class files do not say where a method starts."""
        unit = self._units[0]
        methods = unit.find("method_declaration")
        if not call.function and stop.reason in ("missing", "signature"):
            unfit = next((unit.line(field(each, "name")) for each in methods if name_of(each) == "main"), None)
            return Stop("missing", unfit)
        if stop.reason == "missing":
            return replace(stop, names=tuple(dict.fromkeys(map(name_of, [*methods, *unit.find(*TYPES)]))))
        if stop.error == "NoSuchMethodError" and (called := re.match(r"no `(\w+)`", stop.message)):
            lines = (unit.line(field(each, "name")) for each in unit.find(*MEMBERS) if name_of(each) == called[1])
            return replace(stop, line=next(lines, None))
        method = next((each for each in methods if name_of(each) in spellings(*call.function)), None)
        if stop.reason != "signature" or not method:
            return stop
        listed = " ".join(text(method.child_by_field_name("parameters"))[1:-1].split())
        names = (listed,) if parameters(method) else ()
        return replace(stop, line=unit.line(method.child_by_field_name("name") or method), names=names)


# Diagnosis opens several sessions on one submission, and only the first should compile it.
@lru_cache(maxsize=1)
def load_program(jdk: Jdk, main: str, helpers: Files, given: Files = ()) -> Program:
    programs = [Program(jdk, *sources) for sources in arrangements(main, dict(helpers), dict(given))]
    return next((each for each in programs if len(programs) == 1 or not each.own_error()), programs[0])
