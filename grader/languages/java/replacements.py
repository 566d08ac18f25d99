"""Replaces calls of the JDK's exit, sleep, random numbers and streams with the harness's own."""

import re

from tree_sitter import Node

from grader.languages.java.syntax import HOOKS, Edits, Unit, children, field, name_of, one_line, text

OWNERS = {"exit": "System", "halt": "Runtime", "random": "Math", "sleep": "Thread", "shuffle": "Collections"}
REPLACEMENTS = {
    r"(java\.lang\.)?System\.exit|Runtime\.getRuntime\(\)\.(exit|halt)": HOOKS + ".exit(",
    r"(java\.lang\.)?Math\.random": HOOKS + ".random().nextDouble(",
    r"(java\.lang\.)?Thread\.sleep": HOOKS + ".sleep(java.util.concurrent.TimeUnit.MILLISECONDS, ",
    r"(TimeUnit\.\w+)\.sleep": HOOKS + r".sleep(\1, ",
}


class Replacements:
    def __init__(self, unit: Unit, edits: Edits) -> None:
        self._edits = edits
        self._imported = {name_of(part): part for node in unit.find("import_declaration") for part in children(node)}
        self._own_methods = {name_of(node) for node in unit.find("method_declaration")}

    def call(self, node: Node) -> None:
        arguments = field(node, "arguments")
        if name_of(node) not in OWNERS or len(children(arguments)) > 1:
            return
        owner = node.child_by_field_name("object")
        called = f"{one_line(owner)}.{name_of(node)}"
        if not owner and name_of(node) not in self._own_methods:  # imported statically, by name or with a star
            called = one_line(self._imported.get(name_of(node))) or f"{OWNERS[name_of(node)]}.{name_of(node)}"
        if called.endswith("Collections.shuffle"):
            self._edits.before(arguments.children[-1], f", {HOOKS}.random()")
        for pattern, replacement in REPLACEMENTS.items():
            if match := re.fullmatch(pattern, called):
                self._edits.replace(node.start_byte, arguments.start_byte + 1, match.expand(replacement))

    def creation(self, node: Node) -> None:
        code = "" if node.end_byte - node.start_byte > 100 else text(node)
        if re.fullmatch(r"new (java\.util\.)?Random ?\(\)", code):
            self._edits.before(field(node, "arguments").children[-1], f"{HOOKS}.random().nextLong()")
        elif stream := re.fullmatch(r"new File(In|Out)putStream\(FileDescriptor\.(in|out)\)", code):
            # Code written for fast input opens the standard streams in this way.
            self._edits.replace(node.start_byte, node.end_byte, f"System.{stream[2]}")
