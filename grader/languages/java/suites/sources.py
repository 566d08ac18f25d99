"""Reads and edits the text of test files. Every line keeps its number."""

import re
from collections.abc import Collection, Iterable

from tree_sitter import Node

from grader.languages.java.syntax import COMMENTS, MEMBERS, Edits, Unit, children, modifiers, name_of, one_line, text

CLOCKS = (
    r"(@(?:org\.junit\.)?Test\s*\([^()]*?\btimeout\s*=)[^,()\n]+",
    r"(\bTimeout\s*\.\s*(?:seconds|millis)\s*\(|\bnew\s+Timeout\s*\()[^,()\n]+",
)


def without_clocks(source: str) -> str:
    """Counting steps slows the code down, so JUnit 4's timeouts would fail correct work. To JUnit, 0 is no limit."""
    for pattern in CLOCKS:
        source = re.sub(pattern, r"\g<1>0", source)
    return source


def package_of(unit: Unit) -> str:
    return next((one_line(children(node)[-1]) for node in unit.find("package_declaration")), "")


def class_names(unit: Unit) -> list[str]:
    prefix = package_of(unit) and package_of(unit) + "."
    return [prefix + name_of(node) for node in children(unit.root) if node.type == "class_declaration"]


def in_package(source: str, package: str) -> str:
    unit = Unit(source)
    edits = Edits(unit.source)
    for node in unit.find("package_declaration"):
        edits.replace(node.start_byte, node.end_byte, "")
    return (f"package {package}; " if package else "") + edits.apply()


def package_for(module: str, tests: Iterable[Unit]) -> str:
    """Where the tests look for the student's class."""
    package, _, name = module.rpartition(".")
    units = list(tests)
    imports = " ".join(one_line(node) for unit in units for node in unit.find("import_declaration"))
    imported = re.search(rf"([\w.]+)\.{name}\b", imports)
    return package or (imported[1] if imported else package_of(units[0]) if units else "")


def statement_at(source: str, line: int) -> str:
    unit = Unit(source)
    statements = unit.find("expression_statement", "local_variable_declaration")
    around = [node for node in statements if unit.line(node) <= line <= unit.line(node, last=True)]
    return " ".join(text(around[0]).split()) if around else ""


def failing_at(source: str, line: int, message: str) -> str | None:
    """With the method at this line made to throw the message. None if the line is in no method's body."""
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
    """Also less the fields and helpers that only these tests mentioned."""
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
    """An inherited test is written in another class than the one that it is listed under."""
    named = [node for node in methods if name_of(node) == name[-1]]
    return [node for node in named if (name_of((node.parent or node).parent or node),) == name[-2:-1]] or named


def _is_left_over(member: Node, unit: Unit, removed: str) -> bool:
    if modifiers(member) & {"annotation", "marker_annotation"}:  # JUnit finds it by itself
        return False
    names = [name_of(each) for each in member.children_by_field_name("declarator")] or [name_of(member)]
    rest = (unit.source[: member.start_byte] + unit.source[member.end_byte :]).decode()
    mention = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b")
    return bool(mention.search(removed)) and not mention.search(rest)


def stub(source: str, names: Collection[str]) -> str:
    unit = Unit(source)
    edits, done = Edits(unit.source), 0
    for node in unit.nodes:
        if node.start_byte < done:
            continue
        is_member = node.parent and node.parent.type == "class_body" and node.type not in COMMENTS
        is_wanted = name_of(node) in names or "public" in modifiers(node) or node.type == "constructor_declaration"
        is_hidden = "private" in modifiers(node) and not ("static" in modifiers(node) and name_of(node) in names)
        if node.type in COMMENTS or (is_member and (is_hidden or not is_wanted)):
            edits.replace(node.start_byte, done := node.end_byte, "")
        elif node.parent == unit.root and name_of(node) not in names and text(node).startswith("public "):
            edits.replace(node.start_byte, node.start_byte + len("public "), "")  # the student's file has another name
        elif node.type in MEMBERS and (body := node.child_by_field_name("body")):
            first = "".join(
                f"{text(each)} " for each in children(body) if each.type == "explicit_constructor_invocation"
            )
            edits.replace(body.start_byte, body.end_byte, f"{{ {first}throw new UnsupportedOperationException(); }}")
            done = node.end_byte
    return "// {{statement}}\n" + re.sub(r"\n\s*\n", "\n\n", edits.apply())
