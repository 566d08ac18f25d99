"""Wraps set-up statements in try and catch, so that loading goes on after one fails.

A student's `main` is often written for one size of input, and fails on a case of another size.
"""

from collections.abc import Collection

from tree_sitter import Node

from grader.languages.common.parsing import field, text, walk
from grader.languages.java import scope as scopes
from grader.languages.java.scope import Scope
from grader.languages.java.syntax import HOOKS, PRIMITIVES, JavaEdits, one_line

COMPOUND = (
    "if_statement", "for_statement", "enhanced_for_statement", "while_statement", "do_statement", "try_statement",
    "try_with_resources_statement", "labeled_statement",
)  # fmt: skip
MAY_FAIL = ("method_invocation", "object_creation_expression", "array_access")
STATEMENT_BYTES = 20_000


def guard(edits: JavaEdits, name: str, body: Node, scope: Scope, finals: Collection[str], *, void: bool) -> None:
    """Wraps each statement of a body, unless javac would then find a variable unassigned or a path without `return`.

    `name` is free for the exception.
    """
    catch = f" catch (java.lang.Throwable {name}) {{ if (!{HOOKS}.continuesLoading({name})) throw {name};"
    for statement, known in scopes.in_turn(body, scope):
        if statement.end_byte - statement.start_byte > STATEMENT_BYTES:
            continue
        assigned = {_target(node) for node in walk(statement) if node.type == "assignment_expression"}
        if any(target in finals or not known.get(target, True) for target in assigned):
            continue
        if statement.type == "expression_statement" or (void and statement.type in COMPOUND):
            edits.wrap(statement, " try { ", f" }}{catch} }}")
        elif statement.type == "local_variable_declaration":
            _guard_values(edits, statement, catch)


def _target(assignment: Node) -> str:
    left = field(assignment, "left")
    return text(field(left, "field"))


def _guard_values(edits: JavaEdits, declaration: Node, catch: str) -> None:
    kind = field(declaration, "type")
    if one_line(kind) != "var":
        for declarator in declaration.children_by_field_name("declarator"):
            value = declarator.child_by_field_name("value")
            if value and value.type != "array_initializer" and any(node.type in MAY_FAIL for node in walk(value)):
                is_scalar = kind.type in PRIMITIVES and not declarator.child_by_field_name("dimensions")
                nothing = ("false" if kind.type == "boolean_type" else "0") if is_scalar else "null"
                edits.wrap(value, "switch (0) { default -> { try { yield (", f"); }}{catch} yield {nothing}; }} }} }}")
