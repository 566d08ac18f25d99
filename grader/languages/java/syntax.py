"""Parses a Java file into a syntax tree, and edits its text without changing any line's number."""

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import PurePosixPath

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from grader.languages.common import parsing
from grader.languages.common.parsing import children, field, text, walk
from grader.languages.java.masking import readable

HOOKS = "grader_harness.Hooks"
LITERALS_AND_COMMENTS = r'''//.*|/\*[\s\S]*?\*/|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''
NESTING = 1000
MASKED_BYTES = 100_000

TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
FIELDS = ("field_declaration", "constant_declaration")
MEMBERS = ("method_declaration", "constructor_declaration")
LOOPS = ("while_statement", "do_statement", "for_statement", "enhanced_for_statement")
PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type")
COMMENTS = ("line_comment", "block_comment")

_JAVA = Language(tree_sitter_java.language())

SEQUENCES = ("block", "constructor_body", "switch_block_statement_group")

QUALIFIED = ("scoped_identifier", "scoped_type_identifier", "field_access")


def parse(source: bytes) -> Node:
    return Parser(_JAVA).parse(source).root_node


class Unit:
    """One parsed file, which Java calls a compilation unit."""

    def __init__(self, text: str, path: str = "", offset: int = 0) -> None:
        self.path, self.offset = path, offset
        self.source = re.sub(r"\r\n?", "\n", text).encode()
        self.root = parse(self.source)
        self.misread = self.root.has_error
        """Whether it has a syntax error, or syntax that is too new for the parser. Only javac can tell which."""
        if self.misread and len(self.source) < MASKED_BYTES:
            self.root = readable(self.source, parse)
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self.source))]

    def line(self, node: Node, *, last: bool = False) -> int:
        """The node's line, with the file's offset."""
        return self.offset + bisect_right(self._line_starts, node.end_byte - 1 if last else node.start_byte)

    def text_at(self, line: int) -> str:
        """The text of a line, counted without the offset."""
        return b"".join(self.source.split(b"\n")[line - 1 : line]).decode()

    @property
    def file_name(self) -> str:
        """Returns its name for javac.

        A file with no class, as Java 25 allows, makes one of that name, so it must be valid.
        """
        stem = PurePosixPath(self.path).stem
        has_no_class = any(node.type == "method_declaration" for node in self.root.children)
        if has_no_class and (not stem.isidentifier() or stem in map(name_of, self.find(*TYPES))):
            stem = f"Submission{self.offset or ''}"
        return f"{stem}.java"

    def unused_name(self, name: str) -> str:
        """A name for a variable of ours that the file does not have."""
        while name.encode() in self.source:
            name += "$"
        return name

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
        return [node for node, kind in self._typed_nodes if kind in types]

    @cached_property
    def _typed_nodes(self) -> list[tuple[Node, str]]:
        """A node makes a new string each time that it is asked for its type."""
        return [(node, node.type) for node in self.nodes]


def without_comments(source: str) -> str:
    """Every line keeps its number."""
    return re.sub(
        LITERALS_AND_COMMENTS,
        lambda match: " " + "\n" * match[0].count("\n") if match[0][0] == "/" else match[0],
        source,
    )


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
    declared = [listed] if listed.type == "identifier" else children(listed)
    names = [
        text(parameter) if parameter.type == "identifier" else name_of(parameter) or name_of(children(parameter)[-1])
        for parameter in declared
        if parameter.type in ("identifier", "formal_parameter", "spread_parameter")
    ]
    return [name for name in names if name not in ("", "_")]


class JavaEdits(parsing.TextEdits):
    @cached_property
    def _hooks(self) -> str:
        # A variable with our package's name hides the package, except where only a type can stand.
        return f"(({HOOKS}) null)." if HOOKS.partition(".")[0].encode() in self._source else f"{HOOKS}."

    def spelt(self, new: str) -> str:
        return new.replace(f"{HOOKS}.", self._hooks)
