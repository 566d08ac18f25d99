"""Rules for the usual slips with Java's fields. Each says in plain words what it mends."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from grader import _
from grader.languages.common.file import Splice
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import Node

RULES = Rules()
COST = 0.5
"""Code with such a slip is almost never right."""
CONTAINERS = {"List": "ArrayList", "Collection": "ArrayList", "Set": "HashSet", "Map": "HashMap", "Queue": "LinkedList",
              "Deque": "ArrayDeque"}  # fmt: skip
NOT_MADE_EMPTY = r"[a-z]\w*|.*\]|Integer|Long|Double|Float|Boolean|Character|Object|[A-Z]"


def _is_static(scope: Scope, member: Node) -> bool:
    return bool(re.search(r"\bstatic\b", scope.file.source[member.start : member.children[0].start]))


def _fields(scope: Scope) -> dict[str, Node]:
    """Those of its class that the method can set."""
    found = (node for node in scope.node.parent.children if node.kind == "declaration")
    usable = (node for node in found if _is_static(scope, node) or not _is_static(scope, scope.node))
    return {variable.name: variable for node in usable for variable in node.children}


def _assigned(nodes: Iterable[Node]) -> set[str]:
    return {node["target"].name for node in nodes if node.kind == "assign"}


@RULES.on("function")
def hidden_fields(scope: Scope, method: Node) -> Changes:
    """A local variable or a parameter gets the value that was meant for the field of the same name."""
    fields, declared, passed = _fields(scope), [], []
    for node in scope.nodes:
        match node:
            case Node("declaration", [Node(_, [_], name) as variable]) if name in fields:
                why = _("With a type before it, `{name}` is a new local variable. The field `{name}` does not change.")
                declared.append(((node.start, variable.start, ""), why.format(name=name)))
            case Node("assign", [Node("name", _, name), _]) if name in fields and name in scope.parameters:
                owner = method.parent.name if _is_static(scope, fields[name].parent) else "this"
                why = _("Here `{name}` is the parameter. It hides the field `{name}`, so the field does not change.")
                passed.append(((node.start, node.start, f"{owner}."), why.format(name=name)))
    yield from _each_and_all(scope, declared)
    yield from _each_and_all(scope, passed)


def _each_and_all(scope: Scope, slips: Sequence[tuple[Splice, str]]) -> Changes:
    """Yields an edit for each slip, and one for them all, since a constructor often has the same one on every line."""
    yield from (scope.file.edit([splice], "field", COST, why=why) for splice, why in slips)
    if len(slips) > 1:
        yield scope.file.edit([splice for splice, _why in slips], "field", 2 * COST, why=slips[0][1])


@RULES.on("function")
def unstored_parameters(scope: Scope, method: Node) -> Changes:
    """Stores a parameter that a constructor or a setter forgot to."""
    if scope.result not in ("", "void"):
        return
    used = scope.body.names() if scope.result else [node["value"].name for node in scope.find("assign")]
    unset = [field for name, field in _fields(scope).items() if name not in _assigned(scope.nodes)]
    # The new statement comes first, since the others may read the field.
    first = sum(bool(re.match(r"(super|this) *\(", scope.file.text(node))) for node in scope.body.children[:1])
    why = _("`{method}` never gives the field `{name}` a value.")
    for parameter in method.all("parameter"):
        if parameter.name in used:
            continue
        for field in unset:
            if field.type != parameter.type:
                continue
            code, cost = f"this.{field.name} = {parameter.name};", COST if field.name == parameter.name else 2
            for edit in scope.file.insert(scope.body, first, code, "field", cost):
                yield replace(
                    edit, line=scope.file.line(parameter), why=why.format(method=method.name, name=field.name)
                )


@RULES.on("variable")
def unset_field(scope: Scope, node: Node) -> Changes:
    file = scope.file
    if scope.name or node.children or re.fullmatch(NOT_MADE_EMPTY, node.type) or node.name in _assigned(file.nodes):
        return
    name, bracket, _arguments = node.type.partition("<")
    made = CONTAINERS.get(name, name)
    if made != name and not re.search(rf"import\s+java\.util\.(\*|{made})\s*;", file.source):
        made = f"java.util.{made}"
    value = '""' if name == "String" else f"new {made}{'<>' * bool(bracket)}()"
    why = _("The field `{name}` never gets a value, so it is `null`.").format(name=node.name)
    yield file.edit([(node.end, node.end, f" = {value}")], "field", COST, why=why)
