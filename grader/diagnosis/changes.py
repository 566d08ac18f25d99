"""Measures and words the difference between a student's file and its fix."""

import re
from difflib import SequenceMatcher

from grader.i18n import _
from grader.model.values import clipped

TOKEN = re.compile(r"\w+|[<>=!+\-*/%&|]+|\S")


def hunks(before: list[str], after: list[str]) -> list[tuple[str, int, int, int, int]]:
    return [each for each in SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if each[0] != "equal"]


def changed_lines(before: str, after: str) -> int:
    found = hunks(before.split("\n"), after.split("\n"))
    return sum(max(end - start, new_end - new_start) for _tag, start, end, new_start, new_end in found)


def new_tokens(before: str, after: str) -> int:
    old, new = before.split("\n"), after.split("\n")
    count = 0
    for _tag, start, end, new_start, new_end in hunks(old, new):
        tokens = [TOKEN.findall(" ".join(lines)) for lines in (old[start:end], new[new_start:new_end])]
        count += sum(last - first for *_old, first, last in hunks(*tokens))
    return count


def summary(old: str, new: str, kind: str) -> str:
    """One edit in a few words, without what its two texts have in common."""
    if kind == "move":
        return _("a statement in another place")
    if kind == "indent":
        return _("other indentation")
    before, after = list(TOKEN.finditer(old)), list(TOKEN.finditer(new))
    found = hunks([token[0] for token in before], [token[0] for token in after])
    if kind in ("drop", "guard", "insert") or not found:
        removed, added = _short(old), _short(new)
    else:
        removed, added = (
            _between(old, before[found[0][1] : found[-1][2]]),
            _between(new, after[found[0][3] : found[-1][4]]),
        )
    if kind == "drop" or not added:
        return _("no `{old}`").format(old=removed)
    if kind in ("guard", "insert") or not removed:
        return _("an added `{new}`").format(new=added)
    return _("`{new}` in place of `{old}`").format(new=added, old=removed)


def _between(text: str, tokens: list[re.Match[str]]) -> str:
    return _short(text[tokens[0].start() : tokens[-1].end()]) if tokens else ""


def _short(text: str) -> str:
    return clipped(" ".join(text.replace("`", "'").split()), 60)
