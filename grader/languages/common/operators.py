"""Rules for operators, their operands, and the tests of branches and loops."""

from collections.abc import Iterator

from grader import Edit
from grader.languages.common.dialect import NUMBERS, SEQUENCES
from grader.languages.common.file import AND, ATOM, COMPARISON, LEVEL_OF, OR, PREFIX, PRODUCT
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import LOOPS, PLACES, VALUES, Node

RULES = Rules()
OPERATORS = {
    "<": "<= > >= != ==", "<=": "< == >= >", ">": ">= < <= != ==", ">=": "> == <= <", "==": "!= <= >= < >",
    "!=": "== < > <= >=", "+": "- *", "-": "+ / %", "*": "+ / -", "/": "% * -", "%": "/", "&&": "||", "||": "&&",
    "&": "&& | ^", "|": "|| & ^", "^": "& |", "<<": ">>", ">>": "<<",
}  # fmt: skip
"""For each operator, those that the student may have meant, the likeliest first."""
FOR_ANY_TYPE = ("==", "!=", "&&", "||")
LOOSER, STRICTER = {"<": "<=", ">": ">="}, {"<=": "<", ">=": ">"}


def _meant(scope: Scope, symbol: str) -> Iterator[tuple[str, float]]:
    others = scope.dialect.operators.get(symbol) or OPERATORS.get(symbol, "")
    return ((other.replace("_", " "), min(1 + rank, 2.5 + rank / 2)) for rank, other in enumerate(others.split()))


def _explodes(scope: Scope, node: Node, symbol: str) -> bool:
    """Whether a loop would raise a variable to a power again and again. Such a run has to be killed."""
    assignment = node if node.kind == "assign" else node.inside("assign")
    if symbol not in ("**", "**=") or not assignment or not node.inside(*LOOPS):
        return False
    return scope.file.text(assignment.children[0]) in map(scope.file.text, node.walk())


def _is_numeric(scope: Scope, node: Node) -> bool:
    shapes = {"object" if child.kind == "null" else scope.shape(child) for child in node.children}
    return not scope.dialect.typed or shapes <= {*NUMBERS, "character", ""}


@RULES.on("arithmetic", "compare", "logic", mutants=2)
def other_operator(scope: Scope, node: Node) -> Changes:
    file, is_numeric = scope.file, _is_numeric(scope, node)
    places = file.operators(node)
    for start, end, symbol in places:
        for other, cost in _meant(scope, symbol):
            is_the_same = node.children[-1].kind == "null" and (symbol, other) in (("is", "=="), ("is not", "!="))
            if (is_numeric or other in FOR_ANY_TYPE) and not is_the_same and not _explodes(scope, node, other):
                kind: Edit.Kind = "bound" if other == (LOOSER | STRICTER).get(symbol) else "operator"
                yield file.edit([(start, end, other)], kind, cost)
    if node.kind == "logic" and len(places) > 1:
        for other, _cost in _meant(scope, node.name):
            yield file.edit([(start, end, other) for start, end, _symbol in places], "operator", 1)


@RULES.on("assign", mutants=1)
def other_assignment(scope: Scope, node: Node) -> Changes:
    file, (target, *_more, value) = scope.file, node.children
    if target.kind not in PLACES or not (places := file.operators(node)):
        return
    (start, end, symbol), is_numeric = places[0], _is_numeric(scope, node)
    others = {f"{other}=": cost for other, cost in _meant(scope, symbol[:-1]) if is_numeric}
    others = {other: cost for other, cost in others.items() if not _explodes(scope, node, other)}
    if symbol != "=":
        others["="] = 2.5
    elif value.kind == "unary" and value.name in "+-":  # as in `x =+ 1`
        yield file.edit([(start, value.children[0].start, f"{value.name}= ")], "operator", 1.1)
    elif is_numeric or scope.shape(target) == "text":
        others |= {"+=": 2.5} | ({"*=": 4} if is_numeric and node.inside(*LOOPS) else {})
    elif scope.shape(target) == "truth":
        others |= {"|=": 2.5, "&=": 3}
    yield from (file.edit([(start, end, other)], "operator", cost) for other, cost in others.items())
    if symbol == "+=" and scope.may_be(target, *SEQUENCES):
        yield f"{file.text(target)} = {file.text(value, PRODUCT)} + {file.text(target)}", "order", 3.5
    if symbol == "=" and value.kind in PLACES and scope.fits(scope.type_of(target), scope.type_of(value)):
        yield f"{file.text(value)} = {file.text(target)}", "order", 3.5
    if symbol == "=" and node.role == "test":
        yield file.edit([(start, end, "==")], "operator", 0.5)
    if symbol == "=" and node.inside(*LOOPS) and scope.may_be(target, *NUMBERS):
        for name in ("max", "min"):
            if function := scope.dialect.maths.get(name):
                yield f"{file.text(target)} = {function}({file.text(target)}, {file.text(value)})", "expression", 4.5


@RULES.on("step", mutants=1)
def other_step(scope: Scope, node: Node) -> Changes:
    code, other = scope.file.text(node), "--" if node.name == "++" else "++"
    yield code.replace(node.name, other), "operator", 1
    if node.is_read:  # as in f(n--)
        yield f"{scope.file.text(node['target'])} {node.name[0]} 1", "operator", 1.1


@RULES.on("logic", "unary", mutants=2.5)
def fewer_operands(scope: Scope, node: Node) -> Changes:
    parts = [scope.file.text(child, LEVEL_OF.get(node.name, 0) * (node.kind == "logic")) for child in node.children]
    if node.kind == "logic":
        for at in range(len(parts)):
            yield f" {node.name} ".join(parts[:at] + parts[at + 1 :]), "condition", 2.5
        yield f" {node.name} ".join([parts[-1], *parts[:-1]]), "order", 3
    elif node.name not in "*&":
        yield parts[0], "operator", 1.5


@RULES.on("arithmetic")
def regrouped(scope: Scope, node: Node) -> Changes:
    text, (left, right), symbol, kind = scope.file.text, node.children, node.name, scope.type_of(node)
    level, by_one = LEVEL_OF.get(symbol, ATOM), right.name == "1"
    if symbol != "*" and right.kind != "number" and (symbol != "+" or scope.may_be(node, *SEQUENCES)):
        yield f"{text(right, level)} {symbol} {text(left, level + 1)}", "order", 2
    if scope.fits(scope.type_of(left), kind):
        yield text(left), "bound" if by_one else "expression", 1.2 if by_one else 3
    if scope.fits(scope.type_of(right), kind):
        yield text(right), "expression", 4 if by_one else 3
    inner = right
    while inner.kind == "arithmetic" and inner.start == right.start:  # the brackets close inside the right operand
        inner = inner.children[0]
        yield f"({text(left)} {symbol} {text(inner)}){scope.file.source[inner.end : right.end]}", "expression", 2.5
    if left.kind == "arithmetic" and not symbol == left.name == "+":
        first, middle = left.children
        yield f"{text(first, ATOM)} {left.name} ({text(middle)} {symbol} {text(right)})", "expression", 3
    if symbol == "/" and scope.shape(node) == "integer" and scope.dialect.real:
        is_wanted = any(word in scope.file.source for word in ("double", "float"))
        yield f"{scope.dialect.real.format(text(left, PREFIX))} / {text(right, PREFIX)}", "type", 2 if is_wanted else 5


@RULES.on("choice", "index")
def exchanged(scope: Scope, node: Node) -> Changes:
    pair, cost = (node["body"], node["else"]) if node.kind == "choice" else None, 2.0
    if node.kind == "index" and node["owner"].kind == "index":
        pair, cost = (node["owner"]["index"], node["index"]), 2.5
    if pair:
        file, (one, other) = scope.file, pair
        yield file.edit(
            file.replacement(one, file.text(other)) + file.replacement(other, file.text(one)), "order", cost
        )


@RULES.on(*VALUES, "logic")
def negated(scope: Scope, node: Node) -> Changes:
    is_tested = node.role == "test" or node.parent.kind == "logic"
    if is_tested and node.kind == "arithmetic":
        yield f"{scope.file.text(node)} == 0", "condition", 1.2
    elif is_tested or (scope.shape(node) == "truth" and node.is_read and node.parent.kind != "unary"):
        yield scope.dialect.not_ + scope.file.text(node, PREFIX), "condition", 2 if is_tested else 3


@RULES.on("logic")
def repeated_subject(scope: Scope, node: Node) -> Changes:
    """Turns `x == 1 or 2` into `x == 1 or x == 2`, and `a and b > 0` into `a > 0 and b > 0`."""
    file, first, last = scope.file, node.children[0], node.children[-1]
    bare = [part for part in node.children if not part.children and scope.shape(part) != "truth"]
    if last.kind == "compare" and bare:
        predicate = file.source[last.children[0].end : last.end]
        yield file.edit([(part.end, part.end, predicate) for part in bare], "condition", 1.5)
    if first.kind == "compare" and bare:
        subject = file.text(first.children[0], COMPARISON + 1)
        if first.name[0] == ">":
            for symbol in ("<=", "<"):
                yield file.edit([(part.start, part.start, f"{subject} {symbol} ") for part in bare], "condition", 1.5)
        gaps = {part.start: " " * file.source[part.start - 1].isalpha() for part in bare}  # as after `or` in `or[]`
        splices = [(at, at, f"{gap}{subject} {first.name} ") for at, gap in gaps.items()]
        yield scope.file.edit(splices, "condition", 1)
        if word := {"!=": scope.dialect.and_, "==": scope.dialect.or_}.get(first.name):
            joins = [(start, end, word) for start, end, _symbol in scope.file.operators(node)]
            yield scope.file.edit(splices + joins, "condition", 1.1)


@RULES.on("logic")
def repeated_part(scope: Scope, node: Node) -> Changes:
    """A part of a test was copied, and the copy was never turned round."""
    mirror, codes = (
        {"<": ">", ">": "<", "<=": ">=", ">=": "<="},
        [scope.file.text(part).split() for part in node.children],
    )
    for index, part in enumerate(node.children):
        places = [place for compare in part.find("compare") for place in scope.file.operators(compare)]
        if codes[index] in codes[:index] and (
            splices := [(a, b, mirror[old]) for a, b, old in places if old in mirror]
        ):
            yield scope.file.edit(splices, "operator", 0.9)


@RULES.on("compare")
def other_comparison(scope: Scope, node: Node) -> Changes:
    text, (left, *_more, right) = scope.file.text, node.children
    if node.name == "==" and right.name == "0" and _is_numeric(scope, node):
        yield f"{text(left, COMPARISON + 1)} <= 1", "bound", 2.5


@RULES.on("if", "while")
def guarded_access(scope: Scope, node: Node) -> Changes:
    """The test looks at an item, or a field, that may not be there."""
    file, dialect, test = scope.file, scope.dialect, node["test"]
    guards: dict[str, float] = {}
    for access in test.find("index", "member"):
        owner, index = access["owner"], access.get("index")
        if not index:
            if dialect.typed and scope.shape(owner) == "object" and dialect.null in file.source:
                guards |= {
                    f"{file.text(owner)} {check}": 3.5
                    for check in (f"!= {dialect.null} {dialect.and_}", f"== {dialect.null} {dialect.or_}")
                }
        elif (size := scope.size_of(owner)) and index.kind == "number":
            guards |= {f"{size} > 0 {dialect.and_}": 3, f"{size} == 0 {dialect.or_}": 3}
        elif size and index.kind != "slice":
            checks = (f"< {size} {dialect.and_}", f">= {size} {dialect.or_}", f">= 0 {dialect.and_}")
            guards |= {f"{file.text(index)} {check}": 3.5 for check in checks}
    for guard, cost in guards.items():
        code = file.text(test, AND if guard.endswith(dialect.and_) else OR)
        yield file.edit(file.replacement(test, f"{guard} {code}"), "condition", cost)
