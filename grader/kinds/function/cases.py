"""Turns an entry under `cases` into a call, and the rules by which its result is judged."""

import ast
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec import UNSET
from msgspec.structs import replace

from grader import AssignmentError, Call, Case, DataType, _, clipped, show_value
from grader.kinds.base import Expectation, reading, tolerance_of
from grader.kinds.function.schema import FunctionAssignment, FunctionCase
from grader.kinds.grid.schema import GridKeys
from grader.kinds.recipes import BadValue, Literals, NotLiteral, Recipes, parse
from grader.kinds.structures import as_code, holds_code

if TYPE_CHECKING:
    from doctest import Example

NAME_WIDTH = 60


class FunctionExpectation(Expectation, frozen=True, kw_only=True):
    """The `data` of a function case: what is compared, and how."""

    compare: tuple[str, ...]
    order: str
    returns: tuple[Any, ...]
    """The value under `returns` as a tuple of one, or an empty tuple if the reference decides."""
    raises: tuple[str, ...]
    prints: str | None
    written: tuple["Example", ...] = ()
    """For a session: doctest's Example for each step, which has the text written under that step."""
    steps_print: bool | None
    """For a session: whether what each step prints is compared. With None, it is if the reference prints."""
    grid: GridKeys | None = None

    def for_input(self, call: Call) -> "FunctionExpectation":
        written = tuple(_unwritten(call.script)) if call.form == "session" else ()
        return replace(self, returns=(), raises=(), prints=None, written=written)


def _unwritten(steps: Iterable[str]) -> list["Example"]:
    from doctest import Example  # slow to import

    return [Example(step, "") for step in steps]


def read_call(text: str, values: Literals, keep: Collection[str] = ()) -> Call:
    """A plain call if its arguments are literals, and otherwise a script. Names in `keep` stay names in a script."""
    node = parse(text)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        with suppress(NotLiteral):
            return _plain_call(node.func.id, node, values)
    if not any(isinstance(part, ast.Name | ast.Attribute) for part in ast.walk(node)) or isinstance(node, ast.Name):
        raise BadValue(_("`{text}` is not a call. Write it as name(arguments).").format(text=text.strip()[:60]))
    return Call((), script=(*values.builder.steps, _filled(text.strip(), values, keep)))


def _plain_call(name: str, node: ast.Call, values: Literals) -> Call:
    kwargs = {keyword.arg or "": values.value(keyword.value) for keyword in node.keywords}
    if "" in kwargs or len(kwargs) < len(node.keywords):
        raise BadValue(_("Write each keyword argument once, as name=value."))
    args = tuple(map(values.value, node.args))
    if not isinstance(values, Recipes) or not holds_code([args, kwargs]):
        return Call((name,), args, kwargs)
    arguments = [*map(as_code, args), *(f"{key}={as_code(value)}" for key, value in kwargs.items())]
    return Call((), script=(*values.builder.steps, f"{name}({', '.join(arguments)})"))


def _filled(step: str, values: Literals, keep: Collection[str]) -> str:
    """The step with each name of a drawn value replaced by that value."""
    call = Call((), script=(step,))
    names = {name for name in call.free_names() if name in values.names and name not in keep}
    if not names:
        return step

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parse(as_code(values.names[node.id])) if node.id in names else node

    return ast.unparse(Filler().visit(call.parse_script()[0]))


def _read_session(text: str, values: Literals, keep: Collection[str], index: int) -> tuple[Call, tuple[Any, ...]]:
    import doctest  # slow to import

    key = ("cases", index, "session")
    try:
        examples = [
            example for example in doctest.DocTestParser().get_examples(text) if not example.options.get(doctest.SKIP)
        ]
    except ValueError as error:
        line = re.match(r"line (\d+)", str(error))
        problem = _("Write a space after `>>>` and `...`, and indent the lines of a step alike.")
        raise AssignmentError(problem, *key, int(line[1]) - 1 if line else 0) from None
    if not examples:
        raise AssignmentError(_("A session needs steps. Start each with `>>> `."), *key)
    steps = []
    for example in examples:
        try:
            steps.append(_filled(example.source.rstrip(), values, keep))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            problem = _("Cannot read `{text}`: {reason}.")
            problem = problem.format(text=example.source.strip()[:60], reason=getattr(error, "msg", error))
            raise AssignmentError(problem, *key, example.lineno) from None
    setup = values.builder.steps
    return Call((), script=(*setup, *steps), stepwise=True), (*_unwritten(setup), *examples)


def call_text(call: Call, width: int) -> str:
    """The call as a student reads it."""
    if call.script:
        return clipped(
            " ".join(("; ".join(call.script) if call.form == "session" else call.script[-1]).split()), width + 20
        )
    named = (f"{name}={show_value(value, width)}" for name, value in call.kwargs.items())
    arguments = ", ".join([*(show_value(arg, width) for arg in call.args), *named])
    return f"{call.function[0]}({clipped(arguments, width)})"


def make_case(assignment: FunctionAssignment, index: int, values: Literals) -> Case[FunctionExpectation]:
    entry = assignment.cases[index]
    if bool(entry.call) == bool(entry.session):
        raise AssignmentError(_("A case needs `call` or `session`, and not both."), "cases", index)
    shared = {}
    for name, value in assignment.globals.items():
        with reading("globals", name):
            shared[name] = values.names[name] = _value(value, Literals())
    for name, value in entry.globals.items():
        with reading("cases", index, "globals", name):
            shared[name] = values.names[name] = _value(value, values)
    wanted = _wanted(assignment, entry, index)
    if entry.session:
        call, written = _read_session(entry.session, values, shared, index)
        wanted = replace(wanted, written=written)
    else:
        with reading("cases", index, "call"):
            call = _typed(assignment, read_call(entry.call, values, shared))
    if "globals" in (entry.compare or ()) and not shared:
        raise AssignmentError(_("Only globals that the case sets can be compared. Add `globals`."), "cases", index)
    # A script uses several names. Which of them the student must define is worked out later.
    first = call.function or [name for name in call.free_names() if name in assignment.aliases][:1]
    names = (first[0], *assignment.aliases.get(first[0], ())) if first else ()
    printed = call.form == "session" or "printed" in wanted.compare
    call = replace(call, function=names, globals=shared, whole_output=printed, plots="figure" in wanted.compare)
    call = replace(call, types=assignment.types if call.script else {})
    return Case(call_text(call, NAME_WIDTH), call, data=wanted)


def check_names(assignment: FunctionAssignment, cases: list[Case]) -> None:
    """Refuses a name under `types` or `aliases` that no case uses. It may be a method's, or another question's."""
    called = {name for case in cases for name in case.call.function[:1]}
    called.update(re.findall(r"\w+", " ".join(step for case in cases for step in case.call.script)))
    for key, names in (("types", assignment.types), ("aliases", assignment.aliases)):
        for member in names:
            name = member.partition(".")[0]
            if name not in called and not re.search(rf"\b{name}\(", str(assignment.questions)):
                problem = _("Unknown function `{given}`.").format(given=name) + " " + _("No case calls it.")
                raise AssignmentError(problem, key, member).suggesting(name, called)


def check_types(assignment: FunctionAssignment) -> None:
    for function, signature in assignment.types.items():
        places: dict[tuple[str, ...], str] = {
            ("parameters", name): type_name for name, type_name in signature.parameters.items()
        }
        for key, text in (places | {("returns",): signature.returns}).items():
            if not _is_type(assignment, text) or (text == "void" and key != ("returns",)):
                problem = _("Unknown type `{name}`. Use int, long, float, bool, str, a class, int[] or list[str].")
                raise AssignmentError(problem.format(name=text), "types", function, *key)


def _is_type(assignment: FunctionAssignment, text: str) -> bool:
    """Whether the text names a known type. A class is known if it is given, or has an entry under `types`."""
    try:
        classes = [name for name in DataType.parse(text).names() if name[0].isupper() and len(name) > 1]
    except ValueError:
        return False
    if any(files and not isinstance(files, dict) for files in (assignment.given, assignment.files)):
        # The files have not been read. That happens when a student copy is made, and then they were checked before.
        return True
    typed = {name.partition(".")[0] for name in assignment.types}
    given = b"\n".join(assignment.helper_files().values()).decode(errors="replace")
    return all(name in typed or re.search(rf"\b(class|record|interface|enum) +{name}\b", given) for name in classes)


def _typed(assignment: FunctionAssignment, call: Call) -> Call:
    """Turns keyword arguments into positional ones, which every language has, if the function has `types`."""
    signature = None if call.script else assignment.types.get(call.function[0])
    if not signature:
        return call
    rest = list(signature.parameters)[len(call.args) :]
    if len(call.args) > len(signature.parameters) or set(rest) != set(call.kwargs):
        message = _("`{name}` takes these arguments: ({parameters}).")
        raise BadValue(message.format(name=call.function[0], parameters=", ".join(signature.parameters)))
    return Call(call.function, (*call.args, *(call.kwargs[name] for name in rest)), signature=signature)


def _wanted(assignment: FunctionAssignment, entry: FunctionCase, index: int) -> FunctionExpectation:
    returns = entry.returns is not UNSET
    if returns and entry.raises:
        raise AssignmentError(_("A call either `returns` or `raises`. Keep one of the two."), "cases", index, "raises")
    if entry.generate and (returns or entry.prints is not None):
        problem = _("The reference says what a generated case gives. Remove `returns` and `prints`.")
        raise AssignmentError(problem, "cases", index, "generate")
    implied = ["result"] if returns else []
    if entry.prints is not None:
        implied.append("printed")
    with reading("cases", index, "returns"):
        value = (_value(entry.returns, Literals()),) if returns else ()
    if entry.session and (returns or entry.raises or entry.prints is not None or entry.accept):
        problem = _(
            "In a session, write what a step gives under it. Remove `returns`, `raises`, `prints` and `accept`."
        )
        raise AssignmentError(problem, "cases", index, "session")
    compare = (*(entry.compare or assignment.compare), *implied)
    return FunctionExpectation(
        compare=tuple(aspect for aspect in compare if aspect in ("globals", "figure")) if entry.session else compare,
        order=entry.order or assignment.order,
        tolerance=tolerance_of(assignment, index),
        drawing_ignores=assignment.drawing_ignores,
        efficient=assignment.efficient if entry.efficient is None else entry.efficient,
        returns=value,
        raises=(entry.raises,) if isinstance(entry.raises, str) else entry.raises,
        prints=None if entry.prints is None else str(entry.prints),
        accept=entry.accept or assignment.accept,
        steps_print=True if "printed" in compare else False if entry.compare else None,
    )


def _value(given: Any, values: Literals) -> Any:
    """Reads a value from the YAML file.

    Text that looks like a Python literal or a recipe is worked out; all else is kept.
    """
    if not isinstance(given, str):
        return given
    if isinstance(values, Recipes) or given.startswith(("(", "[", "{")):
        return values.value(parse(given))
    try:
        node = parse(given)
        return given if isinstance(node, ast.BinOp | ast.Tuple) and "**" not in given else Literals().value(node)
    except BadValue:
        return given
