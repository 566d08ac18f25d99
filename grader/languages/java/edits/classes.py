"""Edits for the usual slips with fields and exceptions. Each says in plain words what it mends."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from tree_sitter import Node

from grader import Edit, _
from grader.languages.java.edits.method import Method, operator
from grader.languages.java.loading import Field, fields, names_in
from grader.languages.java.syntax import Unit, children, declared_type, field, modifiers, name_of, text

COST = 0.5
"""Code with such a slip is almost never right."""
CONTAINERS = {"List": "ArrayList", "Collection": "ArrayList", "Set": "HashSet", "Map": "HashMap", "Queue": "LinkedList",
              "Deque": "ArrayDeque"}  # fmt: skip
NOT_MADE_EMPTY = r"[a-z]\w*|.*\]|Integer|Long|Double|Float|Boolean|Character|Object|[A-Z]"

Change = tuple[int, int, str, Node]
"""A range of bytes, its new text, and the node whose line is at fault."""


def class_edits(method: Method) -> Iterator[Edit]:
    own = {each.name: each for each in fields([method.unit]) if each.declaration.parent == method.node.parent}
    if "static" in modifiers(method.node):
        own = {name: each for name, each in own.items() if "static" in modifiers(each.declaration)}
    yield from _locals_for_fields(method, own)
    yield from _parameters_for_fields(method, own)
    yield from _unused_parameters(method, own)
    yield from _unthrown(method)


def _locals_for_fields(method: Method, own: dict[str, Field]) -> Iterator[Edit]:
    found = [
        (node, variables[0])
        for node in method.nodes
        if node.type == "local_variable_declaration"
        and len(variables := node.children_by_field_name("declarator")) == 1
        and name_of(variables[0]) in own
        and variables[0].child_by_field_name("value")
    ]
    why = _("With a type before it, `{name}` is a new local variable. The field `{name}` does not change.")
    changes = [(node.start_byte, variable.start_byte, "", node) for node, variable in found]
    yield from _each_and_all(
        method, changes, "field", [why.format(name=name_of(variable)) for _node, variable in found]
    )


def _parameters_for_fields(method: Method, own: dict[str, Field]) -> Iterator[Edit]:
    parameters = set(map(name_of, method.parameters))
    changes: list[Change] = []
    reasons = []
    for node in (node for node in method.nodes if node.type == "assignment_expression"):
        target, value = field(node, "left"), field(node, "right")
        name, source = text(target), text(value).removeprefix("this.")
        if name not in parameters:
            continue
        if operator(node) == "=" and source in own and (source != name or text(value) != name):
            changes.append((node.start_byte, node.end_byte, f"{text(value)} = {name}", node))
            why = _("This assignment goes from right to left: the parameter changes, and the field `{name}` does not.")
            reasons.append(why.format(name=source))
        elif name in own:
            owner = own[name].owner if "static" in modifiers(own[name].declaration) else "this"
            changes.append((node.start_byte, node.start_byte, f"{owner}.", node))
            why = _("Here `{name}` is the parameter. It hides the field `{name}`, so the field does not change.")
            reasons.append(why.format(name=name))
    yield from _each_and_all(method, changes, "field", reasons)


def _unused_parameters(method: Method, own: dict[str, Field]) -> Iterator[Edit]:
    """Edits that store a parameter of a constructor or a setter in a field that it does not set."""
    if method.returns not in ("", "void"):
        return
    stored = {text(field(node, "right")) for node in method.nodes if node.type == "assignment_expression"}
    used = stored if method.returns == "" else names_in(method.body)
    unset = [each for each in own.values() if each.name not in _assigned(method.nodes)]
    # The new statement comes first, since the others may read the field.
    first = next((node for node in children(method.body) if node.type != "explicit_constructor_invocation"), None)
    why = _("`{method}` never gives the field `{name}` a value.")
    for parameter in (parameter for parameter in method.parameters if name_of(parameter) not in used):
        for each in (each for each in unset if declared_type(each.declarator) == declared_type(parameter)):
            new = f"this.{each.name} = {name_of(parameter)};"
            cost = COST if each.name == name_of(parameter) else 2
            edit = method.insert(first or method.body.children[-1], new, "field", cost, before=True)
            line = method.unit.line(field(method.node, "name"))
            yield replace(edit, line=line, why=why.format(method=method.name, name=each.name))


def _unthrown(method: Method) -> Iterator[Edit]:
    made = [
        (node, kind)
        for node in method.nodes
        if node.type == "expression_statement" and children(node)[0].type == "object_creation_expression"
        if (kind := text(field(children(node)[0], "type"))).endswith(("Exception", "Error"))
    ]
    why = _("This line makes a new `{type}`, but does not throw it, so the method goes on.")
    changes = [(node.start_byte, node.start_byte, "throw ", node) for node, _kind in made]
    yield from _each_and_all(method, changes, "raise", [why.format(type=kind) for _node, kind in made])


def field_edits(unit: Unit) -> Iterator[Edit]:
    """Edits that give an empty object to a field which nothing sets."""
    assigned = _assigned(unit.nodes)
    for each in fields([unit]):
        kind, node = declared_type(each.declarator), each.declarator
        if each.name in assigned or node.child_by_field_name("value") or re.fullmatch(NOT_MADE_EMPTY, kind):
            continue
        name, bracket, _arguments = kind.partition("<")
        made = CONTAINERS.get(name, name)
        if made != name and not re.search(rf"import\s+java\.util\.(\*|{made})\s*;", unit.source.decode()):
            made = f"java.util.{made}"
        value = '""' if kind == "String" else f"new {made}{'<>' * bool(bracket)}()"
        edit = Method(unit, node).splice(node.end_byte, node.end_byte, f" = {value}", node, "field", COST)
        yield replace(edit, why=_("The field `{name}` never gets a value, so it is `null`.").format(name=each.name))


def _assigned(nodes: Sequence[Node]) -> set[str]:
    return {text(field(field(node, "left"), "field")) for node in nodes if node.type == "assignment_expression"}


def _each_and_all(method: Method, changes: Sequence[Change], kind: Edit.Kind, reasons: Sequence[str]) -> Iterator[Edit]:
    """An edit for each change, and one for them all, since a constructor often has the same slip on every line."""
    for (start, end, new, node), why in zip(changes, reasons, strict=True):
        yield replace(method.splice(start, end, new, node, kind, COST), why=why)
    if len(changes) > 1:
        source, (first, *others) = method.unit.source, changes
        new = first[2] + "".join(
            source[before[1] : start].decode() + new
            for before, (start, _end, new, _node) in zip(changes, others, strict=False)
        )
        edit = method.splice(first[0], others[-1][1], new, first[3], kind, 2 * COST)
        yield replace(edit, why=reasons[0], other_lines=tuple(method.unit.line(change[3]) for change in others))
