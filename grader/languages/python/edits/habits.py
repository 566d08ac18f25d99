"""Rules for the misconceptions of a first course that no change of one operator or name undoes."""

import builtins
import re

from grader.languages.common.dialect import NUMBERS
from grader.languages.common.file import ATOM, SUM
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import LOOPS, VALUES, Node

RULES = Rules()


@RULES.on("assign")
def changed_in_place(scope: Scope, node: Node) -> Changes:
    """Neither a text's item nor a loop's variable changes what it came from."""
    file, text, target, loop = scope.file, scope.file.text, node["target"], node.inside("each")
    match target:
        case Node("index", [Node("name", _, name), index]) if node.name == "=" and index.kind != "slice":
            if scope.shape(node["value"]) == "text" or node["value"].name in ("upper", "lower"):
                at = text(index, SUM)
                yield f"{name} = {name}[:{at}] + {text(node['value'], SUM)} + {name}[{at} + 1:]", "expression", 2.5
        case Node("name", _, name) if loop and loop["target"].name == name and loop["items"].kind in ("name", "member"):
            items, counter = text(loop["items"]), "index" if "i" in scope.bound else "i"
            head = loop["target"].start, loop["items"].end, f"{counter}, {name} in enumerate({items})"
            yield file.edit([head, (target.start, target.end, f"{items}[{counter}]")], "expression", 2)


@RULES.on("assign")
def replaced_not_extended(scope: Scope, node: Node) -> Changes:
    """A loop puts a new list in the place of the one that it should add to."""
    match node:
        case Node(_, [target, Node("list", [item])], "=") if node.inside(*LOOPS):
            yield f"{scope.file.text(target)}.append({scope.file.text(item)})", "expression", 1.5


@RULES.on("tuple", "arithmetic")
def joined_otherwise(scope: Scope, node: Node) -> Changes:
    """A comma joins texts only in `print`, and `+` joins no number to one."""
    file, has_text = scope.file, any(scope.shape(part) == "text" for part in node.children)
    if node.kind == "tuple" and has_text and node.is_read:
        parts = [file.text(n, SUM) if scope.shape(n) == "text" else f"str({file.text(n)})" for n in node.children]
        yield " + ".join(parts), "expression", 2
    elif node.name == "+" and has_text and (call := node.inside("call")) and call.name == "print":
        yield file.edit([(node.children[0].end, file.operators(node)[0][1], ",")], "operator", 2.2)


@RULES.on(*VALUES)
def shown_otherwise(scope: Scope, node: Node) -> Changes:
    """A number is printed with all its digits, or is taken apart as if it were a text."""
    code, parent = scope.file.text(node), node.parent
    if not node.is_read or not scope.may_be(node, *NUMBERS):
        return
    if "/" in scope.file.source or "float" in scope.file.source:
        for digits in "21":
            if node.role == "field" and scope.file.source[node.end] == "}":
                yield scope.file.edit([(node.end, node.end, f":.{digits}f")], "type", 3)
            elif parent.name in ("print", "str") and '"' not in code:
                yield f'f"{{{code}:.{digits}f}}"', "type", 3.5
            elif parent.kind == "return":
                yield f"round({code}, {digits})", "type", 4


@RULES.on("call")
def printed_otherwise(scope: Scope, node: Node) -> Changes:
    """Changes how values are printed.

    `round` drops the zeros at a number's end, and `print` puts a space between its arguments.
    """
    text, passed = scope.file.text, node.all("argument")
    match node:
        case Node(_, [_, number, Node("number", _, digits)], "round") if node.parent.kind != "return":
            yield f"format({text(number)}, '.{digits}f')", "type", 2
        case Node(_, [_, _, _, *_], "print") if len(passed) == len(node.children) - 1:
            last = passed[-1]
            yield scope.file.edit([(last.end, last.end, ', sep=""')], "expression", 2.5)
            if last.kind == "text" and len(passed) > 2:
                for keyword in ("sep=", "end="):
                    yield scope.file.edit([(last.start, last.start, keyword)], "expression", 2.5)


@RULES.on("expression")
def only_named(scope: Scope, node: Node) -> Changes:
    """Calls a method that is only named. It may be one of another file."""
    if node["value"].kind == "member":
        yield f"{scope.file.text(node['value'])}()", "expression", 0.8


@RULES.on("compare")
def part_for_the_whole(scope: Scope, node: Node) -> Changes:
    """A loop compares its indexes in place of the items, or an object in place of its field."""
    file, loop = scope.file, node.inside("each")
    sides = [side for side in node.children if loop and loop["target"].name in side.names()]
    if loop and loop["items"].name == "range":
        for size in (call for call in loop["items"].find("call") if call.name == "len" and len(sides) > 1):
            items = file.text(size.children[-1], ATOM)
            yield file.edit([(side.start, side.end, f"{items}[{file.text(side)}]") for side in sides], "expression", 2)
    elif sides and sides[0].kind == "name":
        fields = dict.fromkeys(other.name for other in file.nodes if other.kind == "member" and other.is_stored)
        yield from (file.renaming(sides[:1], f"{sides[0].name}.{field}", "expression", 3) for field in fields)


@RULES.on("name")
def taken_as_text(scope: Scope, node: Node) -> Changes:
    if node.name in scope.parameters and (
        node.role == "items" or node.parent.name == "len" or node.parent.kind == "index"
    ):
        yield f"str({node.name})", "type", 3.5


@RULES.on("function")
def untidied_text(scope: Scope, node: Node) -> Changes:
    for name in scope.parameters:
        if scope.reads[name] > 1 and name in scope.shaped(scope.body, "text", "collection"):
            for method in ("lower()", "strip()", 'replace(" ", "")'):
                yield from scope.file.insert(scope.body, 0, f"{name} = {name}.{method}", "insert", 3.8)


@RULES.on("function", "file")
def hidden_builtin(scope: Scope, _node: Node) -> Changes:
    """A variable has the name of a function that is called later."""
    called = {call.name for call in scope.find("call") if call["function"].kind == "name"}
    for name in scope.bound:
        if name in called and (hasattr(builtins, name) or name in scope.file.calls):
            uses = [use for use in scope.find("name", "variable") if use.name == name and use.role != "function"]
            yield scope.file.edit([(use.start, use.start, "my_") for use in uses], "name", 1)


@RULES.on("member")
def other_owner(scope: Scope, node: Node) -> Changes:
    """A class stands for one of its objects, or a field for a key."""
    file, owner = scope.file, node["owner"]
    if owner.kind == "name" and owner.name in file.definitions:
        objects = [*scope.variables(node), *scope.parameters[:1]]
        yield from (file.renaming([owner], name, "name", 2) for name in objects)
    if node.role != "function" and re.search(rf"""["']{node.name}["']""", file.source):
        yield f'{file.text(owner, ATOM)}["{node.name}"]', "operator", 2.5


@RULES.on("class")
def missing_base(scope: Scope, node: Node) -> Changes:
    file, at = scope.file, node.start + len(f"class {node.name}")
    if file.source.startswith(":", at):
        for other in file.definitions.values():
            if other.kind == "class" and other.end < node.start:
                yield file.edit([(at, at, f"({other.name})")], "expression", 1 if "super" in node.names() else 3)


@RULES.on("file")
def never_called(scope: Scope, _node: Node) -> Changes:
    """A program defines its functions, and starts none of them."""
    file, used = scope.file, scope.file.root.names()
    for node in scope.body.children:
        if node.kind == "function" and node.name not in used and not node.all("parameter"):
            yield from file.insert(scope.body, len(scope.body.children), f"{node.name}()", "insert", 1)
