"""Python's dialect, and the shared view of its syntax tree."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

from grader.languages.common.dialect import Dialect, by_name
from grader.languages.common.file import File
from grader.languages.common.tree import Node
from grader.languages.python.parsing import try_parse

PYTHON = Dialect(
    typed=False, braces=False, comment="#.*", and_="and", or_="or", not_="not ", true="True", false="False",
    null="None", else_if="elif", raise_="raise", branch="if {test}:\n    {body}", is_empty="not {name}",
    steps=("{} += 1", "{} -= 1"), divide="//", real="", maths={"abs": "abs", "min": "min", "max": "max"},
    operators={
        "==": "!= <= >= < > in", "!=": "== < > <= >= not_in", "is": "== is_not", "is not": "!= is", "in": "not_in ==",
        "not in": "in !=", "and": "or", "or": "and", "-": "+ // %", "*": "+ ** // -", "**": "*", "/": "// * %",
        "//": "/ % * -", "%": "// /", "^": "** & |", "&": "and | ^", "|": "or & ^",
    },
    confused=(
        "min max", "any all", "list tuple set", "int float round", "len sum", "append extend add",
        "remove pop", "pop popleft", "append appendleft", "sort reverse", "upper lower", "keys values items",
        "index count", "strip lstrip rstrip", "startswith endswith", "isalpha isalnum isdigit", "find rfind",
        "floor ceil", "copy deepcopy", "add update", "isupper islower", "title capitalize", "split splitlines",
        "read readline readlines",
    ),
    results=by_name({
        "list": "list tuple set dict sorted range split copy enumerate",
        "str": "str join input lower upper strip replace format",
        "int": "len int float abs sum count index round ord",
        "bool": "bool any all isinstance isdigit isalpha startswith endswith",
    }),
    arguments=by_name({"list": "len list tuple set sorted enumerate sum zip reversed", "int": "range"}),
    sizes={"list|str": "len({})"},
    copies={"list|": "list({})"},
    undo={"append": ("{owner}.pop()",), "add": ("{owner}.remove({item})",)},
    answers=("0", "1", "True", "False", "[]", "-1", "", '""', "()", "[[]]"),
    keywords=(
        "def", "return", "if", "elif", "else", "for", "while", "in", "and", "or", "not", "import", "from", "class",
        "try", "except", "finally", "with", "raise", "print", "global",
    ),
    foreign={
        "else if": "elif", "elseif": "elif", "elsif": "elif", "&&": "and", "||": "or", "!": "not ", "++": " += 1",
        "--": " -= 1", "function": "def", "catch": "except", "throw": "raise", "then": ":", "of": "in", "{": ":",
    },
    prints=("print",),
    reads_input=r"\b(input\(|stdin\b|argv\b|open\()",
)  # fmt: skip
KINDS = {
    "FunctionDef": "function", "AsyncFunctionDef": "function", "ClassDef": "class", "For": "each", "Expr": "expression",
    "AugAssign": "assign", "AnnAssign": "assign", "BinOp": "arithmetic", "BoolOp": "logic", "UnaryOp": "unary",
    "IfExp": "choice", "Attribute": "member", "Subscript": "index", "YieldFrom": "yield", "JoinedStr": "format",
}  # fmt: skip
"""Any other node has the name of its class, in lower case."""
PLAIN_STATEMENTS = (
    ast.If, ast.While, ast.For, ast.Return, ast.Raise, ast.Break, ast.Continue, ast.Pass, ast.Expr, ast.Assign,
    ast.AugAssign, ast.AnnAssign, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef,
)  # fmt: skip
ROLES = {
    "orelse": "else", "iter": "items", "func": "function", "args": "argument", "slice": "index", "targets": "target",
    "optional_vars": "target", "ifs": "test", "elts": "item", "elt": "item", "left": "operand", "right": "operand",
    "comparators": "operand", "values": "operand", "guard": "test",
}  # fmt: skip
"""Any other child has the name of its field."""
UNGRADED = ("annotation", "returns", "decorator_list", "bases", "type_params", "pattern", "ctx", "op", "ops", "names")
COLLECTIONS = ("list", "tuple", "set", "dict", "listcomp", "setcomp", "dictcomp")
FIELD = re.compile(r"(?<!\{)\{([^{}:!=\s][^{}:!=\n]*)[:!}]")


@lru_cache(maxsize=4)
def read(source: str) -> File | None:
    """Parses a file for the edit rules. Returns None if it has a syntax error, or is nested too deeply."""
    if not (tree := try_parse(source)):
        return None
    try:
        body = _Reader(source, 0).block(tree.body) if tree.body else Node("block", 0, 0)
    except RecursionError:
        return None
    file = File(source, Node("file", 0, len(source), [body.as_("body")]), PYTHON)
    for node in file.nodes:
        if node.kind in ("assign", "arithmetic", "compare", "logic"):
            node.name = next((symbol for _start, _end, symbol in file.operators(node)), "")
    return file


class _Reader:
    def __init__(self, source: str, offset: int) -> None:
        self._source, self._offset, self._lines = source, offset, source.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def _place(self, line: int, column: int) -> int:
        """The columns of `ast` count UTF-8 bytes."""
        text = self._lines[line - 1]
        return self._starts[line - 1] + (column if text.isascii() else len(text.encode()[:column].decode()))

    def block(self, statements: list[ast.stmt]) -> Node:
        nodes = [self.read(statement) for statement in statements]
        # A docstring does nothing, so it stays only to hold the place of a body.
        nodes = [node for node in nodes if node.name != "docstring"] or nodes[-1:]
        return Node("block", nodes[0].start, nodes[-1].end, nodes)

    def _children(self, tree: ast.AST) -> Iterator[Node]:
        for field, value in ast.iter_fields(tree):
            parts = [part for part in (value if isinstance(value, list) else [value]) if isinstance(part, ast.AST)]
            if field in UNGRADED or not parts:
                continue
            if isinstance(parts[0], ast.stmt):
                yield self.block(value).as_(ROLES.get(field, field))
            elif isinstance(value, ast.arguments):
                yield from self._parameters(value)
            elif isinstance(parts[0], ast.withitem | ast.match_case | ast.ExceptHandler):
                yield from (child for part in parts for child in self._children(part))
            else:
                is_owner = field == "value" and isinstance(tree, ast.Attribute | ast.Subscript)
                yield from (self.read(part).as_("owner" if is_owner else ROLES.get(field, field)) for part in parts)

    def _parameters(self, listed: ast.arguments) -> Iterator[Node]:
        plain = [*listed.posonlyargs, *listed.args]
        defaults = dict(zip(reversed(plain), reversed(listed.defaults), strict=False))
        for parameter in filter(None, (*plain, listed.vararg, *listed.kwonlyargs, listed.kwarg)):
            value = [self.read(defaults[parameter]).as_("value")] if parameter in defaults else []
            start, end = self._span(parameter)
            yield Node("variable", start, end, value, parameter.arg).as_("parameter")

    def _span(self, tree: Any) -> tuple[int, int]:
        ends: tuple[Any, Any] = (
            (tree.target, (tree.ifs or [tree.iter])[-1]) if isinstance(tree, ast.comprehension) else (tree, tree)
        )
        first, last = ends
        start, end = self._place(first.lineno, first.col_offset), self._place(last.end_lineno, last.end_col_offset)
        return self._offset + start, self._offset + end

    def read(self, tree: ast.AST) -> Node:
        kind, (start, end) = KINDS.get(type(tree).__name__) or type(tree).__name__.lower(), self._span(tree)
        code = self._source[start - self._offset : end - self._offset]
        match tree:
            case ast.Expr(ast.Constant(value)) if isinstance(value, str) or value is ...:
                return Node("pass", start, end, name="docstring" * (value is not ...))
            case ast.Constant(value) | ast.UnaryOp(ast.USub(), ast.Constant(int(value) | float(value))):
                leaves = {
                    bool: ("truth", "bool"),
                    int: ("number", "int"),
                    float: ("number", "int"),
                    str: ("text", "str"),
                }
                kind, type_name = leaves.get(type(value), ("null" if value is None else "other", ""))
                return _typed(Node(kind, start, end, name=code), type_name)
            case ast.JoinedStr():  # before 3.12, the positions inside are unreliable
                return _typed(Node(kind, start, end, _fields(code, start)), "str")
            case ast.Assert() | ast.AnnAssign(value=None):
                return Node("statement", start, end)
            case ast.Import(names) | ast.ImportFrom(names=names):
                return Node("statement", start, end, name=" ".join(["import", *(n.asname or n.name for n in names)]))
        name = getattr(tree, "id", "") or getattr(tree, "attr", "") or getattr(tree, "name", "") or ""
        if isinstance(tree, ast.stmt) and not isinstance(tree, PLAIN_STATEMENTS):
            kind, name = "statement", ""
        node = Node(kind, start, end, sorted(self._children(tree), key=lambda child: child.start), name)
        if kind == "call":
            node.name = node["function"].name
        elif kind == "unary":
            node.name = "not" if code.startswith("not") else code[0]
        elif kind == "if" and code.startswith("elif"):
            node.name = "else if"
        elif kind == "assign":
            return Node("expression", start, end, [node.as_("value")])
        return _typed(node, "list" * (kind in COLLECTIONS))


def _typed(node: Node, type_name: str) -> Node:
    node.type = type_name
    return node


def _fields(code: str, start: int) -> Iterator[Node]:
    """The expressions inside an f-string."""
    for field in FIELD.finditer(code):
        match try_parse(field[1]):
            case ast.Module([ast.Expr(value)]):
                yield _Reader(field[1], start + field.start(1)).read(value).as_("field")
