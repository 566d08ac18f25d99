"""Compiles a case's sizes into a file, where C leaves no other way: constants, and the dimensions of global arrays."""

import re
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from grader import Call
from grader.languages.c.calls import find_global
from grader.languages.c.syntax import Declaration, FunctionDefinition, Unit, one_line, size_of
from grader.languages.common.parsing import TextEdits, children, field, text, walk

SIDES = (r"(?i)n|\w*(size|dim|len|side|rows?|height)\w*", r"(?i)m|\w*(cols?|columns?|width)\w*")
"""The names that students give to the number of rows, and to that of columns."""


class Sizes:
    def __init__(self, unit: Unit, call: Call, function: FunctionDefinition | None) -> None:
        self._unit, self._edits = unit, TextEdits(unit.source)
        self._constants = dict(_constants(unit))
        self._new: dict[Node, float] = {}
        self.followers: dict[str, int] = {}
        """The student's own variables for a side of the array, with the values that they must get."""
        for name, value in call.globals.items():
            found = [node for other, node in self._constants.items() if other.lower() == name.lower()]
            if found and isinstance(value, int | float):
                self._new[self._constants.get(name, found[0])] = value + 0
        for name, value in call.globals.items():
            if (array := find_global(unit, name)) and array.sizes and isinstance(value, list | tuple | str):
                self._resize(array, _sides(value), call)
        grids = [arg for arg in call.args if isinstance(arg, list | tuple) and len(_sides(arg)) == 2]
        rows = (
            parameter.row or (parameter.sizes[1:] or [None])[0]
            for parameter in (function.parameters if function else ())
        )
        for row, grid in zip(filter(None, rows), grids, strict=False):
            self._fit(size_of(row), _sides(grid)[1], is_side=False)

    def source(self) -> str:
        for node, value in self._new.items():
            self._edits.replace(node.start_byte, node.end_byte, f"{value} ")
        return self._edits.apply()

    def _value(self, code: str) -> int | None:
        code = one_line(self._constants[code]).strip("()") if code in self._constants else code
        return int(code) if code.isdecimal() else None

    def _resize(self, array: Declaration, sides: list[int], call: Call) -> None:
        """A dimension that the student's own values fill is a side of the array. Any other is only room."""
        listed = children(array.value) if array.value and array.value.type == "initializer_list" else []
        first = listed[0] if listed else None
        own = [len(listed), len(text(first)) - 2 if first and first.type == "string_literal" else len(children(first))]
        if array.value and array.node.parent:
            self._edits.replace(field(array.node, "declarator").end_byte, array.node.end_byte, "")
            for word in (child for child in array.node.parent.children if text(child) == "const"):
                self._edits.replace(word.start_byte, word.end_byte, "")
        for dimension, side, filled in zip(array.sizes, sides, own, strict=False):
            if size := size_of(dimension):
                is_bound = size in self._constants and _bounds_an_index(self._unit, size)
                self._fit(size, side, is_side=self._value(size) == filled or is_bound)
            else:
                self._edits.replace(dimension.end_byte - 1, dimension.end_byte - 1, str(side))
        told = {name.lower() for name in call.globals}
        for pattern, side, filled in zip(SIDES, sides, own, strict=False):
            for name, node in self._constants.items():
                if re.fullmatch(pattern, name) and self._value(name) == filled:
                    self._new.setdefault(node, side)
            for variable in (
                variable
                for variable in self._unit.globals
                if variable.value and not variable.is_const and not variable.levels
            ):
                is_own = re.fullmatch(pattern, variable.name) and variable.name.lower() not in told
                if is_own and self._value(one_line(variable.value)) == filled:
                    self.followers[variable.name] = side

    def _fit(self, size: str, side: int, *, is_side: bool) -> None:
        room = self._value(size)
        if room is None or (room >= side and not is_side):
            return
        if size in self._constants:
            self._new.setdefault(self._constants[size], side)
            return
        for node in walk(self._unit.root):  # a table beside the grid, or a parameter for it, has the same number
            if node.type == "array_declarator" and size_of(node) == size and room < side:
                self._new[field(node, "size")] = max(side, self._new.get(field(node, "size"), 0))


def _bounds_an_index(unit: Unit, name: str) -> bool:
    """Whether the code compares something with the constant, which it would not do with mere room."""
    return bool(re.search(rf"[<>=]=?\s*{name}\b(?!\])".encode(), unit.source))


def _constants(unit: Unit) -> Iterator[tuple[str, Node]]:
    """The macros, enumerators and `const` numbers, each with the node of its value."""
    named = [*unit.macros.values()]
    named += [
        node
        for top in unit.top_level
        if top.type != "function_definition"
        for node in walk(top)
        if node.type == "enumerator"
    ]
    for node in named:
        if (value := node.child_by_field_name("value")) and node.type != "preproc_function_def":
            yield text(field(node, "name")), value
    yield from (
        (variable.name, variable.value)
        for variable in unit.globals
        if variable.is_const and variable.value and not variable.levels
    )


def _sides(value: Any) -> list[int]:
    """Measures the sides of an array, with room for the end mark of a string."""
    if isinstance(value, str):
        return [len(value.encode()) + 1]
    rows = [row for row in value if isinstance(row, list | tuple) or (isinstance(row, str) and len(row) != 1)]
    return [len(value), max(_sides(row)[0] for row in rows)] if rows else [max(len(value), 1)]
