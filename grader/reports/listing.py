"""The student's source as highlighted lines."""

from functools import cache
from typing import Any

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String
from pygments.util import ClassNotFound

from grader.model import source_lines
from grader.reports.text import clipped, visible

LINES = 2000
CHARACTERS = 60_000
HIGHLIGHTED_CHARACTERS = 15_000
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
CLASSES = ((Comment, "c"), (String, "s"), (Keyword, "k"), (Operator.Word, "k"), (Number, "n"), (Name.Function, "f"))


def listing(source: str, language: str) -> tuple[list[Markup], bool]:
    """The lines, and whether any text was left out to keep the page small."""
    whole = source_lines(source)
    text = "\n".join(clipped(visible(line), 1000) for line in whole[:LINES])[:CHARACTERS]
    cut = len(whole) > text.count("\n") + 1 or any(len(line) > 1000 for line in whole)
    lexer = _lexer(language) if len(text) <= HIGHLIGHTED_CHARACTERS else None
    if not lexer:
        return [escape(line) for line in text.split("\n")], cut
    html = []
    for _position, token, piece in lexer.get_tokens_unprocessed(text + "\n"):
        style, piece = _class_of(token), piece.translate(ENTITIES)
        html.append(f"<b class={style}>" + piece.replace("\n", f"</b>\n<b class={style}>") + "</b>" if style else piece)
    return [Markup(line) for line in "".join(html).split("\n")[:-1]], cut


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return find_lexer_class_by_name(language)()
    except ClassNotFound:
        return None


@cache
def _class_of(token: Any) -> str:
    return next((style for family, style in CLASSES if token in family), "")
