"""Turns what a student sent into a submission, by the rules that a batch applies to a download."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from flask import abort
from msgspec.structs import replace

from grader.assignment.notebooks import NOTEBOOK_BYTES, from_notebook
from grader.classroom.disk import safe_name
from grader.classroom.intake.names import Origin
from grader.classroom.intake.tree import Node, Unusable
from grader.errors import UsageError
from grader.files import SOURCE_BYTES
from grader.i18n import _
from grader.model.cells import is_notebook
from grader.model.verdicts import Submission
from grader.server.limits import WORK_BYTES
from grader.server.offers import Offer

HELPERS, FOLDERS_DEEP = 200, 9


class _Upload(Node):
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.is_folder, self._data = safe_name(re.split(r"[/\\]", name)[-1]), False, data

    def children(self) -> list[Node]:
        return []

    def read(self, limit: int) -> bytes:
        return self._data[: limit + 1]


def submission_from(offer: Offer, files: Iterable[tuple[str, bytes]], helpers: Mapping[str, bytes] = {}) -> Submission:
    """The answer is chosen among `files`. A terminal, which knows the main file, sends the rest as `helpers`."""
    nodes = [_Upload(name, data) for name, data in files]
    try:
        submission, _path, _notes = offer.chooser.choose([(Origin("", "", file=each.name), each) for each in nodes])
    except Unusable as problem:
        abort(413 if problem.cause == "too-large" else 400, str(problem))
    submission = replace(submission, files=submission.files | dict(helpers))
    if len(submission.source) + sum(map(len, submission.files.values())) > WORK_BYTES or len(helpers) > HELPERS:
        message = _("Your work is past the limit of {count} files or {size} KB of code.")
        abort(413, message.format(count=HELPERS, size=WORK_BYTES >> 10))
    for path in helpers:
        parts = path.split("/")
        clashes = any(str(folder) in helpers for folder in PurePosixPath(path).parents) or parts[0] == submission.name
        if clashes or len(parts) > FOLDERS_DEEP or any(part != safe_name(part) for part in parts):
            abort(400, _("The file name {file} cannot be used. Give it a short, plain name.").format(file=path[:100]))
    return submission


def pasted_file(offer: Offer, code: str, chosen: str) -> tuple[str, bytes]:
    """The list of languages is easily overlooked, so a language that finds no function at all gives way."""
    language, *others = sorted(offer.languages(), key=lambda each: each.name != chosen)
    wanted, text = _graded_names(offer) | {"main"}, code[:SOURCE_BYTES]
    if not language.functions(text):
        language = next((each for each in others if wanted & each.functions(text)), language)
    return offer.exercise.stub_name(language), code.replace("\r\n", "\n").encode(errors="replace")


def recognise(offers: Iterable[Offer], name: str, source: bytes) -> Offer:
    """Work that goes to the wrong assignment costs an attempt, so nothing is guessed."""
    offers = list(offers)
    found = [offer for offer in offers if _answers(offer, name, source)] if len(offers) > 1 else offers
    if len(found) != 1:
        message = _("Cannot tell which assignment {file} is for. Add -a and one of: {ids}.")
        abort(400, message.format(file=name[:100], ids=", ".join(offer.id for offer in offers)))
    return found[0]


def _answers(offer: Offer, name: str, source: bytes) -> bool:
    exercise = offer.exercise
    source = source[: NOTEBOOK_BYTES if is_notebook(name) else SOURCE_BYTES]
    try:
        work = from_notebook(Submission(name, source), exercise.registry, exercise.graded_names)
        language = exercise.registry.language_of(work.name)
    except UsageError:
        return False
    wanted = _graded_names(offer) - {"main"}
    named = work.name.casefold() == exercise.stub_name(language).casefold()
    return named or not wanted.isdisjoint(language.functions(language.text(work.source)))


def _graded_names(offer: Offer) -> set[str]:
    return {each for case in offer.exercise.cases for each in (*case.call.function, *case.call.needs)}
