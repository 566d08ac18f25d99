"""Replaces calls of the JDK's exit, sleep and streams with the harness's own."""

import re

from tree_sitter import Node

from grader.languages.common.parsing import children, field
from grader.languages.java.syntax import HOOKS, TYPES, JavaEdits, Unit, name_of, one_line

OWNERS = {"exit": "System", "halt": "Runtime", "sleep": "Thread"}
REPLACEMENTS = {
    r"(java\.lang\.)?System\.exit|Runtime\.getRuntime\(\)\.(exit|halt)": HOOKS + ".exit(",
    r"(java\.lang\.)?Thread\.sleep": HOOKS + ".sleep(",
    r"(TimeUnit\.\w+)\.sleep": HOOKS + r".sleep(\1, ",
}


class Replacements:
    def __init__(self, unit: Unit, edits: JavaEdits) -> None:
        self._edits = edits
        self._imported = {name_of(part): part for node in unit.find("import_declaration") for part in children(node)}
        self._own_methods = {name_of(node) for node in unit.find("method_declaration")}
        self._own_types = set(map(name_of, unit.find(*TYPES)))

    def call(self, node: Node) -> None:
        arguments = field(node, "arguments")
        if name_of(node) not in OWNERS or len(children(arguments)) > 1:
            return
        owner = node.child_by_field_name("object")
        called = f"{one_line(owner)}.{name_of(node)}"
        if not owner and name_of(node) not in self._own_methods:  # imported statically, by name or with a star
            called = one_line(self._imported.get(name_of(node))) or f"{OWNERS[name_of(node)]}.{name_of(node)}"
        if called.partition(".")[0] in self._own_types:
            return
        for pattern, replacement in REPLACEMENTS.items():
            if match := re.fullmatch(pattern, called):
                self._edits.replace(node.start_byte, arguments.start_byte + 1, match.expand(replacement))


def redirect_descriptors(unit: Unit, edits: JavaEdits) -> None:
    """Code written for fast input, and tests that undo `System.setOut`, open the standard streams by descriptor.

    The process's real ones carry our messages.
    """
    if b"FileDescriptor" in unit.source:
        for node in unit.find("object_creation_expression"):
            code = one_line(node).replace("java.io.", "").replace(" ", "")
            if opened := re.fullmatch(
                r"newFile(InputStream|OutputStream|Reader|Writer)\(FileDescriptor\.(in|out)\)", code
            ):
                stream = f"{HOOKS}.standard{opened[2].title()}()"
                wrapper = {"Reader": "InputStreamReader", "Writer": "OutputStreamWriter"}.get(opened[1])
                edits.replace(node.start_byte, node.end_byte, f"new java.io.{wrapper}({stream})" if wrapper else stream)
