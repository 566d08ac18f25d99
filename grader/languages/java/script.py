"""Turns a case's code, which is in Python's syntax, into the trees that harness/Evaluator.java evaluates.

Nothing is compiled for a case. The harness finds each name by reflection, so the student may choose the types.
"""

import ast
import builtins
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from grader import Call, _, clipped, encode_value
from grader.languages.java.names import camel_case, spellings

BUILTINS = (
    "abs", "all", "any", "bool", "dict", "float", "frozenset", "hash", "int", "isinstance", "iter", "len", "list",
    "max", "min", "next", "print", "range", "repr", "reversed", "round", "set", "sorted", "str", "sum", "tuple", "zip",
)  # fmt: skip
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
NOTHING = ["literal", None]

Tree = list[Any]


class NotInJava(Exception):
    """A part of a case has no counterpart in Java. The exception's text is that part."""


def obstacle(call: Call, given: Collection[str]) -> str:
    """Why Java cannot run a case; empty if it can. `given` has the names that the given Java files declare."""
    try:
        _require_plain([call.args, call.kwargs, call.globals])
        request(call)
    except NotInJava as error:
        return _("Java has nothing like `{code}`.").format(code=clipped(" ".join(str(error).split()), 60))
    for name in call.free_names():
        if name not in (*call.needs, *call.globals, *BUILTINS, "_") and not {name, camel_case(name)} & set(given):
            if hasattr(builtins, name):
                return _("Java has nothing like `{code}`.").format(code=name)
            return _("No `.java` file under `given` declares `{name}`.").format(name=name)
    return ""


def request(call: Call) -> dict[str, Any]:
    """What the harness needs to run the call's script, besides the call."""
    return call.cached("java script", lambda: _request(call))


def _request(call: Call) -> dict[str, Any]:
    steps = call.parse_script()
    called = {getattr(node.func, "id", "") for step in steps for node in ast.walk(step) if isinstance(node, ast.Call)}
    accepted = {name: call.function if name in call.function else (name,) for name in (*call.needs, *call.globals)}
    return {
        "steps": [_step(step.body) for step in steps],
        "spellings": {name: spellings(*names) for name, names in accepted.items()},
        "builds_input": not called.isdisjoint(call.needs),
    }


def _require_plain(value: Any) -> None:
    if isinstance(value, dict):
        _require_plain([*value, *value.values()])
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            _require_plain(item)
    elif value is not None and not isinstance(value, int | float | str):
        raise NotInJava(repr(value))


def _step(statements: Sequence[ast.stmt]) -> Tree:
    """A tree whose value is that of the step's last statement."""
    return ["item", ["list", [NOTHING, *map(_statement, statements)]], ["literal", -1]]


def _block(statements: Sequence[ast.stmt]) -> Tree:
    return ["assign", [], ["list", list(map(_statement, statements))]]


def _statement(node: ast.stmt) -> Tree:
    match node:
        case ast.Expr(value):
            return _value(value)
        case ast.Assign(targets, value):
            return ["assign", list(map(_target, targets)), _value(value)]
        case ast.AugAssign(target, operator, value):
            return ["assign", [_target(target)], _value(ast.BinOp(target, operator, value))]
        case ast.For(target, items, body, []):
            return ["for", _target(target), _value(items), _block(body)]
        case ast.While(test, body, []):
            return ["while", _value(test), _block(body)]
        case ast.If(test, body, otherwise):
            return ["if", _value(test), _block(body), _block(otherwise)]
        case ast.Pass():
            return NOTHING
    raise NotInJava(ast.unparse(node))


def _target(node: ast.expr) -> Tree:
    if isinstance(node, ast.Tuple | ast.List):
        return ["list", list(map(_target, node.elts))]
    if (tree := _value(node))[0] in ("name", "attribute", "item"):
        return tree
    raise NotInJava(ast.unparse(node))


def _value(node: ast.expr | None) -> Tree:
    if node is None:
        return NOTHING
    with suppress(ValueError, TypeError):
        literal = ast.literal_eval(node)
        _require_plain(literal)
        return ["literal", encode_value(literal)]
    tree = _structure(node) or _operation(node)
    if not tree:
        raise NotInJava(ast.unparse(node))
    return tree


def _structure(node: ast.expr) -> Tree | None:
    match node:
        case ast.Name(name):
            return ["name", name]
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return ["set" if isinstance(node, ast.Set) else "list", list(map(_value, items))]
        case ast.Dict(keys, values) if all(keys):
            return ["dict", [["list", [_value(key), _value(value)]] for key, value in zip(keys, values, strict=True)]]
        case ast.Attribute(owner, name) if not name.startswith("__"):
            return ["attribute", _value(owner), name]
        case ast.Subscript(whole, ast.Slice(start, end, None)):
            return ["slice", _value(whole), _value(start), _value(end)]
        case ast.Subscript(whole, key) if not isinstance(key, ast.Slice):
            return ["item", _value(whole), _value(key)]
        case ast.Call(ast.Name("isinstance"), [_, kind]) if getattr(kind, "id", "list") in BUILTINS:
            # Java has no counterpart for a test against one of Python's own types, or against several types.
            return None
        case ast.Call(function, arguments, keywords) if all(keyword.arg for keyword in keywords):
            return ["call", _value(function), list(map(_value, arguments)), {k.arg: _value(k.value) for k in keywords}]
        case ast.Lambda(ast.arguments([], parameters, None, [], [], None, []), body):
            return ["lambda", ["list", [["name", parameter.arg] for parameter in parameters]], _value(body)]
        case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
            return ["collect", reduce(_loop, reversed(loops), ["yield", _value(item)])]
    return None


def _loop(body: Tree, loop: ast.comprehension) -> Tree:
    for test in reversed(loop.ifs):
        body = ["if", _value(test), body, NOTHING]
    return ["for", _target(loop.target), _value(loop.iter), body]


def _operation(node: ast.expr) -> Tree | None:
    match node:
        case ast.BinOp(left, operator, right) if isinstance(operator, ARITHMETIC):
            return ["operator", type(operator).__name__, _value(left), _value(right)]
        case ast.Compare(left, [comparison], [right]):
            return ["operator", type(comparison).__name__, _value(left), _value(right)]
        case ast.UnaryOp(ast.USub(), operand):
            return ["negative", _value(operand)]
        case ast.UnaryOp(ast.Not(), operand):
            return ["not", _value(operand)]
        case ast.BoolOp(connective, operands):
            word = type(connective).__name__.lower()
            return reduce(lambda left, right: [word, left, right], map(_value, operands))
        case ast.IfExp(test, body, otherwise):
            return ["if", _value(test), _value(body), _value(otherwise)]
    return None
