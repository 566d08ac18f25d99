"""Keeps prompts apart from answers.

A prompt passed to the reading call is never in the output. One that is printed just before a read looks like any
other text, so the output is tried with and without such text.
"""

from collections.abc import Iterator

from grader.runs import Run

PROMPT_ENDINGS = (b":", b"?", b">")


def readings(run: Run) -> Iterator[str]:
    yield run.output
    if not run.prompts:
        return
    output = run.output.encode(errors="replace")
    starts = [0, *(position for position, _prompt in run.prompts)]
    before = [output[start:end] for start, end in zip(starts, starts[1:], strict=False)]
    for parts in (
        map(_without_open_line, before),
        map(_without_question, before),
        [_without_question(before[0]), *before[1:]],
        [_without_open_line(before[0]), *before[1:]],
        (text + prompt.encode(errors="replace") for text, (_at, prompt) in zip(before, run.prompts, strict=True)),
    ):
        yield (b"".join(parts) + output[starts[-1] :]).decode(errors="replace")


def _without_open_line(text: bytes) -> bytes:
    return text[: text.rfind(b"\n") + 1]


def _without_question(text: bytes) -> bytes:
    asked = text.rstrip()
    return _without_open_line(asked if asked.endswith(PROMPT_ENDINGS) else text)
