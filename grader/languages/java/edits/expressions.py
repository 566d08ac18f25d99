"""Changes to one expression."""

from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Node

from grader import Edit
from grader.languages.java.edits.method import COMPARISONS, INTEGERS, NUMBERS, Method, arguments, as_operand, operator
from grader.languages.java.syntax import LOOPS, children, field, name_of, text

Change = tuple[str, Edit.Kind, float]
"""The new text of a node, with the edit's kind and cost."""

OPERATORS = {
    "<": "<= > >= != ==", "<=": "< >= == >", ">": ">= < <= != ==", ">=": "> <= == <", "==": "!= <= >= < >",
    "!=": "== < >", "&&": "||", "||": "&&", "+": "- *", "-": "+ / %", "*": "+ / -", "/": "% * -", "%": "/",
    "&": "&& |", "|": "|| &", "^": "& |", "<<": ">>", ">>": "<<", "++": "--", "--": "++",
    "=": "+= *=", "+=": "= -= *=", "-=": "+= =", "*=": "+= = /=", "/=": "%= *=", "%=": "/=", "|=": "= &=", "&=": "= |=",
}  # fmt: skip
"""For each operator, those that the student may have meant, the likeliest first."""
CONFUSED = (
    "min max", "floor ceil round", "indexOf lastIndexOf", "toUpperCase toLowerCase", "startsWith endsWith",
    "print println", "addFirst addLast", "removeFirst removeLast", "pollFirst pollLast", "peek poll", "peek pop",
    "containsKey containsValue", "add subtract multiply", "divide mod", "next nextLine",
)  # fmt: skip
"""Groups of methods that are easily mistaken for one another."""
COPIES = {"List": "ArrayList", "ArrayList": "ArrayList", "Set": "HashSet", "HashSet": "HashSet"}


def expression_edits(method: Method, node: Node) -> Iterator[Edit]:
    yield from _operators(method, node)
    yield from _all_bounds(method, node)
    if node.parent and node in (field(node.parent, "name"), field(node.parent, "field")):
        yield from (method.replace(node, *change) for change in _members(method, node, node.parent))
        return
    for changes in (_names, _constants, _structure, _calls, _conditions, _bounds, _copies):
        yield from (method.replace(node, *change) for change in changes(method, node))


def _operators(method: Method, node: Node) -> Iterator[Edit]:
    symbol = next((each for each in node.children if each.type in OPERATORS), None)
    if not symbol or node.type not in ("binary_expression", "assignment_expression", "update_expression"):
        return
    kinds = {method.type_of(each) for each in children(node)}
    is_numeric = kinds <= {*NUMBERS, "char", ""} and all(each.type != "null_literal" for each in children(node))
    others = OPERATORS[symbol.type].split()
    if not is_numeric:
        fitting = {"String": ("=", "+=", "==", "!="), "boolean": ("&&", "||", "==", "!=", "=", "|=", "&=")}
        allowed = next((fitting[kind] for kind in fitting if kind in kinds), ("==", "!="))
        others = [each for each in [*others, "|="] if each in allowed and (each != "|=" or symbol.type == "=")]
    for rank, other in enumerate(others):
        is_bound = symbol.type[0] in "<>" and symbol.type[0] == other[0]
        cost = min(1 + rank, 2.5 + rank / 2) + (symbol.type == "=") * 1.5
        yield method.replace(symbol, other, "bound" if is_bound else "operator", cost)


def _all_bounds(method: Method, node: Node) -> Iterator[Edit]:
    """Edits for a test whose bounds are all off by one in the same way, as for the rows and the columns of a grid."""
    if operator(node) in ("&&", "||") and node.parent and operator(node.parent) not in ("&&", "||"):
        for old, new in (("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")):
            if text(node).count(f" {old} ") > 1:
                yield method.replace(node, text(node).replace(f" {old} ", f" {new} "), "bound", 1)


def _members(method: Method, node: Node, parent: Node) -> Iterator[Change]:
    name = text(node)
    if parent.type == "method_invocation":
        for group in (group.split() for group in CONFUSED if name in group.split()):
            yield from ((other, "name", 2) for other in group if other != name)
        own = {
            name_of(each): len(children(field(each, "parameters"))) for each in method.unit.find("method_declaration")
        }
        others = [other for other, count in own.items() if name in own and count == len(arguments(parent))]
        yield from ((other, "name", 2.5) for other in others if other not in (name, "main"))
    elif parent.type == "field_access" and (kind := method.type_of(parent)) and name != "length":
        variables = method.variables(node)
        yield from ((n, "name", 2) for n in method.named(node, kind) if n != name and not method.is_local(variables[n]))


def _names(method: Method, node: Node) -> Iterator[Change]:
    if node.type != "identifier" or not (kind := method.type_of(node)):
        return
    variables, others = method.variables(node), method.named(node, kind)
    is_stored = bool(node.parent and node.parent.type == "assignment_expression" and field(node.parent, "left") == node)
    for other in (other for other in others if other != text(node)):
        unlike = method.is_local(variables[other]) != method.is_local(variables[text(node)])
        yield other, "name", 2 + unlike + is_stored + len(others) / 10
    if is_stored and node.parent and text(field(node.parent, "right")) == text(node):
        yield f"this.{text(node)}", "name", 0.5


def _constants(method: Method, node: Node) -> Iterator[Change]:
    code = text(node)
    is_negated = node.parent and operator(node.parent) == "-" and len(children(node.parent)) == 1
    if code in ("true", "false"):
        yield "true" if code == "false" else "false", "constant", 1
    elif node.type in ("decimal_integer_literal", "unary_expression") and not is_negated:
        digits = code.rstrip("lL")
        if digits.lstrip("-").isdecimal():
            value, suffix = int(digits), code[len(digits) :]
            costs = dict.fromkeys((0, 1, -value, value + 2), 3.0) | {value + 1: 1.5, value - 1: 1.5}
            yield from ((f"{n}{suffix}", "constant", cost) for n, cost in costs.items() if n != value)
            numbers = [name for name in method.named(node, "int") if method.is_local(method.variables(node)[name])]
            yield from ((name, "name", 4 + len(numbers) / 10) for name in numbers)
    elif node.type in ("string_literal", "character_literal"):
        others = {text(each) for each in method.nodes if each.type == node.type}
        others |= {'""', '" "'} if node.type == "string_literal" else set()
        yield from ((other, "constant", 3.5) for other in sorted(others - {code}, key=lambda t: (len(t), t))[:6])
    elif code.endswith(("MAX_VALUE", "MIN_VALUE")) and node.type == "field_access":
        yield code[:-9] + ("MIN_VALUE" if "MAX_VALUE" in code else "MAX_VALUE"), "constant", 1


def _structure(method: Method, node: Node) -> Iterator[Change]:
    parts, symbol = children(node), operator(node)
    if node.type == "binary_expression" and symbol in ("&&", "||"):
        yield from ((text(each), "condition", 2.5) for each in parts)
        yield f"{text(parts[1])} {symbol} {text(parts[0])}", "order", 3
    elif node.type == "binary_expression" and symbol not in COMPARISONS:
        yield from _arithmetic(method, node, *parts)
    elif node.type == "unary_expression" and parts[0].type != "decimal_integer_literal":
        yield text(parts[0]), "operator", 1.5
    elif node.type == "ternary_expression":
        yield f"{text(parts[0])} ? {text(parts[2])} : {text(parts[1])}", "order", 2
    elif node.type == "array_access" and parts[0].type == "array_access":
        rows, row = children(parts[0])
        yield f"{text(rows)}[{text(parts[1])}][{text(row)}]", "order", 2.5
    elif node.type == "update_expression" and node.parent and node.parent.type not in ("expression_statement", *LOOPS):
        step = "+ 1" if "++" in text(node) else "- 1"
        yield f"{text(parts[0])} {step}", "operator", 1  # as in f(n--)


def _arithmetic(method: Method, node: Node, left: Node, right: Node) -> Iterator[Change]:
    symbol, kind, by_one = operator(node), method.type_of(node), text(right) == "1"
    if (symbol in "-/%" and not text(right).isdecimal()) or kind == "String":
        yield f"{as_operand(right)} {symbol} {as_operand(left)}", "order", 2
    if method.type_of(left) in (kind, *INTEGERS):
        yield text(left), "bound" if by_one else "expression", 1.2 if by_one else 3
    if method.type_of(right) in (kind, *INTEGERS):
        yield text(right), "expression", 4 if by_one else 3
    if right.type == "binary_expression":
        middle, last = children(right)
        yield f"({text(left)} {symbol} {text(middle)}) {operator(right)} {text(last)}", "expression", 2.5
    if left.type == "binary_expression" and symbol != operator(left):
        first, middle = children(left)
        yield f"{text(first)} {operator(left)} ({text(middle)} {symbol} {text(right)})", "expression", 3
    if kind == "int" and symbol == "*" and method.returns == "long":
        yield f"(long) {as_operand(left)} * {text(right)}", "widen", 2
    if kind in INTEGERS and symbol == "/" and any(text(each) == "double" for each in method.unit.nodes):
        yield f"(double) {as_operand(left)} / {text(right)}", "type", 2


def _calls(method: Method, node: Node) -> Iterator[Change]:
    if node.type not in ("method_invocation", "object_creation_expression") or not arguments(node):
        return
    listed, passed = field(node, "arguments"), arguments(node)
    start = text(node).removesuffix(text(listed))
    for one, other in combinations(range(len(passed)), 2) if name_of(node) not in ("min", "max") else ():
        if method.type_of(passed[one]) == method.type_of(passed[other]) and text(node).endswith(")"):
            swapped = list(map(text, passed))
            swapped[one], swapped[other] = swapped[other], swapped[one]
            yield f"{start}({', '.join(swapped)})", "order", 2
    if (kind := method.type_of(node)) and node.parent and node.parent.type != "expression_statement":
        yield from ((as_operand(each), "expression", 3.5) for each in passed if method.type_of(each) == kind)


def _conditions(method: Method, node: Node) -> Iterator[Change]:
    parts, symbol = children(node), operator(node)
    is_comparison = node.type == "binary_expression" and symbol in ("==", "!=")
    if is_comparison and all(each.type != "null_literal" for each in parts):
        kinds = {method.type_of(each) for each in parts}
        # Neither side is a primitive, so `==` compares identity.
        if not any(kind.islower() and "[" not in kind for kind in kinds):
            negation = "!" if symbol == "!=" else ""
            yield f"{negation}{as_operand(parts[0])}.equals({text(parts[1])})", "operator", 0.8 if any(kinds) else 2
    is_truth = node.type in ("identifier", "method_invocation", "array_access", "field_access")
    if is_truth and method.type_of(node) == "boolean" and not _is_target(node):
        yield f"!{text(node)}", "condition", 2


def _is_target(node: Node) -> bool:
    """Whether the node is assigned to, or is a whole statement. No other expression can stand in its place."""
    parent = node.parent
    if parent and parent.type == "assignment_expression":
        return field(parent, "left") == node
    return not parent or parent.type in ("update_expression", "expression_statement")


def _bounds(method: Method, node: Node) -> Iterator[Change]:
    parent = node.parent
    is_plain = node.type in ("identifier", "method_invocation", "field_access", "array_access", "binary_expression")
    if not parent or not is_plain or method.type_of(node) not in INTEGERS or _is_target(node):
        return
    if operator(node) in ("+", "-") and text(children(node)[1]).isdecimal():
        # Changing the number in the sum gives the same edit.
        return
    in_sum = parent.type in ("binary_expression", "unary_expression", "cast_expression")
    in_sum = in_sum and operator(parent) not in COMPARISONS
    cost = 1.5 if parent.type in ("array_access", "dimensions_expr") else 3.5 if in_sum else 2.2
    for step in ("+ 1", "- 1"):
        new = f"{text(node)} {step}"
        yield f"({new})" if in_sum and operator(parent) != "+" else new, "bound", cost
    if node.type == "identifier" and parent.type in ("argument_list", "return_statement"):
        yield f"-{text(node)}", "operator", 3.5
    if operator(node) == "-":
        yield f"Math.abs({text(node)})", "expression", 2 if operator(parent) in COMPARISONS else 3.5
    if parent.type == "return_statement" and method.inner_calls:  # a term or a factor is missing
        for name in (name for name in method.named(node, "int") if method.is_local(method.variables(node)[name])):
            yield f"{text(node)} + {name}", "expression", 3
            yield f"{text(node) if operator(node) == '*' else as_operand(node)} * {name}", "expression", 3
    if node.type == "identifier" and parent.type != "array_access":
        yield from ((f"{items}[{text(node)}]", "expression", 4) for items in method.named(node, "int[]"))


def _copies(method: Method, node: Node) -> Iterator[Change]:
    parent, kind = node.parent, method.type_of(node)
    is_kept = parent and parent.type in ("argument_list", "variable_declarator", "assignment_expression")
    if node.type != "identifier" or not is_kept or _is_target(node):
        return
    if kind.endswith("[]"):
        yield f"{text(node)}.clone()", "copy", 2
    elif copy := COPIES.get(kind.partition("<")[0]):
        source = method.unit.source
        is_imported = b"java.util.*" in source or f"java.util.{copy};".encode() in source
        yield f"new {'' if is_imported else 'java.util.'}{copy}<>({text(node)})", "copy", 2
