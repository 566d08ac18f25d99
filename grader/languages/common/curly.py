"""Makes the view of a tree-sitter tree, for the languages with curly braces."""

import re
from collections.abc import Iterator
from itertools import accumulate

import tree_sitter

from grader.languages.common.dialect import Dialect
from grader.languages.common.file import COMPARISON, LEVEL_OF, File
from grader.languages.common.parsing import text as text_of
from grader.languages.common.tree import Node

Syntax = tree_sitter.Node
NAMES = {
    "block": "block compound_statement constructor_body switch_block_statement_group case_statement",
    "class": "class_declaration interface_declaration enum_declaration record_declaration struct_specifier",
    "function": "method_declaration constructor_declaration function_definition",
    "declaration": "local_variable_declaration field_declaration constant_declaration declaration",
    "if": "if_statement", "while": "while_statement do_statement", "for": "for_statement",
    "each": "enhanced_for_statement", "return": "return_statement", "raise": "throw_statement",
    "break": "break_statement", "continue": "continue_statement", "expression": "expression_statement",
    "assign": "assignment_expression", "step": "update_expression", "arithmetic": "binary_expression",
    "unary": "unary_expression", "choice": "ternary_expression conditional_expression", "cast": "cast_expression",
    "call": "method_invocation call_expression object_creation_expression", "member": "field_access field_expression",
    "index": "array_access subscript_expression", "name": "identifier this", "truth": "true false",
    "number": "decimal_integer_literal decimal_floating_point_literal hex_integer_literal number_literal",
    "text": "string_literal character_literal char_literal", "null": "null_literal null",
}  # fmt: skip
KINDS = {name: kind for kind, names in NAMES.items() for name in names.split()}
ROLES = {
    "condition": "test", "consequence": "body", "alternative": "else", "body": "body", "init": "start",
    "initializer": "start", "update": "step", "object": "owner", "array": "owner", "index": "index",
}  # fmt: skip
"""By the name of the child's field."""
SKIPPED = re.compile(
    r".*(comment|type|type_identifier|type_arguments|type_descriptor|annotation)|modifiers|assert_statement"
    r"|(import|package)_declaration|preproc_(include|def|function_def)"
)
LITERAL_OR_COMMENT = r"""//.*|/\*[\s\S]*?\*/|"{3}[\s\S]*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*[']"""


def read(source: str, root: Syntax, dialect: Dialect) -> File | None:
    """Makes the view of a file. Returns None if it has a syntax error, or is nested too deeply.

    `root` is the tree of its UTF-8 bytes.
    """
    if root.has_error:
        return None
    try:
        body = Node("block", 0, len(source), _Reader(source).children(root), "{")
    except RecursionError:
        return None
    return File(source, Node("file", 0, len(source), [body.as_("body")]), dialect)


def error_line(root: Syntax) -> int:
    """The first line on which the parser was lost, or 0."""
    if not root.has_error:
        return 0
    code = re.sub(LITERAL_OR_COMMENT, lambda found: "\n" * found[0].count("\n"), text_of(root))
    if quote := re.search("[\"']", code):  # the parser would read on, to the next quote
        return root.start_point[0] + code.count("\n", 0, quote.start()) + 1
    node = root
    while inner := next((child for child in node.children if child.has_error or child.is_missing), None):
        node = inner
    # An error over many lines starts with what still made sense.
    return (node.end_point if node.child_count > 3 else node.start_point)[0] + 1


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        ends = () if source.isascii() else accumulate(len(letter.encode()) for letter in source)
        self._characters = {end: count for count, end in enumerate(ends, 1)}

    def _node(self, kind: str, syntax: Syntax, children: list[Node], name: str = "") -> Node:
        start, end = (self._characters.get(byte, byte) for byte in syntax.byte_range)
        return Node(kind, start, end, children, name)

    def children(self, syntax: Syntax | None) -> list[Node]:
        return [self._read(child) for child in _named(syntax)]

    def _fields(self, syntax: Syntax) -> Iterator[Node]:
        """The children that have a role."""
        for index, child in enumerate(syntax.children):
            if role := ROLES.get(syntax.field_name_for_child(index) or ""):
                is_block = role in ("body", "else") and syntax.type.endswith("statement")
                yield (self._block(child, role) if is_block else self._read(child)).as_(role)

    def _block(self, syntax: Syntax, role: str) -> Node:
        """The body of a branch or a loop, with or without braces."""
        inner = syntax.children[-1] if syntax.type == "else_clause" else syntax
        node = self._read(inner)
        if node.kind == "block":
            return node
        if role == "else" and node.kind == "if":
            node.start, node.name = self._source.rindex("else", 0, node.start), "else if"
        return Node("block", node.start, node.end, [] if text_of(inner) == ";" else [node])

    def _read(self, syntax: Syntax) -> Node:
        field, code = (
            syntax.child_by_field_name,
            text_of(syntax) if syntax.byte_range[1] - syntax.byte_range[0] < 500 else "",
        )
        kind = "pass" if code == ";" else KINDS.get(syntax.type, "")
        match kind:
            case "" if syntax.type == "parenthesized_expression":
                return self.children(syntax)[0]
            case "name" | "truth" | "null" | "number" | "text":
                return self._leaf(kind, syntax)
            case "block":
                is_case = syntax.children[0].type != "{"
                inside = [child for child in _named(syntax) if child.type != "switch_label" and child != field("value")]
                return self._node(
                    kind, syntax, [self._statement(child) for child in inside], "case" if is_case else "{"
                )
            case "class":
                return self._node(kind, syntax, self.children(field("body")), text_of(field("name")))
            case "function" if body := field("body"):
                return self._function(syntax, body)
            case "declaration":
                variables = [self._variable(syntax, part) for part in syntax.children_by_field_name("declarator")]
                return self._node(kind, syntax, variables)
            case "if" | "while" | "for" | "choice":
                return self._node(kind, syntax, list(self._fields(syntax)), "do" * (syntax.type == "do_statement"))
            case "each" if (items := field("value")) and (name := field("name")):
                parts = [self._variable(syntax, name).as_("target"), self._read(items).as_("items")]
                return self._node(kind, syntax, [*parts, *self._fields(syntax)])
            case "call":
                return self._call(syntax)
            case "member" | "index":
                parts = self.children(syntax)[: 1 + (kind == "index")]
                parts = [part.as_(role) for part, role in zip(parts, ("owner", "index"), strict=False)]
                return self._node(kind, syntax, parts, text_of(field("field")))
            case "assign" | "step" | "arithmetic" | "unary":
                return self._operation(kind, syntax)
        children = self.children(syntax)
        for child in children:
            child.role = "value" if kind in ("return", "expression") else "size" * (syntax.type == "dimensions_expr")
        node = self._node(kind if kind not in ("", "function") else "other", syntax, children)
        node.type = _type(field("type")) if kind == "cast" else ""
        return node

    def _statement(self, syntax: Syntax) -> Node:
        node = self._read(syntax)
        node.kind = "statement" if node.kind == "other" else node.kind
        return node

    def _leaf(self, kind: str, syntax: Syntax) -> Node:
        node = self._node(kind, syntax, [], code := text_of(syntax))
        if kind == "number":
            node.type = "double" if "." in code else "long" if code[-1] in "lL" else "int"
        else:
            node.type = {"truth": "boolean", "text": "char" if code[0] == "'" else "String"}.get(kind, "")
        return node

    def _operation(self, kind: str, syntax: Syntax) -> Node:
        symbol, operands = next(child.type for child in syntax.children if not child.is_named), self.children(syntax)
        if kind == "unary" and symbol == "-" and operands[0].kind == "number":
            return self._leaf("number", syntax)
        if symbol in ("&&", "||"):
            kind, first = "logic", operands[0]
            if first.name == symbol and syntax.children[0].type == syntax.type:
                operands = [*first.children, *operands[1:]]
        elif LEVEL_OF.get(symbol) == COMPARISON:
            kind = "compare"
        for index, operand in enumerate(operands):
            operand.role = ("target", "value")[index] if kind in ("assign", "step") else "operand"
        return self._node(kind, syntax, operands, symbol)

    def _call(self, syntax: Syntax) -> Node:
        field = syntax.child_by_field_name
        if made := field("type"):
            function = self._node("type", made, [], _type(made).partition("<")[0])
        else:
            function = self._read(field("name") or syntax.children[0])
        if owner := field("object"):
            start = self._node("", syntax, []).start
            function = Node("member", start, function.end, [self._read(owner).as_("owner")], function.name)
        arguments = [argument.as_("argument") for argument in self.children(field("arguments"))]
        bodies = [self._read(child) for child in syntax.children if child.type == "class_body"]
        node = self._node("call", syntax, [function.as_("function"), *arguments, *bodies], function.name)
        node.type = _type(made)
        return node

    def _function(self, syntax: Syntax, body: Syntax) -> Node:
        declarators = list(_declarators(syntax))
        listed = next(filter(None, (part.child_by_field_name("parameters") for part in declarators)), None)
        declared = (part for part in _named(listed) if part.named_child_count > 1)
        parameters = [self._variable(part, part).as_("parameter") for part in declared]
        node = self._node("function", syntax, [*parameters, self._read(body).as_("body")], text_of(declarators[-1]))
        node.type = _type(syntax.child_by_field_name("type")) + _suffixes(declarators)
        return node

    def _variable(self, declaration: Syntax, declarator: Syntax) -> Node:
        declarators, value = list(_declarators(declarator)), declarator.child_by_field_name("value")
        node = self._node(
            "variable", declarator, [self._read(value).as_("value")] if value else [], text_of(declarators[-1])
        )
        node.type = _type(declaration.child_by_field_name("type")) + _suffixes(declarators)
        return node


def _named(syntax: Syntax | None) -> list[Syntax]:
    return [child for child in syntax.named_children if not SKIPPED.fullmatch(child.type)] if syntax else []


def _declarators(syntax: Syntax | None) -> Iterator[Syntax]:
    """The nodes from a declaration down to the name that it declares."""
    while syntax:
        yield syntax
        inner = syntax.named_children[-1] if syntax.type == "spread_parameter" else None
        syntax = inner or syntax.child_by_field_name("declarator") or syntax.child_by_field_name("name")


def _suffixes(declarators: list[Syntax]) -> str:
    marks = {"pointer_declarator": "*", "array_declarator": "[]", "spread_parameter": "[]"}
    return "".join(marks.get(part.type) or _type(part.child_by_field_name("dimensions")) for part in declarators)


def _type(syntax: Syntax | None) -> str:
    return re.sub(r" (?=\W)", "", " ".join(text_of(syntax).split()))
