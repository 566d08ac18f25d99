"""The files of a new assignment, from a solution and perhaps its tests."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.assignment.exercise import DEFAULT_REFERENCE
from grader.bank.draft import AssignmentDraft
from grader.bank.layout import assignment_file
from grader.bank.scaffold import complete
from grader.errors import AssignmentError, UsageError
from grader.model.project import Submission
from grader.plugins.drafting import Solution
from grader.plugins.parts import Kind


class NewAssignment(Struct, frozen=True):
    files: dict[Path, bytes]
    """The files to write, with the YAML last."""
    notes: list[str]


def reference_files(name: str, reference: Submission) -> dict[Path, bytes]:
    """The reference and then its helper files, by their paths in the bank."""
    files = {name + Path(reference.name).suffix.lower(): reference.source, **reference.files}
    return {Path("reference", path): content for path, content in files.items()}


def new_assignment(
    name: str,
    kind: Kind[Any],
    reference: Submission,
    solution: Solution,
    tests: Mapping[str, bytes],
    tell: Callable[[str], None],
) -> NewAssignment:
    """`tell` gets a line as each step begins."""
    with tempfile.TemporaryDirectory(prefix="grade-new-") as folder:
        draft = AssignmentDraft(Path(folder), name, kind, solution, tests)
        files = {f"../{path.as_posix()}": content for path, content in reference_files(name, reference).items()}
        for path, content in files.items():
            draft.add_file(path, content)
        if (main := next(iter(files))) != DEFAULT_REFERENCE.format(id=name):
            draft.keys["reference"] = main
        try:
            tell(f"Running {reference.name}")
            kind.draft(draft)
            complete(draft, tell)
        except AssignmentError as error:
            temporary = os.path.join(folder, assignment_file(name).parent, "..", "")
            raise _refusal(reference, [error.problem.replace(temporary, "")]) from None
    if draft.skipped and not draft.questions:
        raise _refusal(reference, draft.skipped)
    text = draft.text(draft.questions)
    return NewAssignment(draft.files | {assignment_file(name): text.encode()}, draft.notes + draft.skipped)


def _refusal(reference: Submission, reasons: Sequence[str]) -> UsageError:
    return UsageError(" ".join([f"No assignment can be made of {reference.name}.", *reasons]))
