"""Gets the code out of the page that Moodle or Canvas makes from a text box."""

import re
from html.parser import HTMLParser

PAGES = {"moodle": "onlinetext.html", "canvas": "text.html"}
BLOCKS = {"p", "div", "li", "pre", "tr"}
NOT_TYPED = {"title", "style", "script", "h1"}
"""The student did not type what is in these tags. Canvas heads the page with the student's name."""


def typed_code(page: str) -> str:
    """Returns the page's code blocks, or all its text if it has none."""
    reader = _Reader()
    reader.feed(page)
    reader.close()
    return "".join(reader.code or reader.text).replace("\xa0", " ").strip("\n") + "\n"


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.text: list[str] = []
        self.code: list[str] = []
        self._open: set[str] = set()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "br":
            self._target().append("\n")
        elif tag in BLOCKS:
            self._end_line()
        self._open.add(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in BLOCKS:
            self._end_line()
        self._open.discard(tag)

    def handle_data(self, data: str) -> None:
        if "pre" in self._open:
            self.code.append(data)
        elif self._open.isdisjoint(NOT_TYPED) and not re.fullmatch(r"[ \t\r]*\n[ \t\r\n]*", data):
            self.text.append(data)

    def _target(self) -> list[str]:
        return self.code if "pre" in self._open else self.text

    def _end_line(self) -> None:
        target = self._target()
        if target and not target[-1].endswith("\n"):
            target.append("\n")
