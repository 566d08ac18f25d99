"""Makes a `main` that sets up tables for its own example set them up for the case instead.

In `int n = 10; memo = new long[n + 1]; fib(n)`, the variable `n` is given the case's argument. A size that depends on
no argument is left alone. But if the call then runs past the end of an array, the session runs it again with larger
arrays.
"""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from grader.languages.common.parsing import children, field, text, walk
from grader.languages.java.loading import Reachability, fields, names_in
from grader.languages.java.syntax import HOOKS, MEMBERS, JavaEdits, Unit, declared_type, modifiers, name_of


def fit_to_case(edits: JavaEdits, unit: Unit, reach: Reachability, given: Collection[str]) -> None:
    """Adds the edits that do this. `given` names the fields that take the case's globals."""
    own_fields = [member.declarator for member in fields([unit]) if member.name not in given]
    grown: set[Node] = set()
    for member in unit.find(*MEMBERS):
        if name_of(member) not in reach.driver:
            continue
        variables = {name_of(declarator): declarator for declarator in [*own_fields, *_locals(member)]}
        passed = _passed_variables(member, reach.functions)
        for name, position in passed.items():
            if name in variables:
                _take_argument(edits, member, variables[name], position)
        for size in _sizes(member, reach.shared - set(given)):
            if not names_in(size) & {*passed, *given}:
                limits = [variables[name] for name in names_in(size) if name in variables]
                grown |= {size, *(field(limit, "value") for limit in limits if _is_int_with_value(limit))}
    for size in sorted(grown, key=lambda node: node.start_byte):
        edits.wrap(size, f" {HOOKS}.size(", ")")


def _locals(member: Node) -> list[Node]:
    declarations = [node for node in walk(member) if node.type == "local_variable_declaration"]
    declarators = [declarator for node in declarations for declarator in node.children_by_field_name("declarator")]
    return [*children(member.child_by_field_name("parameters")), *declarators]


def _passed_variables(member: Node, functions: Collection[str]) -> dict[str, int]:
    """The variables that are arguments of the first graded call, with their positions. Loop counters are left out."""
    call = next(
        (node for node in walk(member) if node.type == "method_invocation" and name_of(node) in functions), None
    )
    arguments = children(field(call, "arguments")) if call else []
    counters = {text(children(node)[0]) for node in walk(member) if node.type == "update_expression"}
    counters |= {text(field(node, "left")) for node in _assignments(member) if text(field(node, "operator")) != "="}
    return {
        text(argument): n
        for n, argument in enumerate(arguments)
        if argument.type == "identifier" and text(argument) not in counters
    }


def _assignments(member: Node) -> list[Node]:
    return [node for node in walk(member) if node.type == "assignment_expression"]


def _is_int_with_value(variable: Node) -> bool:
    return declared_type(variable) == "int" and variable.child_by_field_name("value") is not None


def _take_argument(edits: JavaEdits, member: Node, variable: Node, position: int) -> None:
    """Replaces each value that is assigned to the variable with the case's argument at this position."""
    name, kind = name_of(variable), declared_type(variable)
    opening = f" ({kind}) {HOOKS}.argument({position}, {re.sub('<.*>', '', kind)}.class, ({kind}) ("
    if kind == "var":
        opening = f" {HOOKS}.argument({position}, ("
    values = [field(node, "right") for node in _assignments(member) if text(field(node, "left")) == name]
    if member.start_byte < variable.start_byte < member.end_byte and (value := variable.child_by_field_name("value")):
        values.append(value)
    for value in values:
        edits.wrap(value, opening + (f"new {kind} " if value.type == "array_initializer" else ""), "))")
    is_parameter = variable.type == "formal_parameter" and member.type == "method_declaration"
    if is_parameter and "final" not in modifiers(variable):
        edits.after(field(member, "body").children[0], f" {name} = {opening}{name}));")


def _sizes(member: Node, tables: Collection[str]) -> Iterator[Node]:
    """The size expressions with which a member creates one of these arrays."""
    for node in _assignments(member):
        if text(field(field(node, "left"), "field")) in tables:
            lengths = [part for part in children(field(node, "right")) if part.type == "dimensions_expr"]
            yield from (children(length)[-1] for length in lengths)
