"""Says whether source code is able to recurse. A trace can be forged, and the source cannot."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from grader.languages.python.harness.nodes import all_branches
from grader.languages.python.parsing import spelling, try_parse

REFLECTION = {"eval", "exec", "getattr", "globals", "locals", "methodcaller", "__class__", "type", "cls"}
"""Ways to call a function or a constructor without writing its name."""


def can_recurse(sources: Iterable[str]) -> bool:
    """Whether the calls form a cycle, or a function is used in any way but a call by its name."""
    return _can_recurse(tuple(sources))


@lru_cache(maxsize=1)  # scoring and diagnosis ask in turn
def _can_recurse(sources: tuple[str, ...]) -> bool:
    trees = list(map(try_parse, sources))
    if not all(trees):
        return True
    nodes = [node for tree in filter(None, trees) for node in all_branches(tree)]
    calls: dict[str, set[str]] = defaultdict(set)
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if node.decorator_list or (node.name.startswith("__") and node.name != "__init__"):
                return True
            calls[node.name].update(spelling(part.func) for part in all_branches(node) if isinstance(part, ast.Call))
            if node.name in calls[node.name]:
                return True
        elif isinstance(node, ast.ClassDef):
            calls[node.name].add("__init__")
        elif isinstance(node, ast.Lambda) or (isinstance(node, ast.alias) and node.asname and node.name != node.asname):
            return True
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    read = [
        node
        for tree in filter(None, trees)
        for node in ast.walk(tree)
        if isinstance(getattr(node, "ctx", None), ast.Load)
    ]
    if any(spelling(node) in REFLECTION or (spelling(node) in calls and node not in callees) for node in read):
        return True
    try:
        TopologicalSorter(calls).prepare()
    except CycleError:
        return True
    return False
