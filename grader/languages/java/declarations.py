"""Lists the names that a Java file declares."""

from grader.languages.common.parsing import children
from grader.languages.java.loading import fields
from grader.languages.java.names import snake_case
from grader.languages.java.syntax import FIELDS, TYPES, Unit, modifiers, name_of


def declared_names(source: str) -> set[str]:
    """The names that a case can use: classes, static members, and the methods of a class without instance fields."""
    unit = Unit(source)
    names = {name_of(node) for node in unit.find(*TYPES)}
    names |= {member.name for member in fields([unit]) if "static" in modifiers(member.declaration)}
    for method in unit.find("method_declaration"):
        holder = method.parent or method
        data = [member for member in children(holder) if member.type in FIELDS and "static" not in modifiers(member)]
        is_plain = (holder.parent or holder).type in ("class_declaration", "program") and not data
        if "static" in modifiers(method) or (is_plain and method.child_by_field_name("body")):
            names |= {name_of(method), snake_case(name_of(method))}
    return names


def public_methods(source: str) -> set[str]:
    """The methods with a body that other classes can call, less those that any class may have."""
    methods = (node for node in Unit(source).find("method_declaration") if node.child_by_field_name("body"))
    names = {name_of(method) for method in methods if "private" not in modifiers(method)}
    return names - {"main", "toString", "equals", "hashCode"}
