"""Writes the Java file that a student starts from, using a reference in Java."""

import re
from collections.abc import Collection

from grader.languages.java.syntax import COMMENTS, MEMBERS, Edits, Unit, children, modifiers, name_of, text


def skeleton(source: str, names: Collection[str]) -> str:
    """The reference without its comments, method bodies and helpers. `names` are the members that cases use."""
    unit = Unit(source)
    edits, done = Edits(unit.source), 0
    for node in unit.nodes:
        if node.start_byte < done:
            continue
        is_member = node.parent and node.parent.type == "class_body" and node.type not in COMMENTS
        is_wanted = name_of(node) in names or "public" in modifiers(node) or node.type == "constructor_declaration"
        is_hidden = "private" in modifiers(node) and not ("static" in modifiers(node) and name_of(node) in names)
        if node.type in COMMENTS or (is_member and (is_hidden or not is_wanted)):
            edits.replace(node.start_byte, done := node.end_byte, "")
        elif node.parent == unit.root and name_of(node) not in names and text(node).startswith("public "):
            edits.replace(node.start_byte, node.start_byte + len("public "), "")  # the student's file has another name
        elif node.type in MEMBERS and (body := node.child_by_field_name("body")):
            first = "".join(
                f"{text(each)} " for each in children(body) if each.type == "explicit_constructor_invocation"
            )
            edits.replace(body.start_byte, body.end_byte, f"{{ {first}throw new UnsupportedOperationException(); }}")
            done = node.end_byte
    return "// {{statement}}\n" + re.sub(r"\n\s*\n", "\n\n", edits.apply())
