"""What a marker reads in a notebook: its text cells and its pictures. Nothing here plays a part in a score."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from grader.decoding import decode_text
from grader.i18n import _

SUFFIXES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp", "image/svg+xml": "svg"}

Bundle = dict[str, str]
"""One picture by its media type, as a notebook has it."""


class PictureOutput(Struct):
    data: Bundle
    output_type: str = "display_data"


class TextCell(Struct, omit_defaults=True):
    cell_type: str
    source: str
    attachments: dict[str, Bundle] = {}
    outputs: list[PictureOutput] = []


class NotebookText(Struct):
    """A notebook with no output but its pictures."""

    cells: list[TextCell]

    @property
    def has_writing(self) -> bool:
        return any(cell.outputs or (cell.cell_type != "code" and cell.source.strip()) for cell in self.cells)


def written_part(data: bytes) -> NotebookText:
    """Tools differ in what they write, so whatever has an unexpected form is passed over."""
    try:
        notebook = msgspec.json.decode(decode_text(data) or "")
    except (msgspec.DecodeError, ValueError, RecursionError):
        return NotebookText([])
    return NotebookText([_cell(cell) for cell in _part(notebook, "cells", list)])


def within(notebook: NotebookText, room: int) -> NotebookText:
    """Leaves out the pictures for which there is no room, and says so in their place."""

    def cells() -> Iterator[TextCell]:
        left = room
        for cell in notebook.cells:
            size = len(msgspec.json.encode((cell.attachments, cell.outputs)))
            if size <= left or not (cell.attachments or cell.outputs):
                left -= size
                yield cell
            else:
                yield TextCell(cell.cell_type, cell.source)
                yield TextCell("markdown", _("A picture was left out here, since the notebook was too large to send."))

    return NotebookText(list(cells()))


def picture(bundle: Bundle) -> tuple[str, bytes]:
    """Returns a picture's suffix and content. A damaged one has no content."""
    for kind, text in bundle.items():
        with suppress(ValueError):
            return SUFFIXES[kind], text.encode(errors="replace") if "<svg" in text else base64.b64decode(text)
    return "", b""


def _cell(cell: Any) -> TextCell:
    attachments = {name: _bundle(bundle) for name, bundle in _part(cell, "attachments", dict).items()}
    bundles = (_bundle(_part(output, "data", dict)) for output in _part(cell, "outputs", list))
    return TextCell(
        _part(cell, "cell_type", str),
        _text(cell, "source"),
        attachments,
        list(map(PictureOutput, filter(None, bundles))),
    )


def _bundle(forms: Any) -> Bundle:
    """Keeps one form of a picture that may come in several."""
    return next(({kind: text} for kind in SUFFIXES if (text := _text(forms, kind))), {})


def _text(holder: Any, key: str) -> str:
    """A text may be stored whole, or as a list of lines."""
    return _part(holder, key, str) or "".join(line for line in _part(holder, key, list) if isinstance(line, str))


def _part(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()
