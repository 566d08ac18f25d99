"""Tells which part of a recursion a node belongs to."""

import re
from collections.abc import Sequence
from functools import cached_property

from grader import Edit
from grader.languages.common.file import File
from grader.languages.common.tree import LOOPS, Node, can_finish

CONTAINER_METHODS = re.compile(
    "add|append|clear|contains|copy|count|get|index|insert|isEmpty|peek|pop|push|put|remove|reverse|size|sort|update"
)


class Recursion:
    """Tells the parts of one function's recursion apart."""

    def __init__(self, file: File, name: str, nodes: Sequence[Node]) -> None:
        self._file, self._name, self._nodes = file, name, nodes

    @cached_property
    def calls(self) -> list[Node]:
        """Those that lead back to the function."""
        callers = {self._name} - {""}
        while more := {name for name, called in self._file.calls.items() if called & callers} - callers:
            callers |= more
        calls = (node for node in self._nodes if node.kind == "call" and node.name in callers)
        return [call for call in calls if not self._is_on_a_container(call)]

    def _is_on_a_container(self, call: Node) -> bool:
        """Whether the call is like `self.items.remove(x)` in a method `remove`, on one of the library's collections."""
        owner = call["function"].get("owner")
        if not owner or not CONTAINER_METHODS.fullmatch(call.name):
            return False
        code, name = re.escape(self._file.text(owner)), re.escape(owner.name)
        used = rf"(\bin |len\(){code}(?![\w.])|{code}(\[| = [\[{{])"
        declared = re.search(rf"(\w*(?:List|Set|Map|Deque|Queue|Stack))(<.*>)? {name}\b", self._file.source)
        return bool(re.search(used, self._file.source) or (declared and declared[1] not in self._file.definitions))

    def calls_in(self, node: Node) -> bool:
        return any(node.holds(call) for call in self.calls)

    @cached_property
    def _answers(self) -> set[str]:
        """The variables that hold the result of a recursive call, or something made from it."""
        names: set[str] = set()
        for node in self._nodes:
            source = node.get("items") or node.get("value")
            if source and (self.calls_in(source) or names.intersection(source.names())):
                if node.kind == "variable":
                    names.add(node.name)
                elif target := node.get("target") or (source.kind == "call" and source["function"].get("owner")):
                    names.update([target.name] if target.kind == "variable" else target.names()[:1])
        return names

    def _uses_answers(self, node: Node) -> bool:
        return self.calls_in(node) or bool(self._answers.intersection(node.names()))

    def _answers_at_once(self, block: Node) -> bool:
        """Whether the block returns without using recursion, as a base case does."""
        if can_finish(block.children) or block.children[-1].kind in ("continue", "break"):
            return False
        is_after_a_call = any(call.start < block.start for call in self.calls)
        return not (self._uses_answers(block) if is_after_a_call else self.calls_in(block))

    def _gathers(self, statement: Node) -> bool:
        """Whether it is a loop that makes recursive calls, or is in a loop over their results."""
        items = statement.parent.parent.get("items")
        return bool(items and self.calls_in(items)) or (statement.kind in ("each", "for") and self.calls_in(statement))

    def part(self, node: Node) -> Edit.Part:
        if not self.calls or node.kind in ("function", "block"):
            return ""
        holders, statement = list(node.around()), node.statement
        if any(holder in self.calls for holder in holders[1:]):
            return "subproblem"
        if holders[-1].role == "parameter":  # its default is the value that the recursion starts from
            return "base-case"
        if any(holder.parent.kind == "choice" and not self._uses_answers(holder) for holder in holders):
            return "base-case"
        value = statement.get("value")
        if value and value.name in self._file.dialect.prints and not self._uses_answers(statement):
            return ""  # how something is printed is no part of the recursion
        if self._uses_answers(statement.get("test") or statement.get("items") or statement) or self._gathers(statement):
            return "combination"
        if statement.kind == "if" and not statement.inside(*LOOPS):
            if any(map(self._answers_at_once, statement.blocks)):
                return "base-case"
            if self.calls_in(statement):
                return "subproblem"  # it chooses the inner call
            return "combination" if self._uses_answers(statement) else ""
        earlier = statement.parent.children[: statement.position]
        if statement.kind == "return" and any(self.calls_in(other) for other in earlier if not other.blocks):
            return "combination"
        if statement.kind == "return" or self._answers_at_once(statement.parent):
            return "base-case"
        passed = {name for call in self.calls for argument in call.all("argument") for name in argument.names()}
        stores = (inner for inner in statement.walk(without=("block",)) if inner.is_stored or inner.kind == "variable")
        return "subproblem" if passed.intersection(store.name for store in stores) else ""
