"""An assignment that is being written, in a folder of its own where it can be tried."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.assignment.writing import as_yaml
from grader.bank import json_schema
from grader.errors import AssignmentError
from grader.model.runs import Run

HEADER = f"# yaml-language-server: $schema=../{json_schema.FILE}\n"
POINTS = 10


class Section(Struct):
    """What becomes a question, or the whole assignment if it is the only one."""

    name: str
    statement: str
    rules: dict[str, Any] = {}
    cases: dict[tuple[str, str], bool] = {}
    """Whether each is hidden, by its key and text: ("call", "f(1)")."""


class Draft:
    def __init__(self, folder: Path, file: Path, head: dict[str, Any], files: Mapping[Path, bytes]) -> None:
        for path, data in {**files, file: b""}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        self._file, self._head = folder / file, head

    def text(self, sections: Sequence[Section]) -> str:
        if len(sections) != 1:
            questions = [
                {"name": each.name, "points": POINTS, "statement": each.statement + "\n"} | _body(each)
                for each in sections
            ]
            return yaml_text(self._head, {"questions": questions})
        [section] = sections
        statement = f"{section.statement}\n\n{self._head['statement']}".strip()
        return yaml_text(self._head | {"statement": statement and statement + "\n"}, _body(section))

    def exercise(self, *sections: Section) -> Exercise:
        self._file.write_text(self.text(sections), encoding="utf-8")
        return Exercise(self._file)

    def run(self, key: str, text: str) -> Run | None:
        """The reference's run of one case, if that would be a sound case."""
        try:
            return self.exercise(Section("", "", cases={(key, text): False})).expected[0]
        except AssignmentError:
            return None


def yaml_text(*parts: dict[str, Any]) -> str:
    return HEADER + "\n".join(as_yaml({key: value for key, value in part.items() if value}) for part in parts)


def _body(section: Section) -> dict[str, Any]:
    entries = sorted(section.cases.items(), key=lambda entry: entry[1])
    return section.rules | {
        "cases": [{key: text} | ({"hidden": True} if hidden else {}) for (key, text), hidden in entries]
    }
