"""Rules that rewrite, drop or move a statement."""

from grader import _
from grader.languages.common.dialect import NUMBERS, SEQUENCES, shape_of
from grader.languages.common.file import PREFIX, PRODUCT
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import JUMPS, LOOPS, PLACES, Node, can_finish

RULES = Rules()


@RULES.on("if", *LOOPS, *JUMPS, "expression", mutants=5)
def dropped(scope: Scope, node: Node) -> Changes:
    is_needed = scope.dialect.typed and node.parent is scope.body and not can_finish([node]) and shape_of(scope.result)
    if node.is_listed:
        is_a_call = node.kind == "expression" and node["value"].kind == "call"
        # An error that is raised when it should not be has a wrong condition, and dropping it would only hide that.
        cost = 5 if node.kind == "raise" else 1.8 if is_a_call and not scope.dialect.typed else 2.5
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
        # A text's method changes nothing, so its result was surely meant for that text.
        texts = [part.name for call in value.all("function") for part in call.children if scope.shape(part) == "text"]
        for name in scope.fitting(node, kind):
            if name in texts:
                cost = 0.5
            elif name not in used:
                cost = 3.5
            else:
                cost = 1.5 if value.kind == "arithmetic" else 2
            yield say(f"{name} = {code}"), "return", cost
            if scope.may_be(value, *NUMBERS, *SEQUENCES):
                yield say(f"{name} += {code}"), "return", 4 if name in used else 2.5


def _merged_with_return(scope: Scope, node: Node) -> Changes:
    """Merges a call whose answer is not used into the `return` after it."""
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
        if scope.shape(value) != "truth":
            for name in scope.fitting(node, scope.type_of(value)):
                yield dialect.statement(f"{name} += {file.text(value)}"), "expression", 4
                yield dialect.statement(f"{name} = {file.text(value)}"), "expression", 4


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
    if node.inside(*LOOPS):
        for word in ("break", "continue"):
            yield scope.dialect.statement(word), "operator", 2 if node.kind in ("break", "continue") else 3.5
