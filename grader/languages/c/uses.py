"""What a file uses and calls, for `forbid` and the recursion check, and what it defines."""

import re
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter

from tree_sitter import Node

from grader import Call, Listing, Use
from grader.languages.c import names
from grader.languages.c.syntax import LOOPS, Unit, declared, line_of, parse
from grader.languages.common.parsing import children, field, text, walk

NAMED_TYPES = ("struct_specifier", "union_specifier", "enum_specifier")


def _calls(unit: Unit) -> Iterator[tuple[Node, bool]]:
    """Each call, with whether its result is thrown away."""
    for node in walk(unit.root):
        if node.type == "call_expression":
            yield field(node, "function"), bool(node.parent and node.parent.type == "expression_statement")


def discarded_calls(source: str) -> set[tuple[int, str]]:
    return {(line_of(callee), text(callee)) for callee, is_discarded in _calls(parse(source)) if is_discarded}


def valued_calls(unit: Unit) -> set[str]:
    return {text(callee) for callee, is_discarded in _calls(unit) if not is_discarded}


def top_level_names(unit: Unit, *, with_types: bool) -> set[str]:
    found = {*unit.functions, *(variable.name for variable in unit.globals if variable.storage != "extern")}
    for top in (node for node in unit.top_level if with_types and node.type != "function_definition"):
        found |= {variable.name for variable in declared(top)} if top.type == "type_definition" else set()
        for node in walk(top):
            if node.type == "enumerator" or (node.type in NAMED_TYPES and node.child_by_field_name("body")):
                found.add(text(node.child_by_field_name("name")))
    return found - {""}


def _mentions(units: Collection[Unit]) -> dict[str, set[str]]:
    """Maps each function, macro and global to the words of its body or value."""
    found: dict[str, set[str]] = {}
    for unit in units:
        parts = [(function.name, function.body) for function in unit.definitions]
        parts += [(name, field(macro, "value")) for name, macro in unit.macros.items()]
        for name, node in [*parts, *((variable.name, variable.value) for variable in unit.globals if variable.value)]:
            found.setdefault(name, set()).update(names.words(text(node)))
    return found


def _reached(mentions: dict[str, set[str]], starts: Collection[str], avoiding: str = "") -> set[str]:
    found = list(starts)
    for name in found:
        found += mentions.get(name, set()) - {*found, avoiding}
    return set(found)


def _may_be_left_out(unit: Unit, node: Node) -> bool:
    """Whether an `#if` other than an `#ifndef` stands round it."""
    return node.parent != unit.root and not text(node.parent).startswith("#ifndef")


def main_sets_up(unit: Unit, function: str, call: Call) -> bool:
    """Whether `main` uses a global of the student's own that the graded function uses too."""
    if "main" not in unit.functions or function == "main" or _may_be_left_out(unit, unit.functions["main"].node):
        return False
    told = {name.lower() for name in call.globals}
    own = {variable.name for variable in unit.globals if not variable.is_const and variable.name.lower() not in told}
    mentions = _mentions([unit]) if own else {}
    return bool(own & _reached(mentions, [function]) & _reached(mentions, ["main"], avoiding=function))


def can_recurse(listing: Listing) -> bool:
    units = [parse(source) for source in listing.files.values()]
    if any(unit.root.has_error or b"(*" in unit.source.replace(b" ", b"") for unit in units):
        return True  # a call through a pointer names no function
    try:
        TopologicalSorter(_mentions(units)).prepare()
    except CycleError:
        return True
    return False


def reachable_uses(listing: Listing, functions: Collection[str]) -> Iterator[Use]:
    units = {path: parse(source) for path, source in listing.files.items()}
    own = {name for unit in units.values() for name in unit.functions}
    live = _reached(_mentions(units.values()), names.spellings(*functions) or ["main"])
    for path, unit in units.items():
        offset = listing.offsets[path]
        for function in unit.definitions:
            if function.name in live or unit.root.has_error:
                local = {
                    variable.name
                    for node in walk(function.node)
                    for variable in declared(node)
                    if not variable.parameters
                }
                for node in walk(function.body):
                    yield from _uses_at(node, offset + line_of(node), own | local)
        for macro in (macro for name, macro in unit.macros.items() if name in live):
            for word in names.words(text(field(macro, "value"))) - own:
                yield _use_of(word, offset + line_of(macro))
        for node in unit.top_level:
            if node.type != "preproc_include":
                continue
            header = text(field(node, "path"))[1:-1]
            is_idle = not re.search(HEADERS.get(header, ""), " ".join(live - own))
            yield Use("import", header, offset + line_of(node), unused=is_idle)


HEADERS = {
    "string.h": r"\b(str|mem)[a-z]+\b",
    "math.h": r"\b(pow|sqrt|cbrt|fabs|fm(od|in|ax)|floor|ceil|l*round|trunc|exp|log\d*|a?(sin|cos|tan)|hypot)",
    "ctype.h": r"\b(is(alnum|alpha|blank|cntrl|x?digit|graph|lower|print|punct|space|upper)|to(lower|upper))\b",
}
"""What the headers that tasks forbid are used for. Any other counts as used."""


def _use_of(word: str, line: int) -> Use:
    return Use("loop", word, line) if word in ("for", "while") else Use("call", word, line)


def _uses_at(node: Node, line: int, own: set[str]) -> Iterator[Use]:
    if node.type in LOOPS:
        yield _use_of("for" if node.type == "for_statement" else "while", line)
    elif node.type == "goto_statement":
        yield Use("call", "goto", line)
        labels = (inner for inner in walk(_function_of(node)) if inner.type == "labeled_statement")
        if any(
            text(children(label)[0]) == text(children(node)[0]) and label.start_byte < node.start_byte
            for label in labels
        ):
            yield Use("loop", "while", line)
    elif node.type in ("assignment_expression", "update_expression", "init_declarator"):
        yield Use("call", "=", line)
    elif node.type == "identifier" and text(node) not in own:
        yield Use("call", text(node).removeprefix("__builtin_"), line)
        if text(node) in ("pow", "powf", "powl"):
            yield Use("call", "**", line)


def _function_of(node: Node) -> Node:
    while node.parent and node.type != "function_definition":
        node = node.parent
    return node
