"""Plain text as HTML whose paragraphs fill the width that they are given."""

import re
import textwrap
from unicodedata import east_asian_width

from markupsafe import Markup

from grader.feedback.templating import with_code
from grader.feedback.text import visible

NARROWEST = 50
"""Nobody wraps prose more narrowly, so a shorter line was ended on purpose."""
SLACK = 12
"""People wrap by eye, up to so many columns early."""
ITEM = re.compile(r"\s*([-*•]|\d+[.)])\s")


def reflowed(text: str) -> Markup:
    """A paragraph that is indented, or a session at Python's prompt, is shown as code."""
    text = visible(text.replace("\r\n", "\n"))
    parts = []
    for paragraph in filter(str.strip, re.split(r"\n\s*\n", text)):
        lines = paragraph.strip("\n").split("\n")
        if lines[0].startswith(">>>") or all(line[:1].isspace() and not ITEM.match(line) for line in lines):
            parts.append(Markup('<pre tabindex="0">{}</pre>').format(textwrap.dedent("\n".join(lines))))
        else:
            parts.append(Markup('<p class="lines">{}</p>').format(with_code(_unwrapped(lines))))
    return Markup("\n").join(parts)


def _unwrapped(lines: list[str]) -> str:
    """Joins each line to the next where it ended only for want of room."""
    margin = min(max(map(_columns, lines)), 80)
    text, in_item = lines[0], False
    for line, following in zip(lines, lines[1:], strict=False):
        in_item = bool(ITEM.match(line)) or (in_item and line[:1].isspace())
        is_full = _columns(f"{line} {following.split()[0]}") > max(margin - SLACK, NARROWEST)
        starts_anew = ITEM.match(following) or following.startswith(">>>") or (following[0].isspace() and not in_item)
        is_prose = not line.endswith(":") and not re.search(r"\S {3,}\S|^[|+]", line)
        text += f" {following.strip()}" if is_full and is_prose and not starts_anew else f"\n{following}"
    return text


def _columns(text: str) -> int:
    return len(text) + sum(east_asian_width(letter) == "W" for letter in text)
