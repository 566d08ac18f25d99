"""Edits that take an expression or a statement from the reference."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader import Edit
from grader.languages.common.dialect import NUMBERS
from grader.languages.common.file import AND, OR, bracketed
from grader.languages.common.pieces import (
    Piece,
    context_at,
    context_of,
    normal,
    pieces_of,
    place_of,
    similarity,
    tokens_of,
)
from grader.languages.common.scope import Scope
from grader.languages.common.tree import JUMPS, LOOPS, STATEMENTS, Node, can_finish

WHOLE_PLACES = ("statement", "test", "value", "items")
HIGHEST_COST = 8


class ReferenceComparison:
    """Compares one function of the student's with the functions of the reference that may do the same job."""

    def __init__(self, scope: Scope, references: Sequence[Scope]) -> None:
        self._scope, self._file = scope, scope.file
        same_name = [other for other in references if other.name == scope.name]
        helpers = [other for other in references if other.name and other.name not in scope.file.definitions]
        others = helpers if same_name else [other for other in references if other.name] or references
        self.is_same = _wording(scope) in map(_wording, same_name)
        """Whether the reference has this very function, as it often has one that came with the starting file."""
        alone = [other.body.children[0] for other in same_name if len(other.body.children) == 1]
        self._solutions = {*alone, *(statement.get("value") for statement in alone)}
        self._pieces = [piece for other in same_name for piece in pieces_of(other, scope)]
        for piece in (piece for other in others[:4] for piece in pieces_of(other, scope)):
            self._pieces.append(piece._replace(mismatch=piece.mismatch + 1.5 * bool(same_name)))
        places = {node: place_of(node) for node in scope.nodes} if self._pieces else {}
        self._keys = {node: (place, normal(scope.file.text(node))) for node, place in places.items() if place}
        likely = {(piece.place, normal(piece.text)) for piece in self._pieces if piece.mismatch < 1}
        self._shared = {node for node, key in self._keys.items() if key in likely}
        written = {self._keys[node] for node in self._shared}
        self._present = {piece.node for piece in self._pieces if (piece.place, normal(piece.text)) in written}

    def agrees(self, node: Node) -> bool:
        """Whether the reference also has the statement, or the test or range, that the node is part of."""
        whole = (holder for holder in node.around() if holder.kind in STATEMENTS or holder.role in ("test", "items"))
        return bool(self._shared) and (node.get("test") or node.get("items") or next(whole, None)) in self._shared

    def edits(self) -> Iterator[tuple[Node, Edit]]:
        """The edits, each with the node that it changes."""
        by_place = defaultdict(list)
        for piece in self._pieces:
            by_place[piece.place].append(piece)
        for node, (place, _code) in self._keys.items():
            if place in WHOLE_PLACES or not self.agrees(node):
                yield from ((node, edit) for edit in self._replaced(node, by_place[place]))
        for block in self._scope.find("block") if self._pieces else ():
            for index in range(len(block.children) + 1):
                missing = (piece for piece in (*by_place["statement"], *by_place["guard"]) if self._is_missing(piece))
                yield from ((block, edit) for edit in self._inserted(missing, block, index))
        for piece in by_place["guard"]:
            if piece.node["test"] not in self._present:
                yield from self._guarded(piece)

    def _is_missing(self, piece: Piece) -> bool:
        parts = {piece.node["test"], *piece.node["body"].children} if piece.place == "guard" else {piece.node}
        return not parts <= self._present

    def _guarded(self, piece: Piece) -> Iterator[tuple[Node, Edit]]:
        """Edits that put the reference's `if` around a student's statement that is like the one under that `if`."""
        file = self._file
        test, _break, body = piece.text.partition("\n")
        for node, (place, _code) in self._keys.items():
            if place == "statement" and "\n" not in (code := file.text(node)) and file.stands_alone(node):
                cost = 2 + piece.mismatch + 4 * (1 - similarity(tokens_of(code), tokens_of(body)))
                yield node, file.edit(file.replacement(node, f"{test}\n    {code}"), "guard", cost)

    def _replaced(self, node: Node, pieces: list[Piece]) -> Iterator[Edit]:
        """One costs less if the node and the piece are similar, and have similar statements around them."""
        file, (place, code) = self._file, self._keys[node]
        tokens, context = tokens_of(file.text(node)), context_of(node.statement)
        for piece in pieces:
            cost = (1 if place in WHOLE_PLACES else 2) + piece.mismatch + 2.5 * (piece.node in self._present)
            for word, level in (
                ((file.dialect.and_, AND), (file.dialect.or_, OR)) if node.role == "test" and cost < 3 else ()
            ):
                own, other = file.text(node, level), bracketed(piece.text, AND + 1)
                yield file.edit(file.replacement(node, f"{other} {word} {own}"), "condition", cost + 3)
                yield file.edit(file.replacement(node, f"{own} {word} {other}"), "condition", cost + 3.5)
            score = similarity(tokens, piece.tokens)
            if place in WHOLE_PLACES:
                score = max(score, (score + similarity(context, piece.context)) / 2)
            cost += 4 * (1 - score) + 2 * ((node.kind in JUMPS) != (piece.node.kind in JUMPS))
            if cost < HIGHEST_COST and normal(piece.text) != code and self._suits(piece, node):
                yield file.edit(
                    file.replacement(node, piece.text), "condition" if place == "test" else "expression", cost
                )

    def _suits(self, piece: Piece, node: Node) -> bool:
        """Whether the piece can stand there: a count cannot for a truth value, nor a whole solution in a block."""
        scope, shape = self._scope, self._scope.shape(node.get("value") or node)
        if shape == "truth" and node.statement.kind == "return" and piece.shape in NUMBERS:
            return False
        if scope.dialect.typed and piece.place != "statement" and shape and piece.shape not in (shape, ""):
            return False
        if piece.node.find("break", "continue") and not node.inside(*LOOPS):
            return False
        if piece.node in self._solutions and node.statement.parent is not scope.body:
            return False
        if piece.node.kind != "return" or not node.inside(*LOOPS):
            return True
        works = piece.node.find("comprehension") or any(call.name != "len" for call in piece.node.find("call"))
        return not works or bool((piece.tokens.keys() & scope.bound.keys()) - set(scope.parameters))

    def _inserted(self, pieces: Iterator[Piece], block: Node, index: int) -> Iterator[Edit]:
        """One costs less where the statements around it are like those in the reference."""
        recursion, before = self._scope.recursion, block.children[:index]
        if not block.children or not can_finish(before):
            return
        context, after_a_call = context_at(block, index, index), any(map(recursion.calls_in, before))
        is_last = index == len(block.children) or block.children[index].kind == "pass"
        for piece in pieces:
            is_guard = piece.place == "guard"
            cost = 2.2 + is_guard + piece.mismatch + 4 * (1 - similarity(piece.context, context))
            cost += self._scope.dialect.typed and not recursion.calls  # few can be compiled, and these seldom help
            if (
                cost >= HIGHEST_COST
                or (piece.node.kind in JUMPS and not is_last)
                or not self._suits(piece, block.children[0])
            ):
                continue
            for edit in self._file.insert(block, index, piece.text, "insert", cost):
                if (piece.node["body"].children[0] if is_guard else piece.node).kind == "return":
                    is_base = is_guard and recursion.calls and not after_a_call
                    yield replace(edit, kind="guard" if is_guard else "return", part="base-case" if is_base else "")
                else:
                    yield replace(edit, part="undo" if after_a_call and not is_guard else "")


def _wording(scope: Scope) -> list[str]:
    """A function's code, whatever its layout and the name of its class."""
    holder = scope.node.parent.name if scope.node.parent.kind == "class" else None
    return [node.kind + node.name * (node.name != holder) + str(len(node.children)) for node in scope.nodes]
