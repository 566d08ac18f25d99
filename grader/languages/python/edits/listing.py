"""Every edit of a file, each with its cost and its part in the recursion."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from grader.languages.python.edits.expressions import expression_edits
from grader.languages.python.edits.file import File, parse
from grader.languages.python.edits.reference import Comparison
from grader.languages.python.edits.scope import Scope, scopes
from grader.languages.python.edits.statements import insertions, statement_edits
from grader.model.edits import Edit

READS_INPUT = r"\b(input\(|stdin\b|argv\b|open\()"
AGREEMENT = 2
"""Added to the cost of changing what the reference has too."""


def edits(source: str, reference: str) -> Iterator[Edit]:
    tree = parse(source)
    every = scopes(File(source, tree)) if tree and tree.body else []
    is_program = len(every) == 1 or re.search(READS_INPUT, reference or source)
    for scope in (scope for scope in every if scope.statements):
        # Beside functions, the top level only sets values up and tries the functions out.
        settings = [each for each in scope.node.body if isinstance(each, ast.Assign)]
        lines = {line for each in settings for line in range(each.lineno, (each.end_lineno or 0) + 1)}
        yield from (edit for edit in _edits(scope, reference) if scope.name or is_program or edit.line in lines)


def _edits(scope: Scope, reference: str) -> Iterator[Edit]:
    comparison = Comparison(scope, reference)
    part, agrees = cache(scope.part), cache(comparison.agrees)

    def placed(node: ast.AST, edit: Edit) -> Edit:
        sound = agrees(node) and edit.kind not in ("move", "indent")
        return replace(edit, part=part(node), cost=edit.cost + AGREEMENT * sound)

    for statement in scope.statements:
        yield from (placed(statement, edit) for edit in statement_edits(scope, statement))
    for expression in scope.expressions:
        yield from (placed(expression, edit) for edit in expression_edits(scope, expression))
    yield from insertions(scope)
    for node, edit in comparison.edits():
        yield replace(placed(node, edit) if node else edit, from_reference=True)
