"""Describes one method of a file: its variables and their types, its recursion, and edits to its text.

Compiling a candidate costs far more than making it, so only edits that fit the declared types are made.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace
from tree_sitter import Node

from grader import Edit
from grader.languages.java.loading import fields, names_in
from grader.languages.java.syntax import (
    LOOPS,
    MEMBERS,
    Unit,
    children,
    declared_type,
    field,
    is_statement,
    name_of,
    one_line,
    text,
    walk,
)

INTEGERS = ("int", "long", "short", "byte", "Integer", "Long")
NUMBERS = (*INTEGERS, "double", "float", "Double")
LITERALS = {
    "decimal_integer_literal": "int", "decimal_floating_point_literal": "double", "string_literal": "String",
    "character_literal": "char", "true": "boolean", "false": "boolean",
}  # fmt: skip
RESULTS = {
    "length": "int", "size": "int", "indexOf": "int", "compareTo": "int", "nextInt": "int", "parseInt": "int",
    "charAt": "char", "substring": "String", "equals": "boolean", "isEmpty": "boolean", "contains": "boolean",
    "containsKey": "boolean", "pow": "double", "sqrt": "double",
}  # fmt: skip
"""The return types of common library methods."""
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
JUMPS = ("return_statement", "break_statement", "continue_statement", "throw_statement")
VARIABLES = ("variable_declarator", "formal_parameter", "enhanced_for_statement")
NEED_BRACKETS = (
    "binary_expression",
    "ternary_expression",
    "assignment_expression",
    "cast_expression",
    "instanceof_expression",
)


class Method:
    def __init__(self, unit: Unit, node: Node) -> None:
        self.unit, self.node, self.name = unit, node, name_of(node)
        self.body = field(node, "body") if node.type in MEMBERS else node
        self.nodes = list(walk(self.body))
        self.returns = one_line(node.child_by_field_name("type")) if node.type in MEMBERS else ""
        self.parameters = [each for each in children(node.child_by_field_name("parameters")) if name_of(each)]
        self._locals = [*self.parameters, *(each for each in self.nodes if each.type in VARIABLES)]
        self._fields = [each.declarator for each in fields([unit])]

    def variables(self, at: Node) -> dict[str, Node]:
        """The variables in scope at a node, each with its declaration."""
        found = {name_of(each): each for each in self._fields}
        for each in self._locals:
            holder = each.parent.parent if each.type == "variable_declarator" and each.parent else each
            end = self.node.end_byte if each in self.parameters else (holder or each).end_byte
            if field(each, "value" if each.type in LOOPS else "").end_byte <= at.start_byte < end:
                found[name_of(each)] = each
        return found

    def named(self, at: Node, kind: str) -> list[str]:
        """The variables in scope at a node that can stand in for a value of this type."""
        alike = INTEGERS if kind in INTEGERS else (kind,)
        return [name for name, each in self.variables(at).items() if declared_type(each) in alike]

    def is_local(self, declaration: Node) -> bool:
        return declaration not in self._fields

    def type_of(self, node: Node) -> str:
        """The type of an expression, or "" if the source does not show it."""
        match node.type:
            case "identifier" if variable := self.variables(node).get(text(node)):
                return declared_type(variable)
            case "field_access":
                name = text(field(node, "field"))
                return next(
                    (declared_type(each) for each in self._fields if name_of(each) == name), RESULTS.get(name, "")
                )
            case "array_access":
                return self.type_of(field(node, "array")).removesuffix("[]")
            case "method_invocation" if name_of(node) in ("min", "max", "abs") and arguments(node):
                return self.type_of(arguments(node)[0])
            case "method_invocation":
                own = (each for each in self.unit.find("method_declaration") if name_of(each) == name_of(node))
                return next((one_line(field(each, "type")) for each in own), RESULTS.get(name_of(node), ""))
            case "binary_expression" if operator(node) in (*COMPARISONS, "&&", "||"):
                return "boolean"
            case "binary_expression":
                kinds = [self.type_of(each) for each in children(node)]
                return next((kind for kind in ("String", "double", "long", "int") if kind in kinds), "")
            case "cast_expression":
                return one_line(field(node, "type"))
            case "parenthesized_expression" | "unary_expression" | "update_expression" | "ternary_expression":
                return self.type_of(children(node)[-1])
        return "long" if re.fullmatch(r"\d+[lL]", text(node)) else LITERALS.get(node.type, "")

    @cached_property
    def inner_calls(self) -> list[Node]:
        """The calls in this method that can lead back to it."""
        calls = {name_of(each): _called(each) for each in self.unit.find("method_declaration")}
        leading_back = {self.name}
        while more := {name for name, called in calls.items() if called & leading_back} - leading_back:
            leading_back |= more
        named = (each for each in self.nodes if each.type == "method_invocation" and name_of(each) in leading_back)
        return [call for call in named if not self._is_on_a_container(call)]

    def _is_on_a_container(self, call: Node) -> bool:
        """Whether the call is like `items.add(x)` in a method `add`, on one of the library's collections."""
        owner = call.child_by_field_name("object")
        kind = self.type_of(owner).partition("<")[0].rpartition(".")[2] if owner else ""
        is_own = any(name_of(each) == kind for each in self.unit.find("class_declaration"))
        return kind.endswith(("List", "Set", "Map", "Deque", "Queue", "Stack")) and not is_own

    def recurses_in(self, node: Node) -> bool:
        return any(node.start_byte <= each.start_byte < node.end_byte for each in self.inner_calls)

    def around(self, node: Node) -> Iterator[Node]:
        """The node, and then each node that contains it, up to the method."""
        while node.parent and node != self.node:
            yield node
            node = node.parent

    def part(self, node: Node) -> Edit.Part:
        """What the node does in a recursive method."""
        if not self.inner_calls:
            return ""
        holders = list(self.around(node))
        if any(each.type == "argument_list" and each.parent in self.inner_calls for each in holders):
            return "subproblem"
        if any(
            each.parent and each.parent.type == "ternary_expression" and not self.recurses_in(each) for each in holders
        ):
            return "base-case"
        statement = next((each for each in holders if is_statement(each)), node)
        own = field(statement, "condition")
        if self.recurses_in(own) or self._assigned(filter(self.recurses_in, self.nodes)) & names_in(own):
            return "combination"
        tests = [each for each in holders if each.type == "if_statement" and not any(h.type in LOOPS for h in holders)]
        branches = [field(each, "consequence") for each in tests]
        if statement.type == "return_statement" or any(ends_in_a_jump(b) and not self.recurses_in(b) for b in branches):
            return "base-case"
        passed = {name for call in self.inner_calls for name in names_in(field(call, "arguments"))}
        return "subproblem" if self._assigned(walk(own)) & passed else ""

    @staticmethod
    def _assigned(nodes: Iterator[Node]) -> set[str]:
        kinds = {"assignment_expression": "left", "variable_declarator": "name"}
        return {text(field(each, kinds[each.type])) for each in nodes if each.type in kinds}

    def splice(self, start: int, end: int, new: str, at: Node, kind: Edit.Kind, cost: float) -> Edit:
        """An Edit for a range of bytes. An Edit counts characters, so the positions are converted."""
        source = self.unit.source
        first, last = (len(source[:place].decode(errors="replace")) for place in (start, end))
        return Edit(first, last, new, self.unit.line(at), kind, cost, self.part(at))

    def replace(self, node: Node, new: str, kind: Edit.Kind, cost: float) -> Edit:
        return self.splice(node.start_byte, node.end_byte, new, node, kind, cost)

    def gap(self, statement: Node) -> str:
        """The text to put between a statement and a new one beside it: a line break and the indentation, or a space."""
        before = self.unit.source[: statement.start_byte].rpartition(b"\n")[2].decode()
        return " " if before.strip() else "\n" + before

    def insert(self, statement: Node, new: str, kind: Edit.Kind, cost: float, *, before: bool = False) -> Edit:
        """An Edit that adds a statement after, or before, a statement of a block."""
        place = statement.start_byte if before else statement.end_byte
        new = new + self.gap(statement) if before else self.gap(statement) + new
        edit = self.splice(place, place, new, statement, kind, cost)
        return edit if before else replace(edit, line=self.unit.line(statement, last=True))


def _called(method: Node) -> set[str]:
    return {name_of(each) for each in walk(method) if each.type == "method_invocation"}


def arguments(call: Node) -> list[Node]:
    return children(call.child_by_field_name("arguments"))


def operator(node: Node) -> str:
    return text(node.child_by_field_name("operator"))


def ends_in_a_jump(statement: Node) -> bool:
    """Whether the statement always ends with `return`, `break`, `continue` or `throw`."""
    if statement.type == "block":
        return any(map(ends_in_a_jump, children(statement)[-1:]))
    if statement.type == "if_statement" and (otherwise := statement.child_by_field_name("alternative")):
        return ends_in_a_jump(field(statement, "consequence")) and ends_in_a_jump(otherwise)
    return statement.type in JUMPS


def as_operand(node: Node) -> str:
    """The node's text, in brackets if it needs them to be an operand."""
    return f"({text(node)})" if node.type in NEED_BRACKETS else text(node)
