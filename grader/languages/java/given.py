"""Puts the instructor's classes beside the student's, in place of the student's copies of them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tree_sitter import Node

from grader.languages.java.loading import fields
from grader.languages.java.names import snake_case
from grader.languages.java.syntax import (
    FIELDS,
    MEMBERS,
    TYPES,
    Edits,
    Unit,
    children,
    field,
    modifiers,
    name_of,
    one_line,
    text,
)

Files = tuple[tuple[str, str], ...]
"""Each file's name and text."""


class Sources(NamedTuple):
    main: str
    helpers: Files
    """The student's first, then the instructor's."""


def top_classes(source: str) -> list[str]:
    return [name_of(node) for node in children(Unit(source).root) if node.type in TYPES]


def declared_names(source: str) -> set[str]:
    """What a case can name: classes, static members, and the methods of a class that holds no data."""
    unit = Unit(source)
    names = {name_of(node) for node in unit.find(*TYPES)}
    names |= {each.name for each in fields([unit]) if "static" in modifiers(each.declaration)}
    for method in unit.find("method_declaration"):
        holder = method.parent or method
        data = [each for each in children(holder) if each.type in FIELDS and "static" not in modifiers(each)]
        is_plain = (holder.parent or holder).type in ("class_declaration", "program") and not data
        if "static" in modifiers(method) or (is_plain and method.child_by_field_name("body")):
            names |= {name_of(method), snake_case(name_of(method))}
    return names


def arrangements(main: str, helpers: Mapping[str, str], given: Mapping[str, str]) -> list[Sources]:
    """Ways to put the files together. The first that compiles is used.

    A copy is dropped. Failing that, the methods that the student added to it move to the instructor's class. Failing
    that too, a nested class of the same name is no copy, and stays.
    """
    own = {"": main} | {name: source for name, source in helpers.items() if name not in given}
    if not given:
        return [Sources(main, tuple(helpers.items()))]
    names = {name for source in given.values() for name in top_classes(source)}
    units = [Unit(source) for source in (main, *helpers.values())]
    moved = _in_package_of(units[0], given)
    extended = {name: _with_additions(source, units) for name, source in moved.items()}
    found = []
    for instructors, nested_too in ((moved, True), (extended, True), (moved, False), (extended, False)):
        kept = {name: _without(Unit(source), names, nested_too) for name, source in own.items()}
        found.append(Sources(kept.pop(""), (*kept.items(), *instructors.items())))
    return list(dict.fromkeys(found))


def _without(unit: Unit, names: set[str], nested_too: bool) -> str:
    edits, end = Edits(unit.source), 0
    for node in unit.find(*TYPES):
        if name_of(node) in names and node.start_byte >= end and (nested_too or node.parent == unit.root):
            edits.replace(node.start_byte, end := node.end_byte, "")
    return edits.apply()


def _package(unit: Unit) -> str:
    return "".join(one_line(children(node)[-1]) for node in unit.find("package_declaration") if children(node))


def _in_package_of(main: Unit, given: Mapping[str, str]) -> dict[str, str]:
    """A student's editor chooses the package, and a class in none cannot be imported."""
    units = {name: Unit(source) for name, source in given.items()}
    packages = set(map(_package, units.values()))
    imports = " ".join(map(text, main.find("import_declaration")))
    if len(packages) > 1 or any(package and re.search(rf"\b{re.escape(package)}\.", imports) for package in packages):
        return dict(given)
    moved = {}
    for name, unit in units.items():
        edits = Edits(unit.source)
        edits.replace(0, 0, f"package {_package(main)}; " if _package(main) else "")
        for node in unit.find("package_declaration"):
            edits.replace(node.start_byte, node.end_byte, "")
        moved[name] = edits.apply()
    return moved


def _with_additions(source: str, students: list[Unit]) -> str:
    unit = Unit(source)
    edits = Edits(unit.source)
    start = max((node.end_byte for node in unit.find("package_declaration")), default=0)
    for original in (node for node in children(unit.root) if node.type in TYPES):
        body = field(original, "body")
        known = set(map(_header, children(body)))
        for student in students:
            copies = [node for node in student.find(*TYPES) if name_of(node) == name_of(original)]
            members = [node for copy in copies for node in children(field(copy, "body")) if node.type in MEMBERS]
            added = {_header(node): text(node) for node in members if _header(node) not in known}
            known.update(added)
            if added:
                imports = [one_line(node) for node in student.find("import_declaration")]
                edits.replace(start, start, " ".join(each for each in imports if re.search(r" java\.", each)))
                edits.before(body.children[-1], "\n".join(added.values()))
    return edits.apply()


def _header(member: Node) -> tuple[str, int]:
    return name_of(member), len(children(member.child_by_field_name("parameters")))
