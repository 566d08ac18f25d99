"""Writes the Java file that a student starts from, using a reference in Java."""

import re
from collections.abc import Collection

from tree_sitter import Node

from grader.languages.common.parsing import children, text, walk
from grader.languages.java.syntax import COMMENTS, FIELDS, TYPES, JavaEdits, Unit, modifiers, name_of, words

BODIES = ("class_body", "interface_body", "enum_body_declarations")
NOT_WRITTEN = "throw new UnsupportedOperationException();"
SCALAR = re.compile(r"""-?\d[\w.]*|true|false|null|'[^']*'|"[^"]{0,20}\"""")


def skeleton(source: str, names: Collection[str]) -> str:
    """The reference without its comments, method bodies, tables and helpers. `names` are those that others use."""
    unit = Unit(source)
    edits, done = JavaEdits(unit.source), 0
    # A constructor's first call stays, and would not compile without what it names.
    needed = {word for call in unit.find("explicit_constructor_invocation") for word in words(call)}
    for node in unit.nodes:
        if node.start_byte < done or not node.parent:
            continue
        if node.type in COMMENTS or (node.parent.type in BODIES and not _is_kept(node, names, needed)):
            edits.replace(node.start_byte, done := node.end_byte, "")
        elif node.parent == unit.root and name_of(node) not in names and text(node).startswith("public "):
            edits.replace(node.start_byte, node.start_byte + len("public "), "")  # the student's file has another name
        elif node.type == "variable_declarator" and (value := node.child_by_field_name("value")):
            if name_of(node) in names or not SCALAR.fullmatch(text(value)):
                edits.replace(value.start_byte, done := value.end_byte, _empty_value(node))
        elif node.type in ("block", "constructor_body") and node.parent.type not in BODIES:
            edits.replace(node.start_byte, done := node.end_byte, f"{{ {_call_of_super(node)}{NOT_WRITTEN} }}")
        elif node.type == "argument_list" and node.parent.type == "enum_constant":
            edits.replace(node.start_byte, done := node.end_byte, "")
    return "// {{statement}}\n" + re.sub(r"\n\s*\n", "\n\n", edits.apply())


def _is_kept(member: Node, names: Collection[str], needed: set[str]) -> bool:
    assert member.parent
    flags, is_enum = modifiers(member), member.parent.type == "enum_body_declarations"
    if "static" in flags and needed & {name_of(member), *map(name_of, member.children_by_field_name("declarator"))}:
        return True
    if member.type in FIELDS:
        declarators = member.children_by_field_name("declarator")
        is_named = any(name_of(declarator) in names for declarator in declarators)
        is_blank = "final" in flags and not all(part.child_by_field_name("value") for part in declarators)
        if is_blank and ("static" in flags or is_enum):  # what gave it its value is left out
            return False
    elif member.type == "constructor_declaration":
        return not is_enum and "private" not in flags
    elif member.type == "method_declaration" or member.type in TYPES:
        is_named = name_of(member) in names or "abstract" in flags or "@Override" in text(member).partition("(")[0]
    else:  # an initialiser
        return False
    if "private" in flags:
        return is_named and (member.type in TYPES or ("static" in flags and member.type not in FIELDS))
    return is_named or "public" in flags or member.parent.type == "interface_body"


def _empty_value(declarator: Node) -> str:
    declared = declarator.parent and declarator.parent.child_by_field_name("type")
    if not declared or declarator.child_by_field_name("dimensions"):
        return "null"
    return {"integral_type": "0", "floating_point_type": "0", "boolean_type": "false"}.get(declared.type, "null")


def _call_of_super(body: Node) -> str:
    """Returns a constructor's first call, without which it may not compile.

    What that call works out is the student's to write.
    """
    call = next((part for part in children(body) if part.type == "explicit_constructor_invocation"), None)
    if not call:
        return ""
    has_code = any(part.type in ("lambda_expression", "array_initializer") for part in walk(call))
    return "" if has_code and text(call).startswith("this") else f"{text(call)} "
