"""Rules for Java's types: objects that are compared with `==`, and integers that overflow or drop a fraction."""

import re
from collections.abc import Iterator

from grader.languages.common.dialect import NUMBERS
from grader.languages.common.file import ATOM, PREFIX, PRODUCT, SUM, Splice
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import Node

RULES = Rules()
INT = re.compile(r"\b(int|Integer)\b")


@RULES.on("compare")
def compared_by_identity(scope: Scope, node: Node) -> Changes:
    (left, right), kinds = node.children, {scope.type_of(side) for side in node.children}
    has_primitive = any(kind.islower() and "[" not in kind for kind in kinds)
    if node.name in ("==", "!=") and "null" not in (left.kind, right.kind) and not has_primitive:
        call = f"{scope.file.text(left, ATOM)}.equals({scope.file.text(right)})"
        yield "!" * (node.name == "!=") + call, "operator", 0.8 if any(kinds) else 2


@RULES.on("arithmetic")
def overflowing_product(scope: Scope, node: Node) -> Changes:
    if node.name == "*" and scope.type_of(node) == "int" and scope.result == "long":
        left, right = node.children
        yield f"(long) {scope.file.text(left, PREFIX)} * {scope.file.text(right, PREFIX)}", "widen", 2


@RULES.on("cast")
def cast_too_late(scope: Scope, node: Node) -> Changes:
    """Moves a cast before the division that has dropped its fraction."""
    if (value := node.children[-1]).name == "/":
        yield f"({node.type}) {scope.file.text(value)}", "type", 1


@RULES.on("arithmetic")
def joined_not_added(scope: Scope, node: Node) -> Changes:
    """Brackets a sum that follows a text, where `+` would join the two numbers."""
    match node:
        case Node(_, [Node("arithmetic", [text, one], "+"), other], "+") if scope.shape(text) == "text":
            if scope.may_be(one, *NUMBERS) and scope.may_be(other, *NUMBERS):
                code = scope.file.text
                yield f"{code(text, SUM)} + ({code(one, SUM)} + {code(other, PRODUCT)})", "expression", 1.2


@RULES.on("declaration")
def with_a_fraction(scope: Scope, node: Node) -> Changes:
    """A variable that is divided holds only whole numbers."""
    divided = {name for other in scope.find("arithmetic") if other.name == "/" for name in other.children[0].names()}
    if scope.file.text(node).startswith("int ") and "double" in scope.file.source and node.children[0].name in divided:
        yield scope.file.edit([(node.start, node.start + len("int"), "double")], "type", 1.8)


@RULES.on("function")
def widened(scope: Scope, method: Node) -> Changes:
    """Changes `int` to `long`, in the result and in the variables that it is worked out in."""
    if not scope.returned:
        return
    file, values, variables = scope.file, list(scope.returned), dict[str, Node]()
    declared = {
        node.name: node
        for node in (*file.root.walk(without=("function",)), *scope.nodes)
        if node.parent.kind == "declaration"
    }
    for value in values:  # grows by what is assigned to each variable
        for name in _operands(value):
            if name in declared and name not in variables:
                variables[name] = declared[name]
                values += declared[name].children
                values += [node["value"] for node in scope.find("assign") if name in _operands(node["target"])]
    counters = {name for node in scope.find("index") for name in node["index"].names()}
    holders = [node.parent for name, node in variables.items() if name not in counters]
    own = _long(scope, method, method.children[0])[-1:] if scope.result == "int" else []
    own += [word for value in values for cast in value.find("cast") for word in _long(scope, cast, cast.children[0])]
    parameters = [word for node in method.all("parameter") if node.name not in counters for word in _long(scope, node)]
    for group in dict.fromkeys([tuple(holders), *((holder,) for holder in holders)]):
        words = [word for holder in group for word in _declared_long(scope, holder)]
        for splices in filter(None, ([*own, *words], [*own, *words, *parameters])):
            yield file.edit(set(splices), "widen", 1.4 + len(splices) / 10, line=file.line_at(splices[0][0]))


def _operands(value: Node) -> Iterator[str]:
    """The variables that decide how large a value is. Those in an index, an argument or a condition do not."""
    if value.kind == "name":
        yield value.name
    for part in value.children:
        if part.role not in ("index", "argument", "test"):
            yield from _operands(part)


def _long(scope: Scope, node: Node, until: Node | None = None) -> list[Splice]:
    found = INT.finditer(scope.file.source, node.start, until.start if until else node.end)
    return [(*word.span(), "long" if word[0] == "int" else "Long") for word in found]


def _declared_long(scope: Scope, declaration: Node) -> list[Splice]:
    """The value type of a map, and an array's type after `new` too."""
    made = [word for word in _long(scope, declaration) if scope.file.source.endswith("new ", 0, word[0])]
    return _long(scope, declaration, declaration.children[0])[-1:] + made
