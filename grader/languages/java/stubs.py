"""Starting code made from an assignment's types."""

from collections.abc import Sequence
from typing import Any

from grader.languages.java.names import camel_case, class_name, java_type
from grader.model.runs import Call

STATEMENT = "// {{statement}}"
UNWRITTEN = '        throw new UnsupportedOperationException("not written yet");'


def stub(assignment_id: str, calls: Sequence[Call]) -> str:
    """Empty if a function has no types."""
    if any(call.function and not call.signature for call in calls):
        return ""
    firsts = {call.function[0]: call for call in reversed(calls) if call.function}
    values: dict[str, list[Any]] = {}
    for name, value in (pair for call in calls for pair in call.globals.items()):
        values.setdefault(name, []).append(value)
    fields = [_field(camel_case(name), _type(seen)) for name, seen in values.items()]
    members = ["\n".join(fields)] if fields else []
    members += [_method(firsts[name]) for name in dict.fromkeys(call.function[0] for call in calls if call.function)]
    main = _example(calls[0]) if firsts else f"        Scanner in = new Scanner(System.in);\n{UNWRITTEN}"
    members.append(f"    public static void main(String[] args) {{\n{main}\n    }}")
    imports = "" if firsts else "import java.util.Scanner;\n\n"
    return f"{imports}{STATEMENT}\npublic class {class_name(assignment_id)} {{\n" + "\n\n".join(members) + "\n}\n"


def header(call: Call) -> str:
    assert call.signature
    listed = ", ".join(f"{java_type(kind)} {camel_case(name)}" for name, kind in call.signature.parameters.items())
    return f"static {java_type(call.signature.returns)} {camel_case(call.function[0])}({listed})"


def _made_up(kind: str, number: int) -> str:
    """Never a case's own value, since the case may be hidden."""
    if kind.endswith("[]"):
        return "{" + ", ".join([_made_up(kind[:-2], 0)] * 2) + "}"
    return {"boolean": "false", "String": '"abc"'}.get(kind, str(number))


def _field(name: str, kind: str) -> str:
    return f"    static {kind} {name} = {_made_up(kind, 2)};"


def _method(call: Call) -> str:
    return f"    public {header(call)} {{\n{UNWRITTEN}\n    }}"


def _example(call: Call) -> str:
    assert call.signature
    kinds = map(java_type, call.signature.parameters.values())
    arguments = [(f"new {kind} " if "[" in kind else "") + _made_up(kind, 1) for kind in kinds]
    code, returns = f"{camel_case(call.function[0])}({', '.join(arguments)})", call.signature.returns
    if "[" in returns:
        code = f"java.util.Arrays.{'deepToString' if '[][' in returns else 'toString'}({code})"
    return f"        {code};" if returns == "void" else f"        System.out.println({code});"


def _type(values: Sequence[Any]) -> str:
    """Globals have no stated types, so take the narrowest that holds every case's value."""
    if any(isinstance(value, list | tuple) for value in values):
        return _type([item for value in values if isinstance(value, list | tuple) for item in value]) + "[]"
    kinds = {type(value) for value in values}
    if kinds <= {int}:
        return "int" if all(abs(value) < 2**31 for value in values) else "long"
    return "double" if kinds <= {int, float} else "boolean" if kinds == {bool} else "String"
