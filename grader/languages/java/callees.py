"""Tells a call of the student's own method from a call of a library's method of the same name."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from grader.languages.common.parsing import children, field, text, walk
from grader.languages.java.syntax import TYPES, Unit, declared_type, name_of, one_line

VARIABLES = ("variable_declarator", "formal_parameter", "enhanced_for_statement", "instanceof_expression", "resource")
UNKNOWN = "?"
DEPTH = 8


class Callees:
    """Tells which calls reach the student's own methods.

    It works from declared types alone. Where those do not tell, the call is taken to be the student's own.
    """

    def __init__(self, units: Sequence[Unit]) -> None:
        self._types = [node for unit in units for node in unit.find(*TYPES)]
        self.classes = set(map(name_of, self._types))
        self._methods: dict[str, list[Node]] = {}
        for node in (node for unit in units for node in unit.find("method_declaration")):
            self._methods.setdefault(name_of(node), []).append(node)
        self._fields = [node for unit in units for node in unit.find("field_declaration", "constant_declaration")]
        self._open = {UNKNOWN, *(text(children(node)[0]) for unit in units for node in unit.find("type_parameter"))}
        """Names that may stand for any class."""

    def own(self, call: Node, depth: int = DEPTH) -> list[Node]:
        """The student's methods that a call or a method reference may mean."""
        is_reference = call.type == "method_reference"
        name = text(call.children[-1]) if is_reference else name_of(call)
        methods = [node for node in self._methods.get(name, ()) if is_reference or _takes(node, call)]
        owner = call.children[0] if is_reference else call.child_by_field_name("object")
        if not methods:
            return []
        holders = self._classes_of(owner, depth) if owner else set(map(name_of, _around(call, TYPES)))
        if holders & self._open or not holders:
            return methods
        holders |= {name for holder in holders for name in self._supertypes(holder)}
        # A method of an anonymous class, or of a file with no class, is in no class that has a name.
        return [node for node in methods if _holder(node) in holders or not (owner or _holder(node))]

    def _supertypes(self, name: str) -> list[str]:
        found = [name]
        for child in found:
            for node in self._types:
                if name_of(node) != child:
                    continue
                clauses = [part for part in node.children if part.type.startswith(("super", "extends"))]
                found += {word for part in clauses for word in _words(re.sub("<.*?>", "", one_line(part)))} - set(found)
        return found

    def _classes_of(self, value: Node, depth: int) -> set[str]:
        """The classes of which a value may be an instance."""
        return {word for kind in self._written(value, depth) for word in _words(kind.partition("<")[0])}

    def _written(self, value: Node, depth: int) -> set[str]:
        """The types that a value may have, as the source writes them."""
        if depth == 0:
            return {UNKNOWN}
        match value.type:
            case "object_creation_expression" | "cast_expression" | "array_creation_expression":
                if children(value)[-1].type == "class_body":
                    return {UNKNOWN}
                return {one_line(field(value, "type")).replace("<>", f"<{UNKNOWN}>")}
            case "parenthesized_expression" | "array_access":
                return self._written(children(value)[0], depth - 1)
            case "super":
                classes = _around(value, TYPES)
                return {one_line(node.child_by_field_name("superclass")) or UNKNOWN for node in classes[:1]}
            case "identifier" | "field_access" | "type_identifier" | "generic_type":
                return self._of_name(value, depth)
            case "method_invocation":
                return self._of_result(value, depth)
        return {"String"} if value.type.endswith("_literal") else {UNKNOWN}

    def _of_name(self, value: Node, depth: int) -> set[str]:
        name = text(field(value, "field"))
        variables = list(_in_scope(value, name)) if value.type == "identifier" else []
        variables = variables or [
            node for field_node in self._fields for node in children(field_node) if name_of(node) == name
        ]
        if not variables:
            return {name if name[:1].isupper() and not name.isupper() else UNKNOWN}
        found = set()
        for variable in variables:
            initial = variable.child_by_field_name("value")
            if variable.type == "instanceof_expression":
                found.add(one_line(field(variable, "right")))
            elif variable.type != "identifier" and declared_type(variable) != "var":
                found.add(declared_type(variable))
            elif initial and variable.type == "enhanced_for_statement":
                found |= _parts(self._written(initial, depth - 1))
            else:
                found |= self._written(initial, depth - 1) if initial else {UNKNOWN}
        return found

    def _of_result(self, call: Node, depth: int) -> set[str]:
        if methods := self.own(call, depth - 1):
            return {one_line(field(node, "type")) for node in methods}
        owner = call.child_by_field_name("object")
        # A library can only give back one of the student's objects if it was given one.
        inputs = [*([owner] if owner else []), *children(field(call, "arguments"))]
        parts = _parts({kind for node in inputs for kind in self._written(node, depth - 1)})
        # The student's class may be a record, whose accessors are not written.
        return parts | {UNKNOWN} if not owner or parts & self.classes else parts


def _words(kind: str) -> list[str]:
    return re.findall(r"[\w$?]+", kind)


def _parts(kinds: set[str]) -> set[str]:
    """The types, and those that they hold."""
    return {word for kind in kinds for word in _words(kind)}


def _takes(method: Node, call: Node) -> bool:
    listed = [node.type for node in children(field(method, "parameters")) if node.type != "receiver_parameter"]
    passed = len(children(field(call, "arguments")))
    return passed >= len(listed) - 1 if "spread_parameter" in listed else passed == len(listed)


def _around(node: Node, types: Sequence[str]) -> list[Node]:
    """The nodes of these types that a node is in, innermost first."""
    found, outer = [], node.parent
    while outer:
        found += [outer] if outer.type in types else []
        outer = outer.parent
    return found


def _holder(method: Node) -> str:
    outer = _around(method, (*TYPES, "object_creation_expression"))
    return name_of(outer[0]) if outer else ""


def _in_scope(use: Node, name: str) -> Iterator[Node]:
    """The declarations of a variable in the method around a use of it."""
    for method in _around(use, ("method_declaration", "constructor_declaration"))[-1:]:
        for node in walk(method):
            if node.type in VARIABLES and name_of(node) == name and node.start_byte < use.start_byte:
                yield node
            elif node.type == "lambda_expression":
                listed = field(node, "parameters")
                yield from (
                    part for part in (listed, *children(listed)) if part.type == "identifier" and text(part) == name
                )
