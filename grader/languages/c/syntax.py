"""Parses a C file, and describes its functions and variables."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

import tree_sitter_c
from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Language, Node, Parser

from grader.languages.c import names
from grader.languages.common.parsing import children, field, text

LOOPS = ("while_statement", "do_statement", "for_statement")
IMPLICIT_INT = re.compile(
    rb"(?m)(\A\s*|[;}]\s*\n\s*|^#.*\n\s*)^(?!(?:if|for|while|switch)\b)(\w+\s*\([^(){};]*\)(?:\s*\w[\w\s,*\[\]]*;)*\s*\{)"
)
TRAILING_BLANKS = re.compile(rb"(?m)(^[ \t]*#[ \t]*(?:include.*\S|define[ \t]+\w+)|(?<!/)\*/)([ \t]+)$")
"""After these, the grammar would take the next line for more of a directive. So the blanks are moved before them."""

_C = Language(tree_sitter_c.language())


def tree_of(source: bytes) -> Node:
    return Parser(_C).parse(TRAILING_BLANKS.sub(rb"\2\1", source)).root_node


def line_of(node: Node, *, last: bool = False) -> int:
    return (node.end_point if last else node.start_point)[0] + 1


def one_line(node: Node | None) -> str:
    return " ".join(names.without_comments(text(node)).split())


class Declaration(Struct, frozen=True):
    """What one declarator declares: a variable, a parameter or, with `parameters`, a function."""

    name: str
    base: str
    """The type without its stars, sizes and qualifiers."""
    storage: str
    is_const: bool
    stars: int
    sizes: tuple[Node, ...]
    """The declarators of an array's dimensions, outermost first."""
    row: Node | None
    """For a pointer to rows, as in `int (*grid)[8]`: the declarator of a row."""
    parameters: Node | None
    value: Node | None
    node: Node

    @property
    def levels(self) -> int:
        return self.stars + len(self.sizes) + bool(self.row)


def size_of(dimension: Node) -> str:
    return one_line(dimension.child_by_field_name("size"))


def declared(declaration: Node) -> Iterator[Declaration]:
    """Everything that a declaration, a parameter or the head of a function names."""
    words = [text(child) for child in declaration.children if child.type.endswith(("_class_specifier", "_qualifier"))]
    storage = next((word for word in words if word in ("static", "extern")), "")
    base = one_line(declaration.child_by_field_name("type"))
    for node in declaration.children_by_field_name("declarator"):
        parts: list[Node] = []  # from the name outwards, which is the order in which a type is read
        inner: Node | None = node
        while inner and not inner.type.endswith("identifier"):
            parts[:0] = [inner] if inner.type.startswith(("array", "pointer", "function")) else []
            inner = inner.child_by_field_name("declarator") or next(iter(children(inner)), None)
        if not inner:
            continue
        kinds = "".join(part.type[0] for part in parts)
        rank = len(kinds) - len(kinds.lstrip("a"))
        row = parts[1] if kinds.startswith("pa") else None
        parameters = field(parts[0], "parameters") if kinds.startswith("f") else None
        value, sizes = node.child_by_field_name("value"), tuple(parts[:rank])
        yield Declaration(
            text(inner), base, storage, "const" in words, kinds.count("p"), sizes, row, parameters, value, node
        )


def _parameters(listed: Node, function: Node) -> Iterator[Declaration]:
    """In the old style, the list has only names. They are declared after it, in any order, or else are `int`."""
    later = {found.name: found for node in function.children if node.type == "declaration" for found in declared(node)}
    for part in children(listed):
        if (name := text(part)).isidentifier() and name != "void":
            yield later.get(name) or Declaration(name, "int", "", False, 0, (), None, None, None, part)
        else:
            yield from declared(part)


class FunctionDefinition(Struct, frozen=True):
    head: Declaration
    parameters: tuple[Declaration, ...]
    node: Node

    @property
    def name(self) -> str:
        return self.head.name

    @property
    def body(self) -> Node:
        return field(self.node, "body")

    @property
    def is_static(self) -> bool:
        return self.head.storage == "static"

    @property
    def is_void(self) -> bool:
        return self.head.base == "void" and not self.head.stars


class Unit:
    def __init__(self, source: str) -> None:
        self.source = source.encode()
        self.root = tree_of(self.source)
        if IMPLICIT_INT.search(self.source):  # C90 lets `main() {` go without a type, and the parser does not
            self.source = IMPLICIT_INT.sub(self._typed, self.source)
            self.root = tree_of(self.source)

    def _typed(self, head: re.Match[bytes]) -> bytes:
        """Adds `int`, unless this is no function's head but a macro for a loop, or text in a comment."""
        node = self.root.descendant_for_byte_range(head.start(2), head.start(2) + 1)
        while node and node.type not in ("compound_statement", "comment"):
            node = node.parent
        return head[0] if node else head[1] + b"int " + head[2]

    @cached_property
    def top_level(self) -> list[Node]:
        """Lists the top-level nodes, with those in any branch of an `#if` but that of `#if 0`."""
        found = children(self.root)
        for node in found:
            if node.type == "preproc_if" and text(field(node, "condition")) == "0":
                found += node.children_by_field_name("alternative")
            elif node.type.startswith(("preproc_if", "preproc_el", "ERROR")):
                found += children(node)
        return sorted(found, key=lambda node: node.start_byte)

    @cached_property
    def definitions(self) -> list[FunctionDefinition]:
        found = []
        for node in self.top_level:
            if node.type != "function_definition":
                continue
            for head in declared(node):
                if head.parameters:
                    parameters = tuple(map(self._resolved, _parameters(head.parameters, node)))
                    found.append(FunctionDefinition(self._resolved(head), parameters, node))
        return found

    def _resolved(self, variable: Declaration) -> Declaration:
        """Spells out a type that is a `typedef` for a pointer or an array."""
        types = (found for node in self.top_level if node.type == "type_definition" for found in declared(node))
        meant = next((found for found in types if found.name == variable.base), None)
        if not meant or not meant.levels or "{" in meant.base:
            return variable
        stars, sizes = variable.stars + meant.stars, variable.sizes + meant.sizes
        return replace(variable, base=meant.base, stars=stars, sizes=sizes, row=variable.row or meant.row)

    @cached_property
    def functions(self) -> dict[str, FunctionDefinition]:
        return {function.name: function for function in self.definitions}

    @cached_property
    def globals(self) -> list[Declaration]:
        declarations = (node for node in self.top_level if node.type == "declaration" and not node.has_error)
        return [variable for node in declarations for variable in declared(node) if not variable.parameters]

    @cached_property
    def macros(self) -> dict[str, Node]:
        kinds = ("preproc_def", "preproc_function_def")
        return {text(field(node, "name")): node for node in self.top_level if node.type in kinds}


@lru_cache(maxsize=64)
def parse(source: str) -> Unit:
    return Unit(source)
