"""What can be told of one function without running it: its variables and their types."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from grader.languages.common.dialect import NUMBERS, SEQUENCES, Shape, shape_of, spelt
from grader.languages.common.file import ATOM, File
from grader.languages.common.recursion import Recursion
from grader.languages.common.tree import LITERALS, Node

OWN_OBJECT = ("self", "cls", "this", "_")


class Variable(NamedTuple):
    name: str
    type: str
    start: int
    end: int
    """It can be used between these two places."""
    is_local: bool = True


class Scope:
    """A function, or the file itself for the code outside all functions."""

    def __init__(self, file: File, node: Node, outer: "Scope | None", reference: File | None = None) -> None:
        self.file, self.dialect, self.node, self.outer, self.reference = file, file.dialect, node, outer, reference
        self.name, self.body = node.name, node["body"]
        self.nodes = list(node.walk(without=("function",)))
        self.parameters = [parameter.name for parameter in node.all("parameter")]
        self.recursion = Recursion(file, self.name, self.nodes)
        self._types: dict[Node, str] = {}
        self._visible: dict[int, dict[str, Variable]] = {}
        self._inferred: dict[str, str] = {}
        for use in () if self.dialect.typed else self.find("name", "member"):
            if not self._inferred.get(name := file.text(use)):
                self._inferred[name] = self._type_from_use(use)
        self._types.clear()

    def find(self, *kinds: str) -> list[Node]:
        return [node for node in self.nodes if node.kind in kinds]

    @cached_property
    def bound(self) -> dict[str, Node]:
        """Where each variable first gets its value."""
        binds = [n for n in self.nodes if n.kind == "variable" or (n.kind == "name" and n.is_stored)]
        binds = [node for node in binds if node.kind == "variable" or not self.dialect.typed]
        first = {node.name: node for node in reversed(binds)}
        return {node.name: first[node.name] for node in binds}

    @cached_property
    def declared(self) -> list[Variable]:
        found, size = [], len(self.file.source)
        for variable in self.outer.declared if self.outer else ():
            # Of a script's globals, only constants and those that the function uses are meant for it.
            if (
                self.dialect.typed
                or (self.outer and self.outer.name)
                or variable.name.isupper()
                or variable.name in self._inferred
            ):
                found.append(variable._replace(start=variable.start * self.dialect.typed, is_local=False))
        for node in self.find("variable") if self.dialect.typed else self.bound.values():
            holder = node.inside("block", "for", "each", "class") if self.dialect.typed else None
            start = (
                (holder.start if holder and not self.name else node.end) if self.dialect.typed else node.statement.start
            )
            kind = node.type or self._inferred.get(node.name, "")
            found.append(Variable(node.name, kind, start, holder.end if holder else size, bool(self.name)))
        return [variable for variable in found if variable.name not in OWN_OBJECT]

    def variables(self, at: Node) -> dict[str, Variable]:
        if at.start not in self._visible:
            self._visible[at.start] = {
                variable.name: variable for variable in self.declared if variable.start <= at.start < variable.end
            }
        return self._visible[at.start]

    @cached_property
    def _members(self) -> dict[str, Node]:
        members = (node for node in self.find("member") if node.role != "function" and node["owner"].kind == "name")
        return {
            self.file.text(node): node for node in members if self.shape(node) and node.name not in self.dialect.results
        }

    def values(self, at: Node) -> dict[str, str]:
        """The variables at a node, and the fields of them that the function uses, each with its type."""
        visible = self.variables(at)
        fields = {code: node for code, node in self._members.items() if node["owner"].name in (*visible, *OWN_OBJECT)}
        return {name: variable.type for name, variable in visible.items()} | {
            code: self.type_of(n) for code, n in fields.items()
        }

    def fitting(self, at: Node, wanted: str) -> list[str]:
        return [name for name, kind in self.values(at).items() if self.fits(kind, wanted)]

    def shaped(self, at: Node, *shapes: Shape | str) -> list[str]:
        """The values at a node that may have one of these shapes."""
        return [name for name, kind in self.values(at).items() if self._may_be(kind, shapes)]

    def fits(self, given: str, wanted: str) -> bool:
        """Whether a value of one type compiles where the other is wanted."""
        is_widened = shape_of(given) == "integer" and shape_of(wanted) in NUMBERS
        return not self.dialect.typed or is_widened or given == wanted != ""

    def may_be(self, node: Node, *shapes: Shape | str) -> bool:
        return self._may_be(self.type_of(node), shapes)

    def _may_be(self, kind: str, shapes: tuple[str, ...]) -> bool:
        return shape_of(kind) in shapes or not (kind or self.dialect.typed)

    def shape(self, node: Node) -> Shape:
        return shape_of(self.type_of(node))

    def size(self, name: str, at: Node) -> str:
        """The code for a value's length, or "" if it has none."""
        return spelt(self.dialect.sizes, self.values(at).get(name, ""), name)

    def size_of(self, node: Node) -> str:
        return spelt(self.dialect.sizes, self.type_of(node), self.file.text(node, ATOM))

    def type_of(self, node: Node) -> str:
        """The type of an expression, or "" if the source does not show it."""
        if node not in self._types:
            self._types[node] = node.type or self._type_of(node)
        return self._types[node]

    def _type_of(self, node: Node) -> str:
        match node:
            case Node("name" | "member") if not self.dialect.typed:
                inherited = self.outer._inferred.get(self.file.text(node), "") if self.outer else ""
                return self._inferred.get(self.file.text(node)) or inherited
            case Node("name", _, name) if name in self.variables(node):
                return self.variables(node)[name].type
            case Node("member", _, name):
                return self.fields(node).get(name) or self.dialect.results.get(name, "")
            case Node("index", [owner, index]):
                is_whole = index.kind == "slice"
                return (self.type_of(owner) or "list") if is_whole else _item_type(self.type_of(owner))
            case Node("call", [_, first, *_], "min" | "max" | "abs") if self.dialect.typed:
                return self.type_of(first)
            case Node("call", [function, *_], name):
                if name == "get" and function.children:
                    return _item_type(self.type_of(function.children[0]))
                own = self.file.definitions.get(name)
                return own.type if own else self.dialect.results.get(name, "")
            case Node("compare" | "logic") | Node("unary", _, "not" | "!"):
                return "boolean"
            case Node("arithmetic", operands):
                kinds = {shape_of(kind): kind for kind in sorted(map(self.type_of, operands))}
                widest: tuple[Shape, ...] = ("text", "collection", "real", "integer")
                return next((kinds[shape] for shape in widest if shape in kinds), "int" * ("character" in kinds))
            case Node("unary" | "step" | "choice", [*_, last]):
                return self.type_of(last)
        return ""

    def fields(self, member: Node) -> dict[str, str]:
        """The declared fields of a member's owner, or of every class if its own is unknown."""
        named = re.search(r"(\w+)\W*$", self.type_of(member["owner"]).partition("<")[0])
        holder = self.file.definitions.get(named[1] if named else "", self.file.root)
        return {node.name: node.type for node in holder.walk(without=("function",)) if node.kind == "variable"}

    def _type_from_use(self, node: Node) -> str:
        match node.parent:
            case _ if node.role in ("items", "owner"):
                return "list"
            case Node("call", _, name) if node.role == "argument":
                return self.dialect.arguments.get(name, "")
            case Node("compare", _, "in" | "not in") if node.position:
                return "list"
            case Node("assign", [*_, value], "=") if node.role == "target":
                return self.type_of(value)
            case Node("each" | "comprehension") if node.role == "target":
                return "int" if node.parent["items"].name == "range" else ""
            case Node("slice") | Node("arithmetic", _, "-" | "//" | "%"):
                return "int"
        return ""

    @cached_property
    def returned(self) -> list[Node]:
        return [value for node in self.find("return") for value in node.children]

    @cached_property
    def result(self) -> str:
        """The declared type of the result, or else the one that its `return` statements show."""
        if self.dialect.typed:
            return self.node.type
        kinds = {self.shape(value): self.type_of(value) for value in self.returned if value.kind != "null"}
        shapes: tuple[Shape, ...] = ("truth", "collection", "text", "integer")
        return next((kinds[shape] for shape in shapes if shape in kinds), "")

    def answers(self, at: Node) -> dict[str, float]:
        """What a `return` there might give, each with a cost."""
        dialect, shape = self.dialect, shape_of(self.result)
        if dialect.typed and not shape:
            return {"": 0.5}
        simple = (self.file.text(value) for value in self.returned if not self.recursion.calls_in(value))
        costs = dict.fromkeys((code for code in simple if "\n" not in code), 2.0)
        local = {
            name: kind for name, kind in self.values(at).items() if "." in name or self.variables(at)[name].is_local
        }
        if shape == "truth":  # a count is no answer to a question, even where 1 passes for true
            for name in local:
                if name in self.parameters:
                    continue
                if count := name if shape_of(local[name]) in NUMBERS else local[name] and self.size(name, at):
                    costs |= {f"{count} {test}": 1.5 for test in ("== 0", "== 1", "> 0")}
            truths = (name for name, kind in local.items() if self._may_be(kind, ("truth",)))
            return costs | dict.fromkeys(truths, 1.5) | {dialect.true: 0.5, dialect.false: 0.5}
        costs |= dict.fromkeys(dialect.answers, 2.5)
        costs |= {name: 1.5 for name, kind in local.items() if self.fits(kind, self.result)}
        if shape in NUMBERS or not dialect.typed:
            costs |= {size: 2 for name in local if (size := self.size(name, at))}
            costs |= {f"{name} + 1": 2.5 for name, kind in local.items() if shape_of(kind) == "integer"}
        if shape in SEQUENCES and not dialect.typed:
            return costs | {"[]": 1, '""': 1.5}
        if shape in NUMBERS or not shape:
            return costs | {"0": 1, "1": 1.5, "-1": 1.5 if dialect.typed else 2.5}
        return costs | {'""' if shape == "text" else dialect.null: 1}

    @cached_property
    def reads(self) -> Counter[str]:
        return Counter(node.name for node in self.node.find("name") if not _is_written(node))

    @cached_property
    def pasted(self) -> set[Node]:
        """The statements that stand, word for word, in two branches. One may be a copy that was never adapted."""
        found = [node for node in self.find("expression", "return") if node.parent.parent.kind == "if"]
        counts = Counter(map(self.file.text, found))
        return {node for node in found if counts[self.file.text(node)] == 2}

    @cached_property
    def unread(self) -> set[str]:
        return self.bound.keys() - self.reads.keys() - set(OWN_OBJECT)

    @cached_property
    def literals(self) -> list[Node]:
        return self.find(*LITERALS)


def _is_written(node: Node) -> bool:
    """Whether a variable, or a field of it, only gets a value here."""
    return node.is_stored or (node.parent.kind == "member" and node.parent.is_stored and node.parent.parent.name == "=")


def _item_type(container: str) -> str:
    if item := re.fullmatch(r"(.*)(?:\[\]|\*)|\w+<(?:\w+, ?)?(.*)>", container):
        return item[1] or item[2]
    return ""
