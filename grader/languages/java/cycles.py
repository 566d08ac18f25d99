"""Says whether a method of the source could be called while it runs. A trace can be forged, but this cannot."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from tree_sitter import Node

from grader.languages.common.parsing import field, text, walk
from grader.languages.java.syntax import MEMBERS, TYPES, Unit, name_of

UNNAMED_CALLS = ("lambda_expression", "method_reference", "super_interfaces", "superclass")
"""With these, a library may call the student's code, or a constructor is called that the source does not name."""
CALLED_BY_LIBRARIES = {"toString", "equals", "hashCode", "clone"}
REFLECTION = {"invoke", "invokeExact", "invokeWithArguments", "newInstance"}


def can_recurse(sources: Iterable[str]) -> bool:
    """Whether the calls, taken by name, form a cycle, or something else could close one."""
    calls: dict[str, set[str]] = {}
    for unit in map(Unit, sources):
        is_anonymous = any(node.children[-1].type == "class_body" for node in unit.find("object_creation_expression"))
        if unit.misread or is_anonymous or unit.find(*UNNAMED_CALLS):
            return True
        for member in unit.find(*MEMBERS, "compact_constructor_declaration"):
            calls.setdefault(name_of(member), set()).update(_called(member))
        for owner in unit.find(*TYPES):  # initialisers run as part of each constructor
            parts = [node for node in field(owner, "body").children if node.type in ("field_declaration", "block")]
            own = (node for node in parts if not text(node).startswith("static "))
            calls.setdefault(name_of(owner), set()).update(*map(_called, own))
    if CALLED_BY_LIBRARIES & calls.keys() or any(REFLECTION & names for names in calls.values()):
        return True
    try:
        TopologicalSorter(calls).prepare()
    except CycleError:
        return True
    return False


def _called(code: Node) -> set[str]:
    names = {name_of(node) for node in walk(code) if node.type == "method_invocation"}
    made = (field(node, "type") for node in walk(code) if node.type == "object_creation_expression")
    return names | {text(part) for kind in made for part in walk(kind) if part.type == "type_identifier"}
