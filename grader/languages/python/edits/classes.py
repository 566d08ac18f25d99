"""Edits for a beginner's slips with classes. Each says in plain words what was wrong."""

import ast
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader import Edit, _
from grader.languages.python.edits.file import File, Function, last_line

FIRST_VALUES = ("0", "[]", "{}", '""', "None", "False", "True", "set()", "1")


def class_edits(file: File) -> Iterator[Edit]:
    for node in file.parent:
        if isinstance(node, ast.ClassDef):
            holder = _Class(file, node)
            yield from holder.hidden_methods()
            yield from holder.unset_fields()
            yield from holder.shared_fields()
            for method in holder.methods.values():
                yield from holder.missing_self(method)
                yield from holder.locals_for_fields(method)
                yield from holder.backward_assignments(method)


class _Class:
    def __init__(self, file: File, node: ast.ClassDef) -> None:
        self._file, self._node = file, node
        self.methods = {each.name: each for each in node.body if isinstance(each, Function)}
        self._uses = [each for each in ast.walk(node) if _field(each)]
        """Each `self.name`."""
        self._members = dict.fromkeys([*map(_field, self._uses), *self.methods])
        self._assigned = {_field(use) for use in self._uses if self._is_assigned(use)}

    def _is_assigned(self, node: ast.AST) -> bool:
        return isinstance(getattr(node, "ctx", None), ast.Store) and not isinstance(
            self._file.parent[node], ast.AugAssign
        )

    def _renamed(self, nodes: Sequence[ast.AST], text: str, kind: Edit.Kind, cost: float, why: str) -> Edit:
        """One edit that puts the text in place of each node. Its line is that of the first assignment among them."""
        file = self._file
        first, *rest = ordered = sorted(nodes, key=file.start)
        gaps = (file.source[file.end(one) : file.start(other)] for one, other in zip(ordered, rest, strict=False))
        line = getattr(next(filter(self._is_assigned, ordered), first), "lineno", 0)
        others = tuple(sorted({getattr(node, "lineno", 0) for node in nodes} - {line}))
        new = text.join(["", *gaps, ""])
        return Edit(file.start(first), file.end(ordered[-1]), new, line, kind, cost, other_lines=others, why=why)

    def hidden_methods(self) -> Iterator[Edit]:
        for name in (name for name in self.methods if name in self._assigned):
            fields = [use for use in self._uses if _field(use) == name and self._file.field[use] != "func"]
            why = _("`self.{name}` is a field, and `{name}` is also a method. The field hides the method.")
            edit = self._renamed(fields, f"self._{name}", "clash", 0.5, why.format(name=name))
            yield replace(edit, other_lines=())

    def unset_fields(self) -> Iterator[Edit]:
        start = self.methods.get("__init__")
        if not start:
            for name in (name for name in self.methods if name.strip("_").lower() in ("init", "int", "innit")):
                at = self._file.source.index(name, self._file.start(self.methods[name]) + len("def "))
                why = _("Python starts an object only with a method named `__init__`, so `{name}` never runs.")
                line = self.methods[name].lineno
                yield Edit(at, at + len(name), "__init__", line, "field", 0.5, why=why.format(name=name))
            return
        known = {*self.methods, *map(_field, filter(self._is_assigned, ast.walk(start))), *self._class_variables()}
        read = {node.id for node in ast.walk(start) if isinstance(node, ast.Name)}
        unread = [each.arg for each in start.args.args[1:] if each.arg not in read]
        for name in (name for name in self._members if name not in known):
            why = _("`__init__` never gives `self.{name}` a value.").format(name=name)
            for rank, value in enumerate((*unread, *FIRST_VALUES)):
                text, cost = f"self.{name} = {value}", 1.5 + rank / 4 + (name in self._assigned)
                for edit in self._file.insert(start.body, len(start.body), text, "field", cost):
                    yield replace(edit, why=why)

    def _class_variables(self) -> set[str]:
        return {getattr(name, "id", "") for node in self._node.body for name in getattr(node, "targets", ())}

    def shared_fields(self) -> Iterator[Edit]:
        """Edits that move a class variable, which all objects share, into `__init__`."""
        file, body, start = self._file, self._node.body, self.methods.get("__init__")
        if not start or not start.args.args or not file.stands_alone(last := start.body[-1]):
            return
        for node in body[: body.index(start)]:
            if isinstance(node, ast.Assign) and file.stands_alone(node):
                moved = f"{file.indent(last)}{start.args.args[0].arg}.{file.text(node)}"
                rows = [*file.lines[last_line(node) : last_line(last)], moved]
                yield file.replace_rows(node.lineno, last_line(last), rows, node.lineno, "move", 1)

    def missing_self(self, method: Function) -> Iterator[Edit]:
        parameters = [each.arg for each in method.args.args]
        if parameters[:1] != ["self"] and not method.decorator_list:
            at = self._file.source.index("(", self._file.start(method)) + 1
            why = _("Python gives every method its object first, but `{name}` has no `self` parameter to take it.")
            text = "self, " if parameters else "self"
            yield Edit(at, at, text, method.lineno, "self", 0.5, why=why.format(name=method.name))
        for name, nodes in self._plain_names(method).items():
            if name not in parameters and not any(map(self._is_assigned, nodes)):
                why = _("`{name}` belongs to the object, so it needs `self.` before it.").format(name=name)
                yield self._renamed(nodes, f"self.{name}", "self", 0.4, why)

    def _plain_names(self, method: Function) -> dict[str, list[ast.AST]]:
        """Where the method uses the name of a field or a method with no `self.` before it."""
        found: dict[str, list[ast.AST]] = {}
        for node in ast.walk(method):
            is_in_text = any(isinstance(holder, ast.JoinedStr) for holder in self._file.around(node))
            if isinstance(node, ast.Name) and node.id in self._members and not is_in_text:
                found.setdefault(node.id, []).append(node)
        return found

    def locals_for_fields(self, method: Function) -> Iterator[Edit]:
        names = [node for node in ast.walk(method) if isinstance(node, ast.Name)]
        read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
        parameters, plain = {each.arg for each in method.args.args}, self._plain_names(method)
        why = _(
            "`{name}` is a local variable, which ends with the method. The field `self.{field}` does not get its value."
        )
        for node in (node for node in names if self._is_assigned(node)):
            if node.id in plain and node.id not in self.methods:
                reason = why.format(name=node.id, field=node.id)
                yield self._renamed([node], f"self.{node.id}", "field", 0.5, reason)
                if node.id not in parameters:
                    yield self._renamed(plain[node.id], f"self.{node.id}", "field", 1, reason)
            elif node.id not in read and isinstance(self._file.parent[node], ast.Assign):
                for field in (field for field in self._members if field not in self.methods):
                    yield self._renamed([node], f"self.{field}", "field", 1.2, why.format(name=node.id, field=field))

    def backward_assignments(self, method: Function) -> Iterator[Edit]:
        parameters = {each.arg for each in method.args.args}
        why = _("This assignment goes from right to left: the parameter changes, and the field `{name}` does not.")
        for node in ast.walk(method):
            match node:
                case ast.Assign([ast.Name(name)], value) if _field(value) and name in parameters:
                    edit = self._file.replace(node, f"{self._file.text(value)} = {name}", "field", 0.4)
                    yield replace(edit, why=why.format(name=_field(value)))


def _field(node: ast.AST) -> str:
    """The `name` of `self.name`, or nothing."""
    return node.attr if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self" else ""
