"""The correct solutions that the search for a fix learns from."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from grader.assignment.correct_samples import correct_samples
from grader.assignment.exercise import Exercise
from grader.errors import UsageError
from grader.explain.alignment import functions_of
from grader.explain.learning import CorrectFile
from grader.explain.patches import with_line_feeds
from grader.model.project import Listing, Submission
from grader.plugins.language import Language

LONGEST_FILE = 60_000
"""A longer file is not even parsed for a hint."""


def correct_files(exercise: Exercise, language: Language, classmates: Sequence[Submission]) -> list[CorrectFile]:
    """The files in this language of the reference, of the instructor's samples, and of classmates."""
    own = list(_reference(exercise, language).files.values())
    for file in correct_samples(exercise):
        with suppress(UsageError):
            own += [language.text(language.read_source(file))] * (file.suffix in language.suffixes)
    others = (work for work in classmates if work.name.lower().endswith(language.suffixes))
    texts = (text for work in others for text in language.listing(work).files.values())
    return [
        *(CorrectFile(with_line_feeds(text)) for text in own),
        *(CorrectFile(with_line_feeds(text), borrowed=True) for text in texts),
    ]


def references(exercise: Exercise, language: Language, listing: Listing) -> dict[str, str]:
    """The reference's text for each of the student's files that it has too."""
    files = _reference(exercise, language).files
    texts = dict(zip([listing.main], files.values(), strict=False)) | files
    return {path: with_line_feeds(text) for path, text in texts.items()}


@lru_cache(maxsize=8)
def written_names(exercise: Exercise) -> set[str]:
    """The functions that have code in the reference."""
    texts = map(with_line_feeds, _reference(exercise, exercise.language).files.values())
    found = (function.definition for text in texts for function in functions_of(exercise.language, text))
    return {definition.name for definition in found if definition.is_written}


def _reference(exercise: Exercise, language: Language) -> Listing:
    return language.listing(exercise.reference) if language is exercise.language else Listing()
