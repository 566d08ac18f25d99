"""An assignment that is being written, in a folder of its own where it can be tried."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.assignment.writing import as_yaml
from grader.bank import json_schema
from grader.bank.layout import assignment_file
from grader.bank.more_inputs import answered
from grader.inputs.answers import Solved
from grader.inputs.own import input_text
from grader.model.runs import Run
from grader.model.verdicts import Case
from grader.plugins.drafting import Solution
from grader.plugins.parts import Kind

HEADER = f"# yaml-language-server: $schema=../{json_schema.FILE}\n"
POINTS = 10


class DraftQuestion(Struct):
    """A question that is being written. If it is the only one, it becomes the whole assignment."""

    name: str
    statement: str
    rules: dict[str, Any]
    entries: list[dict[str, Any]]
    """Its cases, as the YAML has them."""
    input_key: str

    def entry_of(self, case: Case) -> dict[str, Any] | None:
        return next((entry for entry in self.entries if entry.get(self.input_key) == input_text(case.call)), None)

    def add(self, solved: Iterable[Solved], *, hidden: bool) -> None:
        """A case that it has already stays as it is."""
        for case, _run in solved:
            if not self.entry_of(case):
                self.entries.append({self.input_key: input_text(case.call)} | ({"hidden": True} if hidden else {}))

    def keys(self) -> dict[str, Any]:
        return self.rules | {"cases": sorted(self.entries, key=lambda entry: "hidden" in entry)}


class AssignmentDraft:
    """The `Draft` that a kind gets."""

    def __init__(
        self, folder: Path, name: str, kind: Kind[Any], solution: Solution, tests: Mapping[str, bytes]
    ) -> None:
        self.id, self.solution, self.tests = name, solution, tests
        self._kind, self._folder, self._file = kind, folder, folder / assignment_file(name)
        self._file.parent.mkdir()
        self.keys: dict[str, Any] = {
            "format": 1,
            "kind": kind.name,
            "title": name.replace("-", " ").replace("_", " ").capitalize(),
            "statement": _block(solution.description),
        }
        self.files: dict[Path, bytes] = {}
        """The files besides the YAML, by their paths in the bank."""
        self.questions: list[DraftQuestion] = []
        self.notes: list[str] = []
        self.skipped: list[str] = []

    def add_file(self, path: str, content: bytes) -> None:
        in_bank = Path(os.path.normpath(assignment_file(self.id).parent / path))
        self.files[in_bank] = content
        (self._folder / in_bank).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / in_bank).write_bytes(content)

    def runs(self, **keys: Any) -> Sequence[Run]:
        return self._opened(_yaml_text(self.keys, keys)).expected

    def answered(self, inputs: Iterable[str], like: str) -> list[Solved]:
        exercise = self._opened(_yaml_text(self.keys, {"cases": [{self._kind.input_key: like}]}))
        return answered(exercise, [(exercise.questions[0], text) for text in inputs])

    def add_question(self, name: str, statement: str, solved: Iterable[Solved], **keys: Any) -> None:
        entries = list(keys.pop("cases", ()))
        self.questions.append(DraftQuestion(name, statement, keys, entries, self._kind.input_key))
        self.questions[-1].add(solved, hidden=False)

    def text(self, questions: Sequence[DraftQuestion]) -> str:
        if len(questions) == 1:
            statement = f"{questions[0].statement}\n\n{self.keys['statement']}".strip()
            return _yaml_text(self.keys | {"statement": _block(statement)}, questions[0].keys())
        entries = [
            {"name": question.name, "points": POINTS, "statement": _block(question.statement)} | question.keys()
            for question in questions
        ]
        return _yaml_text(self.keys, {"questions": entries})

    def exercise(self, questions: Sequence[DraftQuestion]) -> Exercise:
        return self._opened(self.text(questions))

    def _opened(self, text: str) -> Exercise:
        self._file.write_text(text, encoding="utf-8")
        return Exercise(self._file)


def _block(text: str) -> str:
    """Ends the text with a line break, so that YAML writes it as a block, which is easier to edit."""
    return f"{text}\n" if text else ""


def _yaml_text(*groups: dict[str, Any]) -> str:
    """A blank line parts the groups of keys. Empty values are left out."""
    filled = ({key: value for key, value in group.items() if value} for group in groups)
    return HEADER + "\n".join(as_yaml(group) for group in filled if group)
