"""Lists every edit of a file, and makes mutants from the likeliest edits."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from grader import Edit
from grader.languages.java.edits.classes import class_edits, field_edits
from grader.languages.java.edits.expressions import expression_edits
from grader.languages.java.edits.method import Method
from grader.languages.java.edits.statements import insertions, statement_edits
from grader.languages.java.loading import fields, names_in
from grader.languages.java.syntax import MEMBERS, Unit, children, field, is_statement, name_of, text, walk

READS_INPUT = r"\bSystem\.in\b|\bargs *\[|\bIO\.readln\b|\bFiles\.|\bFileReader\b"
SOURCE_BYTES = 50_000
MUTANT_COSTS = {"operator": 1.5, "bound": 1.5, "constant": 1.5, "condition": 2.5, "drop": 2.5, "order": 2}
"""The kinds of edit that make mutants, each with the highest cost that is used."""


def edits(source: str) -> Iterator[Edit]:
    unit = Unit(source.replace("\r", " "))  # so that every character keeps its place
    if unit.misread or unit.too_deep or len(unit.source) > SOURCE_BYTES:
        return
    members = [node for node in unit.find(*MEMBERS) if node.child_by_field_name("body")]
    # If there are other methods, a `main` that reads no input only tries them out, and is not edited.
    is_program = len(members) == 1 or re.search(READS_INPUT, source)
    for method in (Method(unit, node) for node in members if is_program or name_of(node) != "main"):
        yield from class_edits(method)
        for node in _graded(method):
            yield from statement_edits(method, node) if is_statement(node) else expression_edits(method, node)
        yield from insertions(method)
        yield from _widenings(method)
    yield from field_edits(unit)
    for each in fields([unit]):
        value = each.declarator.child_by_field_name("value")
        # A longer value is sample data, which is not edited.
        if value and len(list(walk(value))) < 30:
            setting = Method(unit, value)
            yield from (edit for node in setting.nodes for edit in expression_edits(setting, node))


def mutants(source: str) -> list[str]:
    likely = (edit for edit in edits(source) if edit.cost <= MUTANT_COSTS.get(edit.kind, 0))
    return [each for each in dict.fromkeys(edit.apply(source) for edit in likely) if each != source]


def _graded(method: Method) -> Iterator[Node]:
    """The method's nodes, without the inside of `throw` and `assert`. An exception's message is never compared."""
    end = 0
    for node in method.nodes:
        if node.start_byte >= end:
            yield node
            end = node.end_byte if node.type in ("throw_statement", "assert_statement") else end


def _widenings(method: Method) -> Iterator[Edit]:
    """Edits that change `int` to `long`, in the result and in all the variables that it is worked out in."""
    results = [children(node)[0] for node in method.nodes if node.type == "return_statement" and children(node)]
    variables: dict[str, Node] = {}
    values = list(results)
    for value in values:  # grows by what is assigned to each variable
        for name in _operands(value):
            variable = method.variables(value).get(name)
            if variable and name not in variables and variable.type == "variable_declarator" and variable.parent:
                variables[name] = variable
                values += _assigned(method, variable)
    counters = {name for node in method.nodes if node.type == "array_access" for name in names_in(field(node, "index"))}
    declarations = [each.parent for name, each in variables.items() if name not in counters and each.parent]
    own = [field(method.node, "type")] if method.returns == "int" else []
    own += [field(node, "type") for value in values for node in walk(value) if node.type == "cast_expression"]
    for holders in dict.fromkeys([tuple(declarations), *((each,) for each in declarations)]):
        words = [*own, *(word for each in holders for word in _type_words(each))]
        for more in ([], [field(each, "type") for each in method.parameters if name_of(each) not in counters]):
            yield from _widened(method, [word for word in [*words, *more] if text(word) in ("int", "Integer")])


def _operands(value: Node) -> Iterator[str]:
    """The variables that decide how large a value is. Those in an index, an argument or a condition do not."""
    if value.type == "identifier":
        yield text(value)
    elif value.type in ("array_access", "method_invocation"):
        yield from (name for each in children(value)[:1] for name in _operands(each))
    else:
        parts = children(value)[1:] if value.type == "ternary_expression" else children(value)
        yield from (name for each in parts for name in _operands(each))


def _assigned(method: Method, variable: Node) -> list[Node]:
    assignments = [node for node in method.nodes if node.type == "assignment_expression"]
    values = [field(node, "right") for node in assignments if name_of(variable) in _operands(field(node, "left"))]
    return [*values, *filter(None, [variable.child_by_field_name("value")])]


def _type_words(declaration: Node) -> list[Node]:
    """The places where a declaration writes its type: the value type of a map, and an array's type after `new` too."""
    written = [node for node in walk(field(declaration, "type")) if text(node) in ("int", "Integer")][-1:]
    created = [field(node, "type") for node in walk(declaration) if node.type == "array_creation_expression"]
    return [*written, *created]


def _widened(method: Method, words: list[Node]) -> Iterator[Edit]:
    """One edit that widens all these type words. It spans from the first of them to the last."""
    if not words:
        return
    first, *rest = places = sorted(set(words), key=lambda word: word.start_byte)
    source, new = method.unit.source, b""
    for before, word in zip([first, *places], places, strict=False):
        new += source[before.end_byte : word.start_byte] + (b"long" if text(word) == "int" else b"Long")
    yield method.splice(first.start_byte, places[-1].end_byte, new.decode(), words[0], "widen", 1.5 + len(rest) / 10)
