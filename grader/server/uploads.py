"""Turns what a student sent into a submission, by the rules that a batch applies to a download."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from flask import abort, request
from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.own_files import own_files
from grader.disk import safe_name, zipped
from grader.files import PROJECT_BYTES, PROJECT_FILES, SOURCE_BYTES, is_clutter, too_large
from grader.i18n import N_, _
from grader.intake.files import StudentFiles, entries_of, without_txt
from grader.intake.layout import FOLDERS_DEEP, LONGEST_NAME
from grader.intake.students import DownloadEntry
from grader.intake.tree import Unusable
from grader.model.cells import has_cells, is_notebook
from grader.model.project import Submission
from grader.records.originals import OriginalUpload
from grader.server.assignments import ServedAssignment
from grader.server.results import GRADER_ERROR
from grader.server.site import site

ADVICE = {
    "ambiguous": N_("Send only the file with your answer."),
    "empty": N_("Save your code in the file, then send it again."),
    "no-source": N_("Send the file with your code, or paste your code."),
    "unreadable": N_("Send the file with your code, or paste your code."),
    "too-large": N_("Send only the files that you need."),
}
"""What to try, by the cause for which an upload was refused. A batch gives the reason alone, since staff read it."""


class UploadedWork(Struct, frozen=True):
    submission: Submission
    original: OriginalUpload | None = None
    """What was sent, if the code came out of a notebook."""

    @property
    def files(self) -> dict[str, bytes]:
        """Returns the project and the reports, each once. A report's path no longer names the zip that it came in."""
        files = self.submission.project
        for path, data in self.submission.documents.items():
            if not (is_notebook(path) or data in files.values()):
                inside = path.rpartition(".zip/")[2]
                files[path if inside in files else inside] = data
        return files


def uploaded_files() -> list[tuple[str, bytes]]:
    return [(file.filename, file.read()) for file in request.files.getlist("files") if file.filename]


def work_from(
    served: ServedAssignment, files: Iterable[tuple[str, bytes]], helpers: Mapping[str, bytes] = {}
) -> UploadedWork:
    """Makes a submission of what was sent.

    The answer is chosen among `files`. A terminal that knows the main file sends the rest as `helpers`.
    """
    sent = list(files)
    submission = _submission(served, sent, helpers)
    has_notebook = any(has_cells(data[:100].decode(errors="replace")) for data in submission.project.values())
    plain = {_plain_path(name): data for name, data in sent} | dict(helpers)
    packed = [path for path in plain if is_notebook(without_txt(path, ())) or path.lower().endswith(".zip")]
    if not (has_notebook and packed):
        return UploadedWork(submission)
    if len(plain) == 1:
        return UploadedWork(
            submission, OriginalUpload(without_txt(PurePosixPath(packed[0]).name, ()), plain[packed[0]])
        )
    return UploadedWork(submission, OriginalUpload(f"{served.id}.zip", zipped(plain)))


def _submission(served: ServedAssignment, files: list[tuple[str, bytes]], helpers: Mapping[str, bytes]) -> Submission:
    try:
        submission, _path, _notes = served.chooser.choose(_entries(files))
    except Unusable as problem:
        advice = _(ADVICE.get(problem.cause, GRADER_ERROR))
        abort(413 if problem.cause == "too-large" else 400, f"{problem} {advice}")
    if len(helpers) >= PROJECT_FILES or len(submission.source) + sum(map(len, helpers.values())) > PROJECT_BYTES:
        abort(413, str(too_large()))
    for path in helpers:
        parts = path.split("/")
        clashes = any(str(folder) in {*helpers, submission.main} for folder in PurePosixPath(path).parents)
        is_plain = len(parts) <= FOLDERS_DEEP and all(part == safe_name(part, LONGEST_NAME) for part in parts)
        if clashes or not is_plain or f"{submission.main}/".startswith(f"{path}/"):
            abort(400, _("The file name {file} cannot be used. Give it a short, plain name.").format(file=path[:100]))
    return own_files(served.exercise, replace(submission, files=submission.files | dict(helpers)))


def _entries(files: Iterable[tuple[str, bytes]]) -> list[DownloadEntry]:
    """A browser sends a file's name, or its path in a chosen folder. Two files may have the same."""
    entries = []
    for name, data in files:
        if not any(map(is_clutter, _parts(name)[:-1])):
            entries += entries_of({_plain_path(name): data})
    return entries


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name)[-FOLDERS_DEEP:] if part not in ("", ".", "..")]


def _plain_path(name: str) -> str:
    return "/".join(safe_name(part, LONGEST_NAME) for part in _parts(name) or [""])


def pasted_file(served: ServedAssignment, code: str, chosen: str) -> tuple[str, bytes]:
    """The list of languages is easily overlooked, so a language that finds no function at all gives way."""
    language, *others = sorted(served.exercise.languages, key=lambda offered: offered.name != chosen)
    wanted, text = _graded_names(served) | {"main"}, code[:SOURCE_BYTES]
    if not language.functions(text):
        language = next((other for other in others if wanted & other.functions(text)), language)
    return served.exercise.stub_name(language), code.replace("\r\n", "\n").encode(errors="replace")


def recognise(assignments: Iterable[ServedAssignment], files: Mapping[str, bytes]) -> ServedAssignment:
    """Work that goes to the wrong assignment costs an attempt, so nothing is guessed."""
    # Work for an assignment that has not opened must not go to the only one that has.
    assignments, several = list(assignments), len(site().term.course.assignments) > 1
    found = [served for served in assignments if answers(served, files)] if several else assignments
    if len(found) != 1:
        message = _("Cannot tell which assignment {file} is for. Add -a and one of: {ids}.")
        abort(400, message.format(file=next(iter(files))[:100], ids=", ".join(served.id for served in assignments)))
    return found[0]


def are_helpers(served: ServedAssignment, files: Mapping[str, bytes], code: Mapping[str, bytes]) -> bool:
    """Tells whether the answer in `code` imports any of the files, which are no answer themselves."""
    if code and not answers(served, files):
        with suppress(Unusable):
            imported = served.chooser.imported(_entries({**code, **files}.items())).values()
            return any(data in imported for data in files.values())
    return False


def answers(served: ServedAssignment, files: Mapping[str, bytes]) -> bool:
    """Tells whether some file has the name of the assignment's stub, or defines something that it grades."""
    exercise, wanted = served.exercise, _graded_names(served) - {"main"}
    registry = exercise.registry
    with suppress(Unusable):
        for file in StudentFiles(_entries(files.items()), registry, registry.suffixes, exercise.graded_names).sources:
            language = registry.language_of(file.name)
            named = file.name.casefold() == PurePosixPath(exercise.stub_name(language)).name.casefold()
            if named or not wanted.isdisjoint(language.functions(language.text(file.data))):
                return True
    return False


def _graded_names(served: ServedAssignment) -> set[str]:
    return {name for case in served.exercise.cases for name in (*case.call.function, *case.call.needs)}
