"""Rules that add a statement which a function may lack."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.languages.common.dialect import NUMBERS, SEQUENCES, shape_of
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import OWN_OBJECT, Scope
from grader.languages.common.tree import JUMPS, LOOPS, PLACES, Node, can_finish

RULES = Rules()


@RULES.on("function")
def base_case(scope: Scope, node: Node) -> Changes:
    """A base case, or an answer for empty input. No other value is tested, so a fix cannot hard-code a case."""
    dialect, body, extra = scope.dialect, scope.body, 0 if scope.recursion.calls else 2
    if not body.children or scope.name == "main" or (dialect.typed and not scope.result):
        return
    first, tests = body.children[0], dict[str, float]()
    for name in scope.parameters:
        if name in OWN_OBJECT:
            continue
        shape = shape_of(scope.values(first).get(name, ""))
        if shape in SEQUENCES and (size := scope.size(name, first)):
            tests |= {dialect.is_empty.format(name=name, size=size): 1, f"{size} == 1": 3.5}
        elif shape in (*NUMBERS, ""):
            jumps = any(f"{name} - 2" in scope.file.text(call) for call in scope.recursion.calls)
            tests |= {
                f"{name} == 0": 1 + extra,
                f"{name} == 1": 0.5 if jumps else 2 + extra,
                f"{name} < 0": 2.5 + extra,
            }
        elif shape == "object":
            tests[f"{name} == {dialect.null}"] = 1
    answers = scope.answers(Node("pass", first.start - 1, first.start))
    for test, cost in tests.items():
        for answer, more in answers.items():
            for edit in scope.file.insert(body, 0, dialect.when(test, f"return {answer}"), "guard", cost + more):
                yield replace(edit, part="base-case" if scope.recursion.calls else "")


@RULES.on("arithmetic")
def missing_zero_case(scope: Scope, node: Node) -> Changes:
    """A count that may be 0 is divided by."""
    file, divisor, statement = scope.file, node.children[-1], node.statement
    is_once = scope.name and statement.is_listed and not node.inside(*LOOPS)
    if is_once and node.name in ("/", "//") and divisor.kind in ("name", "member", "call"):
        for answer in scope.answers(statement):
            if answer not in ("0", "-1", scope.dialect.null):
                continue
            code = scope.dialect.when(f"{file.text(divisor)} == 0", f"return {answer}")
            yield from file.insert(statement.parent, statement.position, code, "guard", 1.5)


@RULES.on("block")
def missing_jump(scope: Scope, block: Node) -> Changes:
    file, say, end, is_branch = scope.file, scope.dialect.statement, len(block.children), block.parent.kind == "if"
    if not block.children or not can_finish(block.children) or block.children[0].name == "else if":
        return
    if scope.name and (is_branch or not scope.dialect.typed or (block is scope.body and shape_of(scope.result))):
        for answer, cost in scope.answers(Node("pass", block.end - 1, block.end)).items():
            yield from file.insert(
                block, end, say(f"return {answer}"), "return", cost + 2.5 * (block is not scope.body)
            )
    if is_branch and block.inside(*LOOPS):
        yield from file.insert(block, end, say("break"), "insert", 2.5)
        yield from file.insert(block, end, say("continue"), "insert", 4)
    if block.name == "case":
        yield from file.insert(block, end, say("break"), "insert", 1.5)


@RULES.on("if")
def missing_record(scope: Scope, node: Node) -> Changes:
    """A test in a loop depends on a value that is never updated, such as the best so far or the items seen."""
    file, body = scope.file, node["body"]
    if not (node.inside(*LOOPS) or scope.recursion.calls):
        return
    block, index = (body, 0) if can_finish(body.children) else (node.parent, node.position + 1)
    for test in node["test"].find("compare"):
        left, right = test.children[:2]
        if test.name.endswith("in"):
            codes = [f"{file.text(right)}.{method}({file.text(left)})" for method in scope.dialect.undo]
        else:
            pairs = ((left, right), (right, left))
            codes = [f"{file.text(one)} = {file.text(other)}" for one, other in pairs if one.kind in ("name", "member")]
            if left.kind == "index" and scope.recursion.calls:  # a cell is never marked as visited
                codes += [f"{file.text(left)} = {mark}" for mark in ("0", "1", "2") if right.kind == "number"]
        for code in codes:
            yield from file.insert(block, index, scope.dialect.statement(code), "insert", 3)


@RULES.on("while")
def missing_step(scope: Scope, loop: Node) -> Changes:
    """The loop makes no progress, in some of its rounds or in all."""
    file, values = scope.file, scope.values(loop)
    tested = {file.text(node) for node in loop["test"].find(*PLACES) if node.role != "owner" or node.parent.is_read}
    for block in loop.find("block"):
        if not block.children:
            continue
        end = len(block.children) - (block.children[-1].kind in JUMPS)
        for name in values:
            if name not in tested:
                continue
            stores = [node for node in loop.find(*PLACES) if node.is_stored and file.text(node) == name]
            # A second step in the same block would only cancel the student's own.
            if not any(store.statement.parent is block for store in stores):
                for code, cost in _steps(scope, loop, name, is_changed=bool(stores)):
                    cost += 0.5 * (block is not loop["body"])
                    yield from file.insert(block, end, scope.dialect.statement(code), "insert", cost)


def _steps(scope: Scope, loop: Node, name: str, *, is_changed: bool) -> Iterator[tuple[str, float]]:
    file = scope.file
    if name in scope.shaped(loop, "integer"):
        yield from ((step.format(name), 3.2 if is_changed else 2) for step in scope.dialect.steps)
    if is_changed:
        return
    for node in loop.parent.children[: loop.position]:  # the first value was read before the loop
        for store in node.find("assign", "variable"):
            if (store.get("target") or store).name == name and (value := store.get("value")) and value.kind == "call":
                yield f"{name} = {file.text(value)}", 1.5
    for node in loop.find("arithmetic"):
        if node.name == "%" and file.text(node.children[0]) == name:
            yield f"{name} {scope.dialect.divide}= {file.text(node.children[1])}", 1.6
    links = {
        file.text(node)[node["owner"].end - node.start :]
        for node in file.nodes
        if node.kind == "member" and node.name in ("next", "rest")
    }
    yield from ((f"{name} = {name}{link}", 1.5) for link in sorted(links))


@RULES.on(*LOOPS)
def missing_reset(scope: Scope, loop: Node) -> Changes:
    """A value that the loop builds up, such as the length of a run, should start afresh in one of its branches."""
    file = scope.file
    changed = {file.text(node) for node in loop.find(*PLACES) if node.is_stored}
    for statement in loop.parent.children[: loop.position]:
        for store in statement.find("assign", "variable") if not statement.blocks else ():
            name, value = file.text(store["target"]) if store.kind == "assign" else store.name, store.get("value")
            if name in changed and value and not value.children and value.kind != "name":
                code = scope.dialect.statement(f"{name} = {file.text(value)}")
                for branch in (node for node in loop["body"].children if node.kind == "if"):
                    for block in (block for block in branch.blocks if not branch.else_if or block.role == "body"):
                        yield from file.insert(block, len(block.children), code, "insert", 4)


@RULES.on("block")
def missing_undo(scope: Scope, block: Node) -> Changes:
    """A change that is made before a recursive call is not taken back after it."""
    calls = [node for node in block.children if scope.recursion.calls_in(node) and can_finish([node])]
    for node in block.children[: calls[-1].position] if calls else ():
        for code in _opposites(scope, node["value"]) if node.kind == "expression" else ():
            for index in sorted({calls[0].position + 1, calls[-1].position + 1}):
                edits = scope.file.insert(block, index, scope.dialect.statement(code), "insert", 1.5)
                yield from (replace(edit, part="undo") for edit in edits)


def _opposites(scope: Scope, change: Node) -> list[str]:
    text, dialect = scope.file.text, scope.dialect
    match change:
        case Node("call", [Node("member", [owner]), item], name) if name in dialect.undo:
            return [form.format(owner=text(owner), item=text(item)) for form in dialect.undo[name]]
        case Node("call") | Node("assign", [Node("tuple"), _]) if not scope.recursion.calls_in(change):
            return [text(change)] if change.name not in dialect.prints else []  # a swap undoes itself
        case Node("step", [target], symbol):
            return [dialect.steps[symbol == "++"].format(text(target))]
        case Node("assign", [target, value], "+=" | "-=" as symbol):
            return [f"{text(target)} {'-=' if symbol == '+=' else '+='} {text(value)}"]
        case Node("assign", [Node("index"), *_, value], "="):
            mark = list(change.walk())[-1] if value.kind == "assign" else value  # as in a[i] = b[j] = true
            blanks = (
                (dialect.false, dialect.true)
                if mark.kind == "truth"
                else ("0", "-1" if dialect.typed else dialect.null)
            )
            return [scope.file.source[change.start : mark.start] + blank for blank in blanks]
    return []
