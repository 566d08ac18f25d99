"""Rules for the statements that only Python has, and for names that have no value."""

import builtins
import sys
from difflib import get_close_matches

from grader import _
from grader.languages.common.file import ATOM, COMPARISON, PRODUCT
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import LOOPS, Node

RULES = Rules()
IN_PLACE = {"append", "extend", "sort", "reverse", "remove", "insert", "add", "update", "clear"}
"""The methods that change their object and return None."""
MODULES = {
    "collections": "OrderedDict Counter defaultdict deque", "math": "sqrt floor ceil inf pi",
    "functools": "reduce lru_cache", "copy": "deepcopy", "heapq": "heappush heappop heapify",
    "random": "randint choice",
}  # fmt: skip
COMMON_NAMES = ("True", "False", "None", "len", "range", "print", "input", "int", "str", "float", "list", "sum")
FOREIGN_NAMES = {"null": "None", "length": "len", "size": "len", "string": "str", "this": "self"}


@RULES.on("call")
def in_place_result(scope: Scope, node: Node) -> Changes:
    """The result of a method such as `sort` is used, though it is None."""
    file, statement, owner = scope.file, node.statement, node["function"].get("owner")
    if node.name in IN_PLACE and owner and node.is_read and statement.name != "else if":
        rest = file.source[statement.start : node.start] + file.text(owner) + file.source[node.end : statement.end]
        if statement.kind in ("return", "expression"):
            is_returned = statement.kind == "return"
            splices = file.replacement(statement, f"{file.text(node)}\n{rest}")
            yield file.edit(splices, "return" if is_returned else "expression", 1 if is_returned else 2)
        if node.parent.kind == "assign":
            yield file.edit(file.replacement(statement, file.text(node)), "expression", 1)


@RULES.on("expression")
def other_statement(scope: Scope, node: Node) -> Changes:
    file, text, value = scope.file, scope.file.text, node["value"]
    match value:
        case Node("call", [Node("member", [Node("index", [table, key])]), item], "append"):
            yield f"{text(table, ATOM)}.setdefault({text(key)}, []).append({text(item)})", "expression", 2.5
        case Node("call", [Node("member", [owner]), item], "append" | "remove" as method):
            test = f"{text(item, COMPARISON + 1)} {'in' if method == 'remove' else 'not in'} {text(owner)}"
            yield f"if {test}:\n    {text(node)}", "guard", 3.5
            if method == "append":
                yield f"{text(owner)} = [{text(item)}]", "expression", 4
        case Node("assign", [Node("index", [table, key]) as target, added], "+="):
            yield f"{text(target)} = {text(table, ATOM)}.get({text(key)}, 0) + {text(added, PRODUCT)}", "expression", 2
        case Node("assign", [Node("index", [items, _]), item], "=") if node.inside(*LOOPS):
            yield f"{text(items, ATOM)}.append({text(item)})", "expression", 3.5
        case Node("assign", [Node("name") as items, item], "=") if (
            node.inside(*LOOPS) and scope.type_of(items) == "list"
        ):
            yield f"{text(items)}.append({text(item)})", "expression", 3.5
        case Node("unary", [Node("unary", [counter], sign)], "+" | "-") if sign == value.name:
            yield f"{text(counter)} {sign}= 1", "operator", 0.5
        case Node("yield", [item]):
            yield f"yield from {text(item)}", "operator", 1.5
        case Node("call", [_, Node("call", _, name) as inner], "print") if name in file.calls:
            if not any(result.children for result in file.definitions[name].find("return", "yield")):
                why = _("The value of `{name}(...)` is `None`.").format(name=name)
                yield file.edit(file.replacement(node, text(inner)), "print", 0.5, why=why)
        case Node("call", _, name) if name in file.calls:
            yield (
                (f"yield from {text(value)}", "return", 0.5)
                if scope.find("yield")
                else (f"print({text(value)})", "expression", 3)
            )


@RULES.on("expression")
def swapped_at_once(scope: Scope, node: Node) -> Changes:
    """Merges two assignments of which the second needs the first one's old value, as in `a = b` and then `b = a`."""
    text = scope.file.text
    match node.parent.children[node.position : node.position + 2]:
        case [
            Node(_, [Node("assign", [one, first], "=")]),
            Node("expression", [Node("assign", [other, second], "=")]) as after,
        ]:
            if text(one) in text(second) and "tuple" not in (one.kind, other.kind):
                both = f"{text(one)}, {text(other)} = {text(first)}, {text(second)}"
                yield scope.file.edit([(node.start, after.end, both)], "order", 2)


@RULES.on("return")
def printed_instead(scope: Scope, node: Node) -> Changes:
    if node.children and any(call.name == "print" for call in scope.file.root.find("call")):
        yield f"print({scope.file.text(node['value'])})", "expression", 4


@RULES.on("function")
def own_copy(scope: Scope, node: Node) -> Changes:
    """The function changes the caller's list, or one default list that all its calls share."""
    file, first = scope.file, scope.body.children[0]
    for parameter in node.all("parameter"):
        name, default = parameter.name, parameter.get("value")
        if scope.values(first).get(name) == "list":
            yield from file.insert(scope.body, 0, f"{name} = list({name})", "copy", 2.5)
        if default and default.type == "list":
            fresh = file.insertion(first, f"if {name} is None:\n    {name} = {file.text(default)}", after=False)
            yield file.edit([(default.start, default.end, "None"), *fresh], "copy", 2, line=file.line(default))


def _imported(scope: Scope) -> list[str]:
    return [name for node in scope.file.nodes if node.name.startswith("import ") for name in node.name.split()[1:]]


def _is_known(scope: Scope | None, name: str) -> bool:
    if not scope or name in scope.bound or name in scope.file.definitions:
        return bool(scope)
    return _is_known(scope.outer, name) if scope.outer else hasattr(builtins, name) or name in _imported(scope)


@RULES.on("function", "file")
def undefined_names(scope: Scope, node: Node) -> Changes:
    """Defines or replaces a name that is read before anything gives it a value."""
    uses: dict[str, list[Node]] = {}
    for use in scope.find("name"):
        uses.setdefault(use.name, []).append(use)
    for name, found in uses.items():
        if name not in scope.parameters and (name in scope.bound or not _is_known(scope, name)):
            yield from _definitions(scope, found[0])
            if name not in scope.bound:
                yield from _other_names(scope, found)


def _other_names(scope: Scope, uses: list[Node]) -> Changes:
    name, variables = uses[0].name, list(scope.variables(uses[0]))
    known = {other.lower(): other for other in (*COMMON_NAMES, *scope.file.definitions, *variables)} | FOREIGN_NAMES
    others = list(scope.file.definitions) if uses[0].role == "function" else [*variables, "True", "False", "None"]
    costs = dict.fromkeys(others, 2.5 if uses[0].role == "function" else 1.5)
    costs |= {f"{module}.{name}": 1.5 for module in _imported(scope)} | {f'"{name}"': 2.5}
    costs |= {f"self.{name}": 2.5} if "self" in scope.parameters else {}
    costs |= {known[other]: 0.5 for other in get_close_matches(name.lower(), known, 1)}
    for code, cost in costs.items():
        yield scope.file.renaming(uses, code, "name", cost)
        yield from (scope.file.renaming([use], code, "name", cost + 0.5) for use in uses[:4] if len(uses) > 1)


def _definitions(scope: Scope, first: Node) -> Changes:
    file, body, name, statement = scope.file, scope.body, first.name, first.statement
    if scope.outer and name in scope.outer.bound:
        yield from file.insert(body, 0, f"{'nonlocal' if scope.outer.name else 'global'} {name}", "insert", 2)
    module = next((module for module, names in MODULES.items() if name in names.split()), "")
    if name not in scope.bound and (module or name in sys.stdlib_module_names):
        yield from file.insert(body, 0, f"from {module} import {name}" if module else f"import {name}", "insert", 1)
    value = first.parent.get("value")
    is_set = first.is_stored and (not value or (first.parent.name == "=" and name not in value.names()))
    if statement.kind != "each" and not (is_set and statement.parent is body) and first.role != "function":
        for start in ("0", "[]", "1", '""', "False", "{}"):
            yield from file.insert(body, 0, f"{name} = {start}", "insert", 4 if is_set else 2)
