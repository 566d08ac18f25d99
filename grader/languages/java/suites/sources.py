"""Reads and edits the text of test files. Every line keeps its number."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from grader.languages.common.parsing import children, field, text
from grader.languages.java.replacements import redirect_descriptors
from grader.languages.java.syntax import (
    COMMENTS,
    TYPES,
    JavaEdits,
    Unit,
    modifiers,
    name_of,
    one_line,
    without_comments,
)

RULE = r"(org\.junit\.rules\.)?Timeout"
PINNED = {
    "org.junit": ("Assert", "Assume", "@Test"),
    "org.junit.jupiter.api": ("Assertions", "Assumptions", "@Test"),
    "org.assertj.core.api": ("Assertions",),
}
"""Names that a class of the student's would take over from a star import."""


def for_grading(source: str, *, timed: bool = False) -> str:
    """A test file with JUnit 4's timeouts set to 0, which means no limit, and with JUnit's own names pinned.

    Counting steps slows code down, so timeouts stay only in a `timed` build, which counts nothing.
    """
    unit = Unit(source)
    edits = JavaEdits(unit.source)
    redirect_descriptors(unit, edits)
    if not timed:
        for limit in _time_limits(unit):
            edits.wrap(limit, "0 * (", ")")
    imports = {one_line(children(node)[0]): node for node in unit.find("import_declaration") if children(node)}
    taken = {path.rpartition(".")[2] for path in imports} | set(map(name_of, unit.find(*TYPES)))
    for package in sorted(PINNED.keys() & imports.keys()):
        for use in PINNED[package]:
            if (name := use.lstrip("@")) not in taken and re.search(rf"{use}\b", source):
                edits.after(imports[package], f" import {package}.{name};")
                taken.add(name)
    return edits.apply()


def _time_limits(unit: Unit) -> Iterator[Node]:
    for pair in unit.find("element_value_pair"):
        annotation = (pair.parent or pair).parent or pair
        if text(field(pair, "key")) == "timeout" and name_of(annotation) in ("Test", "org.junit.Test"):
            yield field(pair, "value")
    if b"junit.rules." in unit.source:
        for node in unit.find("method_invocation", "object_creation_expression"):
            called = f"{one_line(node.child_by_field_name('object'))}.{name_of(node)}"
            is_rule = re.fullmatch(rf"{RULE}\s*\.(seconds|millis|\s*builder\(.*\.withTimeout)", called)
            if is_rule or re.fullmatch(RULE, one_line(node.child_by_field_name("type"))):
                yield from children(node.child_by_field_name("arguments"))[:1]


def statement_at(source: str, line: int) -> str:
    """The statement on a line, whole. Of several there, it is not known which one failed, so all are given."""
    unit = Unit(source)
    statements = unit.find("expression_statement", "local_variable_declaration", "assert_statement", "throw_statement")
    around = [node for node in statements if unit.line(node) <= line <= unit.line(node, last=True)]
    whole = [
        node for node in around if not any(other.start_byte < node.start_byte < other.end_byte for other in around)
    ]
    return " ".join(word for node in whole for word in without_comments(text(node)).split())


def without_tests(source: str, names: Collection[tuple[str, ...]]) -> str:
    """The source without these tests, and without the fields and helpers that only they used."""
    unit, removed = Unit(source), ""
    methods = unit.find("method_declaration")
    cut = [node for name in names for node in _declarations(methods, name)]
    while cut:
        edits = JavaEdits(unit.source)
        for node in dict.fromkeys(cut):
            first, last = node, node
            while (above := first.prev_named_sibling) and above.type in COMMENTS:
                first = above
            if (beside := node.next_named_sibling) and unit.line(beside) == unit.line(node, last=True):
                last = beside if beside.type in COMMENTS else node
            edits.replace(first.start_byte, last.end_byte, "")
            removed += text(node)
        unit = Unit(edits.apply())
        members = unit.find("method_declaration", "field_declaration")
        cut = [node for node in members if _is_left_over(node, unit, removed)]
    return re.sub(r"(?m)[ \t]+$", "", unit.source.decode())


def _declarations(methods: list[Node], name: tuple[str, ...]) -> list[Node]:
    """The methods that declare a test.

    An inherited test is written in another class than the one it is listed under.
    """
    named = [node for node in methods if name_of(node) == name[-1]]
    return [node for node in named if (name_of((node.parent or node).parent or node),) == name[-2:-1]] or named


def _is_left_over(member: Node, unit: Unit, removed: str) -> bool:
    # JUnit finds an annotated member by itself, so it is in use although nothing names it.
    if modifiers(member) & {"annotation", "marker_annotation"}:
        return False
    names = [name_of(declarator) for declarator in member.children_by_field_name("declarator")] or [name_of(member)]
    rest = (unit.source[: member.start_byte] + unit.source[member.end_byte :]).decode()
    mention = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b")
    return bool(mention.search(removed)) and not mention.search(rest)
