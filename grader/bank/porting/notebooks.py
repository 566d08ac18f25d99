"""Reads a solution that is a notebook, and takes apart one that is a source for nbgrader."""

import ast
import json
import os
import re
import symtable
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from grader.assignment.notebooks import NOTEBOOK_BYTES
from grader.bank.porting.carried.ported_cells import cells_of
from grader.bank.porting.rendering import PortedGroup, PortedTest, indented
from grader.decoding import decode_text
from grader.errors import UsageError
from grader.files import read_source
from grader.plugins.language import Language

SOLUTION, HIDDEN = "SOLUTION", "HIDDEN TESTS"
PICTURE = re.compile(r"""!\[[^]]*\]\((?P<link>[^)\s]+)[^)]*\)|<img\b[^>]*?src *= *["']?(?P<tag>[^"'\s>]+)[^>]*>""")
PICTURES, PICTURE_BYTES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"), 1 << 20
STUBS = {"code": ("# YOUR CODE HERE", "raise NotImplementedError()"), "markdown": ("YOUR ANSWER HERE",)}


class NbgraderMetadata(Struct, frozen=True):
    grade: bool = False
    solution: bool = False
    task: bool = False
    points: float = 0
    grade_id: str = ""


class _CellMetadata(Struct, frozen=True):
    nbgrader: NbgraderMetadata = NbgraderMetadata()
    tags: tuple[str, ...] = ()
    editable: Any = True


class SourceCell(Struct, frozen=True):
    cell_type: str
    source: str | list[str] = ""
    metadata: _CellMetadata = _CellMetadata()

    @property
    def text(self) -> str:
        return "".join(self.source).replace("\r\n", "\n")

    @property
    def marks(self) -> NbgraderMetadata:
        return self.metadata.nbgrader


class SourceNotebook(Struct, frozen=True):
    cells: list[SourceCell]
    metadata: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, file: Path) -> "SourceNotebook":
        return cls.parse(str(file), read_source(file, NOTEBOOK_BYTES))

    @classmethod
    def parse(cls, file: str, content: bytes) -> "SourceNotebook":
        try:
            notebook = msgspec.json.decode(decode_text(content) or "", type=cls, strict=False)
        except msgspec.DecodeError as error:
            raise UsageError(f"Cannot read {file} as a Jupyter notebook: {error}.") from None
        kernel = notebook.metadata.get("kernelspec")
        if isinstance(kernel, dict) and str(kernel.get("language", "python")).lower() != "python":
            raise UsageError(f"{file} is in {kernel['language']}. Only notebooks in Python can be brought over.")
        return notebook

    @property
    def otter_tests(self) -> dict[str, Any]:
        otter = self.metadata.get("otter")
        return otter["tests"] if isinstance(otter, dict) and isinstance(otter.get("tests"), dict) else {}

    @property
    def is_for_nbgrader(self) -> bool:
        return any(cell.marks.grade or cell.marks.task for cell in self.cells)

    def code(self, language: Language) -> tuple[bytes, dict[str, bytes]]:
        """The notebook read as a student's is: one source file, and the files that its cells write."""
        texts = (_cut(cell.text, HIDDEN) for cell in self.cells if cell.cell_type == "code")
        code = language.notebooks.code({str(number): text for number, text in enumerate(texts, 1)}, ())
        return code.source, code.files

    def released(self) -> "SourceNotebook":
        """What nbgrader gives students: no solutions, hidden tests, mark schemes or outputs."""
        cells = []
        for cell in self.cells:
            stub = STUBS.get(cell.cell_type, STUBS["markdown"])
            text = _cut(_cut(cell.text, HIDDEN), "MARK SCHEME")
            is_whole = cell.marks.solution and f"BEGIN {SOLUTION}" not in text
            cells.append(replace(cell, source="\n".join(stub) if is_whole else _cut(text, SOLUTION, stub)))
        return replace(self, cells=cells)

    def file(self) -> bytes:
        cells: list[dict[str, Any]] = [
            {"cell_type": cell.cell_type, "metadata": {}, "source": cell.text.splitlines(keepends=True)}
            | ({"execution_count": None, "outputs": []} if cell.cell_type == "code" else {})
            for cell in self.cells
        ]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        data = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(data, indent=1, ensure_ascii=False).encode(errors="replace")


def _cut(text: str, region: str, stub: tuple[str, ...] = ()) -> str:
    """A region that is never closed reaches to the end of the cell."""
    pattern = rf"(?m)^([ \t]*).*BEGIN {region}(?s:.*?)(?:END {region}.*\n?|\Z)"
    return re.sub(pattern, lambda found: "".join(f"{found[1]}{line}\n" for line in stub), text)


def statement(notebook: SourceNotebook, name: str, folder: Path, lost: list[str]) -> dict[str, bytes]:
    """The text cells as NAME.md, and its pictures from the folder, as far as there is room."""
    files: dict[str, bytes] = {}

    def carried(found: re.Match[str]) -> str:
        source = found["link"] or found["tag"]
        file = folder / source
        if re.match("https?:|data:", source):
            return found[0]
        room = PICTURE_BYTES - sum(map(len, files.values()))
        if file.suffix.lower() in PICTURES and os.path.isfile(file) and file.stat().st_size <= room:
            files[path := f"{name}-pictures/{len(files) + 1}{file.suffix.lower()}"] = file.read_bytes()
            return found[0].replace(source, path)
        lost.append(f"The picture {source}: it is not beside the notebook, or is too large.")
        return ""

    text = "\n\n".join(cell.text for cell in notebook.cells if cell.cell_type == "markdown")
    text = PICTURE.sub(carried, text)
    return files | {f"{name}.md": text.encode(errors="replace") + b"\n"}


def by_hand(notebook: SourceNotebook) -> dict[str, float]:
    marks = (cell.marks for cell in notebook.cells if cell.marks.task or (cell.marks.grade and not _is_test(cell)))
    return {mark.grade_id.strip() or "answer": mark.points for mark in marks if mark.points > 0}


def _is_test(cell: SourceCell) -> bool:
    return cell.cell_type == "code" and cell.marks.grade and not cell.marks.solution


def nbgrader_groups(notebook: SourceNotebook, language: Language, lost: list[str]) -> Iterator[PortedGroup]:
    """A cell's points need all of it to pass. So where a part is hidden, the visible part alone earns none."""
    code_cells = (cell for cell in notebook.cells if cell.cell_type == "code" and not _is_left_out(cell, language))
    for index, cell in enumerate(code_cells):
        if not _is_test(cell):
            continue
        name = cell.marks.grade_id
        if "AUTOTEST" in cell.text:
            lost.append(
                f"{name}: its AUTOTEST lines. Use the notebook that `generate_assignment --source_with_tests` writes."
            )
        try:
            visible, whole = (_body(text, language) for text in (_cut(cell.text, HIDDEN), cell.text))
        except (SyntaxError, ValueError):
            lost.append(f"{name}: the cell is not valid Python.")
            continue
        if not whole:
            lost.append(f"{name}: the cell has no code to run.")
            continue
        if isinstance(last := ast.parse(whole).body[-1], ast.Expr) and isinstance(last.value, ast.Name):
            lost.append(f"{name}: partial credit. The cell earns all its points unless it raises an error.")
        has_hidden = f"BEGIN {HIDDEN}" in cell.text
        tests = [PortedTest(visible, not has_hidden, cell=index)] if visible else []
        tests += [PortedTest(whole, hidden=True, cell=index)] if has_hidden else []
        yield PortedGroup(name, cell.marks.points, tuple(tests))


def _is_left_out(cell: SourceCell, language: Language) -> bool:
    """Whether the cell gives no code, as one that starts with %%bash does not."""
    return not cells_of(language.notebooks.code({"1": cell.text}, ()).source.decode())


def _body(cell: str, language: Language) -> str:
    """The cell as the body of a function whose names are all global. Empty if it has no statement."""
    code = language.notebooks.code({"1": cell}, ()).source.decode().partition("\n")[2].strip("\n")
    if not ast.parse(code).body:
        return ""
    symbols = symtable.symtable(code, "cell", "exec").get_symbols()
    names = [symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()]
    body = f"global {', '.join(names)}\n{code}" if names else code
    with suppress(SyntaxError):  # `import *`, for one, may stand only at the top level
        compile(f"def test():\n{indented(body)}", "cell", "exec", dont_inherit=True)
        if not re.search(r"\b(dir|locals|vars)\(\)", code):
            return body
    return f"exec({code!r}, globals())"
