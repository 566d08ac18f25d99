"""Rules for a beginner's slips with classes. Most say in plain words what was wrong."""

from msgspec.structs import replace

from grader import _
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import Node

RULES = Rules()
FIRST_VALUES = ("0", "[]", "{}", '""', "None", "False", "True", "set()", "1")
SPECIAL = ("init", "str", "repr", "eq", "len", "lt", "add")


def _class_of(method: Node) -> Node | None:
    return method.parent.parent if method.parent.parent.kind == "class" else None


def _methods(holder: Node) -> dict[str, Node]:
    return {node.name: node for node in holder["body"].children if node.kind == "function"}


def _fields(holder: Node) -> list[Node]:
    """Each `self.name` in it."""
    return [node for node in holder.find("member") if node["owner"].name == "self"]


def _is_assigned(node: Node) -> bool:
    return node.is_stored and node.parent.name in ("=", "")


@RULES.on("function")
def misnamed_method(scope: Scope, method: Node) -> Changes:
    file, name, holder = scope.file, method.name, _class_of(method)
    if not holder:
        return
    uses = [use for use in _fields(holder) if use.name == name and use.role != "function"]
    if assigned := list(filter(_is_assigned, uses)):
        why = _("`self.{name}` is a field, and `{name}` is also a method. The field hides the method.")
        edit = file.renaming(uses, f"self._{name}", "clash", 0.5, why.format(name=name))
        yield replace(edit, line=file.line(assigned[0]), other_lines=())
    bare = name.strip("_").lower()
    meant = "init" if bare in ("int", "innit", "initialize", holder.name.lower()) else bare
    if meant in SPECIAL and f"__{meant}__" not in _methods(holder):
        at = file.source.index(name, method.start + len("def "))
        splices = [(at, at + len(name), f"__{meant}__")]
        why = _("Python starts an object only with a method named `__init__`, so `{name}` never runs.").format(
            name=name
        )
        yield file.edit(splices, "field", 0.5, why=why) if meant == "init" else file.edit(splices, "name", 1.5)


@RULES.on("function")
def unset_fields(scope: Scope, method: Node) -> Changes:
    file, body, holder = scope.file, scope.body, _class_of(method)
    if not holder or method.name != "__init__" or not scope.parameters:
        return
    settings = [node for node in holder["body"].children if node.kind == "expression" and node["value"].name == "="]
    known = {*_methods(holder), *(use.name for use in _fields(method) if _is_assigned(use))}
    known.update(node["value"]["target"].name for node in settings)
    assigned = {use.name for use in _fields(holder) if _is_assigned(use)}
    unread = [name for name in scope.parameters[1:] if name in scope.unread]
    for name in dict.fromkeys(use.name for use in _fields(holder) if use.name not in known):
        why = _("`__init__` never gives `self.{name}` a value.").format(name=name)
        for rank, value in enumerate((*unread, *FIRST_VALUES)):
            cost = 1.5 + rank / 4 + (name in assigned)
            edits = file.insert(body, len(body.children), f"self.{name} = {value}", "field", cost)
            yield from (replace(edit, why=why) for edit in edits)
    for node in settings:  # all objects share a class variable
        if own := file.insertion(body.children[-1], f"{scope.parameters[0]}.{file.text(node)}", after=True):
            yield file.edit(file.removal(node) + own, "move", 1, line=file.line(node))
    if not file.source.startswith(":", holder.start + len(f"class {holder.name}")) and "super" not in method.names():
        for passed in dict.fromkeys([", ".join(unread), ""]):
            yield from file.insert(body, 0, f"super().__init__({passed})", "insert", 1.4)


@RULES.on("function")
def missing_self(scope: Scope, method: Node) -> Changes:
    file, holder = scope.file, _class_of(method)
    if not holder:
        return
    is_decorated = file.source[: method.start].rstrip().rpartition("\n")[2].lstrip().startswith("@")
    if scope.parameters[:1] != ["self"] and not is_decorated:
        at = file.source.index("(", method.start) + 1
        why = _("Python gives every method its object first, but `{name}` has no `self` parameter to take it.")
        yield file.edit(
            [(at, at, "self, " if scope.parameters else "self")], "self", 0.5, why=why.format(name=method.name)
        )
    methods = _methods(holder)
    fields = dict.fromkeys(use.name for use in _fields(holder) if use.name not in methods)
    local = _(
        "`{name}` is a local variable, which ends with the method. The field `self.{field}` does not get its value."
    )
    for name in method.names():
        uses = [use for use in scope.find("name") if use.name == name]
        assigned, own = list(filter(_is_assigned, uses)), f"self.{name}"
        if uses and not assigned and (name in fields or name in methods) and name not in scope.parameters:
            why = _("`{name}` belongs to the object, so it needs `self.` before it.").format(name=name)
            yield file.renaming(uses, own, "self", 0.4, why)
        elif assigned and name in fields:
            yield from (
                file.renaming([use], own, "field", 0.5, local.format(name=name, field=name)) for use in assigned
            )
            if name not in scope.parameters:
                yield file.renaming(uses, own, "field", 1, local.format(name=name, field=name))
        elif assigned and name in scope.unread:
            for field in fields:
                yield file.renaming(assigned, f"self.{field}", "field", 1.2, local.format(name=name, field=field))
    stores = [use for use in scope.find("name") if _is_assigned(use) and use.name in fields]
    if len({use.name for use in stores}) > 1:  # a constructor often has the same slip on every line
        why = local.format(name=stores[0].name, field=stores[0].name)
        yield file.edit([(use.start, use.start, "self.") for use in stores], "field", 1, why=why)
