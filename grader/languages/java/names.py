"""Translates an assignment's names, types and values into Java."""

import json
import re
from collections.abc import Collection, Iterable

from grader import DataType

SCALARS = {
    "int": "int",
    "long": "long",
    "float": "double",
    "bool": "boolean",
    "str": "String",
    "char": "char",
    "void": "void",
}
BOXED = {"int": "Integer", "long": "Long", "float": "Double", "bool": "Boolean", "str": "String", "char": "Character"}
GENERICS = {"list": "List", "set": "Set", "dict": "Map", "iterator": "Iterator"}
FUNCTIONS = {1: "Supplier", 2: "Function", 3: "BiFunction"}
PROTOCOLS = {"len": ("size", "length"), "bool": ("isEmpty",), "in": ("contains", "containsKey")}
"""The methods that stand for Python's `len`, `bool` and `in`, for which Java has no common interface."""
ERRORS = {
    "IllegalArgumentException": ("ValueError", "TypeError", "AssertionError"),
    "IllegalStateException": ("ValueError", "IndexError", "RuntimeError", "AssertionError"),
    "NoSuchElementException": ("ValueError", "IndexError", "KeyError", "LookupError", "StopIteration"),
    "EmptyStackException": ("ValueError", "IndexError", "LookupError"),
    "IndexOutOfBoundsException": ("IndexError", "LookupError"),
    "ArithmeticException": ("ZeroDivisionError", "OverflowError", "ArithmeticError"),
    "ClassCastException": ("TypeError",),
    "UnsupportedOperationException": ("NotImplementedError",),
    "FileNotFoundException": ("FileNotFoundError",),
    "NoSuchFileException": ("FileNotFoundError",),
    "IOException": ("OSError",),
}
"""What a Python programmer would raise where a Java programmer throws each of these."""
THROWN_FOR = {name: java for java, names in reversed(ERRORS.items()) for name in names} | {
    "IndexError": "IndexOutOfBoundsException"
}


def python_errors(error: str, inherited: Iterable[str]) -> list[str]:
    """The Python exceptions that a Java one may stand for. A student's `EmptyException` stands for `EmptyError`."""
    return [
        re.sub("Exception$", "Error", error),
        *(java_name for name in (error, *inherited) for java_name in ERRORS.get(name, ())),
    ]


def camel_case(name: str) -> str:
    return name if name.isupper() else re.sub(r"(?<=[^_])_([^_])", lambda match: match[1].upper(), name)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)[A-Z]", r"_\g<0>", name).lower()


def spellings(*names: str) -> list[str]:
    return list(dict.fromkeys(spelling for name in names for spelling in (camel_case(name), name)))


def members_meant(words: Collection[str]) -> set[str]:
    """The names of the classes and methods that the harness may call for cases with these words."""
    getters = [f"{start}_{word}" for word in words for start in ("get", "is")]
    return set(spellings(*words, *getters, *(method for word in words for method in PROTOCOLS.get(word, ()))))


def class_name(assignment_id: str) -> str:
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", assignment_id))
    return name if name[:1].isalpha() else f"Task{name}"


def java_type(declared: str) -> str:
    return _written(DataType.parse(declared), SCALARS)


def _written(kind: DataType, scalars: dict[str, str]) -> str:
    if kind.name == "array":
        return _written(kind.arguments[0], SCALARS) + "[]"
    name = FUNCTIONS[len(kind.arguments)] if kind.name == "function" else (scalars | GENERICS).get(kind.name, kind.name)
    return f"{name}<{', '.join(_written(argument, BOXED) for argument in kind.arguments)}>" if kind.arguments else name


def literal(value: int | str) -> str:
    return json.dumps(value) + ("L" if isinstance(value, int) and abs(value) >= 2**31 else "")
