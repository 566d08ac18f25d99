"""A Jupyter notebook as one source file. Its code is compiled here, never run."""

import ast
import builtins
import re
import warnings
from collections.abc import Collection

import msgspec
from msgspec import Struct

from grader.classroom.intake.tree import Node
from grader.decoding import decode
from grader.files import SOURCE_BYTES
from grader.i18n import _

OTHER_LANGUAGE_CELL = re.compile(r"\s*%%(?!time|capture|writefile|prun)")
COMMAND = re.compile(
    r"""([ \t]*)(
        (?: [%!?]
          | [\w.,][\w., ]*=[ ]*[%!]  # files = !ls
          | [\w.*]+\?\??[ ]*$  # len?
          | (?:pip3?|conda|ls|cd|pwd|cat|mkdir|run|load_ext|matplotlib|time|timeit)[ ]+(?:[\w"'~/]|[-.][\w./-])
        )(?:\\\n|.)*
    )""",
    re.VERBOSE | re.MULTILINE,
)
TOKEN = re.compile(
    r"""\#.* | ('''|\"\"\")(?:\\[\s\S]|[^\\])*?(?:\1|\\?\Z)
      | (['"])(?:\\[\s\S]|[^\\\n])*?(?:\2|\\?\Z|$) | \\\n | [][(){}\n]""",
    re.VERBOSE | re.MULTILINE,
)
DEFINITION = re.compile(r"^(?:[ \t]*(?:def|class)[ \t]+|(?=\w+ *=))(\w+)", re.MULTILINE)


class _Cell(Struct, gc=False):
    cell_type: str
    source: str | tuple[str, ...] = ""


class _LanguageInfo(Struct, frozen=True):
    file_extension: str = ".py"


class _Metadata(Struct, frozen=True):
    language_info: _LanguageInfo = _LanguageInfo()


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata = _Metadata()


def notebook_code(data: bytes, node: Node, graded: Collection[str]) -> tuple[str, bytes, list[int]]:
    """The suffix of its language, its code, and the numbers of the broken code cells that were left out."""
    try:
        notebook = msgspec.json.decode(decode(data) or "", type=_Notebook)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise node.unreadable(_("it is not a Jupyter notebook")) from None
    suffix = notebook.metadata.language_info.file_extension
    texts = ("".join(cell.source).replace("\r\n", "\n") for cell in notebook.cells if cell.cell_type == "code")
    cells = {number: text for number, text in enumerate(texts, 1) if not OTHER_LANGUAGE_CELL.match(text)}
    scratch = []
    if suffix == ".py" and sum(len(text) + 2 for text in cells.values()) <= SOURCE_BYTES:
        cells = {number: text if _compiles(text) else _as_python(text) for number, text in cells.items()}
        scratch = _scratch(cells, graded) if graded else []  # any cell may be part of a whole program
        cells |= {number: re.sub(r"(?m)^|(?<=\r)", "# ", cells[number]) for number in scratch}
    return suffix, ("\n\n".join(cells.values()) + "\n").encode(), scratch


def _as_python(cell: str) -> str:
    """Like Jupyter, drop the first line's indent, and see a command only where a statement could start."""
    indent = re.match(r"(?:[ \t]*\n)*([ \t]*)", cell)
    cell = re.sub(rf"(?m)^{indent[1]}", "", cell) if indent else cell
    lines, at = [], 0
    while at < len(cell):
        if command := COMMAND.match(cell, at):
            lines.append(f"{command[1]}pass  # " + command[2].replace("\n", "\n# "))
            at = command.end()
        end = _statement_end(cell, at)
        lines.append(cell[at:end])
        at = end
    return "".join(lines)


def _statement_end(cell: str, start: int) -> int:
    depth = 0
    for token in TOKEN.finditer(cell, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)


def _scratch(cells: dict[int, str], graded: Collection[str]) -> list[int]:
    """The cells that do not compile, unless they hold the last try at a graded function or something it lacks."""
    broken = {number for number, text in cells.items() if not _compiles(text)}
    sound = "\n".join(text for number, text in cells.items() if number not in broken)
    defined = set(DEFINITION.findall(sound))
    if not broken or defined.isdisjoint(graded):
        return []
    needed = {*graded, *(_free_names(sound) - defined)}
    last = {name: number for number, text in cells.items() for name in DEFINITION.findall(text) if name in needed}
    return sorted(broken - set(last.values()))


def _free_names(code: str) -> set[str]:
    """What the functions take from outside themselves."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        functions = [node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    nodes = [node for function in functions for node in ast.walk(function)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} - own - set(dir(builtins))


def _compiles(code: str) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(code, "cell", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True
