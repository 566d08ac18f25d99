"""Turns Jupyter's commands into Python, line for line."""

import re

from grader.languages.python.parsing import compiles

CELL_COMMAND = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w+)(.*)\n?")
RUNS_ITS_CELL = ("time", "capture", "prun")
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
FOR_THE_KERNEL = re.compile(
    r"(?m)^([ \t]*)((?:import grader$|import grader;|grader\.check\(.*\)|\S.*# grade: setup$).*)"
)
"""The lines with which a notebook installs this package and checks itself."""
TOKEN = re.compile(
    r"""\#.* | ('''|\"\"\")(?:\\[\s\S]|[^\\])*?(?:\1|\\?\Z)
      | (['"])(?:\\[\s\S]|[^\\\n])*?(?:\2|\\?\Z|$) | \\\n | [][(){}\n]""",
    re.VERBOSE | re.MULTILINE,
)


def without_setup(cell: str) -> str:
    return FOR_THE_KERNEL.sub(lambda line: _disabled(line[1], line[2][:100]), cell)


def as_python(cell: str) -> str:
    """The cell as Python.

    Like Jupyter, it drops the first line's indent, and sees a command only at a statement's start.
    """
    cell = without_setup(cell)
    if compiles(cell, as_cell=True):
        return cell
    indent = re.match(r"(?:[ \t]*\n)*([ \t]*)", cell)
    cell = re.sub(rf"(?m)^{indent[1]}", "", cell) if indent else cell
    lines, at = [], 0
    while at < len(cell):
        if command := COMMAND.match(cell, at):
            lines.append(_translated(command[1], command[2]))
            at = command.end()
        end = _statement_end(cell, at)
        lines.append(cell[at:end])
        at = end
    return "".join(lines)


def _translated(indent: str, command: str) -> str:
    if (timed := re.fullmatch(r"([\w., ]+= *)?%time +(.+)", command)) and compiles(timed[2], as_cell=True):
        return indent + (timed[1] or "") + timed[2]
    if (script := re.fullmatch(r"%run +(?:-i +)?(?:\./)?([^\W\d]\w*)\.py *", command)) and not indent:
        return f"from {script[1]} import *"
    return _disabled(indent, command)


def _disabled(indent: str, line: str) -> str:
    """The line as a comment. An indented one becomes `pass`, since a block may not be empty."""
    return (f"{indent}pass  # " if indent else "# ") + line.replace("\n", "\n# ")


def _statement_end(cell: str, start: int) -> int:
    depth = 0
    for token in TOKEN.finditer(cell, start):
        if token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)
