"""Reads a source file with the helper files that belong to it."""

from pathlib import Path

from grader.files import read_source
from grader.model.verdicts import Submission
from grader.plugins.parts import Language


def read_submission(file: Path, language: Language) -> Submission:
    source = read_source(file)
    return Submission(str(file), source, language.companions(file, language.text(source)))
