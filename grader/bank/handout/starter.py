"""The notebook that a student starts from."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from grader.assignment.exercise import Exercise
from grader.assignment.statement import StatementPart, with_pictures_at
from grader.assignment.stubs import STATEMENT_SLOT, with_statement
from grader.bank.handout.files import Files
from grader.bank.handout.installing import quoted
from grader.disk import zipped
from grader.errors import UsageError
from grader.feedback.pictures import picture_address
from grader.i18n import _, current_language, localised
from grader.model.cells import NOTEBOOK
from grader.plugins.language import Language

Cell = dict[str, Any]
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python", "file_extension": ".py"},
}


def is_possible(exercise: Exercise, languages: Iterable[Language]) -> bool:
    """A notebook needs an assignment that takes Python and has one file to write in it, with a stub."""
    python = exercise.registry.languages["python"]
    if python not in languages or (exercise.assignment.suite() and exercise.language is not python):
        return False
    try:
        return len(exercise.starting_files(python)) == 1
    except UsageError:
        return False


def name(exercise: Exercise) -> str:
    return Path(exercise.stub_name(exercise.registry.languages["python"])).stem + NOTEBOOK


def install_cell(source: str, *, keep_installed: bool = False) -> Cell:
    install = f"%pip install -q {quoted(source)}"
    if keep_installed:
        install = f"try:\n    import grader\nexcept ImportError:\n    %pip install -q {quoted(source)}"
    return _code(f"{install}\nimport grader")


def files_cell(files: Files) -> Cell:
    """A cell that writes the files, since Colab opens a notebook alone. Its comment keeps it from being graded."""
    archive = f'io.BytesIO(base64.b64decode("{base64.b64encode(zipped(files)).decode()}"))'
    line = f"import base64, io, zipfile; zipfile.ZipFile({archive}).extractall()  # grade: setup"
    title = _("Run this too: it writes the assignment's files.")
    return _code(f"#@title {title}\n{line}") | {"metadata": {"cellView": "form", "jupyter": {"source_hidden": True}}}


def notebook(exercise: Exercise, assignment: str, setup: list[Cell]) -> bytes:
    """The starting notebook. `assignment` is the name or path that the notebook's cells give to `grader.check`."""
    how = _("Run the next cell once. Then write your code, run its cell, and run the check below it.")
    cells = [_text(f"# {_plain(localised(exercise.assignment.title))}", how), *setup, _statement(exercise.task.part())]
    stubs = _stubs(exercise)
    cells.append(_code(stubs[""] if exercise.questions[0].heading else ""))
    for question in exercise.questions:
        if heading := question.heading:
            cells.append(_statement(exercise.task.part(heading.name), f"## {_plain(heading.shown_title)}"))
        arguments = [json.dumps(argument, ensure_ascii=False) for argument in (assignment, question.name) if argument]
        arguments += [f'lang="{current_language()}"'] if current_language() != "en" else []
        cells += [_code(stubs[question.name]), _code(f"grader.check({', '.join(arguments)})")]
    cells.append(_code(stubs[None]))
    cells = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells) if cell["source"]]
    content = {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode()


def _stubs(exercise: Exercise) -> dict[str | None, str]:
    """The stub's parts by question. What all share is under "", and code that tries the answer out under None."""
    language = exercise.registry.languages["python"]
    comment = with_statement(f"# {STATEMENT_SLOT}", exercise.statement) if exercise.statement else ""
    parts: dict[str | None, str] = defaultdict(str)
    owner = ""
    for defined, text in language.notebooks.pieces(exercise.stub(language).removeprefix(comment)):
        owner = next((other.name for other in exercise.questions if defined in other.graded_names), owner)
        parts[None if defined is None else owner] += text
    return parts


def _statement(part: StatementPart, heading: str = "") -> Cell:
    """A statement as a text cell. Its pictures are inside it, since a notebook may travel alone."""
    if not part.file:
        return _text(heading, _plain(part.text))
    inside = {name: picture_address(name, content) for name, content in part.pictures().items()}
    return _text(heading, with_pictures_at(part.text, inside).strip())


def _plain(text: str) -> str:
    """Escapes a plain statement, so that Markdown formats only its `code` and keeps its lines."""

    def escaped(found: re.Match[str]) -> str:
        return found[0] if found[1] else "<span>$</span>" if found[0] == "$" else f"&#{ord(found[0])};"

    text = re.sub(r"(`[^`\n]+`)|[\\`*_<>&\[\]#|~$]", escaped, text.strip())
    text = re.sub(r"(?m)^ +", lambda indent: "&nbsp;" * len(indent[0]), text)
    return re.sub(r"(?<=\S)\n(?=\S)", "  \n", text)


def _text(*paragraphs: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(filter(None, paragraphs))}


def _code(source: str) -> Cell:
    return {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": source.strip("\n")}
