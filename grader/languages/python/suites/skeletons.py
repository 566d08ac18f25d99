"""Extracts the doctests from a reference, so that students can have them without the solution."""

import ast
from collections.abc import Iterator

from grader.languages.python.parsing import parse
from grader.languages.python.suites.cutting import Definition, Function


def only_examples(source: str) -> str:
    """A file with the same functions and classes, of which only the docstrings with examples are left."""
    return "\n\n".join(_skeleton(parse(source), "")) + "\n"


def _skeleton(node: ast.Module | Definition, indent: str) -> Iterator[str]:
    docstring = ast.get_docstring(node) or ""
    if ">>>" in docstring:
        escaped = docstring.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
        yield "\n".join((indent + line).rstrip() for line in f'"""\n{escaped}\n"""'.split("\n"))
    for inner in () if isinstance(node, Function) else node.body:
        if isinstance(inner, Definition) and (parts := list(_skeleton(inner, indent + "    "))):
            header = f"class {inner.name}:" if isinstance(inner, ast.ClassDef) else f"def {inner.name}():"
            yield f"{indent}{header}\n" + "\n\n".join(parts)
