"""Puts the instructor's classes beside the student's, and removes the student's own copies of them."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from grader.languages.java.declarations import top_classes
from grader.languages.java.packages import in_package, package_of
from grader.languages.java.syntax import MEMBERS, TYPES, Edits, Unit, children, field, name_of, one_line, text

Files = tuple[tuple[str, str], ...]
"""Each file's name and text."""


class Sources(NamedTuple):
    main: str
    helpers: Files
    """The student's helper files, and then the instructor's."""


def arrangements(main: str, helpers: Mapping[str, str], given: Mapping[str, str]) -> list[Sources]:
    """The ways to put the files together, in the order to try them. The first that compiles is used.

    First, the student's copy of a given class is simply removed. Second, the methods that the student added to the copy
    are moved to the instructor's class. Then both are tried again, but a nested class of the same name is kept.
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


def without_copies(source: str, given: Iterable[str]) -> str:
    """The source less the methods and constructors that are the same in a given file. Added methods may still run."""
    originals = {_tokens(node) for each in given for node in Unit(each).find(*MEMBERS)}
    unit = Unit(source)
    edits, end = Edits(unit.source), 0
    for node in unit.find(*MEMBERS):
        if node.start_byte >= end and _tokens(node) in originals:
            edits.replace(node.start_byte, end := node.end_byte, "")
    return edits.apply()


def _tokens(member: Node) -> str:
    return one_line(member).replace(" ", "")


def _without(unit: Unit, names: set[str], nested_too: bool) -> str:
    edits, end = Edits(unit.source), 0
    for node in unit.find(*TYPES):
        if name_of(node) in names and node.start_byte >= end and (nested_too or node.parent == unit.root):
            edits.replace(node.start_byte, end := node.end_byte, "")
    return edits.apply()


def _in_package_of(main: Unit, given: Mapping[str, str]) -> dict[str, str]:
    """Moves the given files into the main file's package, since a class without one cannot be imported."""
    units = {name: Unit(source) for name, source in given.items()}
    packages = set(map(package_of, units.values()))
    imports = " ".join(map(text, main.find("import_declaration")))
    if len(packages) > 1 or any(package and re.search(rf"\b{re.escape(package)}\.", imports) for package in packages):
        return dict(given)
    return {name: in_package(source, package_of(main)) for name, source in given.items()}


def _with_additions(source: str, students: list[Unit]) -> str:
    """The instructor's file with the methods that students' copies of its classes have added."""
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
