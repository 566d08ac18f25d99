"""Keeps a program's prompts out of the text that is compared.

A prompt that is passed to the reading call is never in the output. One that is printed just before a read looks like
any other text, so the output is compared both with and without such text.
"""

from collections.abc import Iterator
from itertools import pairwise

from grader import Run

PROMPT_ENDINGS = (b":", b"?", b">")


def student_outputs(run: Run) -> Iterator[str]:
    """The forms of the output to try: as printed, without text that may be a prompt, and with the prompts put in."""
    yield run.output
    if not run.prompts:
        return
    rest, before = _split(run)
    for parts in (
        map(_without_unfinished_line, before),
        map(_without_question, before),
        [_without_question(before[0]), *before[1:]],
        [_without_unfinished_line(before[0]), *before[1:]],
        # What is printed before the first read cannot be an answer to the input.
        [b"", *map(_without_question, before[1:])],
        (text + prompt.encode(errors="replace") for text, (_at, prompt) in zip(before, run.prompts, strict=True)),
    ):
        yield (b"".join(parts) + rest).decode(errors="replace")


def reference_outputs(expected: Run) -> list[str]:
    """The reference's output, and the same without its prompts."""
    rest, before = _split(expected)
    asked = [_without_unfinished_line(text) if text.rstrip(b" ").endswith(PROMPT_ENDINGS) else text for text in before]
    return [expected.output, (b"".join(asked) + rest).decode(errors="replace")]


def _split(run: Run) -> tuple[bytes, list[bytes]]:
    """What was printed after the last read, and a list of what was printed before each read."""
    output = run.output.encode(errors="replace")
    starts = [0, *(position for position, _prompt in run.prompts)]
    return output[starts[-1] :], [output[start:end] for start, end in pairwise(starts)]


def _without_unfinished_line(text: bytes) -> bytes:
    return text[: text.rfind(b"\n") + 1]


def _without_question(text: bytes) -> bytes:
    asked = text.rstrip()
    return _without_unfinished_line(asked if asked.endswith(PROMPT_ENDINGS) else text)
