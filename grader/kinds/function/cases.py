"""From an entry under `cases` to a call and what is wanted of it."""

import ast
import re
from typing import Any, TypedDict

from msgspec import UNSET

from grader.assignment.validation import not_one_of
from grader.errors import AssignmentError
from grader.i18n import _
from grader.kinds.common import reading
from grader.kinds.function.schema import FunctionAssignment, FunctionCase
from grader.kinds.recipes import BadValue, Literals, Recipes, parse
from grader.model.runs import Call
from grader.model.values import clipped, show_value
from grader.model.verdicts import Case

TYPES = ("int", "long", "float", "bool", "str", "void")
NAME_WIDTH = 60


class Wanted(TypedDict):
    """A case's `data`."""

    compare: tuple[str, ...]
    order: str
    tolerance: float
    efficient: bool
    returns: tuple[Any, ...]
    """The explicit value, if there is one."""
    raises: tuple[str, ...]
    prints: str | None
    own: bool
    """A student's own input, for which the reference may well raise an exception."""


def read_call(text: str, values: Literals) -> Call:
    node = parse(text)
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        raise BadValue(_("`{text}` is not a call. Write it as name(arguments).").format(text=text.strip()[:60]))
    kwargs = {each.arg or "": values.value(each.value) for each in node.keywords}
    if "" in kwargs or len(kwargs) < len(node.keywords):
        raise BadValue(_("Write each keyword argument once, as name=value."))
    return Call((node.func.id,), tuple(map(values.value, node.args)), kwargs)


def written(call: Call, width: int) -> str:
    named = (f"{name}={show_value(value, width)}" for name, value in call.kwargs.items())
    arguments = ", ".join([*(show_value(arg, width) for arg in call.args), *named])
    return f"{call.function[0]}({clipped(arguments, width)})"


def make_case(assignment: FunctionAssignment, index: int, values: Literals) -> Case:
    entry = assignment.cases[index]
    given = {}
    for name, value in assignment.globals.items():
        with reading("globals", name):
            given[name] = values.names[name] = _value(value, Literals())
    for name, value in entry.globals.items():
        with reading("cases", index, "globals", name):
            given[name] = values.names[name] = _value(value, values)
    with reading("cases", index, "call"):
        call = _typed(assignment, read_call(entry.call, values))
    wanted = _wanted(assignment, entry, index)
    if "globals" in (entry.compare or ()) and not given:
        raise AssignmentError("Only globals that the case sets can be compared. Add `globals`.", "cases", index)
    names = (*call.function, *assignment.aliases.get(call.function[0], ()))
    signature, printed = call.signature, "printed" in wanted["compare"]
    call = Call(names, call.args, call.kwargs, given, signature=signature, whole_output=printed)
    return Case(written(call, NAME_WIDTH), call, data=wanted)


def check_names(assignment: FunctionAssignment, cases: list[Case]) -> None:
    called = {case.call.function[0] for case in cases}
    for key, names in (("types", assignment.types), ("aliases", assignment.aliases)):
        for name in names:
            if name not in called:
                raise AssignmentError(f"{not_one_of('function', name, called)} No case calls it.", key, name)


def check_types(assignment: FunctionAssignment) -> None:
    for function, signature in assignment.types.items():
        places: dict[tuple[str, ...], str] = {("parameters", name): each for name, each in signature.parameters.items()}
        for key, name in (places | {("returns",): signature.returns}).items():
            known = TYPES if key == ("returns",) and "[" not in name else TYPES[:-1]
            if re.sub(r"(\[\])+$", "", name) not in known:
                problem = f"Unknown type `{name}`. Use one of {', '.join(known)}, with [] after it for an array."
                raise AssignmentError(problem, "types", function, *key)


def _typed(assignment: FunctionAssignment, call: Call) -> Call:
    """With types, keywords become positions, which every language has."""
    signature = assignment.types.get(call.function[0])
    if not signature:
        return call
    rest = list(signature.parameters)[len(call.args) :]
    if len(call.args) > len(signature.parameters) or set(rest) != set(call.kwargs):
        message = _("`{name}` takes these arguments: ({parameters}).")
        raise BadValue(message.format(name=call.function[0], parameters=", ".join(signature.parameters)))
    return Call(call.function, (*call.args, *(call.kwargs[name] for name in rest)), signature=signature)


def _wanted(assignment: FunctionAssignment, entry: FunctionCase, index: int) -> Wanted:
    returns = entry.returns is not UNSET
    if returns and entry.raises:
        raise AssignmentError("A call either `returns` or `raises`. Keep one of the two.", "cases", index, "raises")
    if entry.generate and (returns or entry.prints is not None):
        problem = "The reference says what a generated case gives. Remove `returns` and `prints`."
        raise AssignmentError(problem, "cases", index, "generate")
    implied = ["result"] * returns + ["printed"] * (entry.prints is not None)
    with reading("cases", index, "returns"):
        value = (_value(entry.returns, Literals()),) if returns else ()
    tolerance = _tolerance(assignment.tolerance, "tolerance")
    return Wanted(
        compare=(*(entry.compare or assignment.compare), *implied),
        order=entry.order or assignment.order,
        tolerance=tolerance if entry.tolerance is None else _tolerance(entry.tolerance, "cases", index, "tolerance"),
        efficient=assignment.efficient if entry.efficient is None else entry.efficient,
        returns=value,
        raises=(entry.raises,) if isinstance(entry.raises, str) else entry.raises,
        prints=None if entry.prints is None else str(entry.prints),
        own=False,
    )


def _tolerance(given: float | str, *key: str | int) -> float:
    """YAML reads 1e-9 as text."""
    try:
        if 0 <= float(given) < 1:
            return float(given)
    except ValueError:
        pass
    raise AssignmentError("`tolerance` must be a number from 0 to below 1, such as 1e-9.", *key)


def _value(given: Any, values: Literals) -> Any:
    """YAML's own values stand as they are. Text is a Python literal if it looks like one, or else a recipe or text."""
    if not isinstance(given, str):
        return given
    if isinstance(values, Recipes) or given.startswith(("(", "[", "{")):
        return values.value(parse(given))
    try:
        node = parse(given)
        return given if isinstance(node, ast.BinOp | ast.Tuple) and "**" not in given else Literals().value(node)
    except BadValue:
        return given
