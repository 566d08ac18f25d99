"""Reads and edits the text of test files. Every line keeps its number."""

import re
from collections.abc import Collection, Iterable

from tree_sitter import Node

from grader.languages.java.packages import package_of
from grader.languages.java.syntax import COMMENTS, Edits, Unit, children, modifiers, name_of, one_line, text

TIMEOUTS = (
    r"(@(?:org\.junit\.)?Test\s*\([^()]*?\btimeout\s*=)[^,()\n]+",
    r"(\bTimeout\s*\.\s*(?:seconds|millis)\s*\(|\bnew\s+Timeout\s*\()[^,()\n]+",
)


def without_timeouts(source: str) -> str:
    """Sets JUnit 4's timeouts to 0, which means no limit.

    Counting steps slows code down, so they would fail correct work.
    """
    for pattern in TIMEOUTS:
        source = re.sub(pattern, r"\g<1>0", source)
    return source


def class_names(unit: Unit) -> list[str]:
    prefix = package_of(unit) and package_of(unit) + "."
    return [prefix + name_of(node) for node in children(unit.root) if node.type == "class_declaration"]


def package_for(module: str, tests: Iterable[Unit]) -> str:
    """The package in which the tests look for the student's class."""
    package, _, name = module.rpartition(".")
    units = list(tests)
    imports = " ".join(one_line(node) for unit in units for node in unit.find("import_declaration"))
    imported = re.search(rf"([\w.]+)\.{name}\b", imports)
    if package:
        return package
    if imported:
        return imported[1]
    return package_of(units[0]) if units else ""


def statement_at(source: str, line: int) -> str:
    unit = Unit(source)
    statements = unit.find("expression_statement", "local_variable_declaration")
    around = [node for node in statements if unit.line(node) <= line <= unit.line(node, last=True)]
    return " ".join(text(around[0]).split()) if around else ""


def failing_at(source: str, line: int, message: str) -> str | None:
    """The source with the method at this line changed to throw the message. None if the line is in no method's body."""
    unit = Unit(source)
    for method in unit.find("method_declaration"):
        body = method.child_by_field_name("body")
        if body and unit.line(body) <= line <= unit.line(body, last=True) and "$uncompiled" not in text(body):
            literal = re.sub(r'["\\]', "'", " ".join(message.split()))
            before = "\n" * (line - unit.line(body))
            after = "\n" * (unit.line(body, last=True) - line)
            throw = f'{{ {before} /* $uncompiled */ throw new java.lang.NoSuchMethodError("{literal}"); {after} }}'
            return (unit.source[: body.start_byte] + throw.encode() + unit.source[body.end_byte :]).decode()
    return None


def without_tests(source: str, names: Collection[tuple[str, ...]]) -> str:
    """The source without these tests, and without the fields and helpers that only they used."""
    unit, removed = Unit(source), ""
    methods = unit.find("method_declaration")
    cut = [node for name in names for node in _declarations(methods, name)]
    while cut:
        edits = Edits(unit.source)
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
    names = [name_of(each) for each in member.children_by_field_name("declarator")] or [name_of(member)]
    rest = (unit.source[: member.start_byte] + unit.source[member.end_byte :]).decode()
    mention = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b")
    return bool(mention.search(removed)) and not mention.search(rest)
