"""Turns what a student sent into a submission, by the rules that a batch applies to a download."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from flask import abort
from msgspec.structs import replace

from grader.assignment.notebooks import NOTEBOOK_BYTES, from_notebook
from grader.disk import safe_name
from grader.errors import UsageError
from grader.files import SOURCE_BYTES
from grader.i18n import N_, _
from grader.intake.names import Origin
from grader.intake.tree import Node, Unusable
from grader.model.cells import is_notebook
from grader.model.project import Submission
from grader.server.assignments import ServedAssignment
from grader.server.limits import WORK_BYTES
from grader.server.results import GRADER_ERROR

HELPERS, FOLDERS_DEEP = 200, 9
ADVICE = {
    "ambiguous": N_("Send only the file with your answer."),
    "empty": N_("Save your code in the file, then send it again."),
    "no-source": N_("Send the file with your code, or paste your code."),
    "unreadable": N_("Send the file with your code, or paste your code."),
    "too-large": N_("Send only the files that you need."),
}
"""What to try, by the cause for which an upload was refused. A batch gives the reason alone, since staff read it."""


class _Upload(Node):
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.is_folder, self._data = safe_name(re.split(r"[/\\]", name)[-1]), False, data

    def children(self) -> list[Node]:
        return []

    def read(self, limit: int) -> bytes:
        return self._data[: limit + 1]


def submission_from(
    served: ServedAssignment, files: Iterable[tuple[str, bytes]], helpers: Mapping[str, bytes] = {}
) -> Submission:
    """The answer is chosen among `files`. A terminal, which knows the main file, sends the rest as `helpers`."""
    nodes = [_Upload(name, data) for name, data in files]
    try:
        submission, _path, _notes = served.chooser.choose([(Origin("", "", file=each.name), each) for each in nodes])
    except Unusable as problem:
        advice = _(ADVICE.get(problem.cause, GRADER_ERROR))
        abort(413 if problem.cause == "too-large" else 400, f"{problem} {advice}")
    submission = replace(submission, files=submission.files | dict(helpers))
    if len(submission.source) + sum(map(len, submission.files.values())) > WORK_BYTES or len(helpers) > HELPERS:
        message = _("Your work has more than {count} files or {size} KB of code. Send only the files that you need.")
        abort(413, message.format(count=HELPERS, size=WORK_BYTES >> 10))
    for path in helpers:
        parts = path.split("/")
        clashes = any(str(folder) in helpers for folder in PurePosixPath(path).parents) or parts[0] == submission.name
        if clashes or len(parts) > FOLDERS_DEEP or any(part != safe_name(part) for part in parts):
            abort(400, _("The file name {file} cannot be used. Give it a short, plain name.").format(file=path[:100]))
    return submission


def pasted_file(served: ServedAssignment, code: str, chosen: str) -> tuple[str, bytes]:
    """The list of languages is easily overlooked, so a language that finds no function at all gives way."""
    language, *others = sorted(served.exercise.languages, key=lambda each: each.name != chosen)
    wanted, text = _graded_names(served) | {"main"}, code[:SOURCE_BYTES]
    if not language.functions(text):
        language = next((each for each in others if wanted & each.functions(text)), language)
    return served.exercise.stub_name(language), code.replace("\r\n", "\n").encode(errors="replace")


def recognise(assignments: Iterable[ServedAssignment], name: str, source: bytes) -> ServedAssignment:
    """Work that goes to the wrong assignment costs an attempt, so nothing is guessed."""
    assignments = list(assignments)
    found = (
        [served for served in assignments if _answers(served, name, source)] if len(assignments) > 1 else assignments
    )
    if len(found) != 1:
        message = _("Cannot tell which assignment {file} is for. Add -a and one of: {ids}.")
        abort(400, message.format(file=name[:100], ids=", ".join(served.id for served in assignments)))
    return found[0]


def _answers(served: ServedAssignment, name: str, source: bytes) -> bool:
    exercise = served.exercise
    source = source[: NOTEBOOK_BYTES if is_notebook(name) else SOURCE_BYTES]
    try:
        work = from_notebook(Submission(name, source), exercise.registry, exercise.graded_names)
        language = exercise.registry.language_of(work.name)
    except UsageError:
        return False
    wanted = _graded_names(served) - {"main"}
    named = work.name.casefold() == exercise.stub_name(language).casefold()
    return named or not wanted.isdisjoint(language.functions(language.text(work.source)))


def _graded_names(served: ServedAssignment) -> set[str]:
    return {each for case in served.exercise.cases for each in (*case.call.function, *case.call.needs)}
