"""Compiles work with our additions. Where javac refuses them, fewer are made, so code that compiles is graded."""

import base64
from collections.abc import Callable

from grader import GraderFault
from grader.languages.java.compiling import Compilation, CompilerMessage, TooComplex
from grader.languages.java.instrument import Rewriting, rewrite, without_unused_imports
from grader.languages.java.seeding import seeded
from grader.languages.java.stepping import report_steps
from grader.languages.java.syntax import MEMBERS, Unit

Classes = list[tuple[str, str, int]]


class Rewriter:
    """What is left out of each file grows in three stages: risky additions, then whole methods, then everything."""

    def __init__(self, compilation: Compilation, *, plain: bool = False) -> None:
        """A `plain` compilation gets no additions at all."""
        self._compilation = compilation
        self.needs_constants = False
        """Whether a value of the case must stay a constant, as in `case N - 1:`, and so be compiled in."""
        self._cautious: set[int] = set()
        self._spared: dict[int, set[int]] = {}
        """For a file's offset, where the methods start that are left as they are."""
        self._untouched = set(compilation.units if plain else ())
        self._stepless: set[int] = set()
        """The files that do not compile with the replay's steps. What was compiled for grading stays as it is."""

    def compile(self, plan: Callable[[], Rewriting]) -> Classes:
        """Compiles the work with our additions. `plan` says what to add to the files that are still in at that time."""
        compilation = self._compilation
        # Rewriting a broken file could fix it by accident, so the original is compiled first.
        if any(unit.misread for unit in compilation.units.values()):
            compilation.settle()
        while any(offset < compilation.project.end for offset in compilation.units):
            how = plan()
            stepped = self._stepped() if how.steps else set()
            try:
                classes, complaints = compilation.compile(self._renderer(how, stepped))
            except (TooComplex, RecursionError):
                if not stepped:
                    raise
                self._stepless |= stepped
                continue
            if not complaints:
                return [(name, _seeded(code), offset) for name, code, offset in classes]
            if not compilation.settled and compilation.faults:
                continue
            messages = [message for found in complaints.values() for _line, message in found]
            if not self.needs_constants and any("constant" in message for message in messages):
                self.needs_constants = True
            elif stepped:
                self._stepless |= stepped & complaints.keys() or stepped
            else:
                self._retreat(complaints)
        return []

    def _stepped(self) -> set[int]:
        own = {offset for offset in self._compilation.units if offset < self._compilation.project.end}
        return own - self._cautious - self._stepless

    def _renderer(self, how: Rewriting, stepped: set[int]) -> Callable[[Unit, set[str]], str]:
        def render(unit: Unit, missing: set[str]) -> str:
            edits = without_unused_imports(unit, missing)
            if unit.offset in stepped:
                report_steps(edits, unit)
            if not self._compilation.is_test(unit) and unit.offset not in self._untouched:
                coverage = how.coverage and unit.offset < self._compilation.project.end
                cautious, spared = unit.offset in self._cautious, self._spared.get(unit.offset, set())
                rewrite(unit, edits, how._replace(coverage=coverage, cautious=cautious, spared=spared))
            return edits.apply()

        return render

    def _retreat(self, complaints: dict[int, list[CompilerMessage]]) -> None:
        units = self._compilation.units
        changed = {offset for offset, unit in units.items() if not self._compilation.is_test(unit)} - self._untouched
        if not changed:
            raise GraderFault(f"javac accepts these files only some of the time: {complaints}")
        for offset in changed & complaints.keys() or changed:
            unit, spared = units[offset], self._spared.setdefault(offset, set())
            lines = [offset + line for line, _message in complaints.get(offset, ())]
            members = {
                node.start_byte
                for node in unit.find(*MEMBERS, "static_initializer")
                if any(unit.line(node) <= line <= unit.line(node, last=True) for line in lines)
            }
            if offset not in self._cautious:
                self._cautious.add(offset)
            elif members - spared:
                spared |= members
            else:
                self._untouched.add(offset)


def _seeded(code: str) -> str:
    return base64.b64encode(seeded(base64.b64decode(code))).decode()
