"""Works out, without running anything, which of a project's files an import can reach."""

import ast
import posixpath
from collections.abc import Iterable, Iterator


def imported_names(nodes: Iterable[ast.AST]) -> set[str]:
    """What the import statements among the nodes name. `from .a import b` names `.a` and `.a.b`."""
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            prefix = module + "." if node.module else module
            names.update([module], (prefix + alias.name for alias in node.names if alias.name != "*"))
    return names


def candidates(name: str, importer: str, start: str) -> Iterator[str]:
    """The paths that importing `name` in the file `importer` would load if they were there.

    Python looks in the project's root, and in the folder of `start`, the file that was started.
    """
    level = len(name) - len(name.lstrip("."))
    if level:
        folders = [posixpath.normpath(posixpath.join(importer, *[".."] * level))]
        yield posixpath.normpath(f"{folders[0]}/__init__.py")
    else:
        folders = list(dict.fromkeys(["", posixpath.dirname(start)]))
    for path in folders:
        for part in filter(None, name.split(".")):
            path = posixpath.normpath(posixpath.join(path, part))
            yield f"{path}.py"
            yield f"{path}/__init__.py"


def module_name(path: str) -> str:
    """The name under which a file is imported from the project's root."""
    parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
    return ".".join(part.replace(".", "_") for part in parts)
