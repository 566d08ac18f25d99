"""Rewrites the reference's expressions and statements with the student's variable names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from grader.languages.common.file import File
from grader.languages.common.scope import Scope
from grader.languages.common.tree import JUMPS, LITERALS, STATEMENTS, Node

TOKEN = re.compile(r"""'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*"|\.?\w+|[<>=!+\-*/%&|]+|[\[:]""")
MOST_TOKENS = 32
"""A longer piece would not be a small edit."""
CHOICES, RENAMINGS = 2, 4
SIMPLE = ("expression", *JUMPS)


class Piece(NamedTuple):
    """A node of the reference, as the student might have written it."""

    node: Node
    place: str
    shape: str
    """Of its value."""
    text: str
    tokens: Counter[str]
    mismatch: float
    """0 if each name was replaced by its likeliest counterpart, and more for less likely ones."""
    context: Counter[str]


def normal(code: str) -> str:
    """The code without what differs between two ways to write it."""
    return "".join(code.replace("'", '"').split())


def tokens_of(code: str) -> Counter[str]:
    return Counter(token.strip("'\"") for token in TOKEN.findall(code))


def similarity(one: Counter[str], other: Counter[str]) -> float:
    shared = sum(min(count, other[token]) for token, count in one.items() if token in other)
    return 2 * shared / (one.total() + other.total() or 1)


def place_of(node: Node) -> str:
    """The use of a node, such as "test" or "operand". Nodes with the same use can replace one another."""
    if node.kind in (*STATEMENTS, "block", "function", "class", "variable", "file"):
        return "statement" if node.kind in SIMPLE else ""
    if node.parent.kind == "logic":
        return "test"
    return {"argument": "item"}.get(node.role, node.role) if node.is_read else ""


def context_at(block: Node, start: int, end: int) -> Counter[str]:
    """A description of the statements around a range of a block, as features to compare."""
    holders = [holder.kind for holder in block.around() if holder.kind != "block"]
    context = Counter({"/".join(holders): 2, f"in {holders[:1]} {block.role}": 1})
    for side, others in (("before", block.children[:start][::-1]), ("after", block.children[end:])):
        other = next((node for node in others if node.kind != "pass"), None)
        head = other and (other.get("test") or other.get("items") or other)
        shape = [node.kind if node.kind in (*LITERALS, "name") else node.name for node in head.walk()] if head else []
        context.update([f"{side} {other and other.kind}", f"{side} {shape}"])
    return context


@lru_cache(maxsize=256)
def context_of(statement: Node) -> Counter[str]:
    return context_at(statement.parent, statement.position, statement.position + 1)


@lru_cache(maxsize=16)
def _roles(scope: Scope) -> dict[str, Counter[str]]:
    """Counts the ways in which each variable is used."""
    roles: dict[str, Counter[str]] = defaultdict(Counter)
    for use in scope.find("name", "variable"):
        role = ""
        for node in islice(use.around(), 3):
            parent = node.parent
            detail = parent.name if parent.kind != "compare" else ""
            role += f"/{parent.kind}.{node.role}.{detail}{node.position if node.role == 'argument' else ''}"
            roles[use.name][role] += 1
            if parent.kind in STATEMENTS or parent.kind == "assign":
                break
        if value := use.get("value") or (use.is_stored and use.parent.get("value")):
            roles[use.name][f"= {value.kind} {value.name == '0'}"] += 2
    return roles


@lru_cache(maxsize=2)
def _constants(file: File) -> dict[str, str]:
    """The numbers and texts that a file names outside its functions."""
    found: dict[str, str] = {}
    for node in file.root.walk(without=("function",)):
        if node.kind in ("assign", "variable") and (value := node.get("value")):
            target = node.get("target") or node
            pairs = zip(target.all("item") or [target], value.all("item") or [value], strict=False)
            found |= {name.name: literal.name for name, literal in pairs if literal.kind in LITERALS}
    return found


def _counterparts(reference: Scope, student: Scope) -> dict[str, list[tuple[str, float]]]:
    """Maps each variable of the reference to the student's that may play its part, each with a mismatch."""
    theirs, own = _roles(reference), _roles(student)
    written, constants, found = student.file.root.names(), _constants(reference.file), {}
    for name, kind, *_range in reference.declared:
        scores = {
            other.name: similarity(theirs[name], own[other.name])
            + 0.4 * (name == other.name)
            + 0.2 * (kind == other.type)
            + 0.2 * ((name in reference.parameters) == (other.name in student.parameters))
            for other in student.declared
            if student.fits(other.type, kind)
        }
        if len(reference.parameters) == len(student.parameters) and name in reference.parameters:
            parameter = student.parameters[reference.parameters.index(name)]
            scores[parameter] = scores.get(parameter, 0) + (1 if reference.name == student.name else 0.3)
        best = sorted(scores, key=lambda other: -scores[other])[:CHOICES]
        found[name] = [(other, other != best[0] and 0.5 + 2 * (scores[best[0]] - scores[other])) for other in best]
        if name not in reference.bound and (name in written or name in constants):
            found[name] = [(name if name in written else constants[name], 0)]
    return found


def pieces_of(reference: Scope, student: Scope) -> Iterator[Piece]:
    file = reference.file
    counterparts = _counterparts(reference, student) | ({reference.name: [(student.name, 0)]} if reference.name else {})
    lacking = file.definitions.keys() - student.file.definitions.keys() - {reference.name}
    for node in reference.nodes:
        place, code = place_of(node), ""
        match node:
            case Node("if", [test, Node("block", [only]), *_]) if only.kind in SIMPLE:
                place, code = "guard", file.dialect.when(file.text(test), file.text(only).removesuffix(";"))
            case _ if place:
                code = re.sub(r"\s*\n\s*", " ", file.text(node))
        tokens = TOKEN.findall(code)
        if not code or len(tokens) > MOST_TOKENS or lacking.intersection(tokens):
            continue
        names, renamings = [name for name in dict.fromkeys(tokens) if name in counterparts], []
        for chosen in islice(product(*(counterparts[name] for name in names)), 64):
            new = [other for other, _mismatch in chosen]
            renamings.append((sum(mismatch for _other, mismatch in chosen) + 2 * (len(new) - len(set(new))), new))
        shape = reference.shape(node.get("value") or node)
        for mismatch, new in sorted(renamings)[:RENAMINGS]:
            renamed = _renamed(code, dict(zip(names, new, strict=True)))
            yield Piece(node, place, shape, renamed, tokens_of(renamed), mismatch, context_of(node.statement))


def _renamed(code: str, names: dict[str, str]) -> str:
    return TOKEN.sub(lambda token: names.get(token[0], token[0]), code)
