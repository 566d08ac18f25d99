"""Puts the instructor's classes beside the student's, and removes the student's own copies of them."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from grader.languages.common.parsing import children, field, text
from grader.languages.java.packages import moved
from grader.languages.java.project import Project, Source, Sources, sees
from grader.languages.java.syntax import MEMBERS, TYPES, JavaEdits, Unit, name_of, one_line


def arrangements(project: Project) -> list[Project]:
    """The ways to put the files together, in the order to try them.

    First, the student's copy of a given class is simply removed. Second, the methods that the student added to the copy
    are moved to the instructor's class. Then both are tried again, but a nested class of the same name is kept.
    """
    if not project.given:
        return [project]
    names = {name for source in project.given for name in source.outline.classes}
    copies = [source.parse() for source in project.own if names & source.outline.declared]
    plain = _beside(project, names)
    extended = tuple(source._replace(text=_with_additions(source.text, copies)) for source in plain)
    return [
        project._replace(own=tuple(_without(source, names, nested_too) for source in project.own), given=given)
        for given, nested_too in ((plain, True), (extended, True), (plain, False), (extended, False))
    ]


def without_copies(source: str, given: Iterable[str]) -> str:
    """The source less the methods and constructors that are the same in a given file. Added methods may still run."""
    originals = {_tokens(node) for given_source in given for node in Unit(given_source).find(*MEMBERS)}
    unit = Unit(source)
    edits, end = JavaEdits(unit.source), 0
    for node in unit.find(*MEMBERS):
        if node.start_byte >= end and _tokens(node) in originals:
            edits.replace(node.start_byte, end := node.end_byte, "")
    return edits.apply()


def _tokens(member: Node) -> str:
    return one_line(member).replace(" ", "")


def _without(source: Source, names: set[str], nested_too: bool) -> Source:
    if not names & source.outline.declared:
        return source
    unit = source.parse()
    edits, end = JavaEdits(unit.source), 0
    for node in unit.find(*TYPES):
        if name_of(node) in names and node.start_byte >= end and (nested_too or node.parent == unit.root):
            edits.replace(node.start_byte, end := node.end_byte, "")
    return source._replace(text=edits.apply())


def _beside(project: Project, names: set[str]) -> Sources:
    """The given files, moved into the main file's package if the student's files cannot see them where they are."""
    packages = {source.outline.package for source in project.given}
    if project.tests or len(packages) > 1:
        return project.given
    [package] = packages
    users = [source for source in project.own if names & source.outline.words and source.stem not in names]
    if any(sees(source, package) for source in users) or any(
        sees(source, project.own[0].outline.package) for source in project.given
    ):
        return project.given
    return tuple(moved(source, {package: project.own[0].outline.package}) for source in project.given)


def _with_additions(source: str, students: list[Unit]) -> str:
    """The instructor's file with the methods that students' copies of its classes have added."""
    unit = Unit(source)
    edits = JavaEdits(unit.source)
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
                edits.replace(start, start, " ".join(line for line in imports if re.search(r" java\.", line)))
                edits.before(body.children[-1], "\n".join(added.values()))
    return edits.apply()


def _header(member: Node) -> tuple[str, int]:
    return name_of(member), len(children(member.child_by_field_name("parameters")))
