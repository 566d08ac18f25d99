"""Turns a notebook, or the .py file that Colab makes of one, into a source file and the files that its cells write."""

import ast
import builtins
import re
from collections.abc import Collection, Mapping

from grader import NotebookCode, NotebookReader
from grader.languages.python.notebooks.commands import CELL_COMMAND, RUNS_ITS_CELL, as_python, without_setup
from grader.languages.python.parsing import compiles, parse

DEFINITION = re.compile(r"^(?:[ \t]*(?:def|class)[ \t]+|(?=\w+ *=))(\w+)", re.MULTILINE)
WRITES = re.compile(
    r"""\ +(-a\ +|--append\ +)?["']?(?:\./|/content/)?
        ((?:\w{1,60}/){1,8}\w{1,60}\.py | \w[\w.-]{0,60})["']?\ *""",
    re.VERBOSE,
)
"""The arguments of %%writefile, for a path that stays inside the work's folder."""
COMMENTED_CELL = re.compile(r"(?m)^(# Commented out IPython magic.*\n)((?:#.*\n)*?# %%\w(?:.*\n#)*.*)")
"""Colab turns a whole cell into comments if it starts with a command."""
CELL_BREAK = re.compile(r"""(?s:'''.*?'''|\"\"\".*?\"\"\")|#.*|(\n\n)(?!\s|[)\]}]|(?:else|elif|except|finally)\b)""")


def from_cells(cells: Mapping[str, str], graded: Collection[str]) -> NotebookCode:
    cells = {number: re.sub(r"\r\n?", "\n", text) for number, text in cells.items()}
    kept, files, left_out = _translated(cells, graded)
    return NotebookCode(NotebookReader.join(kept, "#").encode(errors="replace"), files, left_out)


def from_download(text: str, graded: Collection[str], *, exported: bool) -> NotebookCode | None:
    """Turns a notebook's .py download into code. Returns None if the text is plain Python already.

    Unless it was exported, only unindented commands are turned into comments.
    """
    text = re.sub(r"\r\n?", "\n", text)
    if not exported:
        plain = re.sub(r"(?m)^(?=[!%]\w)", "# ", text)
        return None if compiles(text) else NotebookCode(plain.encode())
    cells: list[str] = []
    for index, part in enumerate(COMMENTED_CELL.split(text)):
        if index % 3 == 2:
            cells.append(re.sub(r"(?m)^# ?", "", part))
        else:
            cells += [part] if compiles(as_python(part), as_cell=True) else _paragraphs(part)
    numbered = {str(number): cell for number, cell in enumerate(cells)}
    kept, files, _left_out = _translated(numbered, graded)
    return NotebookCode(
        "".join(kept.get(number, _commented(cell)) for number, cell in numbered.items()).encode(), files
    )


def _paragraphs(text: str) -> list[str]:
    """Splits text into cells at empty lines, which is all that Colab leaves between two cells."""
    ends = [found.end() for found in CELL_BREAK.finditer(text) if found[1]]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def _translated(
    cells: Mapping[str, str], graded: Collection[str]
) -> tuple[dict[str, str], dict[str, bytes], tuple[str, ...]]:
    """The cells that count as Python, the files that cells write, and the broken cells that became comments."""
    code: dict[str, str] = {}
    written: dict[str, dict[str, str]] = {}
    """For each file, the cells that make it up."""
    for number, text in cells.items():
        command = CELL_COMMAND.match(text)
        if not command or command[1] in RUNS_ITS_CELL:
            # The set-up line may hold a whole assignment, so it is removed before the size is checked.
            code[number] = without_setup(text)
        elif command[1] in ("writefile", "file") and (target := WRITES.fullmatch(command[2])):
            earlier = written.get(target[2], {}) if target[1] else {}
            written[target[2]] = earlier | {number: text[command.end() :].removesuffix("\n") + "\n"}
    texts = {name: "".join(parts.values()) for name, parts in written.items()}
    if sum(map(len, [*code.values(), *texts.values()])) > NotebookReader.MAX_BYTES:
        # The caller will refuse code of this size, so it is not compiled.
        return dict(cells), {}, ()
    code = {number: as_python(text) for number, text in code.items()}
    for name, text in texts.items():
        if name.endswith(".py") and _is_answer(name[:-3], text, "\n".join(code.values()), graded):
            code = {number: _without_imports(name[:-3], cell, graded) for number, cell in code.items()}
            code |= {number: re.sub(r"%%", "# %%", cells[number], count=1) for number in written[name]}
    left_out = _unneeded_broken_cells({number: code[number] for number in cells if number in code}, graded)
    code |= {number: _commented(code[number]) for number in left_out}
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    return {number: code[number] for number in cells if number in code}, files, left_out


def _is_answer(module: str, text: str, others: str, graded: Collection[str]) -> bool:
    """Whether a written file holds the answer.

    Such a file is graded in its cell, so that findings can point into it.
    """
    if graded:
        return bool(set(DEFINITION.findall(text)).intersection(graded).difference(DEFINITION.findall(others)))
    return not re.search(rf"(?m)^[ \t]*import .*\b{re.escape(module.rpartition('/')[2])}\b", others) and (
        "print" in text or bool(re.search(rf"from {re.escape(module)} import \*", others))
    )


def _without_imports(module: str, cell: str, graded: Collection[str]) -> str:
    """Turns imports of the answer's file into comments. They would replace the definitions in its cell."""
    name = re.escape(module.replace("/", "."))
    cell = re.sub(rf"(?m)^(?=from {name} import (?!.* as )[\w, *]+(?:#.*)?$)", "# ", cell)
    return re.sub(rf"(?m)^(?=import {name} *$)", "# ", cell) if module in graded else cell


def _commented(cell: str) -> str:
    return re.sub(r"(?m)^(?=.)", "# ", cell).replace("\0", "")


def _unneeded_broken_cells(cells: dict[str, str], graded: Collection[str]) -> tuple[str, ...]:
    """The cells that do not compile and can be left out.

    A broken cell stays if it has the last definition of a graded function, or of a name that the other cells need.
    """
    broken = [number for number, text in cells.items() if not compiles(text, as_cell=True)]
    compiling = [text for number, text in cells.items() if number not in broken]
    defined = set(DEFINITION.findall("\n".join(compiling)))
    has_answer = not defined.isdisjoint(graded) if graded else any("print(" in text for text in compiling)
    if not broken or not has_answer:
        return ()
    needed = {*graded, *({name for text in compiling for name in _free_names(text, whole=not graded)} - defined)}
    last = {name: number for number, text in cells.items() for name in DEFINITION.findall(text) if name in needed}
    return tuple(number for number in broken if number not in last.values())


def _free_names(code: str, *, whole: bool) -> set[str]:
    """What the functions, or the whole code, take from outside themselves."""
    parts = [node for node in parse(code).body if whole or isinstance(node, ast.FunctionDef | ast.ClassDef)]
    nodes = [node for part in parts for node in ast.walk(part)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} - own - set(dir(builtins))


def pieces(stub: str) -> list[tuple[str | None, str]]:
    """Splits a starting file into its top-level statements, each with the name that it defines.

    The example call has None.
    """
    lines, found, start = stub.splitlines(keepends=True), list[tuple[str | None, str]](), 0
    body = parse(stub).body
    for node in body:
        end = len(lines) if node is body[-1] else node.end_lineno or start
        is_example = isinstance(node, ast.If) and "__main__" in ast.unparse(node.test) and node is body[-1]
        found.append((None if is_example else getattr(node, "name", ""), "".join(lines[start:end])))
        start = end
    return found or [("", stub)]
