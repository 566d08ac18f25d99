"""Lists a file's edits, its mutants and its functions."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from heapq import nsmallest
from itertools import islice
from operator import attrgetter

from msgspec.structs import replace

from grader import Edit, FunctionOutline, Statement
from grader.languages.common import branches, insertions, moves, operators, statements, values
from grader.languages.common.comparison import ReferenceComparison
from grader.languages.common.file import ATOM, File, precedence
from grader.languages.common.rules import Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import STATEMENTS, Node

SHARED = Rules(statements.RULES, operators.RULES, values.RULES, branches.RULES, moves.RULES, insertions.RULES)
WORD = re.compile(r"\w+")
AGREEMENT_COST = 2
"""The extra cost of changing code that the reference has too."""
MOST_COMPILED = 250
"""For one function, where each must be compiled. No search gets further."""
LONG_FUNCTION, MOST_NODES = 700, 2500
"""In nodes. A longer function gets only the likeliest rules, those that make mutants, and only so far."""
LARGEST_SETTING = 30
"""A value outside the functions that has more nodes than this is sample data, which is not edited."""


def scopes(file: File, reference: File | None = None, lines: Collection[int] | None = None) -> list[Scope]:
    """The functions that start in `lines`, and then the top level if one of its statements does."""

    @cache
    def scope_of(node: Node) -> Scope:
        holder = list(node.parent.around())[-1].parent if node is not file.root else None
        return Scope(file, node, scope_of(holder) if holder else None, reference)

    def is_wanted(node: Node) -> bool:
        return lines is None or file.line(node) in lines

    found = [scope_of(node) for node in file.nodes if node.kind == "function" and is_wanted(node)]
    outside = (node for node in file.root.walk(without=("function",)) if node.kind in STATEMENTS)
    return [*found, scope_of(file.root)] if lines is None or any(map(is_wanted, outside)) else found


def edits(
    file: File, reference: File | None = None, lines: Collection[int] | None = None, rules: Rules = SHARED
) -> Iterator[Edit]:
    """Every edit of the functions that start in `lines`, each with the part of the recursion that it changes."""
    for scope in scopes(file, reference, lines):
        is_long = len(scope.nodes) > LONG_FUNCTION
        comparison = ReferenceComparison(scope, _reference_scopes(reference) if reference and not is_long else ())
        found: dict[Node, list[Edit]] = {}
        for node in islice(_graded(scope, reference or file), MOST_NODES):
            if scope.name or lines is None or node is file.root or file.line(node.statement) in lines:
                found[node] = [edit for edit, _mutates in _edits_of(scope, node, rules, is_long=is_long)]
        for node, edit in comparison.edits():
            if node in found:
                found[node].append(replace(edit, from_reference=True))
        placed = []
        for node in filter(found.get, found):
            part, agrees = scope.recursion.part(node), comparison.agrees(node)
            placed += [_placed(scope, node, edit, part, agrees=agrees) for edit in found[node]]
        if comparison.is_same:
            placed = [replace(edit, cost=edit.cost + 2 * AGREEMENT_COST) for edit in placed]
        distinct = _distinct(file, placed)
        yield from nsmallest(MOST_COMPILED, distinct, key=attrgetter("cost")) if file.dialect.typed else distinct


def _distinct(file: File, found: list[Edit]) -> Iterable[Edit]:
    """One edit for each result, at the lowest cost. A general edit stands for the same one from the reference."""
    best: dict[int, Edit] = {}
    start, end = min((edit.start for edit in found), default=0), max((edit.end for edit in found), default=0)
    for edit in found:
        key = hash(file.source[start : edit.start] + edit.text + file.source[edit.end : end])
        if other := best.get(key):
            kept = min(other, edit, key=lambda rival: (rival.from_reference, not rival.why, rival.cost))
            best[key] = replace(kept, cost=min(edit.cost, other.cost))
        else:
            best[key] = edit
    return best.values()


@lru_cache(maxsize=2)
def _reference_scopes(reference: File) -> list[Scope]:
    return [scope for scope in scopes(reference) if len(scope.nodes) <= LONG_FUNCTION]


def mutants(file: File) -> list[str]:
    """Copies of the source, each with one of the likeliest edits."""
    found = (
        pair
        for scope in scopes(file)
        for node in _graded(scope, file)
        for pair in _edits_of(scope, node, SHARED, is_long=True)
    )
    return list(dict.fromkeys(edit.apply(file.source) for edit, mutates in found if mutates))


def _edits_of(scope: Scope, node: Node, rules: Rules, *, is_long: bool) -> Iterator[tuple[Edit, bool]]:
    file = scope.file
    for rule, highest_mutant in rules.by_kind.get(node.kind, ()):
        for change in rule(scope, node) if highest_mutant or not is_long or node is scope.node else ():
            edit = change if isinstance(change, Edit) else file.edit(file.replacement(node, change[0]), *change[1:])
            if edit.text != file.source[edit.start : edit.end]:
                yield edit, edit.cost <= highest_mutant


def _graded(scope: Scope, solution: File) -> Iterator[Node]:
    """The nodes that can change a result. An error's message cannot, nor can code that only tries the functions out."""
    file = scope.file
    is_program = not file.calls.keys() - {"main"} or re.search(file.dialect.reads_input, solution.source)
    if scope.name == "main" and not is_program and file.dialect.typed:
        return
    for node in scope.node.walk(without=("function",)):
        if node.inside("raise"):
            continue
        if scope.name or (is_program and not file.dialect.typed) or node.kind in ("class", "variable"):
            yield node
        elif node.kind not in STATEMENTS and (setting := node.inside("variable", "assign")):
            is_sample = node.inside("if", "each", "while") or len(list(setting.walk())) > LARGEST_SETTING
            if not is_sample and not node.is_stored and _is_constant(file, setting.get("target") or setting):
                yield node


def _is_constant(file: File, variable: Node) -> bool:
    """Whether functions read it. A table that they write into is sample data, which each case replaces."""
    names = {node.name for node in variable.find("name")} if variable.kind != "variable" else {variable.name}
    uses = [
        use
        for node in file.definitions.values()
        if node.kind == "function"
        for use in node.find("name", "member")
        if use.name in names
    ]
    return bool(uses) and (file.dialect.typed or not any(_is_written_into(use) for use in uses))


def _is_written_into(node: Node) -> bool:
    return (
        node.role == "owner"
        and node.parent.kind == "index"
        and (node.parent.is_stored or _is_written_into(node.parent))
    )


def _placed(scope: Scope, node: Node, edit: Edit, part: Edit.Part, *, agrees: bool) -> Edit:
    cost, calls = edit.cost, (call for call in scope.recursion.calls if node.holds(call) and not node.blocks)
    # A variable that nothing reads was probably meant to be used.
    if scope.unread and scope.unread.intersection(WORD.findall(edit.text)).difference(
        WORD.findall(scope.file.source[edit.start : edit.end])
    ):
        cost = min(cost, max(1, cost - 1))
    if any(_changes_only_arguments(scope.file, call, edit) for call in calls):
        part = "subproblem"
    if edit.kind == "insert" or edit.part:
        part = edit.part
    elif agrees and edit.kind not in ("move", "indent") and not edit.why:
        cost += AGREEMENT_COST
    return edit if (cost, part) == (edit.cost, edit.part) else replace(edit, cost=cost, part=part)


def _changes_only_arguments(file: File, call: Node, edit: Edit) -> bool:
    if edit.end <= call.start or edit.start >= call.end:
        return False
    start, end = min(call.start, edit.start), max(call.end, edit.end)
    head, tail = file.source[start : call["function"].end + 1], file.source[call.end - 1 : end]
    code = file.source[start : edit.start] + edit.text + file.source[edit.end : end]
    return code.startswith(head) and code.endswith(tail) and precedence(f"({code[len(head) : -len(tail)]})") == ATOM


def outline(file: File) -> list[FunctionOutline]:
    return [_outline(scope) for scope in scopes(file) if scope.name or scope.find(*STATEMENTS)]


def _outline(scope: Scope) -> FunctionOutline:
    file, found = scope.file, []
    for node in scope.find(*STATEMENTS):
        end = node.end
        if node.blocks:
            head = re.sub(
                file.dialect.comment,
                lambda comment: " " * len(comment[0]),
                file.source[node.start : node.blocks[0].start],
            )
            last = head.rfind(")" if file.dialect.braces else ":")
            end = node.start + (last + 1 if last >= 0 else len(head.rstrip()))
        depth = sum(holder.kind in STATEMENTS and holder.name != "else if" for holder in node.around()) - 1
        found.append(Statement(node.start, end, file.line(node), depth, node.kind))
        if (otherwise := node.get("else")) and not node.else_if:
            start = file.source.rindex("else", 0, otherwise.start)
            end = start + len("else" if file.dialect.braces else "else:")
            found.append(Statement(start, end, file.line_at(start), depth, "else"))
    is_constructor = file.dialect.typed and not scope.result  # which may well be empty
    return FunctionOutline(
        scope.name,
        file.line(scope.node),
        file.line(scope.node, last=True),
        tuple(scope.parameters),
        tuple(name for name in scope.bound if name not in scope.parameters),
        tuple(dict.fromkeys(call.name for call in scope.find("call"))),
        is_constructor or not all(_is_placeholder(file, node) for node in scope.body.children),
        tuple(sorted(found)),
    )


def _is_placeholder(file: File, node: Node) -> bool:
    if node.kind == "raise":
        return bool(re.search("NotImplemented|UnsupportedOperation", file.text(node)))
    return node.kind == "pass" or (node.kind == "return" and all(value.kind == "null" for value in node.children))
