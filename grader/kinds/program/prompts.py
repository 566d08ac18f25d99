"""Keeps a program's prompts out of the text that is compared.

A prompt that is passed to the reading call is never in the output. One that is printed just before a read looks like
any other text, so the output is compared both with and without such text. Far less is left out of the reference's
output than of a student's, since nobody has to print what is left out there.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader import Call, Run

PROMPT_ENDINGS = (b":", b"?", b">")
OPENING_PROMPT = re.compile(rb".*:|\D*\?")
"""A whole line that ends in `>` may be markup, and a question with a number in it may be a guess or a sum to solve."""


class Reading(NamedTuple):
    """One form of a student's output."""

    text: str
    parts: Sequence[tuple[bytes, bytes]] = ()
    """For each read: what was printed before it, and what `text` has in its place."""

    def printed_line(self, line: int) -> int:
        """Where a line of `text` is in the output as it was printed. Both count from 0."""
        passed = left_out = 0
        for printed, kept in self.parts:
            passed += kept.count(b"\n")
            if line < passed:
                break
            left_out += max(printed.count(b"\n") - kept.count(b"\n"), 0)
        return line + left_out

    def adds_only(self, wanted: str) -> bool:
        """Whether each prompt that was put into `text` is in `wanted` too."""
        return all(kept[len(printed) :].strip().decode(errors="replace") in wanted for printed, kept in self.parts)

    def first_prompt(self) -> str:
        """The first text that was printed, but is not in `text`."""
        left_out = (printed[len(kept) :].strip() for printed, kept in self.parts)
        return next(filter(None, left_out), b"").decode(errors="replace")


def student_outputs(run: Run) -> Iterator[Reading]:
    """The forms of the output to try: as printed, without text that may be a prompt, and with the prompts put in."""
    yield Reading(run.output)
    if not run.prompts:
        return
    rest, before = _split(run)
    for parts in (
        [*map(_without_unfinished_line, before)],
        [*map(_without_question, before)],
        [_without_question(before[0]), *before[1:]],
        [_without_unfinished_line(before[0]), *before[1:]],
        # What is printed before the first read cannot be an answer to the input.
        [b"", *map(_without_question, before[1:])],
        [b"", *(_without_question(text, _last_line(before[0])) for text in before[1:])],
        [text + prompt.encode(errors="replace") for text, (_at, prompt) in zip(before, run.prompts, strict=True)],
    ):
        yield Reading((b"".join(parts) + rest).decode(errors="replace"), [*zip(before, parts, strict=True)])


def with_prompts(run: Run) -> Reading:
    """The output as a pipe would get it."""
    return list(student_outputs(run))[-1]


def reference_outputs(call: Call, expected: Run) -> list[str]:
    """The reference's output, the same without its unfinished prompts, and the same without any prompts."""
    rest, before = _split(expected)
    forms = before, map(_without_unfinished_prompt, before), _required(call, expected)
    return [(b"".join(parts) + rest).decode(errors="replace") for parts in forms]


def required_prompt(call: Call, expected: Run) -> str:
    """The first line of the reference that looks like a prompt, but that students must print."""
    reads = zip(expected.prompts, _split(expected)[1], _required(call, expected), strict=True)
    for (at, passed), printed, kept in reads:
        asks = _without_question(printed) != printed or at == expected.opening
        if asks and not passed and kept == printed and printed.strip():
            return _last_line(printed).decode(errors="replace")
    return ""


def _required(call: Call, expected: Run) -> list[bytes]:
    """What the reference printed before each read, without its prompts."""
    before, prompt = _split(expected)[1], _opening_prompt(call, expected)
    asking = {text for text in before if text.endswith(b"\n") and text.rstrip().endswith(PROMPT_ENDINGS)}
    # Questions that change may hold answers, as in a guessing game, and then so may the first.
    if not prompt or any(_last_line(text) != prompt for text in asking):
        asking = set()
    return [_without_question(text) if text in asking else _without_unfinished_prompt(text) for text in before]


def _opening_prompt(call: Call, expected: Run) -> bytes:
    """The line that asks for the first input, if nothing that the case gives can have changed it.

    The lines above it are no part of it: they may answer a part of the task that needs no input.
    """
    if call.argv or call.files or expected.prompts[:1] != ((expected.opening, ""),):
        return b""
    line = _last_line(_split(expected)[1][0])
    return line if OPENING_PROMPT.fullmatch(line) else b""


def _split(run: Run) -> tuple[bytes, list[bytes]]:
    """What was printed after the last read, and a list of what was printed before each read."""
    output = run.output.encode(errors="replace")
    starts = [0, *(position for position, _prompt in run.prompts)]
    return output[starts[-1] :], [output[start:end] for start, end in pairwise(starts)]


def _last_line(text: bytes) -> bytes:
    return text.rstrip().rpartition(b"\n")[2]


def _without_unfinished_line(text: bytes) -> bytes:
    return text[: text.rfind(b"\n") + 1]


def _without_unfinished_prompt(text: bytes) -> bytes:
    return _without_unfinished_line(text) if text.rstrip(b" ").endswith(PROMPT_ENDINGS) else text


def _without_question(text: bytes, opening: bytes | None = None) -> bytes:
    """The text less a prompt at its end.

    `opening` is the line before the first read. If it comes again it is a prompt, however it ends.
    """
    asked = text.rstrip()
    return _without_unfinished_line(asked if asked.endswith(PROMPT_ENDINGS) or _last_line(text) == opening else text)
