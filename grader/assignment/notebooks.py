"""Reads the cells of a Jupyter notebook. What they mean is up to its language."""

from collections.abc import Collection
from os.path import splitext
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.assignment.notebook_text import within, written_part
from grader.decoding import decode_text
from grader.errors import UsageError
from grader.files import SOURCE_BYTES, read_source
from grader.i18n import _
from grader.model.cells import is_notebook
from grader.model.project import Submission
from grader.plugins.notebooks import NotebookCode
from grader.plugins.registry import Registry

NOTEBOOK_BYTES = 32 << 20
"""The limit is high because most of a notebook is its pictures and other output."""
SENT_PICTURES = 6 << 20


class _Cell(Struct, gc=False):
    cell_type: str
    source: str | tuple[str, ...] = ""


class _LanguageInfo(Struct, frozen=True):
    file_extension: str = ".py"


class _Metadata(Struct, frozen=True):
    language_info: _LanguageInfo = _LanguageInfo()


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata = _Metadata()


def _parsed(data: bytes) -> _Notebook | None:
    try:
        return msgspec.json.decode(decode_text(data) or "", type=_Notebook)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None


def notebook_code(data: bytes, registry: Registry, graded: Collection[str]) -> tuple[str, NotebookCode] | None:
    """The suffix of a notebook's language, and its code. None if the data is not a notebook."""
    notebook = _parsed(data)
    if not notebook:
        return None
    suffix = notebook.metadata.language_info.file_extension
    if suffix not in registry.suffixes:
        return suffix, NotebookCode(b"")
    texts = ("".join(cell.source) for cell in notebook.cells if cell.cell_type == "code")
    cells = {str(number): text for number, text in enumerate(texts, 1)}
    return suffix, registry.language_of(f"notebook{suffix}").notebooks.code(cells, graded)


def read_notebook(file: Path) -> bytes:
    """Reads a notebook, and keeps of its output only as many pictures as can be sent to a server."""
    notebook = _parsed(data := read_source(file, NOTEBOOK_BYTES))
    if not notebook:
        raise _no_notebook(str(file))
    return msgspec.json.encode(
        {"cells": within(written_part(data), SENT_PICTURES).cells, "metadata": notebook.metadata}
    )


def from_notebook(work: Submission, registry: Registry, graded: Collection[str]) -> Submission:
    """A notebook as a source file. A source file that was saved from a notebook is repaired."""
    if not is_notebook(work.name):
        name, code = work.name, registry.language_of(work.name).notebooks.downloaded(work.source, graded)
    elif found := notebook_code(work.source, registry, graded):
        name, code = splitext(work.name)[0] + found[0], found[1]
    else:
        raise _no_notebook(work.name)
    return within_limit(Submission(name, code.source, work.files | code.files))


def within_limit(work: Submission) -> Submission:
    if len(work.source) > SOURCE_BYTES:
        message = _("The code in {file} is larger than the limit of {size} KB.")
        raise UsageError(message.format(file=work.name, size=SOURCE_BYTES >> 10))
    return work


def _no_notebook(name: str) -> UsageError:
    return UsageError(_("Cannot read {file}: {reason}.").format(file=name, reason=_("it is not a Jupyter notebook")))
