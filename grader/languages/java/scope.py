"""Finds the local variables that rewritten code may read at the top of a loop, to see whether its state repeats."""

from collections.abc import Iterator

from tree_sitter import Node

from grader.languages.common.parsing import children, field, text
from grader.languages.java.syntax import name_of, words

Scope = dict[str, bool | None]
"""For each local: True if it surely has a value, False if it surely has none, None if only javac can tell."""

LOCALS = 100
LOOP_BYTES = 20_000


def in_turn(node: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    """Each child of a node, with the scope that the children before it leave."""
    if node.type == "enhanced_for_statement" and name_of(node) != "_":
        scope = scope | {name_of(node): True}
    for child in children(node):
        yield child, scope
        scope = after(child, scope)


def after(node: Node, scope: Scope) -> Scope:
    """Returns the scope after a node has run."""
    if node.type == "local_variable_declaration" and len(scope) < LOCALS:
        declarators = node.children_by_field_name("declarator")
        return scope | {
            name_of(declarator): bool(declarator.child_by_field_name("value")) for declarator in declarators
        }
    if all(scope.values()):
        return scope
    inner = children(node)[0] if node.type == "expression_statement" and children(node) else node
    assigned = text(field(inner, "left")) if inner.type == "assignment_expression" else ""
    mentioned = words(node) if node.end_byte - node.start_byte < LOOP_BYTES else list(scope)
    return scope | {name: name == assigned or None for name in mentioned if name in scope and not scope[name]}


def loop_state(loop: Node, scope: Scope) -> list[str] | None:
    """The locals that the loop uses, or None if part of its state cannot be read."""
    if loop.type == "enhanced_for_statement" or loop.end_byte - loop.start_byte > LOOP_BYTES or len(scope) >= LOCALS:
        return None
    for start in loop.children_by_field_name("init"):
        scope = after(start, scope)
    used = [name for name in dict.fromkeys(["this", *words(loop)]) if name in scope]
    return None if any(scope[name] is None for name in used) else [name for name in used if scope[name]]
