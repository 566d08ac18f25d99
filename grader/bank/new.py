"""The files of a new assignment, from a solution and perhaps its tests."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.bank.draft import AssignmentDraft
from grader.bank.layout import assignment_file
from grader.bank.scaffold import complete
from grader.errors import AssignmentError, UsageError
from grader.model.runs import Run
from grader.plugins.drafting import Solution
from grader.plugins.parts import Kind
from grader.progress import waiting

SKIP = re.compile(rb"(?m)^\s*@(Disabled|Ignore|unittest\.skip|pytest\.mark\.skip)\b")


class NewAssignment(Struct, frozen=True):
    files: dict[Path, bytes]
    """The files to write, with the YAML last."""
    notes: list[str]


class Materials(Struct, frozen=True):
    """What an assignment is made from."""

    name: str
    """As the author typed it."""
    solution: Solution
    files: dict[str, bytes]
    """The files of the reference and of the stub folder, by their paths from the YAML file."""
    keys: dict[str, Any]
    tests: dict[str, bytes] = {}
    notes: list[str] = []
    lost: list[str] = []
    """What could not be carried over from another grader."""


def new_assignment(name: str, kind: Kind[Any], source: Materials, tell: Callable[[str], None]) -> NewAssignment:
    """Drafts an assignment. `tell` gets a line as each step begins."""
    with _drafting(name, kind, source) as draft:
        tell(f"Running {source.name}")
        with waiting("Running the solution"):
            kind.draft(draft)
        complete(draft, tell)
    if draft.skipped and not draft.questions:
        raise _refusal(source, draft.skipped)
    files = draft.files | {assignment_file(name): draft.text(draft.questions).encode()}
    notes = [*source.notes, *draft.notes, *draft.skipped, *_about_packages(source)]
    if imports := ", ".join([*source.solution.imports, *(Path(jar).name for jar in source.keys.get("classpath", ()))]):
        notes.append(f"It uses {imports}.")
    if skips := len(SKIP.findall(b"\n".join([*source.files.values(), *source.tests.values()]))):
        notes.append(f"A test that is marked as skipped is left out. Marks found: {skips}.")
    if source.lost:
        notes.append("\n  ".join(["Not carried over:", *dict.fromkeys(source.lost)]))
    return NewAssignment(files, notes)


def failed_tests(name: str, kind: Kind[Any], source: Materials) -> dict[tuple[str, ...], str]:
    """Why the solution fails each test that it does, by the test's file, classes and function.

    Raises UsageError where that is no fault of the tests: a package is missing, or none passes.
    """
    with _drafting(name, kind, source) as draft, waiting("Running the tests"):
        exercise = draft.exercise([])
        runs = [(case, kind.solved(case) or Run()) for case in exercise.cases]
        faults = {case.data.name: kind.judge(exercise.assignment, case, run, run) for case, run in runs}
    failed = {test: " ".join(" ".join(found.values()).split()) for test, found in faults.items() if found}
    lacking = [why for why in failed.values() if any(f"'{package}" in why for package in source.solution.absent)]
    if lacking or len(failed) == len(faults):
        raise _refusal(
            source, [f"The solution fails {len(failed)} of {len(faults)} tests.", [*lacking, *failed.values()][0]]
        )
    return {tuple(test.partition("[")[0].split("::")): why for test, why in failed.items()}


@contextmanager
def _drafting(name: str, kind: Kind[Any], source: Materials) -> Iterator[AssignmentDraft]:
    with tempfile.TemporaryDirectory(prefix="grade-new-") as folder:
        draft = AssignmentDraft(Path(folder), name, kind, source.solution, source.tests)
        for path, content in source.files.items():
            draft.add_file(path, content)
        draft.keys |= source.keys | {"imports": list(source.solution.imports)}
        try:
            yield draft
        except AssignmentError as error:
            temporary = os.path.join(folder, assignment_file(name).parent, "..", "")
            raise _refusal(source, [error.problem.replace(temporary, "")]) from None


def _about_packages(source: Materials) -> list[str]:
    names = ", ".join(f"`{name}`" for name in source.solution.absent)
    return [
        f"The code imports what is not installed here: {names}. If it is needed, install it and run this again."
    ] * bool(names)


def _refusal(source: Materials, reasons: Sequence[str]) -> UsageError:
    return UsageError(" ".join([f"No assignment can be made of {source.name}.", *reasons, *_about_packages(source)]))
