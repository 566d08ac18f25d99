"""What other classes can call in a Java file, with arguments to try that are guessed from their types."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from grader import Definition
from grader.languages.common.parsing import children
from grader.languages.java.syntax import Unit, modifiers, name_of, one_line

SAMPLES: dict[str, object] = {
    "int|long|short|Integer|Long|[A-Z]|Item|Object": 3,
    "double|float|Double": 2.5,
    "boolean|Boolean": True,
    "char|Character": "a",
    "String|CharSequence": "to be",
}


def definitions(source: str) -> Iterator[Definition]:
    """Each static method of the top-level classes, and each of them that has other methods."""
    for holder in (node for node in children(Unit(source).root) if node.type == "class_declaration"):
        members = [node for node in children(holder.child_by_field_name("body")) if "private" not in modifiers(node)]
        methods = [node for node in members if node.type == "method_declaration" and name_of(node) != "main"]
        for method in methods:
            if "static" in modifiers(method):
                yield Definition(name_of(method), "", _Calls(name_of(method), [method]))
        if uses := [
            _Calls(f"it.{name_of(method)}", [method]) for method in methods if "static" not in modifiers(method)
        ]:
            constructors = [node for node in members if node.type == "constructor_declaration"]
            made = _Calls(name_of(holder), constructors or [holder])
            yield Definition(name_of(holder), "", made, is_class=True, methods=uses)


class _Calls:
    def __init__(self, callee: str, declarations: list[Node]) -> None:
        self._calls = []
        for declaration in declarations:
            parameters = children(declaration.child_by_field_name("parameters"))
            values = [_sample(one_line(parameter.child_by_field_name("type"))) for parameter in parameters]
            if None not in values:
                self._calls.append(f"{callee}({', '.join(map(repr, values))})")

    def __call__(self, seed: int) -> list[str]:
        return self._calls


def _sample(kind: str) -> object:
    if holder := re.fullmatch(r"(.+)\[\]|\w*(?:List|Collection|Iterable)<(.+)>", kind):
        item = _sample(holder[1] or holder[2])
        return None if item is None else [4, 1, 3] if item == 3 else [item, item]
    return next((value for pattern, value in SAMPLES.items() if re.fullmatch(pattern, kind)), None)
