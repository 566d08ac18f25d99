"""The student's source as highlighted lines."""

import re
from functools import lru_cache
from html import escape

from markupsafe import Markup

from grader import clipped
from grader.feedback.text import visible
from grader.model.project import source_lines

LINES = 2000
CHARACTERS = 60_000
HIGHLIGHTED_CHARACTERS = 15_000


@lru_cache(maxsize=1)  # for the staff's page, which follows the student's
def listing(source: str, syntax: str) -> tuple[list[Markup], bool]:
    """The lines, and whether any text was left out to keep the page small. `syntax` is as in Language."""
    whole = source_lines(source)
    text = "\n".join(clipped(visible(line), 1000) for line in whole[:LINES])[:CHARACTERS]
    cut = len(whole) > text.count("\n") + 1 or any(len(line) > 1000 for line in whole)
    html, done = [], 0
    for token in re.finditer(syntax, text) if syntax and len(text) <= HIGHLIGHTED_CHARACTERS else ():
        tag = f"<b class={token.lastgroup}>"
        html += [escape(text[done : token.start()]), tag, escape(token[0]).replace("\n", f"</b>\n{tag}"), "</b>"]
        done = token.end()
    return [Markup(line) for line in "".join([*html, escape(text[done:])]).split("\n")], cut
