"""Finds the student's own variables for the size of a grid, so that they can be set to the size of the case's grid.

Such a variable is a top-level or class-level integer that equals a side of the student's own grid, and that an index is
compared with.
"""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from grader.languages.harness.index_flow import IndexFlow, Link
from grader.languages.python.harness.nodes import all_branches


def sides(grid: Any) -> tuple[int, ...]:
    """The numbers of rows and columns, or () if the value is not a grid."""
    is_grid = type(grid) in (list, tuple) and grid and type(grid[0]) in (list, tuple, str)
    return (len(grid), len(grid[0])) if is_grid else ()


def size_names(own: dict[str, Any], grid: Any, trees: Callable[[], list[ast.Module]]) -> dict[str, int]:
    """Each name with its axis: 0 for rows, 1 for columns. `own` and `grid` are as the student's files set them."""
    lengths = sides(grid)
    equal = [name for name, value in own.items() if type(value) is int and value in lengths]
    if not equal:
        return {}
    nodes = [node for tree in trees() for node in all_branches(tree)]
    colours = _stored_in_cells(nodes)
    if colours.issuperset(equal):
        return {}
    uses = _Uses(nodes)
    found = {}
    for name in equal:
        axes = [axis for axis, length in enumerate(lengths) if length == own[name] and uses.bounds(name, axis)]
        if axes and name not in uses.cell_values:
            found[name] = axes[0]
    return found


def _stored_in_cells(nodes: list[ast.AST]) -> set[str]:
    """The names that are stored in cells, such as colours. This quick test rules most candidates out."""
    stores = (node for node in nodes if isinstance(node, ast.Assign) and _is_cell(node.targets[0]))
    return {_name(node.value) for node in stores}


class _Uses(IndexFlow):
    def __init__(self, nodes: list[ast.AST]) -> None:
        super().__init__()
        self._parameters = {
            node.name: [parameter.arg for parameter in node.args.args if parameter.arg not in ("self", "cls")]
            for node in nodes
            if isinstance(node, ast.FunctionDef)
        }
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                made = (
                    member for member in node.body if isinstance(member, ast.FunctionDef) and member.name == "__init__"
                )
                self._parameters[node.name] = [
                    parameter.arg for function in made for parameter in function.args.args[1:]
                ]
        for node in nodes:
            self._note(node)

    def _note(self, node: ast.AST) -> None:
        if _is_cell(node):
            self.indexes[0].update(_terms(node.value.slice))  # type: ignore[attr-defined]
            self.indexes[1].update(_terms(node.slice))  # type: ignore[attr-defined]
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                self._relate(node.value, target, self.flows)
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            self._relate(node.value, node.target, self.flows)
        elif isinstance(node, ast.Compare):
            for left, right in zip([node.left, *node.comparators], node.comparators, strict=False):
                self._relate(left, right, self.comparisons)
        elif isinstance(node, ast.For | ast.comprehension) and _name(getattr(node.iter, "func", None)) == "range":
            self._relate(node.iter, node.target, self.comparisons)
        elif isinstance(node, ast.Call):
            passed = zip(node.args, self._parameters.get(_name(node.func), ()), strict=False)
            self.flows += [(_terms(value), {parameter}) for value, parameter in passed]
            self.flows += [(_terms(keyword.value), {keyword.arg or ""}) for keyword in node.keywords]

    def _relate(self, left: ast.expr, right: ast.expr, pairs: list[Link]) -> None:
        if isinstance(left, ast.Tuple | ast.List) and isinstance(right, ast.Tuple | ast.List):
            for pair in zip(left.elts, right.elts, strict=False):
                self._relate(*pair, pairs)
        elif _is_cell(left) or _is_cell(right):
            self.cell_values |= _terms(left) | _terms(right)
        else:
            pairs.append((_terms(left), _terms(right)))


def _is_cell(node: ast.AST) -> bool:
    """Whether it is a cell of a grid, as `a[x][y]` is. With a constant index, as in `steps[d][0]`, it is not."""
    if not isinstance(node, ast.Subscript) or not isinstance(node.value, ast.Subscript):
        return False
    return not isinstance(node.slice, ast.Constant) and not isinstance(node.value.slice, ast.Constant)


def _name(node: ast.AST | None) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _terms(node: ast.AST) -> set[str]:
    return set(_each_term(node))


def _each_term(node: ast.AST) -> Iterator[str]:
    """The names that a value is worked out from. `dx[d]` is one term, so that `d` is not taken for an index."""
    if isinstance(node, ast.Name | ast.Attribute):
        yield _name(node)
    elif isinstance(node, ast.Subscript):
        yield ast.unparse(node)
    elif not isinstance(node, ast.Compare):
        for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
            yield from _each_term(child)
