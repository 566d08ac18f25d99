"""Writes the Java file that a student starts from, using the assignment's `types`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from grader import Call, DataType, Signature
from grader.languages.java.names import camel_case, class_name, java_type, literal

STATEMENT = "// {{statement}}"
UNWRITTEN = '        throw new UnsupportedOperationException("not written yet");'
PACKAGES = {"java.util": r"\b(List|Set|Map|Iterator)<", "java.util.function": r"\b(Supplier|Function|BiFunction)<"}


def stub(assignment_id: str, calls: Sequence[Call]) -> str:
    """The starting file, or "" if a function or a class has no types."""
    types = {name: signature for call in calls for name, signature in signatures(call).items()}
    needed = list(dict.fromkeys(name for call in calls for name in call.needs or call.function[:1]))
    classes = [name for name in needed if _is_class(name, types)]
    if any(name not in types and name not in classes for name in needed):
        return ""
    members = _fields(calls) + [_method(header(name, types)) for name in needed if name not in classes]
    main = _example(calls) if needed else f"        Scanner in = new Scanner(System.in);\n{UNWRITTEN}"
    members.append(f"    public static void main(String[] args) {{\n{main}\n    }}")
    own = class_name(assignment_id)
    parts = [_class(name, types, members if name == own else []) for name in classes]
    if own not in classes:
        parts.insert(0, f"public class {own} {{\n" + "\n\n".join(members) + "\n}\n")
    code = "\n".join(parts)
    imports = [f"import {package}.*;\n" for package, pattern in PACKAGES.items() if re.search(pattern, code)]
    imports = imports if needed else ["import java.util.Scanner;\n"]
    return "".join([*imports, "\n" if imports else "", f"{STATEMENT}\n{code}"])


def signatures(call: Call) -> dict[str, Signature]:
    return call.types | ({call.function[0]: call.signature} if call.signature else {})


def header(name: str, types: Mapping[str, Signature]) -> str:
    """The declaration of a function, of a constructor such as `Stack`, or of a method such as `Stack.push`."""
    signature, (owner, _dot, method) = types[name], name.rpartition(".")
    listed = ", ".join(f"{java_type(kind)} {camel_case(parameter)}" for parameter, kind in signature.parameters.items())
    if _is_class(name, types):
        return f"{name}({listed})"
    start = "" if owner else f"static {_variables([signature])} ".replace("  ", " ")
    return f"{start}{java_type(signature.returns)} {camel_case(method)}({listed})"


def _is_class(name: str, types: Mapping[str, Signature]) -> bool:
    has_constructor = name in types and "." not in name and name[0].isupper() and types[name].returns == "void"
    return has_constructor or any(type_name.startswith(f"{name}.") for type_name in types)


def _variables(members: Iterable[Signature]) -> str:
    """The type variables that the members use, such as `<T>`."""
    kinds = [DataType.parse(kind) for member in members for kind in (*member.parameters.values(), member.returns)]
    letters = dict.fromkeys(name for kind in kinds for name in kind.names() if len(name) == 1)
    return f"<{', '.join(letters)}>" if letters else ""


def _class(name: str, types: Mapping[str, Signature], others: list[str]) -> str:
    """One class. The class that has the file's name also gets `others`, which are the functions and `main`."""
    own = {key: signature for key, signature in types.items() if key.partition(".")[0] == name}
    iterator = java_type(own.get(f"{name}.iterator", Signature()).returns)
    iterable = " implements " + iterator.replace("Iterator", "Iterable", 1) if iterator.startswith("Iterator<") else ""
    members = [*(_method(header(key, types)) for key in sorted(own, key=lambda key: key != name)), *others]
    start = f"{'public ' if others else ''}class {name}{_variables(own.values())}{iterable}"
    return f"{start} {{\n" + "\n\n".join(members) + "\n}\n"


def _method(heading: str) -> str:
    return f"    public {heading} {{\n{UNWRITTEN}\n    }}"


def _made_up(kind: str, number: int) -> str:
    """An example value of this type. It is never a case's own value, since the case may be hidden."""
    if kind.endswith("[]"):
        return "{" + ", ".join([_made_up(kind[:-2], 0)] * 2) + "}"
    return {"boolean": "false", "String": '"abc"', "char": "'.'"}.get(kind, str(number))


def _fields(calls: Sequence[Call]) -> list[str]:
    values: dict[str, list[Any]] = {}
    for name, value in (pair for call in calls for pair in call.globals.items()):
        values.setdefault(name, []).append(value)
    example = next((call for call in calls if call.has_grid), None)
    shown = example.globals if example else {}
    fields = []
    for name, seen in values.items():
        kind = _type(seen)
        value = _literal(shown[name], kind, "    ") if name in shown else _made_up(kind, 2)
        fields.append(f"    static {kind} {camel_case(name)} = {value};")
    return ["\n".join(fields)] if fields else []


def _literal(value: Any, kind: str, margin: str) -> str:
    """A value in Java's syntax. A grid gets a line for each row."""
    if kind.endswith("[]"):
        items = [_literal(item, kind[:-2], margin) for item in value]
        if kind.endswith("[][]"):
            return "{\n" + "".join(f"{margin}    {item},\n" for item in items) + margin + "}"
        return "{" + ", ".join(items) + "}"
    if kind == "char":
        return "'" + json.dumps(value, ensure_ascii=False)[1:-1].replace("'", "\\'") + "'"
    return literal(value)


def _is_simple(kind: DataType) -> bool:
    return _is_simple(kind.arguments[0]) if kind.name == "array" else kind.name.islower() and not kind.arguments


def _example(calls: Sequence[Call]) -> str:
    """A call of the first function whose arguments can be made up."""
    example = next((call for call in calls if call.has_grid), None)
    for call in (example, *calls) if example else calls:
        if call.signature and all(
            _is_simple(DataType.parse(type_name)) for type_name in call.signature.parameters.values()
        ):
            arguments = []
            for position, kind in enumerate(map(java_type, call.signature.parameters.values())):
                value = _literal(call.args[position], kind, " " * 8) if call is example else _made_up(kind, 1)
                arguments.append(f"new {kind} {value}" if "[" in kind else value)
            code, returns = f"{camel_case(call.function[0])}({', '.join(arguments)})", call.signature.returns
            if returns.endswith("[]"):
                code = f"java.util.Arrays.{'deepToString' if returns.endswith('[][]') else 'toString'}({code})"
            return f"        {code};" if returns == "void" else f"        System.out.println({code});"
    return "        // Try your code here. This method is not graded."


def _type(values: Sequence[Any], *, in_grid: bool = False) -> str:
    """The narrowest Java type that holds all these values. It is for globals, which have no declared types."""
    if any(isinstance(value, list | tuple) for value in values):
        items = [item for value in values if isinstance(value, list | tuple) for item in value]
        return _type(items, in_grid=True) + "[]"
    kinds = {type(value) for value in values}
    if in_grid and kinds == {str} and all(len(value) == 1 for value in values):
        return "char"
    if kinds <= {int}:
        return "int" if all(abs(value) < 2**31 for value in values) else "long"
    if kinds <= {int, float}:
        return "double"
    return "boolean" if kinds == {bool} else "String"
