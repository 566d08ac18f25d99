"""Where a bank keeps its assignments and samples, and what each sample is meant to get."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from grader.assignment.catalogue import BUNDLED
from grader.assignment.document import Document
from grader.assignment.exercise import Exercise
from grader.assignment.submission import read_submission
from grader.assignment.validation import validate
from grader.errors import AssignmentError, UsageError
from grader.i18n import _
from grader.model.schema import Section

LABELS = "expected.yaml"
SUFFIXES = (".yaml", ".yml")


class Mistake(Section, frozen=True, kw_only=True):
    finding: str
    line: Annotated[int, Meta(ge=1)] | None = None


Label = Literal["passes"] | Mistake


def default_bank() -> Path:
    return Path() if Path("assignments").is_dir() else BUNDLED


def assignment_files(place: Path) -> list[Path]:
    """Of a bank, of a plain folder of YAML files, or just the file given."""
    folder = place / "assignments" if (place / "assignments").is_dir() else place
    candidates = sorted(folder.iterdir()) if folder.is_dir() else [place]
    files = [file for file in candidates if file.suffix.lower() in SUFFIXES and _is_visible_file(file)]
    if not files:
        raise UsageError(
            _("There is no assignment in {place}. Give a folder that holds assignments/, or a YAML file.").format(
                place=place
            )
        )
    return files


def samples_folder(exercise: Exercise) -> Path:
    folder = exercise.file.parent
    return (
        (folder / ".." if folder.absolute().name == "assignments" else folder).resolve() / "submissions" / exercise.id
    )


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
            if not (file.parent / name).is_file():
                raise AssignmentError(
                    _("There is no sample {name} in {parent}. Add it, or remove this line.").format(
                        name=name, parent=file.parent
                    ),
                    name,
                )
        return {name: validate(entry, Label, name) for name, entry in entries.items()}
    except AssignmentError as error:
        raise error.at(file, document.line_of(error.key)) from None


def sample_names(exercise: Exercise) -> list[str]:
    """The labelled files, and any other source file that is not a helper of one."""
    folder, registry = samples_folder(exercise), exercise.registry
    sources = [file for file in folder.glob("*") if file.suffix.lower() in registry.suffixes and _is_visible_file(file)]
    labelled = labels(exercise)
    helpers = {
        name
        for file in sources
        if file.name in labelled
        for name in read_submission(file, registry.language_of(file.name)).files
    }
    return sorted({file.name for file in sources} - helpers | set(labelled))


def _is_visible_file(file: Path) -> bool:
    """Editors and macOS leave files that start with a dot."""
    return file.is_file() and not file.name.startswith(".")
