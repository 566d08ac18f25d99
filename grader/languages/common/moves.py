"""Rules that put a statement in another place, or at another depth."""

from msgspec.structs import replace

from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import JUMPS, LOOPS, STATEMENTS, Node, can_finish

RULES = Rules()
LONGEST_MOVE, FARTHEST_MOVE = 4, 6


@RULES.on("if", *LOOPS, *JUMPS, "expression", "declaration")
def moved(scope: Scope, node: Node) -> Changes:
    file, block = scope.file, node.parent.children
    if not node.is_listed or file.text(node).count("\n") >= LONGEST_MOVE:
        return
    index, is_jump = node.position, node.kind in JUMPS
    declared = {variable.name for variable in node.children if variable.kind == "variable"}
    places: list[tuple[Node, bool, float]] = []
    for distance, other in enumerate(block[:index][::-1][:FARTHEST_MOVE] if not is_jump else ()):
        if other.kind == "declaration" and {variable.name for variable in other.children} & set(node.names()):
            break
        places += [(other, False, 3 + distance / 2)] * _order_matters(scope, node, other)
    for distance, other in enumerate(block[index + 1 :][:FARTHEST_MOVE] if not is_jump else ()):
        if not can_finish([other]) or declared.intersection(other.names()):
            break
        places += [(other, True, 3.2 + distance / 2)] * _order_matters(scope, node, other)
    holders = [other for other in node.parent.around() if other.kind in STATEMENTS and other.is_listed][:3]
    for depth, other in enumerate(holders if len(block) > 1 else ()):
        if not declared:
            places.append((other, True, (1.5 if _ends(other, node) else 4) + depth))
        if not is_jump:
            places.append((other, False, (2.5 if index == 0 else 4) + depth))
    inner = block[index - 1] if index and not declared else None
    while inner and inner.kind in STATEMENTS and inner.blocks and inner.blocks[-1].children:
        if can_finish([inner := inner.blocks[-1].children[-1]]):
            test = inner.parent.parent.get("test") if inner.parent.parent.kind == "while" else None
            is_its_step = test and any(name.is_stored and name.name in test.names() for name in node.find("name"))
            places.append((inner, True, 1.2 if is_its_step else 2.5))
    if declared or (node.kind == "expression" and node["value"].name == "="):
        for loop in block[index + 1 :]:
            places += [(first, False, 3.5) for first in loop["body"].children[:1]] if loop.kind in LOOPS else []
    for other, after, cost in places:
        yield from _move(scope, [node], other, cost, after=after)
    if node.parent.role == "else" and len(block) == 1:
        yield from _out_of_else(scope, node, holders)


def _order_matters(scope: Scope, one: Node, other: Node) -> bool:
    """Whether two statements share a variable, or one may jump or call the student's own code."""
    calls = [{call.name for call in node.find("call")} for node in (one, other)]
    if all(calls) or (calls[0] | calls[1]) & scope.file.definitions.keys() or one.find(*JUMPS) or other.find(*JUMPS):
        return True
    first, second = ({part.name for part in node.find("name", "variable")} for node in (one, other))
    return bool(first & second)


def _ends(holder: Node, node: Node) -> bool:
    """Whether the node is the holder's last statement, at any depth."""
    return all(
        outer is outer.parent.children[-1] for outer in node.around() if holder.holds(outer) and outer is not holder
    )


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
    for holder in holders:
        if not (_ends(holder, node) and branch.kind == "if"):
            continue
        if splices := file.insertion(holder, file.code(node), after=True):
            yield file.edit([(start, end, ""), *splices], "indent", 2, line=file.line(node))


@RULES.on("if", *LOOPS)
def shifted(scope: Scope, node: Node) -> Changes:
    """Two or three neighbouring statements belong just after this one's block, or just inside it."""
    inside, following = node.blocks[-1].children, node.parent.children[node.position + 1 :]
    if node.is_listed:
        for count in (2, 3):
            if count < len(inside):
                yield from _move(scope, inside[-count:], node, 1 + count / 2, after=True)
            if inside and count <= len(following):
                yield from _move(scope, following[:count], inside[-1], 1 + count / 2, after=True)
