"""The types that an assignment states for languages that need them, such as `int[]` or `dict[str, list[Tree]]`."""

import ast
import re
from typing import NamedTuple

SCALARS = ("int", "long", "float", "bool", "str", "char")
GENERICS = {"list": (1,), "set": (1,), "iterator": (1,), "dict": (2,), "function": (1, 2, 3)}
"""With the numbers of arguments that each can have. A function's result comes last."""


class DataType(NamedTuple):
    """A type of a Signature, in parts: `DataType.parse("int[]")` is `DataType("array", (DataType("int"),))`."""

    name: str
    """A scalar, a generic, `array`, `void`, or a name with a capital: a class or, if one letter, a type variable."""
    arguments: tuple["DataType", ...] = ()

    def names(self) -> list[str]:
        return [self.name, *(name for argument in self.arguments for name in argument.names())]

    @staticmethod
    def parse(text: str) -> "DataType":
        """Reads a type from its text. Raises ValueError for what is no type."""
        if text == "void":
            return DataType(text)
        try:
            return _type(ast.parse(re.sub(r"\[ *\]", "[()]", text[:200].strip()), mode="eval").body)
        except SyntaxError:
            raise ValueError(text) from None


def _type(node: ast.expr) -> DataType:
    match node:
        case ast.Name(name) if name in SCALARS or name[0].isupper():
            return DataType(name)
        case ast.Subscript(item, ast.Tuple([])):
            return DataType("array", (_type(item),))
        case ast.Subscript(ast.Name(name), inside):
            arguments = tuple(map(_type, inside.elts if isinstance(inside, ast.Tuple) else [inside]))
            if name[0].isupper() or len(arguments) in GENERICS.get(name, ()):
                return DataType(name, arguments)
    raise ValueError(ast.unparse(node))
