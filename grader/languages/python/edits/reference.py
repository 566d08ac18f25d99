"""Rewrites the reference's expressions and statements with the student's variable names."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Any

from msgspec import Struct

from grader.languages.python.edits.file import File, called, is_docstring, names_in
from grader.languages.python.edits.scope import JUMPS, Scope, scopes
from grader.languages.python.parsing import try_parse

TOKEN = re.compile(r"""'(?:\\.|[^\\'])*'|"(?:\\.|[^\\"])*"|\.?\w+|[<>=!+\-*/%]+|[\[:]""")
MOST_TOKENS = 32
"""A longer piece would not be a small edit."""
CHOICES = 2
RENAMINGS = 4
SIMPLE = ast.Assign | ast.AugAssign | ast.Expr | ast.Delete | JUMPS


class Piece(Struct, frozen=True):
    """A node of the reference, as the student might have written it."""

    node: Any
    place: str
    text: str
    normal: str
    """The text as `ast.unparse` writes it, for comparing."""
    tokens: Counter[str]
    mismatch: float
    """0 if each name was replaced by its likeliest counterpart, and more for less likely ones."""
    context: Counter[str]


@lru_cache(maxsize=2)
def reference_scopes(reference: str) -> list[Scope]:
    tree = try_parse(reference)
    return scopes(File(reference, tree)) if tree else []


def tokens_of(text: str) -> Counter[str]:
    return Counter(token.strip("'\"") for token in TOKEN.findall(text))


def similarity(one: Counter[str], other: Counter[str]) -> float:
    shared = sum(min(count, other[token]) for token, count in one.items() if token in other)
    return 2 * shared / (one.total() + other.total() or 1)


def place_of(file: File, node: ast.AST) -> str:
    """The role of a node, such as "test" or "operand". Nodes with the same role can replace one another."""
    parent, field = file.parent[node], file.field[node]
    if isinstance(node, ast.stmt):
        return "statement" if isinstance(node, SIMPLE) else ""
    if field in ("test", "ifs") or isinstance(parent, ast.BoolOp):
        return "test"
    if field == "func" or isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(parent, ast.Expr):
        return ""
    if isinstance(parent, ast.Return | ast.Assign | ast.AugAssign):
        return "value"
    if isinstance(parent, ast.Compare | ast.BinOp):
        return "operand"
    return "item" if field in ("args", "elts", "elt") else field


def context_at(file: File, block: list[ast.stmt], start: int, end: int) -> Counter[str]:
    """A description of the statements around `block[start:end]`, as features to compare."""
    holders = "/".join(type(each).__name__ for each in file.around(file.parent[block[0]]))
    context = Counter({holders: 2, f"in {holders.partition('/')[0]} {file.field[block[0]]}": 1})
    for side, others in (("before", block[:start][::-1]), ("after", block[end:])):
        other = next((each for each in others if not isinstance(each, ast.Pass) and not is_docstring(each)), None)
        head = getattr(other, "test", None) or getattr(other, "iter", None) or other
        shape = [type(each).__name__ for each in ast.walk(head)] if head else []
        context.update([f"{side} {type(other).__name__}", f"{side} {shape}"])
    return context


@lru_cache(maxsize=256)
def context_of(file: File, statement: ast.stmt) -> Counter[str]:
    block = file.block(statement)
    return context_at(file, block, block.index(statement), block.index(statement) + 1)


def _roles(scope: Scope) -> dict[str, Counter[str]]:
    """For each variable, a count of the ways in which it is used."""
    file = scope.file
    roles: dict[str, Counter[str]] = defaultdict(Counter)
    for node in (each for each in scope.expressions if isinstance(each, ast.Name)):
        role = ""
        for each in islice(file.around(node), 3):
            parent = file.parent[each]
            detail = called(parent) or getattr(parent, "attr", "") or type(getattr(parent, "op", None)).__name__
            position = parent.args.index(each) if file.field[each] == "args" and called(parent) else ""
            role += f"/{type(parent).__name__}.{file.field[each]}.{detail}{position}"
            roles[node.id][role] += 1
            if isinstance(parent, ast.stmt):
                break
        if isinstance(assignment := file.parent[node], ast.Assign) and file.field[node] == "targets":
            roles[node.id][f"= {type(assignment.value).__name__} {getattr(assignment.value, 'value', '') == 0}"] += 2
    return roles


def _constants(file: File) -> dict[str, str]:
    """The numbers and texts that a file names at its top level."""
    pairs: list[tuple[Any, Any]] = []
    for node in (each for each in file.tree.body if isinstance(each, ast.Assign)):
        target, value = node.targets[0], node.value
        pairs += zip(getattr(target, "elts", [target]), getattr(value, "elts", [value]), strict=False)
    named = ((name, value) for name, value in pairs if isinstance(name, ast.Name) and isinstance(value, ast.Constant))
    return {name.id: file.text(value) for name, value in named}


def _counterparts(reference: Scope, student: Scope) -> dict[str, list[tuple[str, float]]]:
    """For each variable of the reference, the student's variables that may play its part, each with a mismatch."""
    reference_roles, student_roles = _roles(reference), _roles(student)
    variables = student.variables(len(student.file.lines))
    same_signature = len(reference.parameters) == len(student.parameters)
    student_names, constants = names_in(student.file.tree), _constants(reference.file)
    found = {}
    for name in reference.variables(len(reference.file.lines)):
        scores = {
            other: similarity(reference_roles[name], student_roles[other])
            + 0.4 * (name == other)
            + 0.2 * (reference.shape_of(name) == student.shape_of(other))
            + 0.2 * ((name in reference.parameters) == (other in student.parameters))
            for other in variables
        }
        if same_signature and name in reference.parameters and name != "self":
            parameter = student.parameters[reference.parameters.index(name)]
            scores[parameter] = scores.get(parameter, 0) + (1 if reference.name == student.name else 0.3)
        best = sorted(scores, key=lambda other: -scores[other])[:CHOICES]
        found[name] = [
            (other, 0 if other == best[0] else 0.5 + 2 * (scores[best[0]] - scores[other])) for other in best
        ]
        if name not in reference.bound_on and (name in student_names or name in constants):
            found[name] = [(name if name in student_names else constants[name], 0)]
    return found


def pieces_of(reference: Scope, student: Scope) -> Iterator[Piece]:
    counterparts = _counterparts(reference, student) | ({reference.name: [(student.name, 0)]} if reference.name else {})
    for node in (*reference.statements, *reference.expressions):
        is_guard = isinstance(node, ast.If) and len(node.body) == 1 and isinstance(node.body[0], SIMPLE)
        place = "guard" if is_guard else place_of(reference.file, node)
        text = ast.unparse(ast.If(node.test, node.body, []) if isinstance(node, ast.If) else node) if place else ""
        tokens = TOKEN.findall(text)
        names = [name for name in dict.fromkeys(tokens) if name in counterparts]
        lacking = [
            name
            for name in tokens
            if name in reference.definitions and name != reference.name and not student.knows(name)
        ]
        if not text or len(tokens) > MOST_TOKENS or lacking:
            continue
        renamings, context = [], context_of(reference.file, reference.file.statement(node))
        one_line = "\n" not in reference.file.text(node) and not is_guard
        for chosen in islice(product(*(counterparts[name] for name in names)), 64):
            new = [other for other, _mismatch in chosen]
            renamings.append((sum(mismatch for _other, mismatch in chosen) + 2 * (len(new) - len(set(new))), new))
        for mismatch, new in sorted(renamings)[:RENAMINGS]:
            renamed = _renamed(text, dict(zip(names, new, strict=True)))
            shown = _renamed(reference.file.text(node), dict(zip(names, new, strict=True))) if one_line else renamed
            yield Piece(node, place, shown, renamed, tokens_of(renamed), mismatch, context)


def _renamed(text: str, names: dict[str, str]) -> str:
    return TOKEN.sub(lambda token: names.get(token[0], token[0]), text)
