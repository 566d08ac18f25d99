"""Rules for code that parses, but that javac refuses."""

import re
from difflib import get_close_matches

from grader.languages.common.dialect import NUMBERS, SEQUENCES, shape_of
from grader.languages.common.file import ATOM, PREFIX
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import Node

RULES = Rules()
COST = 0.5
WORDS = {
    "string": "String", "system": "System", "math": "Math", "Int": "int", "bool": "boolean", "True": "true",
    "False": "false", "None": "null", "Null": "null", "Return": "return", "Void": "void", "scanner": "Scanner",
    "Char": "char", "Arraylist": "ArrayList",
}  # fmt: skip
LIBRARY = "List ArrayList LinkedList Map HashMap TreeMap Set HashSet TreeSet Scanner Arrays Collections Random Queue"
METHODS = "println printf print charAt substring indexOf equals toLowerCase toUpperCase nextInt nextLine parseInt"


@RULES.on("function")
def misspelt_words(scope: Scope, method: Node) -> Changes:
    file, code = scope.file, scope.file.text(method)
    variables = {node.name for node in file.nodes if node.kind == "variable"}
    texts = scope.find("text")
    for wrong in (WORDS.keys() & re.findall(r"\w+", code)) - variables:
        found = re.compile(rf"(?<![\w.]){wrong}\b").finditer(file.source, method.start, method.end)
        spans = [word.span() for word in found if not any(text.start < word.start() < text.end for text in texts)]
        if spans:
            yield file.edit([(*span, WORDS[wrong]) for span in spans], "syntax", COST)
    if "java.util.*" not in file.source:
        for name in LIBRARY.split():
            if (
                re.search(rf"(?<![\w.]){name}\b", code)
                and f".{name};" not in file.source
                and name not in file.definitions
            ):
                at = package.end() if (package := re.search(r"(?m)^package .*\n", file.source)) else 0
                yield file.edit([(at, at, "import java.util.*;\n")], "insert", COST)


@RULES.on("name")
def undeclared(scope: Scope, node: Node) -> Changes:
    name, variables = node.name, scope.variables(node)
    if node.role == "function":
        known = [] if name in scope.file.definitions else list(scope.file.definitions)
    elif (
        name in variables
        or name == "this"
        or (node.role == "owner" and name[0].isupper() and name.lower() not in variables)
    ):
        return
    else:
        known = list(variables)
        if node.is_stored and node.parent.name == "=" and (kind := scope.type_of(node.parent["value"])):
            yield f"{kind} {name}", "syntax", 0.7
    by_case = {other.lower(): other for other in known}
    for other in get_close_matches(name.lower(), by_case, 2):
        uses = [use for use in scope.find("name") if use.name == name]
        yield scope.file.renaming(uses, by_case[other], "name", COST)


@RULES.on("call", "member")
def other_member(scope: Scope, node: Node) -> Changes:
    owner = node.get("owner") if node.kind == "member" else node["function"].get("owner")
    if not owner or node.role == "function":
        return
    if node.name in ("length", "size") and scope.shape(owner) in SEQUENCES and (size := scope.size_of(owner)):
        yield size, "syntax", COST
    elif node.kind == "call" and node.name not in (*METHODS.split(), *scope.file.definitions):
        end, known = node["function"].end, {name.lower(): name for name in (*METHODS.split(), *scope.file.definitions)}
        for other in get_close_matches(node.name.lower(), known, 1, 0.8):
            yield scope.file.edit([(end - len(node.name), end, known[other])], "name", 0.7)


@RULES.on("index")
def not_an_array(scope: Scope, node: Node) -> Changes:
    owner, kind = node["owner"], scope.type_of(node["owner"])
    if shape_of(kind) in SEQUENCES and not kind.endswith("]"):
        method = "charAt" if kind == "String" else "get"
        yield f"{scope.file.text(owner, ATOM)}.{method}({scope.file.text(node['index'])})", "syntax", COST


@RULES.on("text")
def other_quotes(scope: Scope, node: Node) -> Changes:
    beside = {scope.type_of(other) for other in node.parent.children if other is not node}
    if node.type == "String" and "char" in beside and node.parent.kind == "compare":
        yield f"'{node.name[1:-1]}'", "syntax", COST
    elif node.type == "char" and len(node.name.replace("\\", "")) != 3:
        yield f'"{node.name[1:-1]}"', "syntax", COST


@RULES.on("compare")
def chained_comparison(scope: Scope, node: Node) -> Changes:
    if (first := node.children[0]).kind == "compare" and node.name[0] in "<>":
        yield scope.file.edit([(first.end, first.end, f" && {scope.file.text(first.children[1])}")], "syntax", COST)


@RULES.on("variable", "return")
def unfit_value(scope: Scope, node: Node) -> Changes:
    """Gives a variable its first value, or narrows a value that is too wide for its place."""
    file, kind, value = scope.file, node.type or scope.result, node.get("value")
    if value and kind == "int" and scope.type_of(value) in ("double", "long"):
        yield file.edit(file.replacement(value, f"(int) {file.text(value, PREFIX)}"), "type", 1)
    elif not value and scope.name and node.parent.kind == "declaration":
        blank = "0" if shape_of(kind) in NUMBERS else {"boolean": "false", "String": '""'}.get(kind)
        if blank:
            yield f"{node.name} = {blank}", "insert", 3


@RULES.on("declaration")
def misread_as_declaration(scope: Scope, node: Node) -> Changes:
    """Mends what javac reads as a declaration: `retrun total;`, or a type that is written a second time."""
    first = node.children[0]
    if scope.name and first.name in scope.variables(node) and scope.variables(node)[first.name].is_local:
        is_return = not first.children and get_close_matches(first.type, ["return"])
        yield scope.file.edit([(node.start, first.start, "return " if is_return else "")], "syntax", COST)
