"""Finds an assignment's sample submissions, and among them the correct ones, from which fixes are learnt."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from grader.assignment.document import Document
from grader.assignment.exercise import Exercise
from grader.errors import GraderError

LABELS = "expected.yaml"
MOST_FILES = 40


def samples_folder(exercise: Exercise) -> Path:
    folder = exercise.file.parent
    bank = folder / ".." if folder.absolute().name == "assignments" else folder
    return bank.resolve() / "submissions" / exercise.id


@lru_cache(maxsize=8)
def correct_samples(exercise: Exercise) -> list[Path]:
    """The source files of the samples that are labelled `passes`. It is for `grade bank check` to report bad labels."""
    folder, labels = samples_folder(exercise), None
    if not exercise.recording and (folder / LABELS).is_file():
        with suppress(GraderError):
            labels = Document(folder / LABELS).data
    if not isinstance(labels, dict):
        return []
    places = [folder / str(name) for name, label in labels.items() if label == "passes"]
    files = (file for place in places for file in (place, *sorted(place.rglob("*"))))
    return [file for file in files if file.suffix in exercise.registry.suffixes and file.is_file()][:MOST_FILES]
