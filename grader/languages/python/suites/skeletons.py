"""What students may have of the reference: its doctests, and its outline."""

import ast
import re
from collections.abc import Collection, Iterator

from grader.languages.python.reach import parse
from grader.languages.python.suites.cutting import Definition, Function

KEPT_DECORATORS = re.compile(r"property|staticmethod|classmethod|\w+\.setter|(dataclasses\.)?dataclass.*")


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


def stub(source: str, names: Collection[str]) -> str:
    tree = parse(source)
    definitions = [ast.unparse(node) for node in _outlines(tree.body, names)]
    words = set(re.findall(r"\w+", " ".join(definitions))) | {"annotations", "*"}
    imports = [
        ast.unparse(node)
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom)
        and any((each.asname or each.name).partition(".")[0] in words for each in node.names)
    ]
    return "\n\n\n".join(["\n".join(["# {{statement}}", *imports]), *definitions])


def _outlines(body: list[ast.stmt], names: Collection[str]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, Definition) and (node.name in names or node.name.startswith("__")):
            node.decorator_list = [each for each in node.decorator_list if KEPT_DECORATORS.fullmatch(ast.unparse(each))]
            if isinstance(node, ast.ClassDef):
                node.body = list(_outlines(node.body, names)) or [ast.Pass()]
            else:
                node.body = [ast.Raise(ast.Name("NotImplementedError"))]
            yield node
