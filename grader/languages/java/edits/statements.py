"""Changes to whole statements: rewritten, dropped, moved or added."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from grader import Edit
from grader.languages.java.edits.method import (
    INTEGERS,
    JUMPS,
    NUMBERS,
    Method,
    arguments,
    as_operand,
    ends_in_a_jump,
    operator,
)
from grader.languages.java.loading import names_in
from grader.languages.java.syntax import LOOPS, children, declared_type, field, is_statement, name_of, text, walk

LONGEST_MOVE = 4
UNDO = {
    "add": ("{owner}.remove({owner}.size() - 1);", "{owner}.remove({item});"),
    "push": ("{owner}.pop();",),
    "addLast": ("{owner}.removeLast();",),
    "append": ("{owner}.deleteCharAt({owner}.length() - 1);",),
}


def statement_edits(method: Method, node: Node) -> Iterator[Edit]:
    yield from _drops(method, node)
    yield from _results(method, node)
    yield from _keywords(method, node)
    if node.parent and node.parent.type == "block" and text(node).count("\n") < LONGEST_MOVE:
        yield from _moves(method, node, children(node.parent))


def _drops(method: Method, node: Node) -> Iterator[Edit]:
    in_block = bool(node.parent and node.parent.type == "block")
    is_needed = node.type == "local_variable_declaration" or (ends_in_a_jump(node) and node.parent == method.body)
    if not is_needed:
        start = node.start_byte - (len(method.gap(node).encode()) if "\n" in method.gap(node) and in_block else 0)
        # The edit covers whole lines and not the line break before them, so that it names only the dropped lines.
        if start < node.start_byte and method.unit.source[node.end_byte : node.end_byte + 1] == b"\n":
            yield method.splice(start + 1, node.end_byte + 1, "", node, "drop", 2.5)
        else:
            yield method.replace(node, "" if in_block else "{ }", "drop", 2.5)


def _results(method: Method, node: Node) -> Iterator[Edit]:
    """Edits for an answer that is thrown away, returned too soon, or the wrong one."""
    value = next(iter(children(node)), node)
    kind, code = method.type_of(value), text(value)
    if node.type == "expression_statement" and value.type == "method_invocation" and kind not in ("", "void"):
        if kind == method.returns:
            yield method.replace(node, f"return {code};", "return", 1)
            yield from _returned_instead(method, node, code)
        if kind == method.returns == "boolean":
            yield method.replace(node, f"if ({code}) return true;", "return", 1.5)
        for name in method.named(node, kind):
            yield method.replace(node, f"{name} = {code};", "return", 2 if name in names_in(value) else 3)
            if kind in (*NUMBERS, "String"):
                yield method.replace(node, f"{name} += {code};", "return", 2.5)
    elif node.type == "return_statement" and value != node:
        yield from (method.replace(value, each, "expression", cost + 2) for each, cost in _answers(method, node))
        if method.returns == "boolean" and node.parent != method.body and method.recurses_in(node):
            yield method.replace(node, f"if ({code}) return true;", "expression", 2)
        if any(each.type in LOOPS for each in method.around(node)) and method.returns in NUMBERS:
            yield from (
                method.replace(node, f"{n} += {code};", "expression", 4) for n in method.named(node, method.returns)
            )
    elif value.type == "assignment_expression" and any(each.type in LOOPS for each in method.around(node)):
        target, source = children(value)
        for name in ("max", "min") if operator(value) == "=" and method.type_of(target) in NUMBERS else ():
            yield method.replace(source, f"Math.{name}({text(target)}, {text(source)})", "expression", 4.5)


def _returned_instead(method: Method, node: Node, code: str) -> Iterator[Edit]:
    """Edits for a call whose answer is not used, followed by the `return` that Java insists on. They merge the two."""
    after = node.next_named_sibling
    if after and after.type == "return_statement" and children(after):
        old = children(after)[0]
        yield method.splice(node.start_byte, after.end_byte, f"return {code};", node, "return", 1)
        for symbol in "+*" if method.returns in NUMBERS else "+" if method.returns == "String" else "":
            yield method.splice(
                node.start_byte, after.end_byte, f"return {as_operand(old)} {symbol} {code};", node, "return", 2
            )


def _keywords(method: Method, node: Node) -> Iterator[Edit]:
    word = node.children[0]
    if node.type == "if_statement":
        otherwise, before = node.child_by_field_name("alternative"), node.prev_named_sibling
        if not otherwise and not ends_in_a_jump(field(node, "consequence")):
            yield method.replace(word, "while", "operator", 3)
        if otherwise and otherwise.type == "if_statement" and (keyword := otherwise.prev_sibling):
            yield method.splice(keyword.start_byte, otherwise.start_byte, "", otherwise, "operator", 3)
        if before and before.type == "if_statement" and not before.child_by_field_name("alternative"):
            yield method.replace(word, "else if", "operator", 2.5)
    elif node.type == "while_statement":
        yield method.replace(word, "if", "operator", 3.5)
    elif node.type in ("break_statement", "continue_statement"):
        yield method.replace(word, "break" if word.type == "continue" else "continue", "operator", 2)
    if node.type in ("if_statement", *LOOPS) and node.children[-1].type == ";" and node.type != "do_statement":
        yield method.replace(node.children[-1], "", "operator", 0.5)  # as in `if (done);`


def _moves(method: Method, node: Node, block: list[Node]) -> Iterator[Edit]:
    source, index = method.unit.source, block.index(node)

    def moved(other: Node, cost: float) -> Edit:
        """Moves the statement to the other side of `other`, which may contain it."""
        gap, code = method.gap(other), text(node).replace(method.gap(node), method.gap(other))
        if other.start_byte < node.start_byte and (other.end_byte < node.end_byte or index == 0):
            kept = source[other.start_byte : node.start_byte].decode().rstrip()
            return method.splice(other.start_byte, node.end_byte, code + gap + kept, node, "move", cost)
        start = len(source[: node.start_byte].rstrip())
        kept = source[node.end_byte : other.end_byte].decode()
        return method.splice(start, other.end_byte, kept + gap + code, node, "move", cost)

    if node.type not in JUMPS:
        declared = {name_of(each) for each in children(node)} if node.type == "local_variable_declaration" else set()
        for distance, other in enumerate(reversed(block[:index])):
            names = {name_of(each) for each in children(other)}
            if other.type == "local_variable_declaration" and names & names_in(node):
                break
            yield moved(other, 3 + distance / 2)
        for distance, other in enumerate(block[index + 1 :]):
            if ends_in_a_jump(other) or declared & names_in(other):
                break
            yield moved(other, 3.2 + distance / 2)
    holder = next((each for each in method.around(node) if is_statement(each) and each != node), None)
    if holder and holder.parent and holder.parent.type == "block" and len(block) > 1 and index in (0, len(block) - 1):
        yield moved(holder, 2.5)  # out of a loop or a branch
    before = block[index - 1] if index else None
    if before and before.type in ("if_statement", *LOOPS) and node.type != "local_variable_declaration":
        inside = before.children[-1]
        if inside.type != "block" and is_statement(inside):  # the braces were forgotten
            both = source[inside.start_byte : node.end_byte].decode()
            yield method.splice(inside.start_byte, node.end_byte, f"{{ {both} }}", node, "indent", 2)
        elif children(inside) and not ends_in_a_jump(inside):
            last = children(inside)[-1]
            closing = source[last.end_byte : inside.end_byte].decode()
            yield method.splice(
                last.end_byte, node.end_byte, method.gap(last) + text(node) + closing, node, "indent", 3
            )


def _answers(method: Method, at: Node) -> list[tuple[str, float]]:
    """What a `return` there might give, each with a cost."""
    kind, variables = method.returns, method.variables(at)
    if kind in ("", "void"):
        return [("", 0.5)]
    usual = {"boolean": ("true", "false"), "String": ('""',)}.get(
        kind, ("0", "1", "-1") if kind in NUMBERS else ("null",)
    )
    costs = {each: 0.5 + rank / 2 for rank, each in enumerate(usual)}
    returned = (each for node in method.nodes if node.type == "return_statement" for each in children(node))
    costs = {text(each): 2.0 for each in returned if not method.recurses_in(each) and "\n" not in text(each)} | costs
    return list((costs | {name: 1.5 for name in method.named(at, kind) if method.is_local(variables[name])}).items())


def insertions(method: Method) -> Iterator[Edit]:
    if method.returns and (body := children(method.body)):
        yield from _guards(method, body[0])
    for block in (children(each) for each in method.nodes if each.type == "block" and children(each)):
        holders, last = list(method.around(block[0]))[1:], block[-1]
        in_branch = len(holders) > 1 and holders[1].type == "if_statement"
        if in_branch and not ends_in_a_jump(last):
            if method.returns:
                yield from (method.insert(last, _return(each), "return", 2 + c) for each, c in _answers(method, last))
            if any(each.type in LOOPS for each in holders):
                yield from (method.insert(last, word, "insert", 3) for word in ("break;", "continue;"))
        if loop := next((each for each in holders if each.type == "while_statement"), None):
            yield from _steps(method, loop, last)
        yield from _undoing(method, block)
    for group in (each for each in method.nodes if each.type == "switch_block_statement_group"):
        if is_statement(last := children(group)[-1]) and not ends_in_a_jump(last):
            yield method.insert(last, "break;", "insert", 1.5)


def _return(answer: str) -> str:
    return f"return {answer};" if answer else "return;"


def _guards(method: Method, first: Node) -> Iterator[Edit]:
    """Edits that add a base case, or an answer for empty input.

    They test no other value, so a fix cannot hard-code a case.
    """
    tests: dict[str, float] = {}
    extra = 0 if method.inner_calls else 2
    for name, kind in ((name_of(each), declared_type(each)) for each in method.parameters):
        size = "length" if kind.endswith("[]") else "length()" if kind == "String" else "size()"
        if kind in INTEGERS:
            tests |= {f"{name} == 0": 1 + extra, f"{name} == 1": 2 + extra, f"{name} < 0": 2.5 + extra}
        elif size != "size()" or kind.partition("<")[0].endswith(("List", "Set", "Map")):
            tests |= {f"{name}.{size} == 0": 1, f"{name}.{size} == 1": 3.5}
        elif kind[0].isupper():
            tests[f"{name} == null"] = 1
    for test, cost in tests.items():
        for answer, more in _answers(method, first):
            edit = method.insert(first, f"if ({test}) {_return(answer)}", "guard", cost + more, before=True)
            yield replace(edit, part="base-case" if method.inner_calls else "")


def _steps(method: Method, loop: Node, last: Node) -> Iterator[Edit]:
    """Edits that add a step to a `while` loop that makes no progress."""
    changes = [each for each in walk(loop) if each.type in ("assignment_expression", "update_expression")]
    changed = {text(children(each)[0]) for each in changes}
    for name, variable in method.variables(loop).items():
        if name in names_in(field(loop, "condition")) and method.is_local(variable):
            kind = declared_type(variable)
            links = [
                each
                for each, node in method.variables(loop).items()
                if declared_type(node) == kind and not method.is_local(node)
            ]
            for step in (f"{name}++;", f"{name}--;") if kind in INTEGERS else (f"{name} = {name}.{n};" for n in links):
                yield method.insert(last, step, "insert", 3.5 if name in changed else 2, before=ends_in_a_jump(last))


def _undoing(method: Method, block: list[Node]) -> Iterator[Edit]:
    """Edits that undo, after a recursive call, a change that was made before it."""
    calls = [each for each in block if method.recurses_in(each) and not ends_in_a_jump(each)]
    for statement in block[: block.index(calls[-1])] if calls else ():
        if statement.type == "expression_statement":
            for code in _opposites(method, children(statement)[0]):
                for call in dict.fromkeys([calls[0], calls[-1]]):
                    yield replace(method.insert(call, code, "insert", 1.5), part="undo")


def _opposites(method: Method, change: Node) -> list[str]:
    if change.type == "method_invocation":
        owner, item = text(change.child_by_field_name("object")), ", ".join(map(text, arguments(change)))
        undoing = [each.format(owner=owner, item=item) for each in UNDO.get(name_of(change), ()) if owner]
        return undoing or [f"{text(change)};"]  # a swap undoes itself
    target = children(change)[0]
    if change.type == "update_expression":
        return [f"{text(target)}{'--' if '++' in text(change) else '++'};"]
    if operator(change) in ("+=", "-="):
        return [f"{text(target)} {'-=' if operator(change) == '+=' else '+='} {text(field(change, 'right'))};"]
    if target.type != "array_access":
        return []
    targets = [target]
    while (change := field(change, "right")).type == "assignment_expression":  # a[i] = b[j] = true
        targets.append(field(change, "left"))
    values = ("false", "true") if method.type_of(target) == "boolean" else ("0", "-1")
    return [" = ".join([*map(text, targets), value]) + ";" for value in values]
