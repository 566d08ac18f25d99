"""Draws a student's written answers for the marker. Nothing in them runs, or loads anything."""

import base64
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from grader.assignment.notebook_text import picture, written_part
from grader.decoding import decode_text
from grader.feedback.pictures import picture_address
from grader.feedback.templating import environment
from grader.intake.documents import MARKDOWN, PDF, PICTURES, TEXT
from grader.model.cells import is_notebook
from grader.publish.dashboard import FOLDERS
from grader.records.facts import MarkScheme

CHARACTERS, PICTURE_BYTES = 200_000, 40 << 20
"""A page has room for this much. A text may name one picture any number of times."""
LEAST_CHARACTERS = 50
"""Drawing a cell takes time even if it is empty."""
PASTED = re.compile(r"data:image/(png|jpeg|gif|webp);base64,([\w+/=]+)")
"""Colab and some editors put a pasted picture in the text itself."""


class DocumentPart(Struct, frozen=True):
    kind: str
    """`html`, `text`, `code`, `picture`, `pdf`, `unshown`, or `cut` after the last text that had room."""
    content: str = ""
    cell: int = 0


def is_pdf(path: str, data: bytes) -> bool:
    return path.lower().endswith(PDF) and b"%PDF-" in data[:1024]


def text_of(path: str, data: bytes) -> str | None:
    """Returns the words of a document, or None if it is not text."""
    if is_notebook(path):
        return "\n\n".join(cell.source for cell in written_part(data).cells if cell.cell_type != "code")
    return decode_text(data) if path.lower().endswith(MARKDOWN + TEXT) else None


def written_answers(
    documents: Mapping[str, bytes], address: Callable[[str], str], rubric: MarkScheme | None = None
) -> Markup:
    """Draws the written answers.

    `address` says where a browser finds a document. A page with no rubric of its own gives the `rubric`.
    """
    if not documents:
        return Markup()
    drawing = _Drawing(documents)
    shown = {path: list(drawing.parts(path)) for path in documents if not path.lower().endswith(PICTURES)}
    shown |= {path: list(drawing.parts(path)) for path in documents if path not in {*shown, *drawing.inside_a_text}}
    template: Any = environment(*FOLDERS).get_template("written.html").module
    html: Markup = template.written(shown, address, rubric)
    return html


class _Drawing:
    def __init__(self, documents: Mapping[str, bytes]) -> None:
        self._documents, self._characters, self._bytes = documents, CHARACTERS, PICTURE_BYTES
        self.inside_a_text: set[str] = set()

    def parts(self, path: str) -> Iterator[DocumentPart]:
        data, name = self._documents[path], path.lower()
        if is_notebook(name):
            yield from self._notebook(path)
        elif name.endswith(PICTURES):
            yield self._picture(name, data)
        elif is_pdf(name, data):
            yield DocumentPart("pdf")
        elif (text := text_of(name, data)) is None or "\0" in text:
            yield DocumentPart("unshown")
        else:
            yield from self._markdown(path, text, {}) if name.endswith(MARKDOWN) else self._fitting("text", text)

    def _notebook(self, path: str) -> Iterator[DocumentPart]:
        number = 0
        for cell in written_part(self._documents[path]).cells:
            number += cell.cell_type == "code"
            if cell.cell_type == "markdown":
                attached = {f"attachment:{name}": picture(bundle) for name, bundle in cell.attachments.items()}
                yield from self._markdown(path, cell.source, attached)
            elif cell.source.strip():
                yield from self._fitting("code" if cell.cell_type == "code" else "text", cell.source, number)
            for output in cell.outputs:
                yield self._picture(*picture(output.data), cell=number)
            if self._characters < 0:
                return

    def _markdown(self, path: str, text: str, attached: dict[str, tuple[str, bytes]]) -> Iterator[DocumentPart]:
        from grader.feedback.markdown import to_html  # it is slow to import

        own: dict[str, bytes] = {}

        def named(suffix: str, data: bytes) -> str:
            own[name := f"pasted-{len(own)}.{suffix}"] = data
            return name

        def pasted(found: re.Match[str]) -> str:
            with suppress(ValueError):
                return named(found[1], base64.b64decode(found[2]))
            return ""

        for name in sorted(attached, key=len, reverse=True):
            stand_in = named(*attached[name])
            text = text.replace(name, stand_in).replace(name.replace(" ", "%20"), stand_in)
        for part in self._fitting("html", PASTED.sub(pasted, text)):
            html = to_html(part.content, lambda name: self._with_room(own.get(name) or self._beside(path, name)))
            yield DocumentPart(part.kind, html)

    def _beside(self, path: str, name: str) -> bytes:
        """Finds a picture that a document names. A platform, or a browser, may have dropped the picture's folder."""
        name = name.replace("\\", "/")
        exact = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        alike = [other for other in self._documents if posixpath.basename(other) == posixpath.basename(name)]
        found = exact if exact in self._documents else alike[0] if len(alike) == 1 else ""
        self.inside_a_text.add(found)
        return self._documents.get(found, b"")

    def _fitting(self, kind: str, text: str, cell: int = 0) -> Iterator[DocumentPart]:
        yield DocumentPart(kind, text[: max(self._characters, 0)], cell)
        self._characters -= max(len(text), LEAST_CHARACTERS)
        if self._characters < 0:
            yield DocumentPart("cut")

    def _picture(self, name: str, data: bytes, cell: int = 0) -> DocumentPart:
        fitting = self._with_room(data)
        return DocumentPart("picture", picture_address(name, fitting), cell) if fitting else DocumentPart("unshown")

    def _with_room(self, data: bytes) -> bytes | None:
        self._bytes -= len(data)
        return data if self._bytes >= 0 else None
