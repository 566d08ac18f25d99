"""Rules that rewrite, drop or move a statement."""

from msgspec.structs import replace

from grader import Edit, _
from grader.languages.common.dialect import NUMBERS, SEQUENCES, shape_of
from grader.languages.common.file import PREFIX, PRODUCT
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import JUMPS, LOOPS, PLACES, STATEMENTS, Node, can_finish

RULES = Rules()
LONGEST_MOVE, FARTHEST_MOVE = 4, 6
MOVABLE = ("if", *LOOPS, *JUMPS, "expression", "declaration")


def _is_listed(node: Node) -> bool:
    """Whether it is a statement of its own in a block."""
    return node.parent.kind == "block" and node.name != "else if"


@RULES.on("if", *LOOPS, *JUMPS, "expression", mutants=5)
def dropped(scope: Scope, node: Node) -> Changes:
    is_needed = scope.dialect.typed and node.parent is scope.body and not can_finish([node]) and shape_of(scope.result)
    if _is_listed(node):
        # An error that is raised when it should not be has a wrong condition, and dropping it would only hide that.
        cost = 5 if node.kind == "raise" else 1.8 if node.kind == "expression" and node["value"].kind == "call" else 2.5
        yield scope.file.edit(scope.file.removal(node), "drop", 10 if is_needed else cost)


@RULES.on("expression")
def unused_result(scope: Scope, node: Node) -> Changes:
    file, dialect, value = scope.file, scope.dialect, node["value"]
    code, kind, say = file.text(value), scope.type_of(value), dialect.statement
    if value.name == "==":
        yield file.edit([(*file.operators(value)[0][:2], "=")], "operator", 0.5)
    elif value.name in dialect.prints:
        for printed in value.all("argument")[-1:] if scope.name and not dialect.typed else ():
            yield say(f"return {file.text(printed)}"), "return", 1.2
    elif (
        value.kind not in ("assign", "step", "yield")
        and value.name not in dialect.undo
        and (shape_of(kind) or not dialect.typed)
    ):
        if scope.name and scope.fits(kind, scope.result):
            yield say(f"return {code}"), "return", 1
            yield from _merged_with_return(scope, node)
        if value.name in file.definitions and scope.may_be(value, "truth") and scope.fits(kind, scope.result):
            yield dialect.when(code, f"return {dialect.true}"), "return", 1.5 if dialect.typed else 2.5
        used = {file.text(part) for part in value.find(*PLACES)}
        for field in (file.text(part) for part in value.all("argument") if part.kind == "member"):
            yield say(f"{field} = {code}"), "return", 1.5
        for name in scope.fitting(node, kind):
            yield say(f"{name} = {code}"), "return", (1.5 if value.kind == "arithmetic" else 2) if name in used else 3.5
            if scope.may_be(value, *NUMBERS, *SEQUENCES):
                yield say(f"{name} += {code}"), "return", 4 if name in used else 2.5


def _merged_with_return(scope: Scope, node: Node) -> Changes:
    """A call's answer is not used, and the `return` after it gives something else."""
    file, code = scope.file, scope.file.text(node["value"], PRODUCT)
    match node.parent.children[node.position + 1 :]:
        case [Node("return", [old]) as after, *_]:
            signs = "+*" if scope.may_be(old, *NUMBERS) else "+" * scope.may_be(old, *SEQUENCES)
            for answer, cost in [(code, 1), *((f"{file.text(old, PRODUCT)} {sign} {code}", 2) for sign in signs)]:
                yield file.edit([(node.start, after.end, scope.dialect.statement(f"return {answer}"))], "return", cost)


@RULES.on("return")
def other_answer(scope: Scope, node: Node) -> Changes:
    file, dialect, value = scope.file, scope.dialect, node.get("value")
    for answer, cost in scope.answers(node).items():
        yield dialect.statement(f"return {answer}"), "expression", cost + 2
    if value and node.inside(*LOOPS):  # it returns too soon
        if scope.may_be(value, "truth") and value.kind != "truth":
            yield dialect.when(file.text(value), f"return {dialect.true}"), "expression", 1.5
            yield dialect.when(dialect.not_ + file.text(value, PREFIX), f"return {dialect.false}"), "expression", 2.5
        for name in scope.fitting(node, scope.type_of(value)) if scope.shape(value) != "truth" else ():
            yield dialect.statement(f"{name} += {file.text(value)}"), "expression", 4


@RULES.on("return", "expression")
def error_not_raised(scope: Scope, node: Node) -> Changes:
    value = node.get("value")
    if (
        value
        and value.kind in ("call", "name")
        and value.name.endswith(("Error", "Exception"))
        and scope.dialect.raise_
    ):
        why = _("This line makes a `{type}`, but does not raise it, so it is only a value.")
        if scope.dialect.raise_ == "throw":
            why = _("This line makes a new `{type}`, but does not throw it, so the method goes on.")
        splice = node.start, value.start, f"{scope.dialect.raise_} "
        yield scope.file.edit([splice], "raise", 0.5, why=why.format(type=value.name))


@RULES.on("assign")
def backward_assignment(scope: Scope, node: Node) -> Changes:
    match node:
        case Node(_, [Node("name", _, name), Node("member" | "name") as value], "=") if name in scope.parameters:
            owner, variable = value.get("owner"), scope.variables(node).get(value.name)
            if owner.name in ("self", "this") if owner else scope.dialect.typed and variable and not variable.is_local:
                why = _(
                    "This assignment goes from right to left: the parameter changes, and the field `{name}` does not."
                )
                splices = scope.file.replacement(node, f"{scope.file.text(value)} = {name}")
                yield scope.file.edit(splices, "field", 0.4, why=why.format(name=value.name))


@RULES.on(*JUMPS)
def other_jump(scope: Scope, node: Node) -> Changes:
    for word in ("break", "continue") if node.inside(*LOOPS) else ():
        yield scope.dialect.statement(word), "operator", 2 if node.kind in ("break", "continue") else 3.5


@RULES.on("if", "while")
def other_keyword(scope: Scope, node: Node) -> Changes:
    file, else_if, test, body = scope.file, scope.dialect.else_if, node["test"], node["body"]

    def reworded(nodes: list[Node], new: str, cost: float) -> Edit:
        splices = [(each.start, file.source.index(node.kind, each.start) + len(node.kind), new) for each in nodes]
        return file.edit(splices, "operator", cost)

    if node.kind == "while" and node.name != "do":
        yield reworded([node], "if", 3.5)
        if body.name == "{":
            head = file.source[node.start : body.start].strip()
            yield file.edit([(node.start, body.start, "do "), (body.end, body.end, f" {head};")], "operator", 2.5)
    if node.kind == "while":
        return
    run = _run_of_ifs(node)
    follows = node.position > 0 and _is_open(node.parent.children[node.position - 1])
    if node.name == "else if":
        yield reworded([node], "if", 3)
    elif follows:
        yield reworded([node], else_if, 1.5 if node.get("else") else 2.5)
    if len(run) > 2 and not follows:
        yield reworded(run[1:], else_if, 2)
    if not node.get("else"):
        if node.name == "else if" or follows:
            end = body.start if scope.dialect.braces else file.source.index(":", test.end)
            yield file.edit(
                [(node.start, end, "else " if scope.dialect.braces else "else")], "condition", 3 + follows / 2
            )
        if _is_listed(node) and body.children:
            yield "\n".join(map(file.code, body.children)), "condition", 3.5
            if can_finish(body.children):
                yield reworded([node], "while", 3)


def _is_open(node: Node) -> bool:
    """Whether it is an `if` that another branch can follow."""
    return node.kind == "if" and (_is_open(node.else_if) if node.else_if else not node.get("else"))


def _run_of_ifs(node: Node) -> list[Node]:
    run = [node]
    for other in node.parent.children[node.position + 1 :]:
        if other.kind != "if" or not _is_open(run[-1]):
            break
        run.append(other)
    return run


@RULES.on("if")
def other_branch_order(scope: Scope, node: Node) -> Changes:
    """A later branch is never reached, because the first test covers its case too."""
    file, chain = scope.file, [node]
    while node.name != "else if" and (later := chain[-1].else_if):
        chain.append(later)
        spans = [(file.source.index("if", branch.start), branch["body"].end) for branch in chain]
        texts = [file.source[start:end] for start, end in spans]
        splices = [(*span, text) for span, text in zip(spans, [texts[-1], *texts[:-1]], strict=True)]
        yield file.edit(splices, "move", 2.5, line=file.line(later))


@RULES.on("if", *LOOPS)
def stray_semicolon(scope: Scope, node: Node) -> Changes:
    if scope.file.text(body := node["body"]) == ";":  # as in `if (done);`
        yield scope.file.edit([(body.start, body.end, "")], "operator", 0.5)


@RULES.on(*MOVABLE)
def moved(scope: Scope, node: Node) -> Changes:
    file, block = scope.file, node.parent.children
    if not _is_listed(node) or file.text(node).count("\n") >= LONGEST_MOVE:
        return
    index, is_jump = node.position, node.kind in JUMPS
    declared = {variable.name for variable in node.children if variable.kind == "variable"}
    places: list[tuple[Node, bool, float]] = []
    for distance, other in enumerate(block[:index][::-1][:FARTHEST_MOVE] if not is_jump else ()):
        if other.kind == "declaration" and {variable.name for variable in other.children} & set(node.names()):
            break
        places.append((other, False, 3 + distance / 2))
    for distance, other in enumerate(block[index + 1 :][:FARTHEST_MOVE] if not is_jump else ()):
        if not can_finish([other]) or declared.intersection(other.names()):
            break
        places.append((other, True, 3.2 + distance / 2))
    holders = [other for other in node.parent.around() if other.kind in STATEMENTS and _is_listed(other)][:3]
    for depth, other in enumerate(holders if len(block) > 1 else ()):
        if not declared:
            places.append((other, True, (1.5 if _ends(other, node) else 4) + depth))
        if not is_jump:
            places.append((other, False, (2.5 if index == 0 else 4) + depth))
    inner = block[index - 1] if index and not declared else None
    while inner and inner.kind in STATEMENTS and inner.blocks and inner.blocks[-1].children:
        if can_finish([inner := inner.blocks[-1].children[-1]]):
            places.append((inner, True, 2.5))
    for loop in block[index + 1 :] if declared or (node.kind == "expression" and node["value"].name == "=") else ():
        places += [(first, False, 3.5) for first in loop["body"].children[:1]] if loop.kind in LOOPS else []
    for other, after, cost in places:
        yield from _move(scope, [node], other, cost, after=after)
    if node.parent.role == "else" and len(block) == 1:
        yield from _out_of_else(scope, node, holders)


def _ends(holder: Node, node: Node) -> bool:
    """Whether the node is the holder's last statement, at any depth."""
    return all(each is each.parent.children[-1] for each in node.around() if holder.holds(each) and each is not holder)


def _move(scope: Scope, nodes: list[Node], neighbour: Node, cost: float, *, after: bool) -> Changes:
    file = scope.file
    if not (scope.dialect.braces or all(map(file.stands_alone, nodes))):
        return
    if any(node.find("break", "continue") for node in nodes) and not neighbour.inside(*LOOPS):
        return
    if splices := file.insertion(neighbour, "\n".join(map(file.code, nodes)), after=after):
        passed = file.source[min(splices[-1][1], nodes[-1].end) : max(splices[0][0], nodes[0].start)]
        for node in nodes:
            passed = passed.replace(file.text(node), "")
            splices += file.removal(node)
        first, *others = map(file.line, nodes)
        edit = file.edit(splices, "move" if passed.strip(" \t\n}") else "indent", cost, line=first)
        yield replace(edit, other_lines=tuple(others))


def _out_of_else(scope: Scope, node: Node, holders: list[Node]) -> Changes:
    """The statement was meant for every round of a loop, or for after the last one."""
    file, branch = scope.file, node.parent.parent
    start = branch["body"].end if scope.dialect.braces else file.rows(branch["body"])[1]
    end = node.parent.end if scope.dialect.braces else file.rows(node)[1]
    for holder in (holder for holder in holders if _ends(holder, node) and branch.kind == "if"):
        if splices := file.insertion(holder, file.code(node), after=True):
            yield file.edit([(start, end, ""), *splices], "indent", 2, line=file.line(node))


@RULES.on("if", *LOOPS)
def shifted(scope: Scope, node: Node) -> Changes:
    """Two or three neighbouring statements belong just after this one's block, or just inside it."""
    inside, following = node.blocks[-1].children, node.parent.children[node.position + 1 :]
    for count in (2, 3) if _is_listed(node) else ():
        if count < len(inside):
            yield from _move(scope, inside[-count:], node, 1 + count / 2, after=True)
        if inside and count <= len(following):
            yield from _move(scope, following[:count], inside[-1], 1 + count / 2, after=True)
