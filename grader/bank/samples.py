"""An assignment's sample submissions, and the label that says what each should get."""

from typing import Annotated, Literal

from msgspec import Meta

from grader.assignment.correct_samples import LABELS, samples_folder
from grader.assignment.document import Document
from grader.assignment.exercise import Exercise
from grader.assignment.submission import read_submission
from grader.assignment.validation import validate
from grader.bank.layout import is_visible_file
from grader.errors import AssignmentError
from grader.files import is_clutter
from grader.i18n import _
from grader.intake.local import chosen
from grader.model.project import Submission
from grader.model.schema import Section
from grader.model.verdicts import Finding

NAMED_WRONG_ANSWERS = (
    "wrong-base-case",
    "wrong-combination",
    "wrong-subproblem",
    "missing-undo",
    "shared-value",
    "field-not-set",
    "error-not-raised",
    "overflow",
)
"""Each is a `wrong-answer` whose cause is known, so it satisfies that label too."""


class ExpectedFinding(Section, frozen=True, kw_only=True):
    finding: str
    file: str = ""
    line: Annotated[int, Meta(ge=1)] | None = None


Label = Literal["passes"] | ExpectedFinding


def labels(exercise: Exercise) -> dict[str, Label]:
    file = samples_folder(exercise) / LABELS
    if not file.exists():
        return {}
    document = Document(file)
    try:
        entries = validate(document.data or {}, dict[str, object])
        for name, entry in entries.items():
            if entry != "passes" and not isinstance(entry, dict):
                raise AssignmentError(f"Label {name} either `passes` or `{{finding: CODE}}`.", name)
            if not (file.parent / name).exists():
                problem = _("There is no sample {name} in {parent}. Add it, or remove this line.")
                raise AssignmentError(problem.format(name=name, parent=file.parent), name)
        return {name: validate(entry, Label, name) for name, entry in entries.items()}
    except AssignmentError as error:
        raise error.at(file, document.line_of(error.key)) from None


def sample_names(exercise: Exercise) -> list[str]:
    """The labelled files, and any other source file that is not a helper of one. For a project, each folder too."""
    folder, registry = samples_folder(exercise), exercise.registry
    sources = [file for file in folder.glob("*") if file.suffix.lower() in registry.suffixes and is_visible_file(file)]
    labelled = labels(exercise)
    helpers = {
        name
        for file in sources
        if file.name in labelled
        for name in read_submission(file, registry.language_of(file.name)).files
    }
    projects = {place.name for place in folder.glob("*") if place.is_dir() and not is_clutter(place.name)}
    return sorted(
        {file.name for file in sources} - helpers | (projects if exercise.solution.work else set()) | set(labelled)
    )


def read_sample(exercise: Exercise, name: str) -> Submission:
    place = samples_folder(exercise) / name
    if place.is_dir() or exercise.solution.work:
        return chosen(exercise, [place])[0]
    return read_submission(place, exercise.registry.language_of(name))


def agrees(label: Label, first: Finding | None) -> bool:
    if isinstance(label, str):
        return first is None
    if first is None:
        return False
    is_more_exact = label.finding == "wrong-answer" and first.code in NAMED_WRONG_ANSWERS
    return (
        (first.code == label.finding or is_more_exact)
        and label.line in (None, first.line)
        and label.file in ("", first.file)
    )


def wanted_text(label: Label) -> str:
    return "pass" if isinstance(label, str) else f"get {_where(label.finding, label.line, label.file)}"


def verdict_text(first: Finding | None, in_project: bool = False) -> str:
    return (
        f"gets {_where(first.code, first.line, first.file if in_project else '')}: {first.message}"
        if first
        else "passes."
    )


def _where(code: str, line: int | None, file: str | None) -> str:
    return f"`{code}`" + (f" at line {line}" if line else "") + (f" in {file}" if file else "")


def label_text(first: Finding | None) -> str:
    return f"{{finding: {first.code}}}" if first else "passes"
