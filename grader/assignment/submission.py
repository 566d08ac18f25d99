"""Reads one source file with the files beside it that it, or the tests, import."""

import os
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from grader.assignment.notebooks import from_notebook, notebook_code, read_notebook
from grader.files import read_source
from grader.model.cells import is_notebook
from grader.model.project import Submission
from grader.plugins.language import Language
from grader.plugins.registry import Registry


def read_submission(file: Path, language: Language, tests: str = "", module: str = "") -> Submission:
    return with_companions(Submission(str(file), read_source(file)), file, language, tests, module)


def read_work(file: Path, registry: Registry, graded: Collection[str], tests: str = "", module: str = "") -> Submission:
    """Reads a student's file, which may be a notebook or saved from one."""
    source = read_notebook(file) if is_notebook(file.name) else read_source(file)
    work = from_notebook(Submission(str(file), source), registry, graded)
    return with_companions(work, file, registry.language_of(work.name), tests, module)


def cells_left_out(file: Path, registry: Registry, graded: Collection[str]) -> tuple[str, ...]:
    """The cells of a notebook that are not graded, because they have a syntax error and nothing needs them."""
    found = notebook_code(read_notebook(file), registry, graded) if is_notebook(file.name) else None
    return found[1].left_out if found else ()


def with_companions(work: Submission, file: Path, language: Language, tests: str = "", module: str = "") -> Submission:
    """Adds what the work or the text of the `tests` imports. `module` is the path that the file stands for.

    A file that a cell writes wins over the copy that an earlier run left on the disk.
    """
    text = "\n".join([*map(language.text, [work.source, *work.files.values()]), tests])
    beside = language.companions(file, text)
    folder = Path(os.path.abspath(file)).parent
    above = max((PurePosixPath(path).parts.count("..") for path in beside), default=0)
    package = PurePosixPath(module).parent.parts or folder.parts[len(folder.parts) - above :]
    files = {}
    if package and folder.parts[-len(package) :] == package:
        files = language.companions(folder.parents[len(package) - 1] / file.name, text)
    files |= {os.path.normpath(Path(*package, path)).replace(os.sep, "/"): data for path, data in beside.items()}
    main = "/".join([*package, Path(work.name).name])
    files = {path: data for path, data in (files | work.files).items() if path != main and not path.startswith("../")}
    return Submission(work.name, work.source, files, main if package else "")
