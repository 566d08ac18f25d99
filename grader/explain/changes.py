"""Measures the difference between a student's file and its fix, and describes it in words."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate
from os.path import commonprefix

from grader.i18n import LANGUAGES, N_, _, speaking
from grader.model.values import clipped

TOKEN = re.compile(r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|\w+|[<>=!+\-*/%&|]+|\S""")
LONG = 200
SHORT, MOST_NAMED = 60, 3
WORD = re.compile(r"\w+")
SUMMARIES = MOVED, INDENTED, REMOVED, ADDED, REPLACED = (
    N_("a statement in another place"),
    N_("other indentation"),
    N_("no `{old}`"),
    N_("an added `{new}`"),
    N_("`{new}` in place of `{old}`"),
)


def hunks(before: list[str], after: list[str]) -> list[tuple[str, int, int, int, int]]:
    """The parts in which two lists differ, as difflib's opcodes."""
    # difflib takes quadratic time over equal lines, and an edit leaves nearly all of them as they were.
    start = len(commonprefix([before, after]))
    end = len(commonprefix([before[start:][::-1], after[start:][::-1]]))
    old, new = before[start : len(before) - end], after[start : len(after) - end]
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > LONG)  # that passes over much repeated lines
    found = (opcode for opcode in matcher.get_opcodes() if opcode[0] != "equal")
    return [(tag, a + start, b + start, c + start, d + start) for tag, a, b, c, d in found]


def changed_lines(before: str, after: str) -> int:
    found = hunks(before.split("\n"), after.split("\n"))
    return sum(max(end - start, new_end - new_start) for _tag, start, end, new_start, new_end in found)


def added_tokens(before: str, after: str) -> list[str]:
    """The tokens that `after` adds, or puts in place of others."""
    old, new = before.split("\n"), after.split("\n")
    added = []
    for _tag, start, end, new_start, new_end in hunks(old, new):
        tokens = [TOKEN.findall(" ".join(lines)) for lines in (old[start:end], new[new_start:new_end])]
        added += [token for *_old, first, last in hunks(*tokens) for token in tokens[1][first:last]]
    return added


def summary(old: str, new: str, kind: str) -> str:
    """One edit in a few words. Text that is the same before and after the edit is left out."""
    if kind == "move":
        return _(MOVED)
    if kind == "indent":
        return _(INDENTED)
    is_whole = kind in ("guard", "insert") or (kind == "drop" and len(TOKEN.findall(new)) <= 1)
    changes = [(old, new)] if is_whole else _differing(old, new)
    return "; ".join(_worded(_short(removed), _short(added), kind) for removed, added in changes)


def _worded(removed: str, added: str, kind: str) -> str:
    # The class summary groups equal fixes, so `+1` and `+ 1` must read the same.
    if kind == "bound":
        removed, added = (re.sub(r"^([+-])1$", r"\1 1", text) for text in (removed, added))
    if kind == "drop" or not added:
        return _(REMOVED).format(old=removed)
    if kind in ("guard", "insert") or not removed:
        return _(ADDED).format(new=added)
    return _(REPLACED).format(new=added, old=removed)


@lru_cache(maxsize=4096)
def in_every_language(words: str) -> tuple[str, ...]:
    """A fix's summary as each language words it, whichever it was written in."""
    edits = [_read(edit.strip()) for edit in re.findall(r"(?:`[^`]*`|[^`;])+", words)]
    found = [words]
    if all(edits):
        for language in LANGUAGES:
            with speaking(language):
                found.append("; ".join(_(message).format(**code) for message, code in filter(None, edits)))
    return tuple(found)


def _read(edit: str) -> tuple[str, dict[str, str]] | None:
    """The message that worded one edit, and the code in it."""
    for language in LANGUAGES:
        with speaking(language):
            for message in SUMMARIES:
                pattern = re.escape(_(message)).replace(r"\{", "(?P<").replace(r"\}", ">[^`]*)")
                if match := re.fullmatch(pattern, edit):
                    return message, match.groupdict()
    return None


def _differing(old: str, new: str) -> list[tuple[str, str]]:
    """What was removed and added, without the text around it, unless that would split a pair of brackets."""
    before, after = list(TOKEN.finditer(old)), list(TOKEN.finditer(new))
    found = hunks(*([token[0].replace("'", '"') for token in tokens] for tokens in (before, after)))
    if not found:
        return [(old, new)]
    # A change that was made in several places is named once.
    changes = list(dict.fromkeys((_span(old, before[a:b]), _span(new, after[c:d])) for _tag, a, b, c, d in found))
    whole = _span(old, before[found[0][1] : found[-1][2]]), _span(new, after[found[0][3] : found[-1][4]])
    is_far_apart = len(changes) <= MOST_NAMED and len(whole[0]) > SHORT
    for choice in (changes if len(changes) == 1 or is_far_apart else [], [whole]):
        if choice and all(is_balanced(text) for change in choice for text in change):
            return choice
    return [(old, new)]


def _span(text: str, tokens: list[re.Match[str]]) -> str:
    return text[tokens[0].start() : tokens[-1].end()] if tokens else ""


def is_balanced(text: str) -> bool:
    depths = [0, *accumulate((letter in "([{") - (letter in ")]}") for letter in text)]
    return min(depths) == depths[-1] == 0


def _short(text: str) -> str:
    return clipped(" ".join(text.replace("`", "'").split()), SHORT)
