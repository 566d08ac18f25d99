"""Edits that take an expression or a statement from the reference."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from grader import Edit
from grader.languages.python.edits.file import PRECEDENCE, called, names_in
from grader.languages.python.edits.reference import (
    Piece,
    context_at,
    context_of,
    pieces_of,
    place_of,
    reference_scopes,
    similarity,
    tokens_of,
)
from grader.languages.python.edits.scope import JUMPS, Scope, can_finish
from grader.languages.python.parsing import try_parse

WHOLE_PLACES = ("statement", "test", "value", "iter")
HIGHEST_COST = 8


class ReferenceEdits:
    """Compares one function of the student's with the functions of the reference that may do the same job."""

    def __init__(self, scope: Scope, reference: str) -> None:
        self._scope = scope
        every = reference_scopes(reference)
        alone = [each.statements[0] for each in every if each.name == scope.name and len(each.statements) == 1]
        self._solutions = {*alone, *(getattr(statement, "value", None) for statement in alone)}
        helpers = [each for each in every if each.name and each.name not in scope.definitions]
        same_name = [each for each in every if each.name == scope.name]
        others = helpers if same_name else [each for each in every if each.name] or every
        self._pieces = [piece for each in same_name for piece in pieces_of(each, scope)]
        extra = 1.5 if same_name else 0
        self._pieces += [
            replace(it, mismatch=it.mismatch + extra) for each in others[:4] for it in pieces_of(each, scope)
        ]
        self._nodes = {
            node: place for node in (*scope.statements, *scope.expressions) if (place := place_of(scope.file, node))
        }
        self._texts = {node: ast.unparse(node) for node in self._nodes}
        likely = {(piece.place, piece.normal) for piece in self._pieces if piece.mismatch < 1}
        self._shared = {node for node, place in self._nodes.items() if (place, self._texts[node]) in likely}
        written = {(self._nodes[node], self._texts[node]) for node in self._shared}
        self._present = {piece.node for piece in self._pieces if (piece.place, piece.normal) in written}

    def agrees(self, node: ast.AST) -> bool:
        """Whether the reference also has the statement, or the test or range, that the node is part of."""
        file = self._scope.file
        heads = (getattr(node, field, None) for field in ("test", "iter"))
        whole = (
            each for each in file.around(node) if isinstance(each, ast.stmt) or file.field[each] in ("test", "iter")
        )
        return (next(filter(None, heads), None) or next(whole)) in self._shared

    def edits(self) -> Iterator[tuple[ast.AST | None, Edit]]:
        """The edits, each with the node that it replaces, or None if it inserts."""
        file = self._scope.file
        by_place = defaultdict(list)
        for piece in self._pieces:
            by_place[piece.place].append(piece)
        for node, place in self._nodes.items():
            if place in WHOLE_PLACES or not self.agrees(node):
                yield from ((node, edit) for edit in self._replaced(node, by_place[place]))
        contexts = {
            (id(block), index): context_at(file, block, index, index)
            for block in self._scope.blocks
            for index in range(len(block) + 1)
        }
        for piece in (*by_place["statement"], *by_place["guard"]):
            parts = {piece.node.test, piece.node.body[0]} if piece.place == "guard" else {piece.node}
            if not parts <= self._present:
                yield from ((None, edit) for edit in self._inserted(piece, contexts))
            if piece.place == "guard" and piece.node.test not in self._present:
                yield from self._guarded(piece)

    def _guarded(self, piece: Piece) -> Iterator[tuple[ast.AST, Edit]]:
        """Edits that put the reference's `if` around a student's statement that is like the one under that `if`."""
        file, (test, _break, body) = self._scope.file, piece.text.partition("\n")
        for node in self._scope.statements:
            if node in self._nodes and node.lineno == node.end_lineno and file.stands_alone(node):
                cost = 2 + piece.mismatch + 4 * (1 - similarity(tokens_of(self._texts[node]), tokens_of(body)))
                yield node, file.replace(node, f"{test}\n    {file.text(node)}", "guard", cost)

    def _replaced(self, node: ast.AST, pieces: list[Piece]) -> Iterator[Edit]:
        """Edits that replace a node by a piece.

        One costs less if the two are similar and have similar statements around them.
        """
        file, place = self._scope.file, self._nodes[node]
        tokens, context = tokens_of(self._texts[node]), context_of(file, file.statement(node))
        for piece in pieces:
            present = piece.node in self._present
            cost = (1 if place in WHOLE_PLACES else 2) + piece.mismatch + 2.5 * present
            if file.field[node] in ("test", "ifs") and cost < 3:
                yield from self._joined(node, piece, cost + 3)
            score = similarity(tokens, piece.tokens)
            if place in WHOLE_PLACES:
                score = max(score, (score + similarity(context, piece.context)) / 2)
            cost += 4 * (1 - score) + 2 * (isinstance(node, JUMPS) != isinstance(piece.node, JUMPS))
            if cost < HIGHEST_COST and piece.normal != self._texts[node] and not self._does_it_all(piece, node):
                yield file.replace(node, piece.text, "condition" if place == "test" else "expression", cost)

    def _does_it_all(self, piece: Piece, place: ast.AST) -> bool:
        """Whether the piece is a whole solution, put inside a block. The code around it would have no work left."""
        file = self._scope.file
        if piece.node in self._solutions and file.parent[file.statement(place)] is not self._scope.node:
            return True
        if not isinstance(piece.node, ast.Return) or not file.in_loop(place):
            return False
        nodes = list(ast.walk(try_parse(piece.normal.removeprefix("return ")) or ast.Pass()))
        own = {name for node in nodes if isinstance(node, ast.comprehension) for name in names_in(node.target)}
        used = {node.id for node in nodes if isinstance(node, ast.Name)} - own - set(self._scope.parameters)
        works = own or any(called(node) not in ("", "len") for node in nodes)
        return bool(works) and not used.intersection(self._scope.bound_on)

    def _joined(self, node: ast.AST, piece: Piece, cost: float) -> Iterator[Edit]:
        file = self._scope.file
        other = f"({piece.text})" if isinstance(piece.node, ast.BoolOp | ast.IfExp) else piece.text
        for word, level in (("and", PRECEDENCE[ast.And]), ("or", PRECEDENCE[ast.Or])):
            yield file.replace(node, f"{other} {word} {file.text(node, level)}", "condition", cost)
            yield file.replace(node, f"{file.text(node, level)} {word} {other}", "condition", cost + 0.5)

    def _inserted(self, piece: Piece, contexts: dict[tuple[int, int], Counter[str]]) -> Iterator[Edit]:
        """Edits that insert a piece. One costs less where the statements around it are like those in the reference."""
        scope, is_guard = self._scope, piece.place == "guard"
        ends = isinstance(piece.node.body[0] if is_guard else piece.node, ast.Return)
        for block in scope.blocks:
            for index in range(len(block) + 1):
                last = index == len(block) or isinstance(block[index], ast.Pass)
                if not can_finish(block[:index]) or (isinstance(piece.node, JUMPS) and not last):
                    continue
                if self._does_it_all(piece, block[0]):
                    continue
                cost = 2.2 + is_guard + piece.mismatch + 4 * (1 - similarity(piece.context, contexts[id(block), index]))
                for edit in scope.file.insert(block, index, piece.text, "insert", cost) if cost < HIGHEST_COST else ():
                    after_call = any(map(scope.recurses_in, block[:index]))
                    if ends:
                        base = is_guard and bool(scope.inner_calls) and not after_call
                        yield replace(edit, kind="guard" if is_guard else "return", part="base-case" if base else "")
                    else:
                        yield replace(edit, part="undo" if after_call and not is_guard else "")
