"""Lists the edits of a student's file, general and learnt, and charges the search for it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from grader.explain.alignment import OutlinedFunction, functions_of
from grader.explain.effort import LISTED_EDITS, READ_BYTES, Effort
from grader.explain.learning import CorrectFile, EditLearner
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
        self.learner = EditLearner(language, solutions, effort)
        self._read: set[int] = set()
        self._listed: dict[object, list[Edit]] = {}

    def functions(self, source: str) -> list[OutlinedFunction]:
        if hash(source) not in self._read:
            self._read.add(hash(source))
            self._effort.charge(len(source), READ_BYTES)
        return functions_of(self._language, source)

    def portions(self, source: str) -> list[list[OutlinedFunction]]:
        """The groups of functions whose edits are listed together."""
        functions = self.functions(source)
        return [[function] for function in functions] if functions and len(source) > SHORT_FILE else [functions]

    def edits(self, path: str, source: str, portion: Sequence[OutlinedFunction]) -> list[Edit]:
        learnt = (edit for function in portion for edit in self.learner.edits(function))
        return [*self._general(path, source, portion), *learnt]

    def as_general(self, path: str, source: str, edit: Edit) -> Edit:
        """A learnt edit, described as the general one that does the same, if there is one. That knows its kind best."""
        for other in self._around(path, source, edit):
            start = source.rfind("\n", 0, min(edit.start, other.start)) + 1
            end = source.find("\n", max(edit.end, other.end))
            mine, theirs = (
                source[start : change.start] + change.text + source[change.end : end] for change in (edit, other)
            )
            if _squeezed(mine) == _squeezed(theirs):
                return replace(other, start=edit.start, end=edit.end, text=edit.text, cost=min(edit.cost, other.cost))
        return edit

    def on_its_line(self, path: str, source: str, edit: Edit) -> list[Edit]:
        """The general edits of the line that another edit changes."""
        return [other for other in self._around(path, source, edit) if other.line == edit.line]

    def _around(self, path: str, source: str, edit: Edit) -> list[Edit]:
        holders = (portion for portion in self.portions(source) if any(map(partial(_holds, edit.line), portion)))
        general = self._general(path, source, next(holders, self.functions(source)))
        return [other for other in general if abs(other.line - edit.line) <= 1]

    def _general(self, path: str, source: str, portion: Sequence[OutlinedFunction]) -> list[Edit]:
        is_whole = len(portion) == len(self.functions(source))
        key = path, source, None if is_whole else portion[0]
        if key not in self._listed:
            reference, language = self._references.get(path, ""), self._language
            edits = list(
                language.edits(source, reference)
                if is_whole
                else language.edits_in(source, reference, _lines(portion[0]))
            )
            self._effort.charge(len(source), READ_BYTES)
            self._effort.charge(len(edits), LISTED_EDITS)
            self._listed[key] = edits
        return self._listed[key]


def _lines(function: OutlinedFunction) -> Collection[int]:
    """The line on which a function starts, or the lines of the code outside them all."""
    return {function.definition.first} if function.definition.name else {row.line for row in function.rows}


def _holds(line: int, function: OutlinedFunction) -> bool:
    return function.definition.first <= line <= function.definition.last


def _squeezed(code: str) -> str:
    """Removes the spaces, except for indentation."""
    return re.sub(r"(?<=\S) +", "", code).replace("'", '"').rstrip()
