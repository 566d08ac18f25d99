"""Reads the pages that stores held before they held Feedback records, so that old attempts need no regrade.

The markup of those pages is fixed for good, and all of a student's text in them is escaped. So the patterns here find
only our own tags. They rely on the indentation too, to tell where a kind's drawing ends.
"""

import re
from collections.abc import Iterator
from html import unescape

import msgspec

from grader.feedback.record import Feedback, Replay, ShownCase, ShownFinding, ShownTopic, SourceFile, Steps
from grader.model.cells import places
from grader.model.verdicts import Criterion

OWN_STYLES = r"\.change ins \{.*?\n(?:.*#tree, #output \{ max-height.*?\n\}\n)?"
CASE = r'(good|bad)">\s*(?:<h3>)?<span>.</span> (.*?)\n *(?:<small>(.*?)</small>)?\s*(?:<small>(.*?)</small>)?'
CELL_MARK = "# %% notebook cell "
HIDDEN, HINT = ("hidden", "비공개"), "Hint|힌트"
"""In each language that such a page may have."""


class _Script(msgspec.Struct):
    replays: list[Steps]


def from_page(page: str) -> Feedback:
    header, main = _first(r"<header(.*?)</header>", page), _first(r"<main>(.*)</main>", page)
    file_name, _dot, summary = _text(_first(r'<p class="muted">(.*?)</p>', header)).rpartition(" · ")
    file = _file(file_name, main)
    return Feedback(
        format=1,
        language=_first(r'<html lang="(.*?)"', page),
        title=_text(_first(r"<h1>(.*?)</h1>", header)),
        statement=_text(_first(r'<p class="statement">(.*?)</p>', main)),
        file_name=file_name,
        score=float(_first(r"<strong>(.*?)</strong>", header)),
        max_score=float(_first(r"</strong>/(\S+)", header)),
        criteria=tuple(_criteria(main)),
        topics=tuple(_topics(main, file)),
        remarks=tuple(_remarks(main, file)),
        notes=tuple(map(_text, _all(r'<section class="card"><p class="label">.*?</p><p>(.*?)</p>', main))),
        cases=tuple(_cases(main)),
        withheld=int(_first(r"\. \D*(\d+)", summary) or 0),
        replays=tuple(_replays(page)),
        files=(file,),
        style=_first(OWN_STYLES + "(.*?)</style>", page.partition("<body>")[0]).strip(),
        legend=_first(r'</table>\n</section>\s*<section>\s*<h2>.*?</h2>(.*?)<div class="cases">', main).strip(),
        protections=_protections(_text(_first(r'<footer class="note">(.*?)</footer>', page))),
        for_staff='class="change" open' in main,
    )


def _all(pattern: str, html: str) -> list[str]:
    return re.findall(pattern, html, re.DOTALL)


def _first(pattern: str, html: str) -> str:
    found = re.search(pattern, html, re.DOTALL)
    return found[1] if found else ""


def _text(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", re.sub(r"</?code>", "`", html)))


def _file(name: str, main: str) -> SourceFile:
    items = re.findall(r'<li(?: class="(\w+)")?>(.*?)</li>', _first(r'<ol class="code" id="source">(.*?)</ol>', main))
    lines = [CELL_MARK + _first(r"(\[?\d+\]?)", html) if style == "cell" else _text(html) for style, html in items]
    blamed = tuple(number for number, (style, _html) in enumerate(items, 1) if style == "blamed")
    cut = _first(r'id="source">.*?</ol>\s*(<\w*)', main) == "<p"
    return SourceFile(name, "\n".join(lines), cut, blamed=blamed)


def _line(label: str, file: SourceFile) -> int | None:
    """The line that a label such as "line 12" or "line 2 of cell 3" names. Korean names the cell first."""
    numbers = re.findall(r"\[?\d+\]?", label)
    if len(numbers) < 2:
        return int(numbers[0]) if numbers else None
    line, cell = numbers if "of cell" in label else numbers[::-1]
    cells = places(file.text)
    return cells.index((cell, int(line))) + 1 if (cell, int(line)) in cells else None


def _criteria(main: str) -> Iterator[Criterion]:
    rows = _first(r'<table class="criteria">(.*?)</table>', main)
    for title, score, most in re.findall(r'(?s)<th scope="row">(.*?)</th>.*?<td>([^<]+)/([^<]+)</td></tr>', rows):
        yield Criterion("", _text(title), float(score), float(most))


def _topics(main: str, file: SourceFile) -> Iterator[ShownTopic]:
    pattern = r'(?s)(?:<h2>([^<]*)</h2>)?<section class="card finding( root)?">(.*?)</section>\n'
    topics: list[tuple[str, list[ShownFinding]]] = []
    for title, is_root, html in re.findall(pattern, main):
        if is_root:
            topics.append((_text(title), []))
        topics[-1][1].append(_finding(html, file))
    return (ShownTopic(title, tuple(findings)) for title, findings in topics)


def _finding(html: str, file: SourceFile) -> ShownFinding:
    evidence = _first(r'<div class="evidence">\n    <div>(.*?)\n    </div>', html)
    picture = _first(r'<div class="evidence">.*?\n    </div>\n *<div>(.*)</div>\n?  </div>\n', html)
    advice = html.rpartition("  </div>\n")[2]
    hint = _first(rf'<p class="next"><strong>(?:{HINT})</strong> (.*?)</p>', advice)
    line = _line(_first(r'<p class="label">(.*?)</p>', evidence), file)
    if not line and (start := _first(r'<ol class="code" start="(\d+)"', evidence)):
        line = int(start) + evidence.partition('<li class="blamed">')[0].count("<li>")
    return ShownFinding(
        code=_text(_first(r'<p class="label">.*? · (.*?)</p>', html)),
        message=_text(_first(r"<p>(.*?)</p>", evidence)),
        title=_text(_first(r"<h2>(.*?)</h2>", html)),
        line=line,
        traceback=_text(_first(r"<pre>(.*?)</pre>", evidence)),
        drawing=picture.strip(),
        idea=_text(_first(r"<p><strong>.*?</strong> (.*?)</p>", advice)),
        next_step=_text(_first(rf'<p class="next"><strong>(?!{HINT})[^<]*</strong> (.*?)</p>', advice)),
        hint=_text(hint),
        change=tuple((row[0], _text(row[2:])) for row in _all(r"<(?:span|del|ins)>(.*?)</", advice)),
        symptoms=_text(_first(r'<p class="note">.*?: (.*?)</p>', advice)),
    )


def _remarks(main: str, file: SourceFile) -> Iterator[ShownFinding]:
    for label, text in re.findall(r'(?s)<section class="card">\n  <p class="label">(.*?)</p>\n  <p>(.*?)</p>', main):
        yield ShownFinding("", _text(text).strip(), line=_line(label, file))


def _cases(main: str) -> Iterator[ShownCase]:
    for tone, name, first, second, rest in re.findall(rf'(?s)<article class="card {CASE}</h3>(.*?)</article>', main):
        hidden = bool(second) or first in HIDDEN
        question = first if second or not hidden else ""
        # Its faults and printed text stay inside the drawing, where they look the same.
        yield ShownCase(_text(name), tone == "good", _text(question), hidden, rest.strip())
    chips = _first(r'<ul class="chips">(.*?)</ul>', main)
    for tone, name, question, _second in re.findall(rf'(?s)<li class="{CASE}</li>', chips):
        yield ShownCase(_text(name), tone == "good", _text(question))


def _replays(page: str) -> Iterator[Replay]:
    if not (data := _first(r'id="replay-data">(.*?)</script>', page)):
        return
    questions = _all(r"<option>(.*?)</option>", _first(r'<select id="which">(.*?)</select>', page))
    for index, steps in enumerate(msgspec.json.decode(data, type=_Script).replays):
        case, counts = _first(rf'<p class="muted" data-replay="{index}">.*?: (.*?)</p>', page).rsplit(" ·\n", 1)
        calls, depth = map(int, re.findall(r"\d+", counts)[:2])
        yield Replay(
            case=_text(case),
            calls=calls,
            depth=depth,
            run=steps,
            question=_text(questions[index]) if questions else "",
            board=_first(rf'<template id="board-{index}">(.*?)</template>', page),
            command=_text(_first(rf'<pre data-replay="{index}">(.*?)</pre>', page)),
        )


def _protections(footer: str) -> dict[str, bool]:
    active, missing = [*re.findall(r": ([^.]*)\.", footer), "", ""][:2]
    names = dict.fromkeys(active.split(", "), True) | dict.fromkeys(missing.split(", "), False)
    return {name: holds for name, holds in names.items() if name not in ("", "none", "없음")}
