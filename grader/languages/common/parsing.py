"""Reads a tree-sitter tree, and edits its text without changing any line's number."""

from collections.abc import Iterator

from tree_sitter import Node


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def field(node: Node, name: str) -> Node:
    """The child with this field name, or the node itself if it has none."""
    return node.child_by_field_name(name) or node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


class TextEdits:
    """Collects changes to a file's text.

    Add them from the outside in: at one position, the earlier change ends up outermost. Where several nodes end,
    the innermost is closed first.
    """

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._edits: list[tuple[int, tuple[int, int], int, str]] = []

    def replace(self, start: int, end: int, new: str) -> None:
        self._edits.append((start, (1, len(self._edits)), end, new + "\n" * self._source.count(b"\n", start, end)))

    def before(self, node: Node, new: str) -> None:
        self.replace(node.start_byte, node.start_byte, new)

    def after(self, node: Node, new: str) -> None:
        self._edits.append((node.end_byte, (-node.start_byte, -len(self._edits)), node.end_byte, new))

    def wrap(self, node: Node, opening: str, closing: str) -> None:
        self.before(node, opening)
        self.after(node, closing)

    def spelt(self, new: str) -> str:
        """The last word on the text of a change."""
        return new

    def apply(self) -> str:
        pieces, done = [], 0
        for start, _order, end, new in sorted(self._edits):
            pieces += [self._source[done:start], self.spelt(new).encode()]
            done = max(done, end)
        return b"".join([*pieces, self._source[done:]]).decode(errors="replace")
