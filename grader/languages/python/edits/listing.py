"""Lists every edit of a file, each with its cost and the part of the recursion that it changes."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from grader import Edit
from grader.languages.python.edits.classes import class_edits
from grader.languages.python.edits.comparison import ReferenceEdits
from grader.languages.python.edits.expressions import expression_edits, repeated_edits
from grader.languages.python.edits.file import File
from grader.languages.python.edits.habits import habit_edits
from grader.languages.python.edits.insertions import insertions
from grader.languages.python.edits.scope import Scope, scopes
from grader.languages.python.edits.statements import shifts, statement_edits
from grader.languages.python.parsing import try_parse

READS_INPUT = r"\b(input\(|stdin\b|argv\b|open\()"
WORD = re.compile(r"\w+")
AGREEMENT_COST = 2
"""The extra cost of changing code that the reference has too."""


def edits(source: str, reference: str) -> Iterator[Edit]:
    tree = try_parse(source)
    every = scopes(File(source, tree)) if tree and tree.body else []
    is_program = len(every) == 1 or re.search(READS_INPUT, reference or source)
    for scope in (scope for scope in every if scope.statements):
        # If the file has functions, its top level only sets values and tries them out, so only assignments are edited.
        settings = [each for each in scope.node.body if isinstance(each, ast.Assign)]
        lines = {line for each in settings for line in range(each.lineno, (each.end_lineno or 0) + 1)}
        found = _cheaper_if_it_uses_unread(scope, _edits(scope, reference))
        yield from (edit for edit in found if scope.name or is_program or edit.line in lines)
    if every:
        yield from class_edits(every[0].file)


def _cheaper_if_it_uses_unread(scope: Scope, edits: Iterator[Edit]) -> Iterator[Edit]:
    """A variable that nothing reads was probably meant to be used, so an edit that uses it costs less."""
    read = {node.id for node in ast.walk(scope.node) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    unread = set(scope.bound_on) - read - {"_", "self"}
    for edit in edits:
        old = scope.file.source[edit.start : edit.end]
        uses = unread and unread.intersection(WORD.findall(edit.text)).difference(WORD.findall(old))
        yield replace(edit, cost=max(1, edit.cost - 1)) if uses else edit


def _calls_the_same(old: str, new: str) -> bool:
    """Whether only what stands between the brackets of the call differs."""
    head = old.partition("(")[0] + "("
    return new.startswith(head) and new.endswith(")") and bool(try_parse(f"[{new[len(head) : -1].replace('=', '==')}]"))


def _edits(scope: Scope, reference: str) -> Iterator[Edit]:
    comparison = ReferenceEdits(scope, reference)
    part, agrees = cache(scope.part), cache(comparison.agrees)

    def placed(node: ast.AST, edit: Edit) -> Edit:
        cost = edit.cost
        if agrees(node) and edit.kind not in ("move", "indent") and not edit.why:
            cost += AGREEMENT_COST
        is_inner_call = node in scope.inner_calls or getattr(node, "value", None) in scope.inner_calls
        changes_arguments = is_inner_call and _calls_the_same(scope.file.text(node), edit.text)
        return replace(edit, part="subproblem" if changes_arguments else part(node), cost=cost)

    for statement in scope.statements:
        yield from (placed(statement, edit) for edit in statement_edits(scope, statement))
    for expression in scope.expressions:
        yield from (placed(expression, edit) for edit in expression_edits(scope, expression))
    for block in scope.blocks:
        yield from shifts(scope.file, block)
    yield from repeated_edits(scope)
    yield from insertions(scope)
    yield from habit_edits(scope)
    for node, edit in comparison.edits():
        yield replace(placed(node, edit) if node else edit, from_reference=True)
