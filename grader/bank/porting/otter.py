"""Reads the task and the questions that are marked by hand from a notebook for otter or okpy."""

import re

from msgspec.structs import replace

from grader.bank.porting.notebooks import SourceCell, SourceNotebook
from grader.model.values import clipped

BEGIN, END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
"""otter puts these around a question that is marked by hand. Its first cell asks, and the others answer."""
ANSWER_TAGS = {"otter_answer_cell", "otter_assign_solution_cell"}
POINTS = re.compile(r"(?i)(?<![a-z])points:[_* ]*(\d+(?:\.\d+)?)|\((\d+(?:\.\d+)?) (?:points?|pts?|marks?)\b")
NAME_WIDTH = 40


def without_answers(notebook: SourceNotebook, lost: list[str]) -> SourceNotebook:
    """The notebook with only the text cells that set the task.

    Without otter's tags on the answers, any cell that can be edited among locked ones may be an answer.
    """
    is_tagged = any(ANSWER_TAGS.intersection(cell.metadata.tags) for cell in notebook.cells)
    kept: list[SourceCell] = []
    doubtful: list[str] = []
    is_answering = is_among_locked = False
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        is_locked = cell.metadata.editable is False
        is_answer = ANSWER_TAGS.intersection(cell.metadata.tags) or re.match(r"\W*SOLUTION\b", cell.text)
        if BEGIN in cell.text or END in cell.text:
            is_answering = cell.text.rfind(BEGIN) > cell.text.rfind(END)
        elif is_answer or (is_answering and not (is_tagged and is_locked)):
            continue
        elif is_among_locked and not (is_tagged or is_locked):
            doubtful.append(f"`{_title(cell.text)}`")
            continue
        is_among_locked |= is_locked
        kept.append(replace(cell, source=cell.text.replace(BEGIN, "").replace(END, "")))
    if doubtful:
        lost.append(
            f"Text cells that may be answers: {', '.join(doubtful)}. "
            "For the whole text, name the folder of the students' notebook after --stub."
        )
    return replace(notebook, cells=kept)


def by_hand(notebook: SourceNotebook, notes: list[str]) -> dict[str, float]:
    """Each item is named by the first words of its question, which may stand just before the mark."""
    items: dict[str, float] = {}
    unpriced: list[str] = []
    texts = [cell.text for cell in notebook.cells if cell.cell_type == "markdown"]
    for index, text in enumerate(texts):
        if BEGIN not in text:
            continue
        question = text.rpartition(BEGIN)[2].strip() or "".join(texts[:index][-1:])
        name = _title(question) or "Question"
        name = f"{name} ({len(items) + 1})" if name in items else name
        points = POINTS.search(re.split(f"{BEGIN}|{END}", "\n".join([question, *texts[index + 1 :]]))[0])
        items[name] = float(points[1] or points[2]) if points else 1
        unpriced += [] if points else [name]
    if unpriced:
        notes.append(f"Set the points under `by_hand`. The notebook gives none for {len(unpriced)}, so each has 1.")
    return {name: points for name, points in items.items() if points}


def _title(text: str) -> str:
    return clipped(" ".join(re.sub(r"(?s)<!--.*?-->|_Points:_.*|[#*`]", "", text).split()), NAME_WIDTH)
