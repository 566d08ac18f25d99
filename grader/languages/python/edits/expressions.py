"""Changes to one expression."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import combinations, pairwise

from grader import Edit
from grader.languages.python.edits.file import ATOM, Change, File, called, names_in, precedence
from grader.languages.python.edits.scope import Scope
from grader.languages.python.edits.values import value_changes

OPERATORS: dict[type, str] = {
    ast.Lt: "<= > >= != ==", ast.LtE: "< >= == >", ast.Gt: ">= < <= != ==", ast.GtE: "> <= == <",
    ast.Eq: "!= <= >= < > in", ast.NotEq: "== < > <= >= not_in", ast.Is: "== is_not", ast.IsNot: "!= is",
    ast.In: "not_in ==", ast.NotIn: "in !=", ast.And: "or", ast.Or: "and",
    ast.Add: "- *", ast.Sub: "+ // %", ast.Mult: "+ ** // -", ast.Pow: "*", ast.Div: "// * %", ast.FloorDiv: "/ % * -",
    ast.Mod: "// /", ast.BitXor: "** & |", ast.BitAnd: "| ^", ast.BitOr: "& ^", ast.LShift: ">>", ast.RShift: "<<",
}  # fmt: skip
"""For each operator, those that the student may have meant, the likeliest first."""
CONFUSED = (
    "min max", "any all", "list tuple set sorted", "sorted reversed", "int float round", "len sum", "append extend add",
    "remove pop", "pop popleft", "append appendleft", "sort reverse", "upper lower", "keys values items", "index count",
    "strip lstrip rstrip", "startswith endswith", "isalpha isalnum isdigit", "find rfind", "floor ceil",
    "copy deepcopy", "add update", "isupper islower",
)  # fmt: skip
"""Groups of functions and methods that are easily mistaken for one another."""


def operator_edits(file: File, node: ast.AST) -> Iterator[Edit]:
    places: list[tuple[ast.AST, ast.AST, ast.AST]] = []
    match node:
        case ast.Compare(left, operators, rights):
            places = list(zip([left, *rights], operators, rights, strict=False))
        case ast.BoolOp(operator, values):
            places = [(left, operator, right) for left, right in zip(values, values[1:], strict=False)]
            if len(values) > 2:
                word = f" {OPERATORS[type(operator)]} "
                yield file.replace(node, word.join(file.text(each, 5) for each in values), "operator", 1)
        case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
            places = [(left, operator, right)]
    for before, symbol, after in places:
        for rank, text in enumerate(OPERATORS.get(type(symbol), "").split()):
            text = text.replace("_", " ") + ("=" if isinstance(node, ast.AugAssign) else "")
            yield file.replace_operator(before, after, text, "operator", min(1 + rank, 2.5 + rank / 2))


def expression_edits(scope: Scope, node: ast.expr) -> Iterator[Edit]:
    file = scope.file
    yield from operator_edits(file, node)
    changes = [*_names(scope, node), *_constants(scope, node), *_structure(file, node), *_calls(scope, node)]
    if isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and file.field[node] != "func":
        changes += value_changes(scope, node)
    yield from (file.replace(node, *change) for change in changes)


def repeated_edits(scope: Scope) -> Iterator[Edit]:
    """Edits for one mistake in several places: an undefined name, or the wrong name or index throughout a statement."""
    file = scope.file
    groups: dict[tuple[object, str], list[ast.expr]] = defaultdict(list)
    for node in scope.expressions:
        if isinstance(node, ast.Name) and not scope.knows(node.id):
            groups[None, node.id].append(node)
        elif getattr(node, "id", "") in scope.bound_on or (
            file.field[node] == "slice" and isinstance(node, ast.Constant)
        ):
            groups[file.statement(node), file.text(node)].append(node)
    for (statement, old), nodes in groups.items():
        nodes.sort(key=file.start)
        shape, first = scope.shape(nodes[0]), nodes[0].lineno
        others = [name for name in scope.variables(first) if not statement or scope.shape_of(name) == shape]
        gaps = [file.source[file.end(one) : file.start(other)] for one, other in pairwise(nodes)]
        lines = tuple(sorted({node.lineno for node in nodes} - {first}))
        for new in (["0", "1"] if old.isdecimal() else others) if gaps else ():
            text, cost = new.join(["", *gaps, ""]), 3.5 if statement else 1
            yield Edit(file.start(nodes[0]), file.end(nodes[-1]), text, first, "name", cost, other_lines=lines)


def _names(scope: Scope, node: ast.expr) -> Iterator[Change]:
    file, is_called = scope.file, scope.file.field[node] == "func"
    name = getattr(node, "id", None) or getattr(node, "attr", "")
    owner = file.text(node.value, ATOM) + "." if isinstance(node, ast.Attribute) else ""
    if is_called:
        for group in (group.split() for group in CONFUSED if name in group.split()):
            yield from ((owner + other, "name", 2) for other in group)
        if name in scope.definitions or (name and not owner and not scope.knows(name)):
            yield from ((owner + other, "name", 2.5) for other in scope.definitions)
    if isinstance(node, ast.Attribute):
        methods = {each.func for each in ast.walk(file.tree) if isinstance(each, ast.Call)}
        fields = {each.attr for each in file.parent if isinstance(each, ast.Attribute) and each not in methods}
        others = get_close_matches(name, [*dir(list), *dir(str), *dir(dict)], 1) if is_called else sorted(fields)
        yield from ((owner + other, "name", 2.5) for other in others)
    elif isinstance(node, ast.Name) and not scope.knows(name):
        variables = [*scope.variables(node.lineno), "True", "False", "None"]
        yield from ((other, "name", 0.5) for other in get_close_matches(name, [*variables, "len", "range"], 1))
        yield from ((other, "name", 1.5) for other in variables if not is_called)
        yield from ((f"{first}.{name}", "name", 2.5) for first in scope.parameters[:1] if first == "self")
    elif isinstance(node, ast.Name) and not is_called and name not in ("self", "_"):
        stored = isinstance(node.ctx, ast.Store)
        variables, parent = scope.variables(node.lineno), file.parent[node]
        is_operand = isinstance(parent, ast.BinOp | ast.AugAssign) and file.field[node] in ("right", "value")
        if is_operand and scope.shape_of(name) != "collection":
            yield "1", "constant", 3
        # A loop's variable may not hide what the loop runs over.
        taken = names_in(parent.iter) if stored and isinstance(parent, ast.For | ast.comprehension) else []
        for other in (each for each in variables if name in variables and each not in taken):
            unlike = _shape_penalty({scope.shape_of(name), scope.shape_of(other)})
            yield other, "name", 2 + unlike + stored + len(variables) / 10


def _shape_penalty(shapes: set[str]) -> int:
    """The extra cost of swapping two variables. It is highest for a number and a collection."""
    if len(shapes) == 1:
        return 0
    if "collection" not in shapes:
        return 1
    return 2 if "" in shapes else 3


def _constants(scope: Scope, node: ast.expr) -> Iterator[Change]:
    negative = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
    match node:
        case ast.Constant(bool(value)):
            yield str(not value), "constant", 1
        case ast.Constant(int(value) | float(value)) if abs(value) < 10**30:
            if not isinstance(scope.file.parent[node], ast.UnaryOp):
                yield from ((str(value + step), "constant", 1.5) for step in (1, -1))
                yield from ((str(other), "constant", 3) for other in (0, 1, -value, value + 2, value - 2))
                numbers = [name for name in scope.variables(node.lineno) if scope.shape_of(name) != "collection"]
                yield from ((name, "name", 4 + len(numbers) / 10) for name in numbers)
        case ast.UnaryOp(_, ast.Constant(int(value))) if negative:
            yield from ((str(other), "constant", 1.5) for other in (1 - value, -1 - value))
        case ast.Constant(str(value)):
            if value in ("True", "False", "None") or value.isdecimal():
                yield value, "type", 1
            texts = {each.value for each in scope.nodes if isinstance(each, ast.Constant)}
            others = sorted(each for each in texts | {"", " "} if isinstance(each, str) and len(each) < 12)
            yield from ((repr(other), "constant", 3.5) for other in others[:8] if other != value)
        case ast.Constant(None):
            yield from ((other, "constant", 3) for other in ("0", "False", "[]", "-1"))
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]) if scope.file.field[node] != "comparators":
            yield from ((other, "type", 2.5) for other in ("[]", "()"))
            yield from ((other, "constant", 3.5) for other in ("[[]]", "set()", "{}", '""', "0"))


def _structure(file: File, node: ast.expr) -> Iterator[Change]:
    text = file.text
    match node:
        case ast.BinOp(left, operator, right):
            symbol, level = _symbol(operator), precedence(node)
            if not isinstance(operator, ast.Mult) and not isinstance(getattr(right, "value", None), int):
                yield f"{text(right, level)} {symbol} {text(left, level + 1)}", "order", 2
            by_one = getattr(right, "value", None) == 1
            yield text(left), "bound" if by_one else "expression", 1.2 if by_one else 3
            yield text(right), "expression", 4 if by_one else 3
            if isinstance(right, ast.BinOp):
                grouped = f"({text(left)} {symbol} {text(right.left)}) {_symbol(right.op)} {text(right.right, ATOM)}"
                yield grouped, "expression", 2.5
            if isinstance(left, ast.BinOp):
                grouped = f"{text(left.left, ATOM)} {_symbol(left.op)} ({text(left.right)} {symbol} {text(right)})"
                yield grouped, "expression", 3
            if isinstance(operator, ast.Mult) and isinstance(left, ast.List) and len(left.elts) == 1:
                yield f"[{text(left.elts[0])} for _ in range({text(right)})]", "copy", 2
        case ast.BoolOp(operator, values):
            word = " and " if isinstance(operator, ast.And) else " or "
            parts = [text(each, precedence(node)) for each in values]
            yield from ((word.join(parts[:at] + parts[at + 1 :]), "condition", 2.5) for at in range(len(parts)))
            yield word.join([parts[-1], *parts[:-1]]), "order", 3
        case ast.Compare(left, [ast.In() | ast.NotIn() as operator], [right]):
            yield f"{text(right, 7)} {'in' if isinstance(operator, ast.In) else 'not in'} {text(left, 7)}", "order", 3
        case ast.UnaryOp(_, operand):
            yield text(operand), "operator", 1.5
        case ast.IfExp(test, body, other):
            yield f"{text(other, 3)} if {text(test, 3)} else {text(body)}", "order", 2
        case ast.Subscript(ast.Subscript(value, first), second):
            yield f"{text(value, ATOM)}[{text(second)}][{text(first)}]", "order", 2.5
        case ast.Tuple([one, other, *rest]) | ast.List([one, other, *rest]) if len(rest) < 2:
            between = file.source[file.end(one) : file.start(other)]
            yield text(node).replace(text(one) + between + text(other), text(other) + between + text(one)), "order", 3
    match node:
        case ast.List([item]) | ast.Tuple([item]):
            yield text(item), "type", 3
            yield f"[{text(item)}]" if isinstance(node, ast.Tuple) else f"({text(item)},)", "type", 2.5
        case ast.Subscript(value, ast.Slice(lower, upper, step)):
            whole, low, high = text(value, ATOM), text(lower) if lower else "", text(upper) if upper else ""
            yield whole, "expression", 3
            if not step:
                yield f"{whole}[{high}:{low}]", "bound", 3
                yield from (
                    (f"{whole}[{each}]", "bound", 3.5) for each in (f"{low or 1}:{high}", f"{low}:{high or -1}")
                )
                yield f"{whole}[{low or high or 0}]", "type", 4
        case ast.Subscript(value, index):
            yield from ((text(each), "expression", 3.5) for each in (value, index))
            yield from (
                (f"{text(value, ATOM)}[{each}]", "type", 4.5) for each in (f":{text(index)}", f"{text(index)}:")
            )
            if isinstance(value, ast.Attribute):
                yield f"{text(value)}({text(index)})", "operator", 2


def _symbol(operator: ast.operator) -> str:
    return ast.unparse(ast.BinOp(ast.Name("a"), operator, ast.Name("b")))[2:-2]


def _calls(scope: Scope, node: ast.expr) -> Iterator[Change]:
    file = scope.file
    if isinstance(node, ast.Attribute) and file.field[node] != "func" and hasattr([], node.attr):
        yield file.text(node) + "()", "expression", 1
    if not isinstance(node, ast.Call):
        return
    name, function = called(node), file.text(node.func, ATOM)
    arguments, keywords = [file.text(each) for each in node.args], [file.text(each) for each in node.keywords]

    def call(*parts: str) -> str:
        return f"{function}({', '.join(parts)})"

    for one, other in combinations(range(len(arguments)), 2) if name not in ("min", "max") else ():
        swapped = list(arguments)
        swapped[one], swapped[other] = arguments[other], arguments[one]
        yield call(*swapped, *keywords), "order", 2
    everything = arguments + keywords
    for at in range(len(everything)) if len(everything) > 1 or name in ("pop", "sort", "split") else ():
        yield call(*everything[:at], *everything[at + 1 :]), "expression", 2 if at >= len(arguments) else 3.5
    if file.field[node] != "value" or not isinstance(file.parent[node], ast.Expr):
        yield from ((file.text(each), "expression", 1 if name == "print" else 3) for each in node.args[:1])
        if isinstance(node.func, ast.Attribute):
            yield file.text(node.func.value), "expression", 3
    if len(arguments) == 1 and name in scope.bound_on:
        yield f"{function}[{arguments[0]}]", "operator", 1
    elif name in ("sort", "sorted"):
        yield call(*everything, "reverse=True"), "order", 2
        if "key" not in (each.arg for each in node.keywords):
            for key in ("lambda item: item[1]", "lambda item: item[0]", "len"):
                yield call(*arguments, f"key={key}", *keywords), "order", 2.5
    elif name == "pop" and not arguments:
        yield call("0"), "expression", 2
    elif name == "insert" and len(arguments) == 2:
        yield f"{function.removesuffix(name)}append({arguments[1]})", "name", 2.5
    elif name == "append" and len(arguments) == 1:
        yield f"{function.removesuffix(name)}insert(0, {arguments[0]})", "name", 3.5
    elif name == "range" and len(arguments) == 1:
        yield call("1", arguments[0]), "bound", 2.5
        yield call("1", f"{arguments[0]} + 1"), "bound", 2.5
    elif name in scope.definitions and len(everything) < len(getattr(scope.definitions[name], "args", node).args):
        yield from ((call(*arguments, each, *keywords), "expression", 3) for each in scope.variables(node.lineno))
