"""Reads a source file with the helper files that belong to it."""

from collections.abc import Collection
from pathlib import Path

from grader.assignment.notebooks import from_notebook, notebook_code, read_notebook
from grader.files import read_source
from grader.model.cells import is_notebook
from grader.model.verdicts import Submission
from grader.plugins.parts import Language
from grader.plugins.registry import Registry


def read_submission(file: Path, language: Language) -> Submission:
    source = read_source(file)
    return Submission(str(file), source, language.companions(file, language.text(source)))


def read_work(file: Path, registry: Registry, graded: Collection[str]) -> Submission:
    """Reads a student's file, which may be a notebook or saved from one."""
    source = read_notebook(file) if is_notebook(file.name) else read_source(file)
    work = from_notebook(Submission(str(file), source), registry, graded)
    return with_companions(work, file, registry.language_of(work.name))


def cells_left_out(file: Path, registry: Registry, graded: Collection[str]) -> tuple[str, ...]:
    """The cells of a notebook that are not graded, because they have a syntax error and nothing needs them."""
    found = notebook_code(read_notebook(file), registry, graded) if is_notebook(file.name) else None
    return found[1].left_out if found else ()


def with_companions(work: Submission, file: Path, language: Language) -> Submission:
    """Adds the helper files. One that a cell writes wins over the copy that an earlier run left on the disk."""
    text = "\n".join(map(language.text, [work.source, *work.files.values()]))
    return Submission(work.name, work.source, language.companions(file, text) | work.files)
