"""A student's page and the staff's, composed from a stored page. No code runs when a mark or a deadline changes.

Stored pages are our own HTML, in which all of a student's text is escaped, so the patterns here find only our tags.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from markupsafe import Markup

from grader.decoding import decode_text
from grader.feedback.listing import listing
from grader.feedback.templating import environment
from grader.i18n import _
from grader.intake.people import FAULT, Student
from grader.model.sums import Mark, Sum, number

TEMPLATES = Path(__file__).with_name("templates")
FILES_SHOWN = 10
OURS = (FAULT, "cannot-run", "unmatched")
"""Causes whose reasons name the instructor's files or other students."""


def ungraded_page(title: str, student: Student, sources: dict[str, bytes] | None = None) -> bytes:
    """Staff see the `sources`, to mark them by hand."""
    texts = {name: decode_text(data) or "" for name, data in (sources or {}).items()}
    readable = [name for name, text in texts.items() if text.strip() and "\0" not in text]
    assert student.problem
    reason = _("Your work did not cause this.") if student.problem.cause in OURS else student.problem.reason
    page = environment(TEMPLATES).get_template("ungraded.html")
    listings = [(name, *listing(texts[name], "")) for name in readable[:FILES_SHOWN]]
    more = readable[FILES_SHOWN:]
    html = page.render(title=title, reason=reason, decided=bool(student.override), listings=listings, more=more)
    return html.encode(errors="replace")


def page_with_sum(page: bytes, student: Student) -> bytes:
    """With the final score as its headline, how that adds up, and each comment beside its line."""
    total = student.sum
    if total == Sum(automatic=total.automatic, automatic_max=total.automatic_max):
        return page
    parts, text = _parts(), page.decode()
    if total.score is not None or total.unfinished:
        text = _swapped(text, r'<p class="score">.*?</p>', parts.headline(total))
        text = _swapped(text, r"(?<=<title>)([^<·]*· )?", parts.title(total))
    text = _swapped(text, r"(?=</style>)", parts.style())
    text = _swapped(text, r"(?<=</header>)", parts.table(total))
    text = re.sub(r'(?s)<ol[^>]* id="source".*?</ol>', lambda code: _commented(code[0], total.marks), text, count=1)
    return text.encode(errors="replace")


def staff_page(page: bytes, student: Student, links: str = "") -> bytes:
    """From the page with the hidden cases. It says whose it is. `links` is HTML that leads to other pages."""
    parts = _parts()
    page = _put_after(b"<title>", parts.staff_title(student), page_with_sum(page, student))
    return _put_after(b"<body>", parts.staff_banner(student, Markup(links)), page)


def _put_after(tag: bytes, html: str, page: bytes) -> bytes:
    return page.replace(tag, tag + html.encode(errors="replace"), 1)


@cache
def _parts() -> Any:
    return environment(TEMPLATES).get_template("page_parts.html", globals={"figure": number}).module


def _swapped(text: str, pattern: str, html: str) -> str:
    return re.sub(pattern, lambda _match: str(html), text, count=1, flags=re.DOTALL)


def _commented(listing: str, marks: tuple[Mark, ...]) -> str:
    by_line = defaultdict(list)
    for mark in marks:
        if not mark.stale:  # in new work its line is some other line
            by_line[mark.line].append(str(_parts().beside_line(mark)))
    lines = count(1)
    return re.sub(r"(?=</li>)", lambda _match: "".join(by_line[next(lines)]), listing)
