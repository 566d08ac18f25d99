"""The view of a syntax tree that every language provides. Brackets around an expression are no part of it.

| `kind` | Its children, by role | `name` |
| --- | --- | --- |
| file, class, block | statements and definitions | of the class; "{" for a block in braces |
| function | parameter..., body | its own; `type` is that of its result |
| declaration; variable | variables; value | of the variable, which also has a `type` |
| if | test, body, else | "else if" if it starts with those words, alone in an else block |
| while; for; each | test, body; start, test, step, body; target, items, body | "do" if the test comes last |
| return, expression | value | |
| raise, break, continue, pass, statement | anything | |
| assign; step | target, value; target | the operator |
| arithmetic, compare, logic, unary | operand... | the first operator |
| choice | test, body, else | |
| call; member; index | function, argument...; owner; owner, index | of the function or the member |
| name, number, text, truth, null | none | its text |

A language may add kinds of its own, which only its own rules change.
"""

from collections.abc import Iterable, Iterator

LOOPS = ("while", "for", "each")
JUMPS = ("return", "raise", "break", "continue")
STATEMENTS = ("if", *LOOPS, *JUMPS, "expression", "declaration", "pass", "statement")
OPERATIONS = ("arithmetic", "compare", "logic", "unary")
LITERALS = ("number", "text", "truth", "null")
PLACES = ("name", "member", "index")
VALUES = (*PLACES, "call", "arithmetic")


class Node:
    """A node of the syntax tree. `start` and `end` count characters."""

    __slots__ = ("children", "end", "kind", "name", "parent", "role", "start", "type")
    __match_args__ = ("kind", "children", "name")

    def __init__(self, kind: str, start: int, end: int, children: Iterable["Node"] = (), name: str = "") -> None:
        self.kind, self.start, self.end, self.name = kind, start, end, name
        self.role = self.type = ""
        self.parent: Node = self
        """The root is its own parent."""
        self.children = list(children)
        for child in self.children:
            child.parent = self

    def as_(self, role: str) -> "Node":
        self.role = role
        return self

    def all(self, role: str) -> list["Node"]:
        return [child for child in self.children if child.role == role]

    def get(self, role: str) -> "Node | None":
        return next((child for child in self.children if child.role == role), None)

    def __getitem__(self, role: str) -> "Node":
        return self.all(role)[0]

    def walk(self, without: tuple[str, ...] = ()) -> Iterator["Node"]:
        """This node and those inside it, except for the kinds in `without` and what they hold."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += [child for child in reversed(node.children) if child.kind not in without]

    def find(self, *kinds: str) -> list["Node"]:
        return [node for node in self.walk() if node.kind in kinds]

    def names(self) -> list[str]:
        return list(dict.fromkeys(node.name for node in self.find("name")))

    def around(self) -> Iterator["Node"]:
        """This node, and then each node that contains it, inside its function."""
        node = self
        while node.kind not in ("function", "file"):
            yield node
            node = node.parent

    def inside(self, *kinds: str) -> "Node | None":
        return next((node for node in self.parent.around() if node.kind in kinds), None)

    def holds(self, other: "Node") -> bool:
        return self.start <= other.start and other.end <= self.end

    @property
    def statement(self) -> "Node":
        return next((node for node in self.around() if node.kind in STATEMENTS), self)

    @property
    def position(self) -> int:
        return self.parent.children.index(self)

    @property
    def blocks(self) -> list["Node"]:
        return [child for child in self.children if child.kind == "block"]

    @property
    def is_stored(self) -> bool:
        return self.role == "target" or (self.role == "item" and self.parent.is_stored)

    @property
    def is_read(self) -> bool:
        """Whether its value is used, so that any other expression could stand in its place."""
        is_whole = self.parent.kind == "expression" or self.role in ("step", "start")
        return not (self.is_stored or is_whole or self.role == "function")

    @property
    def is_listed(self) -> bool:
        """Whether it is a statement of its own in a block."""
        return self.parent.kind == "block" and self.name != "else if"

    @property
    def else_if(self) -> "Node | None":
        otherwise = self.get("else")
        return next((node for node in otherwise.children if node.name == "else if"), None) if otherwise else None


def can_finish(statements: Iterable[Node]) -> bool:
    """Whether execution can go on past the last of these."""
    for node in statements:
        is_fork = node.kind == "if" and len(node.blocks) == 2
        if node.kind in JUMPS or (is_fork and not any(can_finish(block.children) for block in node.blocks)):
            return False
    return True
