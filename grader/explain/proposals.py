"""Lists the edits of a student's file, general and learnt, and charges the search for it."""

from collections.abc import Callable, Mapping, Sequence

from grader.explain.alignment import Function, functions_of
from grader.explain.effort import LISTED_EDITS, READ_BYTES, Effort
from grader.explain.learning import CorrectFile, Teacher
from grader.model.edits import Edit
from grader.plugins.language import Language

SHORT_FILE = 1_000
"""The edits of a longer one are listed one function at a time, as they are needed."""


class Proposals:
    def __init__(
        self,
        language: Language,
        references: Mapping[str, str],
        solutions: Callable[[], Sequence[CorrectFile]],
        effort: Effort,
    ) -> None:
        """`references` has the reference's text for each of the student's files."""
        self._language, self._references, self._effort = language, references, effort
        self.teacher = Teacher(language, solutions, effort)
        self._read: set[int] = set()

    def functions(self, source: str) -> list[Function]:
        if hash(source) not in self._read:
            self._read.add(hash(source))
            self._effort.charge(len(source), READ_BYTES)
        return functions_of(self._language, source)

    def portions(self, source: str) -> list[list[Function]]:
        """The groups of functions whose edits are listed together."""
        functions = self.functions(source)
        return [[function] for function in functions] if functions and len(source) > SHORT_FILE else [functions]

    def edits(self, path: str, source: str, portion: Sequence[Function]) -> list[Edit]:
        reference = self._references.get(path, "")
        if len(portion) == len(self.functions(source)):
            edits = list(self._language.edits(source, reference))
        else:
            first = portion[0].definition.first
            edits = list(self._language.edits_in(source, reference, range(first, first + 1)))
        self._effort.charge(len(source), READ_BYTES)
        self._effort.charge(len(edits), LISTED_EDITS)
        return [*edits, *(edit for function in portion for edit in self.teacher.edits(function))]
