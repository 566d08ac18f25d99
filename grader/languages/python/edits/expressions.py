"""Rules for the expressions that only Python has."""

import re
from difflib import get_close_matches

from grader.languages.common.dialect import NUMBERS, SEQUENCES
from grader.languages.common.file import ATOM, COMPARISON
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import LOOPS, VALUES, Node

RULES = Rules()
METHODS = sorted({name for kind in (list, str, dict, set) for name in dir(kind) if name[0] != "_"})


@RULES.on("text", "null", "list", "tuple", "dict")
def other_literal(scope: Scope, node: Node) -> Changes:
    text = scope.file.text
    match node:
        case Node("text", _, code) if re.fullmatch(r"True|False|None|-?\d+", code[1:-1]):
            yield code[1:-1], "type", 1
        case Node("text", _, code) if re.search(r"\{[^\W\d]", code) and code[0] in "'\"":
            yield f"f{code}", "type", 1
        case Node("text", _, code) if code[1:-1] in scope.variables(node):
            yield code[1:-1], "name", 1.2
        case Node("null"):
            yield from ((other, "constant", 3) for other in ("0", "False", "[]", "-1", '""'))
        case Node("list" | "tuple" | "dict", []) if node.parent.kind != "compare":
            yield from ((other, "type", 2.5) for other in ("[]", "()"))
            yield from ((other, "constant", 3.5) for other in ("[[]]", "set()", "{}", '""', "0"))
        case Node("list" | "tuple" as kind, [item]):
            yield text(item), "type", 3
            yield f"[{text(item)}]" if kind == "tuple" else f"({text(item)},)", "type", 2.5
        case Node("list" | "tuple" as kind, [one, other, *rest]):
            if len(rest) < 2:
                yield scope.file.edit(
                    [(one.start, one.end, text(other)), (other.start, other.end, text(one))], "order", 3
                )
            items = scope.file.source[one.start : node.children[-1].end]
            if node.parent.kind == "return":
                yield f"[{items}]" if kind == "tuple" else f"({items})", "type", 3


@RULES.on("number")
def other_start(scope: Scope, node: Node) -> Changes:
    if node.parent.name == "=" and any(node.parent["target"].name in test.names() for test in scope.find("compare")):
        yield from ((f'float("{sign}inf")', "constant", 3) for sign in ("-", ""))
    if node.parent.kind == "compare":
        yield f'"{node.name}"', "type", 4


@RULES.on("index")
def other_slice(scope: Scope, node: Node) -> Changes:
    text, index = scope.file.text, node["index"]
    whole = text(node["owner"], ATOM)
    if index.kind != "slice":
        yield from ((f"{whole}[{part}]", "type", 4.5) for part in (f":{text(index)}", f"{text(index)}:"))
        if node["owner"].kind == "member" or node["owner"].name in scope.file.definitions:
            yield f"{whole}({text(index)})", "operator", 2
    elif not index.get("step"):
        low, high = ("".join(map(text, index.all(role))) for role in ("lower", "upper"))
        yield f"{whole}[{high}:{low}]", "bound", 3
        yield from ((f"{whole}[{part}]", "bound", 3.5) for part in (f"{low or 1}:{high}", f"{low}:{high or -1}"))
        yield f"{whole}[{low or high or 0}]", "type", 4
        if high == "-1" and not low:
            yield f"{whole}[::-1]", "bound", 2.5


@RULES.on("compare", "arithmetic")
def other_operands(scope: Scope, node: Node) -> Changes:
    file, text = scope.file, scope.file.text
    match node:
        case Node("arithmetic", [Node("list", [item]), count], "*"):
            yield f"[{text(item)} for _ in range({text(count)})]", "copy", 2
        case Node("compare", [left, right], "in" | "not in" as word):
            yield f"{text(right, COMPARISON + 1)} {word} {text(left, COMPARISON + 1)}", "order", 3
        case Node("compare", [left, right], symbol) if text(right) in ("[]", "()", "None", '""', "''"):
            yield f"len({text(left)}) {'==' if symbol in ('==', 'is') else '>'} 0", "condition", 1
        case Node("compare", [left, right]) if right.kind in VALUES:
            # Both sides look at the wrong part of a record, or mind the case of a text.
            sides = [
                side["owner"] if side.kind == "index" and side["index"].kind == "number" else side
                for side in (left, right)
            ]
            for form in (
                ("{}[1]", "{}[0]", "len({})", "{}.lower()") if all(scope.may_be(s, *SEQUENCES) for s in sides) else ()
            ):
                pairs = zip((left, right), sides, strict=True)
                yield file.edit(
                    [(old.start, old.end, form.format(text(new, ATOM))) for old, new in pairs], "condition", 3
                )


@RULES.on("name", "member")
def not_called(scope: Scope, node: Node) -> Changes:
    is_made = node.name in scope.file.definitions and node.role == "value"
    is_function = is_made or node.name in scope.file.calls or (node.kind == "member" and node.name in METHODS)
    if is_function and node.role != "function" and not node.is_stored and node.name not in scope.bound:
        yield f"{scope.file.text(node)}()", "expression", 1.1


@RULES.on("call")
def other_call(scope: Scope, node: Node) -> Changes:
    file, name, function = scope.file, node.name, scope.file.text(node["function"], ATOM)
    passed, keywords = ([file.text(part) for part in node.all(role)] for role in ("argument", "keywords"))
    owner, everything = function.removesuffix(name), passed + keywords

    def call(*parts: str) -> str:
        return f"{function}({', '.join(parts)})"

    if 1 < len(everything) < 7 or name in ("pop", "sort", "split"):
        for at in range(len(everything)):
            yield call(*everything[:at], *everything[at + 1 :]), "expression", 2 if at >= len(passed) else 3.5
    if owner and name not in METHODS and name not in file.definitions:
        yield from (
            (owner + other + call(*everything)[len(function) :], "name", 2)
            for other in get_close_matches(name, METHODS, 1)
        )
    match name, passed:
        case _, [index] if name in scope.bound:
            yield f"{function}[{index}]", "operator", 1
        case "sort" | "sorted" | "max" | "min", _:
            if name.startswith("sort"):
                yield call(*everything, "reverse=True"), "order", 2
            if name == "sorted" and not keywords:  # or else `key=len` would undo the sorting of letters
                yield f"list({', '.join(passed)})", "name", 2.2
            for key in ("lambda item: item[1]", "lambda item: item[0]", "len") if "key=" not in str(keywords) else ():
                yield call(*passed, f"key={key}", *keywords), "order", 2.5 if name.startswith("sort") else 4
        case "pop", []:
            yield call("0"), "expression", 2
        case "insert", [_, item]:
            yield f"{owner}append({item})", "name", 2.5
        case "append", [item]:
            yield f"{owner}insert(0, {item})", "name", 3.5
        case "range", [end]:
            yield from ((call("1", last), "bound", 2.2) for last in (end, f"{end} + 1"))
        case "range", [start, end]:
            yield call(start, end, "-1"), "bound", 3
        case "round", [value]:
            yield from ((call(value, digits), "expression", 3.5) for digits in "21")
        case "get", [key]:
            yield call(key, "0"), "expression", 2.5
        case "split", []:
            yield call('","'), "expression", 4
        case "length" | "size" | "len", [] if owner:
            yield f"len({owner[:-1]})", "name", 1
        case "join", [items] if owner:
            yield call(f"map(str, {items})"), "type", 3
            yield f"{file.text(node['argument'], ATOM)}.join({owner[:-1]})", "order", 3
        case "print", [_, *_] if node.inside(*LOOPS) and not keywords:
            yield from ((call(*passed, f'end="{end}"'), "expression", 3.5) for end in ("", " "))
        case "print", [_, _, *_] if not keywords:
            yield call(*passed, 'sep=""'), "expression", 3.5
        case "len", [items] if node.parent.name == "range":
            loops = (loop for loop in node.statement.parent.around() if loop.kind == "each")
            yield from ((f"len({items}[{file.text(loop['target'])}])", "bound", 2) for loop in loops)
        case _ if name in file.calls and len(everything) < len(file.definitions[name].all("parameter")):
            yield from ((call(*passed, other, *keywords), "expression", 3) for other in scope.variables(node))


@RULES.on(*VALUES)
def other_items(scope: Scope, node: Node) -> Changes:
    """A loop runs over the wrong thing."""
    if node.role != "items":
        return
    code, has_pairs = scope.file.text(node), node.parent["target"].kind == "tuple"
    yield f"range({code})" if scope.shape(node) in NUMBERS else f"range(len({code}))", "type", 2.5
    if has_pairs:
        yield from ((other, "type", 2) for other in (f"enumerate({code})", f"{code}.items()"))
    if node.name not in ("range", "enumerate", "zip"):
        yield from ((f"{code}.{method}()", "type", 4) for method in ("values", "split"))
    elif found := re.fullmatch(r"range\(len\(([\w.]+)\)\)", code):
        yield found[1], "type", 3
    if "reversed" not in code:
        yield f"reversed({code})", "order", 3.5


@RULES.on(*VALUES)
def converted(scope: Scope, node: Node) -> Changes:
    """Converts a value that has the wrong type."""
    parent, code, atom, shape = node.parent, scope.file.text(node), scope.file.text(node, ATOM), scope.shape(node)
    if not node.is_read:
        return
    is_kept = parent.kind == "return" or parent.name == "="
    if parent.name in ("+", "+="):
        beside_text = any(scope.shape(other) == "text" for other in parent.children if other is not node)
        if shape != "text":
            yield f"str({code})", "type", 2 if beside_text else 4
        if shape not in NUMBERS and not beside_text:
            yield from ((other, "type", 2.5) for other in (f"[{code}]", f"({code},)"))
    if node.name in ("input", "/", "**") and parent.name not in ("int", "float"):
        yield f"int({code})", "type", 2.5
        yield f"{'float' if node.name == 'input' else 'round'}({code}{', 2' * (node.name == '/')})", "type", 3
    elif shape in ("", "text") and parent.kind in ("arithmetic", "compare", "assign") and node.kind != "arithmetic":
        yield f"int({code})", "type", 4.5
    if shape in NUMBERS:
        if parent.kind == "return" and node.kind in ("name", "call") and _asks(scope):
            yield from ((f"{code} {test}", "condition", 3) for test in ("> 0", "== 0", "== 1"))
        return
    if node.role == "items" and node.kind == "name" and _may_sort(scope):
        yield f"sorted({code})", "order", 4
    if is_kept and shape != "truth":
        yield from _reshaped(scope, node)
    if shape in SEQUENCES and (parent.kind in ("compare", "return", "arithmetic") or parent.name == "range"):
        yield f"len({code})", "type", 1.5 if parent.name == "range" else 3.5
    if node.kind in ("name", "index") and (
        node.role in ("argument", "items", "value") or parent.kind in ("compare", "arithmetic")
    ):
        yield from ((f"{atom}.{method}()", "type", 5) for method in ("lower", "strip", "upper"))
    if node.kind == "name" and parent.kind in ("compare", "return", "call", "arithmetic", "assign"):
        yield from ((f"{code}[{index}]", "expression", 5) for index in (0, 1, -1))


def _asks(scope: Scope) -> bool:
    """Whether the function's name, or another of its answers, shows that it answers yes or no."""
    return scope.result in ("bool", "boolean") or bool(re.match(r"(is|has|can|contains|unique|check)", scope.name))


def _may_sort(scope: Scope) -> bool:
    """Whether an edit may add a built-in sort.

    It may not if the function sets out to sort, since it would replace the student's own method.
    """
    calls, symbols = ({node.name for node in scope.find(kind)} for kind in ("call", "compare"))
    swaps = any(
        all(part.find("index") for part in store.children) for store in scope.find("assign") if store.name == "="
    )
    moves_items = swaps or calls & {"insert", "remove", "pop"} or scope.recursion.calls
    picks = symbols & {"<", ">", "<=", ">="} or calls & {"min", "max"}
    return "sort" not in " ".join([scope.name, *calls]) and not (picks and moves_items)


def _reshaped(scope: Scope, node: Node) -> Changes:
    """Yields other shapes of a value. None of them undoes what the function's own code does."""
    code, atom = scope.file.text(node), scope.file.text(node, ATOM)
    if node.name not in ("list", "tuple", "set"):
        yield from ((f"{name}({code})", "type", 3.5) for name in ("list", "tuple"))
    if _may_sort(scope):
        yield f"sorted({code})", "order", 4
    if not re.search("revers|sort|::-1", scope.file.text(scope.node)):
        yield f"{atom}[::-1]", "order", 4
    yield f"[{code}]", "type", 4
    yield from ((f'"{gap}".join({code})', "type", 4.5) for gap in ("", " ") if scope.shape(node) == "collection")
    for name in scope.shaped(node, "integer"):
        if name in scope.parameters and name != code:
            yield f"{atom}[:{name}]", "bound", 4
