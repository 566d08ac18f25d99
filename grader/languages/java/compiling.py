"""Finds which files compile as they were written, and why each of the others does not."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grader import Stop
from grader.languages.common.parsing import text
from grader.languages.java.compiler import warm_compiler
from grader.languages.java.instrument import without_unused_imports
from grader.languages.java.jdk import Jdk
from grader.languages.java.project import Project, Source
from grader.languages.java.syntax import HOOKS, LITERALS_AND_COMMENTS, MEMBERS, JavaEdits, Unit

TOO_COMPLEX = Stop("syntax", error="TooComplex")
NOT_FOUND = r"cannot find symbol|package \S+ does not exist"


class CompilerMessage(NamedTuple):
    line: int
    message: str


class Compiled(NamedTuple):
    classes: list[tuple[str, str, int]]
    """Each one's name, its bytes in Base64, and the offset of its file."""
    complaints: dict[int, list[CompilerMessage]]
    """By the offset of their file."""


class Mismatch(NamedTuple):
    """A place where a test does not compile against the student's classes."""

    place: str
    message: str


class TooComplex(Exception):
    """The compiler ran out of time or memory."""


class Compilation:
    """The files of a project that are still in the running. `settle` takes out those that do not compile."""

    def __init__(self, jdk: Jdk, project: Project) -> None:
        self._jdk, self.project = jdk, project
        self._sources = {source.offset: source for source in (*project.own, *project.given, *project.tests)}
        self.units = {offset: source.parse() for offset, source in self._sources.items()}
        self.lost: dict[Source, Stop | Mismatch] = {}
        self.uncompiled: list[Stop | Mismatch] = []
        """Why each method of a test file that now only throws did not compile."""
        self.settled = False
        self._missing_packages: set[str] = set()
        for offset in [offset for offset, unit in self.units.items() if unit.too_deep]:
            self._lose(offset, TOO_COMPLEX)

    @property
    def faults(self) -> int:
        self.settle()
        return len(self.lost) + len(self.uncompiled)

    def is_test(self, unit: Unit) -> bool:
        return self._sources[unit.offset] in self.project.tests

    def compile(self, render: Callable[[Unit, set[str]], str]) -> Compiled:
        """Compiles the files, each under its own name. `render` also gets the packages that do not exist.

        Star imports of those are dropped. If such a package was needed, the compiler complains where it is used.
        """
        while self.units:
            texts = {
                f"{offset}/{unit.file_name}": render(unit, self._missing_packages)
                for offset, unit in self.units.items()
            }
            run = warm_compiler(self._jdk).compile(texts, self.project.group)
            if run.stop:
                raise TooComplex
            classes, errors = run.value
            messages = "\n".join(message for _file, _line, message in errors)
            missing = set(re.findall(r"(?m)^package (\S+) does not exist$", messages)) - self._missing_packages
            self._missing_packages |= missing
            if any(re.search(rf"{re.escape(name)}(\.\w+)?\.\*", code) for name in missing for code in texts.values()):
                continue
            complaints: dict[int, list[CompilerMessage]] = {}
            for file, line, message in errors:
                complaints.setdefault(self._offset(file), []).append(CompilerMessage(line, message))
            return Compiled([(name, code, self._offset(file)) for name, code, file in classes], complaints)
        return Compiled([], {})

    def _offset(self, file: str) -> int:
        return int(file.partition("/")[0]) if file else next(iter(self.units))

    def settle(self) -> None:
        """Takes out each file that does not compile, and then those that needed it. A test loses only its method."""
        while not self.settled and any(offset < self.project.end for offset in self.units):
            try:
                complaints = self.compile(
                    lambda unit, missing: without_unused_imports(unit, missing).apply()
                ).complaints
            except TooComplex:
                for offset in list(self.units):
                    self._lose(offset, TOO_COMPLEX)
                break
            # Complaints about the tests may only follow from those about the code that they call.
            code = {offset: found for offset, found in complaints.items() if not self.is_test(self.units[offset])}
            causes = {offset: self._cause(self.units[offset], found) for offset, found in code.items()}
            for offset, cause in causes.items():
                self._lose(offset, cause)
            for offset, found in () if code else complaints.items():
                self._patch_test(self.units[offset], found)
            self.settled = not complaints
        self.settled = True

    def _lose(self, offset: int, cause: Stop | Mismatch) -> None:
        self.lost[self._sources[offset]] = cause
        del self.units[offset]

    def _cause(self, unit: Unit, complaints: Sequence[CompilerMessage]) -> Stop | Mismatch:
        """Why a file does not compile: it needs one that is absent or lost, or else it has an error of its own."""
        gone: dict[str, Stop | Mismatch] = {
            PurePosixPath(path).stem: Stop("no-file", message=path) for path in self.project.absent
        }
        gone |= {name: cause for source, cause in self.lost.items() for name in source.outline.classes or [source.stem]}
        for line, message in complaints:
            if re.match(NOT_FOUND, message):
                symbol = re.search(r"symbol: +\w+ ([\w$]+)", message)
                names = [symbol[1]] if symbol else re.findall(r"[\w$]+", unit.text_at(line))
                if cause := next((gone[name] for name in names if name in gone), None):
                    return cause
        line, whole = complaints[0]
        message = "; ".join(" ".join(part.split()) for part in whole.splitlines()[:3])[:300]
        if self.is_test(unit):
            return Mismatch(f"{unit.path}:{line}", whole)
        if unit.offset >= self.project.end:
            return Stop("syntax", message=f"{unit.path}:{line}: {message}")
        code = re.sub(LITERALS_AND_COMMENTS, lambda match: "\n" * match[0].count("\n"), unit.source.decode())
        if line > 0 and "\N{REPLACEMENT CHARACTER}" in "".join(code.split("\n")[line - 1 : line]):
            return Stop("encoding", unit.offset + line)
        return Stop("syntax", unit.offset + line if line > 0 else None, message=message)

    def _patch_test(self, unit: Unit, complaints: Sequence[CompilerMessage]) -> None:
        """Drops the imports that failed, and has each method that failed throw. Any other error loses the file."""
        edits, elsewhere = JavaEdits(unit.source), list(complaints)
        bodies = [body for node in unit.find(*MEMBERS) if (body := node.child_by_field_name("body"))]
        for node in [*unit.find("import_declaration"), *bodies]:
            first, last = (unit.line(node, last=end) - unit.offset for end in (False, True))
            inside = [complaint for complaint in elsewhere if first <= complaint.line <= last]
            if not inside or re.search(r"Hooks(\) null\))?\.uncompiled\(", text(node)):
                continue
            elsewhere = [complaint for complaint in elsewhere if complaint not in inside]
            throw = ""
            if node.type != "import_declaration":
                throw = f"{{ throw {HOOKS}.uncompiled({len(self.uncompiled)}); }}"
                self.uncompiled.append(self._cause(unit, inside))
            edits.replace(node.start_byte, node.end_byte, throw)
        if elsewhere:
            self._lose(unit.offset, self._cause(unit, elsewhere))
        else:
            self.units[unit.offset] = Unit(edits.apply(), unit.path, unit.offset)
