"""Finds the student's own variables for the size of a grid, so that they can be set to the size of the case's grid.

Such a variable is an `int` field that gives a side of the student's own grid, and that an index is compared with.
Variables are told apart by name only, whatever their scope.
"""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from grader.languages.common.parsing import children, field, text
from grader.languages.harness.index_flow import IndexFlow, Link
from grader.languages.java.loading import Field, fields
from grader.languages.java.syntax import MEMBERS, Unit, declared_type, name_of, parameters

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def size_names(units: Sequence[Unit], grid: Field) -> dict[str, int]:
    """Each name with its axis: 0 for rows, 1 for columns."""
    nodes = [node for unit in units for node in unit.nodes]
    sides = [_sides(value) for value in _values(nodes, grid.name)]
    uses, found = _Uses(nodes), {}
    for name in (member.name for member in fields(units) if declared_type(member.declarator) == "int"):
        own = {name, *map(text, _values(nodes, name))}
        axes = [axis for pair in sides for axis, side in enumerate(pair) if side in own and uses.bounds(name, axis)]
        if axes and name not in uses.cell_values:
            found[name] = axes[0]
    return found


def _values(nodes: Sequence[Node], name: str) -> Iterator[Node]:
    for node in nodes:
        if node.type == "variable_declarator" and name_of(node) == name:
            yield field(node, "value")
        elif node.type == "assignment_expression" and _name(field(node, "left")) == name:
            yield field(node, "right")


def _sides(value: Node) -> list[str]:
    """The rows and columns of an array expression: as they are written after `new`, or counted in an initialiser."""
    rows = field(value, "value") if value.type == "array_creation_expression" else value
    if rows.type == "array_initializer" and children(rows):
        first = children(rows)[0]
        letters = text(field(first, "object"))  # as in "#..#".toCharArray()
        width = len(letters) - 2 if letters.startswith('"') else len(children(field(first, "value")))
        return [str(len(children(rows))), str(width)]
    return [_name(children(part)[-1]) for part in children(value) if part.type == "dimensions_expr"][:2]


class _Uses(IndexFlow):
    def __init__(self, nodes: Sequence[Node]) -> None:
        super().__init__()
        self._members = [node for node in nodes if node.type in (*MEMBERS, "record_declaration")]
        for node in nodes:
            self._note(node)

    def _note(self, node: Node) -> None:
        if _is_cell(node):
            self.indexes[0].update(_terms(field(field(node, "array"), "index")))
            self.indexes[1].update(_terms(field(node, "index")))
        elif node.type == "variable_declarator":
            self._relate(field(node, "value"), field(node, "name"), self.flows)
        elif node.type == "assignment_expression":
            self._relate(field(node, "right"), field(node, "left"), self.flows)
        elif node.type == "binary_expression" and text(field(node, "operator")) in COMPARISONS:
            self._relate(field(node, "left"), field(node, "right"), self.comparisons)
        elif node.type in ("method_invocation", "object_creation_expression"):
            called, passed = name_of(node) or text(field(node, "type")), children(field(node, "arguments"))
            for member in self._members:
                if name_of(member) == called:
                    self.flows += [(_terms(value), {to}) for value, to in zip(passed, parameters(member), strict=False)]

    def _relate(self, one: Node, other: Node, links: list[Link]) -> None:
        if _is_cell(one) or _is_cell(other):
            self.cell_values |= _terms(one) | _terms(other)
        else:
            links.append((_terms(one), _terms(other)))


def _is_cell(node: Node) -> bool:
    """Whether it is a cell of a grid, as `a[x][y]` is. With a constant index, as in `steps[d][0]`, it is not."""
    row = field(node, "array")
    is_double = node.type == row.type == "array_access"
    return is_double and not any(text(field(access, "index")).isdecimal() for access in (node, row))


def _name(node: Node) -> str:
    return text(field(node, "field"))


def _terms(root: Node) -> set[str]:
    """The names that a value is worked out from.

    `dx[d]` is one term, so that `d` is not taken for an index of the grid.
    """
    found, parts = set(), [root]
    for node in parts:  # grows as expressions are opened
        if node.type in ("identifier", "field_access", "array_access"):
            found.add(_name(node))
        elif node.type == "method_invocation" and not children(field(node, "arguments")):
            found.add(name_of(node))  # a record's component
        elif text(node.child_by_field_name("operator")) not in COMPARISONS:
            parts += children(field(node, "arguments"))
    return found
