"""Moves Java files to other packages. Students' editors choose ones that the assignment does not know."""

import re
from collections.abc import Mapping

from grader.languages.common.parsing import children, text
from grader.languages.java.project import Source
from grader.languages.java.syntax import QUALIFIED, JavaEdits, one_line


def moved(source: Source, moves: Mapping[str, str]) -> Source:
    """The file after each of these packages got another name, or none. Every line keeps its number."""
    old = source.outline.package
    new = moves.get(old, old)
    if new == old and not any(package and package in source.text for package in moves):
        return source
    unit = source.parse()
    edits, done = JavaEdits(unit.source), 0
    for node in unit.nodes:
        if node.start_byte < done:
            continue
        if node.type == "package_declaration":
            edits.replace(node.start_byte, done := node.end_byte, "")
        elif node.type == "import_declaration" and children(node):
            path = one_line(children(node)[0]) + (".*" if children(node)[-1].type == "asterisk" else "")
            package = re.split(r"\.[A-Z*]", path)[0]
            if package in moves:
                again = re.sub(rf"\b{re.escape(package)}\.", f"{moves[package]}.", one_line(node), count=1)
                edits.replace(node.start_byte, node.end_byte, again if moves[package] else "")
            done = node.end_byte
        elif node.type in QUALIFIED and text(node.children[-1])[:1].isupper():
            package = one_line(node.children[0])
            if package in moves:
                edits.replace(node.start_byte, node.children[-1].start_byte, moves[package] and f"{moves[package]}.")
    return source._replace(text=(f"package {new}; " if new else "") + edits.apply())
