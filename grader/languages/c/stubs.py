"""Writes the C file that a student starts from: from the assignment's `types`, or from a reference in C."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from grader import Call
from grader.languages.c import names
from grader.languages.c.calls import Shape, obstacle
from grader.languages.c.syntax import parse
from grader.languages.common.parsing import text

STATEMENT = "/*\n * {{statement}}\n */"
UNWRITTEN = '{\n    assert(!"not written yet");\n}'
TYPES = {"long": "long long", "float": "double", "bool": "int", "str": "char"}
GRID_ROOM = 30


def stub(calls: Sequence[Call]) -> str:
    """Writes the starting file, or returns "" if C cannot run the calls."""
    if any(obstacle(call, has_c_reference=False) for call in calls):
        return ""
    parts = [STATEMENT, "#include <assert.h>\n#include <stdio.h>"]
    functions = {call.function[0]: call for call in reversed(calls) if call.function}
    example = next((call for call in calls if call.has_grid), None)
    variables = {name: value for call in reversed(calls) for name, value in call.globals.items()}
    if variables:
        shown = example.globals if example else {}  # any other case may be hidden
        parts.append("\n".join(_global(name, value, shown.get(name)) for name, value in variables.items()))
    parts += [f"{header(call)}\n{UNWRITTEN}" for call in reversed(functions.values())]
    trial = "{\n    /* Try your code here. This function is not graded. */\n    return 0;\n}"
    return "\n\n".join([*parts, f"int main(void)\n{trial if functions else UNWRITTEN}"]) + "\n"


def _item(shape: Shape) -> str:
    return TYPES.get(shape.item, shape.item)


def header(call: Call) -> str:
    """The declaration of a call's function. An array comes with its length."""
    assert call.signature
    parameters = []
    for name, kind in call.signature.parameters.items():
        shape = Shape.of_type(kind) or Shape("int")
        if shape.depth == 2:
            sides = f"{name}_rows", f"{name}_columns"
            parameters += [f"{_item(shape)} **{name}", *(f"int {side}" for side in sides)]
        elif shape.depth:
            parameters += [f"{_item(shape)} {'*' * (shape.rank - 1)}{name}[]", f"int {name}_length"]
        else:
            parameters.append(f"{_item(shape)} {'*' * shape.rank}{name}")
    result = Shape.of_type(call.signature.returns) or Shape("void")
    parameters += ["int *result_length"] * result.depth
    note = "/* Return a new array from `malloc`, and put its length in `*result_length`. */\n" * result.depth
    return f"{note}{_item(result)} {'*' * result.rank}{call.function[0]}({', '.join(parameters) or 'void'})"


def _global(name: str, value: Any, shown: Any) -> str:
    shape = Shape.of_value(value) or Shape("int")
    sizes = f"[{GRID_ROOM}]" * 2 if shape.rank == 2 else "[100]" * shape.rank
    return f"{_item(shape)} {name}{sizes}{'' if shown is None else f' = {_literal(shown, shape)}'};"


def _literal(value: Any, shape: Shape) -> str:
    if isinstance(value, list | tuple):
        items = [_literal(item, shape) for item in value]
        is_grid = any(isinstance(item, list | tuple) for item in value)
        return "{\n" + "".join(f"    {item},\n" for item in items) + "}" if is_grid else f"{{{', '.join(items)}}}"
    if isinstance(value, str):
        return repr(value) if shape.item == "char" and value != "'" else json.dumps(value, ensure_ascii=False)
    return str(value + 0)


def skeleton(reference: str, wanted: Collection[str]) -> str:
    """The reference's includes, types and constants, and the wanted functions without their bodies."""
    unit, spelt = parse(reference), set(names.spellings(*wanted))
    functions = [function for function in unit.definitions if function.name in spelt]
    heads = [
        unit.source[function.node.start_byte : function.body.start_byte].decode().strip() for function in functions
    ]
    if not functions and not unit.definitions and not unit.globals:  # a header, which is there to be seen
        return (
            names.without_comments(reference)
            if unit.macros and "(" not in "".join(map(text, unit.macros.values()))
            else ""
        )
    needed = spelt | names.words(" ".join(heads))
    kept: list[str] = []
    for node in reversed(unit.top_level):
        code = names.without_comments(text(node)).strip()
        is_type = node.type in ("type_definition", "struct_specifier", "enum_specifier", "preproc_def")
        own = [variable for variable in unit.globals if variable.node.parent == node]
        if node.type == "preproc_include" or (is_type and names.words(code) & needed - {"int", "char", "define"}):
            kept.insert(0, code + ";" * node.type.endswith("specifier"))
            needed |= names.words(code) if node.type != "preproc_include" else set()
        elif own and all(variable.name in spelt and not variable.value for variable in own):
            kept.insert(0, code)
            needed |= names.words(code)
    opening = "\n".join(dict.fromkeys(["#include <assert.h>", *kept]))
    return "\n\n".join([STATEMENT, opening, *(f"{head}\n{UNWRITTEN}" for head in heads)]) + "\n" if functions else ""
