"""Parses a Java file into a syntax tree, and edits its text without changing any line's number."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from grader.languages.java.masking import readable

HOOKS = "grader_harness.Hooks"
MAIN_FILE = "Submission.java"
HELPER_LINES = 1_000_000
"""Added to line numbers in helper files, so that none is taken for a line of the main file."""
NESTING = 1000
MASKED_BYTES = 100_000

TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
FIELDS = ("field_declaration", "constant_declaration")
MEMBERS = ("method_declaration", "constructor_declaration")
LOOPS = ("while_statement", "do_statement", "for_statement", "enhanced_for_statement")
PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type")
COMMENTS = ("line_comment", "block_comment")

_JAVA = Language(tree_sitter_java.language())


def _parse(source: bytes) -> Node:
    return Parser(_JAVA).parse(source).root_node


class Unit:
    """One parsed file, which Java calls a compilation unit."""

    def __init__(self, text: str, name: str = MAIN_FILE) -> None:
        self.name = name
        self.source = re.sub(r"\r\n?", "\n", text).encode()
        self.root = _parse(self.source)
        self.misread = self.root.has_error
        """Whether it has a syntax error, or syntax that is too new for the parser. Only javac can tell which."""
        if self.misread and len(self.source) < MASKED_BYTES:
            self.root = readable(self.source, _parse)
        self.missing_packages: set[str] = set()
        """The packages that it imports with a star and that, according to javac, do not exist."""
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self.source))]

    def line(self, node: Node, *, last: bool = False) -> int:
        line = bisect_right(self._line_starts, node.end_byte - 1 if last else node.start_byte)
        return line if self.name == MAIN_FILE else line + HELPER_LINES

    @cached_property
    def too_deep(self) -> bool:
        level, depth = [self.root], 0
        while level and depth < NESTING:
            level, depth = [child for node in level for child in node.named_children], depth + 1
        return bool(level)

    @cached_property
    def nodes(self) -> list[Node]:
        return list(walk(self.root))

    def find(self, *types: str) -> list[Node]:
        return [node for node in self.nodes if node.type in types]


def units(main: str, helpers: Iterable[str]) -> list[Unit]:
    return [Unit(main), *(Unit(source, f"Helper{n}.java") for n, source in enumerate(helpers))]


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def field(node: Node, name: str) -> Node:
    """The child with this field name, or the node itself if it has none."""
    return node.child_by_field_name(name) or node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def one_line(node: Node | None) -> str:
    """The text of a type or a name without comments and line breaks, so that it can be repeated elsewhere."""
    return " ".join(re.sub(r"//.*|/\*[\s\S]*?\*/", " ", text(node)).split())


def name_of(node: Node) -> str:
    return text(node.child_by_field_name("name"))


def is_statement(node: Node) -> bool:
    return node.type.endswith("_statement") or node.type == "local_variable_declaration"


def declared_type(variable: Node) -> str:
    """The type of a declarator, a parameter or the variable of a for-each loop."""
    declaration = variable.parent if variable.type == "variable_declarator" and variable.parent else variable
    return one_line(field(declaration, "type")) + one_line(variable.child_by_field_name("dimensions"))


def words(node: Node | None) -> list[str]:
    """Every name in the node, and also the words of its strings and comments."""
    return list(dict.fromkeys(re.findall(r"(?!\d)[\w$]+", text(node))))


def modifiers(node: Node) -> set[str]:
    return {word.type for child in node.children if child.type == "modifiers" for word in child.children}


def parameters(node: Node) -> list[str]:
    """The names of the parameters of a method, a constructor or a lambda."""
    listed = field(node, "parameters")
    names = [
        text(each) if each.type == "identifier" else name_of(each) or name_of(children(each)[-1])
        for each in ([listed] if listed.type == "identifier" else children(listed))
        if each.type in ("identifier", "formal_parameter", "spread_parameter")
    ]
    return [name for name in names if name not in ("", "_")]


class Edits:
    """Collects changes to a file's text.

    Add them from the outside in: at one position, the earlier change ends up outermost.
    """

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._edits: list[tuple[int, int, int, str]] = []

    def replace(self, start: int, end: int, new: str) -> None:
        self._edits.append((start, len(self._edits) + 1, end, new + "\n" * self._source.count(b"\n", start, end)))

    def before(self, node: Node, new: str) -> None:
        self.replace(node.start_byte, node.start_byte, new)

    def after(self, node: Node, new: str) -> None:
        self._edits.append((node.end_byte, -len(self._edits), node.end_byte, new))

    def wrap(self, node: Node, opening: str, closing: str) -> None:
        self.before(node, opening)
        self.after(node, closing)

    def apply(self) -> str:
        pieces, done = [], 0
        for start, _order, end, new in sorted(self._edits):
            pieces += [self._source[done:start], new.encode()]
            done = max(done, end)
        return b"".join([*pieces, self._source[done:]]).decode(errors="replace")
