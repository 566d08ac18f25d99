"""Rules for how branches and loops fit together: their keywords, their order, and the values that fall between them."""

from collections.abc import Sequence

from grader.languages.common.file import File, Splice
from grader.languages.common.operators import LOOSER, STRICTER
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import LOOPS, Node, can_finish

RULES = Rules()
LONGEST_SERIES = 6


def _next_branch(node: Node) -> Node | None:
    """The `else if` of an `if`, or else the `if` that comes next and could be one."""
    if node.get("else"):
        return node.else_if
    head = next((holder for holder in node.around() if holder.kind == "if" and holder.is_listed), node)
    return next((other for other in head.parent.children[head.position + 1 :][:1] if other.kind == "if"), None)


def _series(node: Node) -> list[Node]:
    series = [node]
    while node.kind == "if" and len(series) < LONGEST_SERIES and (later := _next_branch(series[-1])):
        series.append(later)
    return series


def _follows_a_branch(node: Node) -> bool:
    earlier = node.parent.children[: node.position][-1:]
    return node.name == "else if" or any(node in _series(other) for other in earlier)


def _reworded(file: File, node: Node, word: str) -> Splice:
    return node.start, file.source.index(node.kind, node.start) + len(node.kind), word


def _chained(file: File, branches: Sequence[Node]) -> list[Splice]:
    return [_reworded(file, node, file.dialect.else_if) for node in branches if node.is_listed]


def _made_else(file: File, node: Node) -> Splice:
    if file.dialect.braces:
        return node.start, file.source.rindex(")", 0, node["body"].start) + 1, "else"
    return node.start, file.source.index(":", node["test"].end), "else"


def _bounds(file: File, tests: Sequence[Node], changes: dict[str, str]) -> list[Splice]:
    places = (place for test in tests for compare in test.find("compare") for place in file.operators(compare))
    return [(start, end, changes[old]) for start, end, old in places if old in changes]


@RULES.on("if", "while", "for", "return")
def all_bounds(scope: Scope, node: Node) -> Changes:
    """Equal values were forgotten, or let in, by every comparison of a test, or by those of the next tests too."""
    tests = [test for branch in _series(node) if (test := branch.get("test") or branch.get("value"))]
    groups = [(tests[:count], 0.7 + count / 5) for count in range(1, len(tests) + 1)]
    groups += [([part], 1.5) for test in tests[:1] for part in test.find("logic")[1:]]
    for group, cost in groups:
        extra = 0.6 * (len(group) > 1 and _follows_a_branch(node))
        for changes in (LOOSER, STRICTER):
            for some in (changes, *({old: new} for old, new in changes.items())):
                if len(splices := _bounds(scope.file, group, some)) > 1:
                    yield scope.file.edit(splices, "bound", cost + extra + 0.5 * (some is not changes))


@RULES.on("if")
def one_branch_only(scope: Scope, node: Node) -> Changes:
    """Exactly one of several branches should run, also where values are equal."""
    file, series = scope.file, _series(node)
    if len(series) < 2 or _follows_a_branch(node):
        return
    tests, (*middle, last) = [branch["test"] for branch in series], series[1:]
    endings = [(_chained(file, [last]), len(tests), 1.5)]
    endings += [] if last.get("else") else [([_made_else(file, last)], len(tests) - 1, 1.7)]
    for ending, kept, cost in endings:
        if joints := _chained(file, middle) + ending:
            for count in range(kept + 1):
                yield file.edit(
                    joints + _bounds(file, tests[:count], LOOSER), "bound" if count else "operator", cost + count / 10
                )


@RULES.on("if")
def other_branch(scope: Scope, node: Node) -> Changes:
    file, body, follows = scope.file, node["body"], _follows_a_branch(node)
    if follows:
        word, cost = (file.dialect.else_if, 1.5 if node.get("else") else 2.5) if node.is_listed else ("if", 3)
        yield file.edit([_reworded(file, node, word)], "operator", cost)
    if follows and not node.get("else"):
        yield file.edit([_made_else(file, node)], "condition", 3)
    if node.is_listed and body.children and not node.get("else"):
        yield "\n".join(map(file.code, body.children)), "condition", 3.5
        if can_finish(body.children):
            yield file.edit([_reworded(file, node, "while")], "operator", 3)


@RULES.on("if")
def other_else(scope: Scope, node: Node) -> Changes:
    """An `else` undoes what an earlier round found, or the statement after the `if` belongs in one."""
    file, body, otherwise, braces = scope.file, node["body"], node.get("else"), scope.dialect.braces
    if otherwise and not node.else_if and node.inside(*LOOPS):
        splice = (body.end, otherwise.end, "") if braces else (file.rows(body)[1], file.rows(otherwise)[1], "")
        yield file.edit([splice], "drop", 2.2, line=file.line(otherwise))
    head = next((holder for holder in node.around() if holder.kind == "if" and holder.is_listed), node)
    if not otherwise and can_finish(body.children):
        for after in head.parent.children[head.position + 1 :][:1]:
            if after.kind == "expression" and file.stands_alone(after):
                code = f"else{':' * (not braces)}\n    {file.code(after)}"
                yield file.edit(file.replacement(after, code), "condition", 2.5)


@RULES.on("while")
def other_loop(scope: Scope, node: Node) -> Changes:
    file, body, test = scope.file, node["body"], node["test"]
    if node.name == "do":
        return
    yield file.edit([_reworded(file, node, "if")], "operator", 3.5)
    if body.name == "{":  # the first round is always needed
        head = file.source[node.start : body.start].strip()
        splices = [(node.start, body.start, "do "), (body.end, body.end, f" {head};")]
        yield file.edit(splices, "operator", 1.4, line=file.line(node))
    if test.name == ">" and test.children[1].name == "0":  # negative numbers were forgotten
        yield file.edit([(*file.operators(test)[0][:2], "!=")], "operator", 1.8)


@RULES.on("if")
def other_order(scope: Scope, node: Node) -> Changes:
    """Moves up a branch that is never reached, because the first test covers its case too."""
    file, chain = scope.file, [node]
    while node.is_listed and len(chain) < LONGEST_SERIES and (later := chain[-1].else_if):
        chain.append(later)
        spans = [(file.source.index("if", branch.start), branch["body"].end) for branch in chain]
        texts = [file.source[start:end] for start, end in spans]
        splices = [(*span, text) for span, text in zip(spans, [texts[-1], *texts[:-1]], strict=True)]
        yield file.edit(splices, "move", 2.5, line=file.line(later))


@RULES.on("if", *LOOPS)
def stray_semicolon(scope: Scope, node: Node) -> Changes:
    if scope.file.text(body := node["body"]) == ";":  # as in `if (done);`
        yield scope.file.edit([(body.start, body.end, "")], "operator", 0.5)
