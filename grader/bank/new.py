"""The files of a new assignment, from a solution and perhaps its tests."""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.bank.draft import AssignmentDraft
from grader.bank.layout import assignment_file
from grader.bank.scaffold import complete
from grader.errors import AssignmentError, UsageError
from grader.plugins.drafting import Solution
from grader.plugins.parts import Kind


class NewAssignment(Struct, frozen=True):
    files: dict[Path, bytes]
    """The files to write, with the YAML last."""
    notes: list[str]


class Source(Struct, frozen=True):
    """What an assignment is made from."""

    name: str
    """As the author typed it."""
    solution: Solution
    files: dict[str, bytes]
    """The files of the reference and of the stub folder, by their paths from the YAML file."""
    keys: dict[str, Any]
    tests: dict[str, bytes] = {}
    notes: list[str] = []


def new_assignment(name: str, kind: Kind[Any], source: Source, tell: Callable[[str], None]) -> NewAssignment:
    """`tell` gets a line as each step begins."""
    with tempfile.TemporaryDirectory(prefix="grade-new-") as folder:
        draft = AssignmentDraft(Path(folder), name, kind, source.solution, source.tests)
        for path, content in source.files.items():
            draft.add_file(path, content)
        draft.keys |= source.keys | {"imports": list(source.solution.imports)}
        try:
            tell(f"Running {source.name}")
            kind.draft(draft)
            complete(draft, tell)
        except AssignmentError as error:
            temporary = os.path.join(folder, assignment_file(name).parent, "..", "")
            raise _refusal(source, [error.problem.replace(temporary, "")]) from None
    if draft.skipped and not draft.questions:
        raise _refusal(source, draft.skipped)
    files = draft.files | {assignment_file(name): draft.text(draft.questions).encode()}
    return NewAssignment(files, source.notes + draft.notes + draft.skipped)


def _refusal(source: Source, reasons: Sequence[str]) -> UsageError:
    return UsageError(" ".join([f"No assignment can be made of {source.name}.", *reasons]))
