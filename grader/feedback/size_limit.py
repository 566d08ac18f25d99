"""What a page gives up when it would be too large, the least useful part first."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from grader.feedback.pictures import described
from grader.feedback.record import Feedback, ShownCase, SourceFile
from grader.model.cells import has_cells

PAGE_BYTES = 300_000
CARDS = 12, 3, 0
"""How many cases are still drawn, at each stage."""
TASK_CHARACTERS = 40_000
FEWEST_LINES = 40


def smaller(feedback: Feedback, commented: Collection[str]) -> Iterator[Feedback]:
    """Yields the record, and then ever smaller ones.

    Staff must be able to read all that they mark, so their listing stays. So does each `commented` file.
    """
    yield feedback
    if "<img " in feedback.task:
        yield (feedback := replace(feedback, task=described(feedback.task, every_picture=True)))
    yield (feedback := _with_cards(feedback, CARDS[0]))
    yield (feedback := replace(feedback, syntax=""))
    yield (feedback := _with_cards(feedback, CARDS[1]))
    if len(feedback.task) > TASK_CHARACTERS:
        yield (feedback := replace(feedback, task="", statement=""))
    spare = [] if feedback.for_staff else [file for file in feedback.files if file.path not in commented]
    others = [file for file in spare if file.offset and not file.blamed]
    while others:
        half = len(others) // 2
        others, gone = others[:half], others[half:]
        files = tuple(file for file in feedback.files if file not in gone)
        yield (feedback := replace(feedback, files=files, unlisted=(*feedback.unlisted, *(file.path for file in gone))))
    yield (feedback := replace(_with_cards(feedback, CARDS[2]), replays=feedback.replays[:1]))
    paths, lines = {file.path for file in spare}, max((file.text.count("\n") for file in spare), default=0)
    while (lines := lines * 2 // 3) >= FEWEST_LINES:
        yield replace(feedback, files=tuple(_cut(f, lines) if f.path in paths else f for f in feedback.files))


def _with_cards(feedback: Feedback, count: int) -> Feedback:
    """The failed cases stand first."""
    named = (ShownCase(case.name, case.passed, case.question, case.hidden) for case in feedback.cases[count:])
    return replace(feedback, cases=(*feedback.cases[:count], *named))


def _cut(file: SourceFile, count: int) -> SourceFile:
    """Keeps the lines around the first mistake."""
    lines = file.text.split("\n")
    if len(lines) <= count:
        return file
    middle = file.blamed[0] if file.blamed else 0
    start = 0 if has_cells(file.text) else max(middle - count // 2, 0)
    kept = [*[""] * start, *lines[start : start + count]]
    return replace(file, text="\n".join(kept), cut=True, skipped=start)
