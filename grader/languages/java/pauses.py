"""Finds a program's closing pause: a read at its very end, whose result is thrown away."""

from collections.abc import Collection, Iterator, Sequence

from tree_sitter import Node

from grader.languages.common.parsing import children, field
from grader.languages.java.syntax import Unit, name_of

READS = ("nextLine", "next")
"""The others give a value at the end of the input, and do not throw."""
ENDINGS = ("close", "exit")


def is_closing_pause(units: Sequence[Unit], lines: Collection[int]) -> bool:
    """Whether a stack with these lines is at such a read, in `main` or in a method that `main` ends with."""
    methods = [(unit, node) for unit in units for node in unit.find("method_declaration")]
    pending, seen, closing, reads = ["main"], set(), set(), set()
    while pending:
        seen.add(name := pending.pop())
        for unit, method in (pair for pair in methods if name_of(pair[1]) == name):
            for call in _last_calls(field(method, "body")):
                line = unit.line(field(call, "name"))
                closing.add(line)
                reads |= {line} if name_of(call) in READS and _is_alone(unit, call) else set()
                pending += {name_of(call)} - seen
    return closing.issuperset(lines) and bool(reads.intersection(lines))


def _is_alone(unit: Unit, call: Node) -> bool:
    """Whether no other read is on its line, which could be the one that failed."""
    others = [node for node in unit.find("method_invocation") if node != call and name_of(node).startswith("next")]
    return all(unit.line(field(node, "name")) != unit.line(field(call, "name")) for node in others)


def _last_calls(statement: Node) -> Iterator[Node]:
    """The calls that are whole statements, and after which this statement only reads on, closes or exits."""
    if statement.type == "expression_statement":
        yield from (node for node in children(statement) if node.type == "method_invocation")
    elif statement.type in ("try_statement", "try_with_resources_statement"):
        yield from _last_calls(field(statement, "body"))
    elif statement.type == "if_statement":
        for branch in ("consequence", "alternative"):
            yield from (call for node in statement.children_by_field_name(branch) for call in _last_calls(node))
    elif statement.type == "block":
        for inner in reversed(children(statement)):
            calls = list(_last_calls(inner))
            yield from calls
            is_plain = inner.type == "expression_statement" and calls and name_of(calls[0]) in (*READS, *ENDINGS)
            if not is_plain and inner.type != "return_statement":
                return
