"""Fits a case's call to the student's function: the C that makes the call, its numbers, and what comes back."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader import Call, DataType, Leave, Run, Signature, Stop, _
from grader.languages.c.syntax import Declaration, FunctionDefinition, Unit, line_of, one_line, size_of

ONE_VALUE, STRING = -1, -2
RESULT_BYTES = 8 << 20


class Shape(Struct, frozen=True):
    """How a value lies in memory: `depth` levels of lists, of numbers, characters or strings."""

    item: str
    depth: int = 0

    @property
    def rank(self) -> int:
        return self.depth + (self.item == "str")

    @staticmethod
    def of_type(name: str) -> "Shape | None":
        """Returns a declared type's shape, or None if C has nothing for it."""
        kind, depth = DataType.parse(name), 0
        while kind.name in ("array", "list"):
            kind, depth = kind.arguments[0], depth + 1
        shape = Shape(kind.name, depth)
        return (
            shape if kind.name in ("int", "long", "float", "bool", "char", "str", "void") and shape.rank <= 2 else None
        )

    @staticmethod
    def of_value(value: Any) -> "Shape | None":
        items, depth = [value], 0
        while items and all(isinstance(item, list | tuple) for item in items):
            items, depth = [part for item in items for part in item], depth + 1
        kinds = {type(item) for item in items}
        if kinds == {str}:
            shape = Shape("char" if depth and all(len(item.encode()) == 1 for item in items) else "str", depth)
        else:
            shape = Shape("bool" if kinds == {bool} else "float" if float in kinds else "int", depth)
        return shape if (kinds == {str} or kinds <= {bool, int, float}) and shape.rank <= 2 else None

    def numbers(self, value: Any) -> list[float]:
        """Flattens a value into numbers, in the order that `_grade_given` reads."""
        grid = value if self.rank == 2 else [value] if self.rank else [[value]]
        rows = [self._row(row) for row in grid]
        widest = max(map(len, rows), default=0)
        return [*([len(rows)] * (self.rank == 2)), widest, *(number for row in rows for number in (len(row), *row))]

    def _row(self, row: Any) -> list[float]:
        if self.item == "str":
            return [*row.encode(errors="replace"), 0]
        return [ord(item[:1] or "\0") if isinstance(item, str) else item + 0 for item in row]

    def value(self, raw: Any) -> Any:
        """The value that the runtime's numbers stand for."""
        if isinstance(raw, list) and (self.depth or self.item != "str"):
            return [Shape(self.item, max(self.depth - 1, 0)).value(part) for part in raw]
        if isinstance(raw, list):
            return bytes(int(code) & 255 for code in raw).partition(b"\0")[0].decode(errors="replace")
        number = float(raw) if isinstance(raw, str) else raw
        if self.item == "char" and isinstance(number, int):
            return chr(number & 255)
        return bool(number) if self.item == "bool" and number is not None else number


def shapes(call: Call) -> list[Shape | None]:
    """Returns the shapes of the arguments, and then of the globals."""
    types = list(call.signature.parameters.values()) if call.signature else []
    given = [Shape.of_type(types[n]) if n < len(types) else Shape.of_value(arg) for n, arg in enumerate(call.args)]
    return [*given, *map(Shape.of_value, call.globals.values())]


def obstacle(call: Call, has_c_reference: bool) -> str:
    """Why C cannot run a call, in words that quote nothing of it."""
    if call.form in ("script", "session", "test") or call.kwargs:
        return _("C has no objects, sessions, test suites or keyword arguments. It runs programs and plain calls.")
    if call.function and not call.signature and not has_c_reference:
        message = _("This assignment gives no types for `{function}`, so it cannot be done in C.")
        return message.format(function=call.function[0])
    result = Shape.of_type(call.signature.returns) if call.signature else Shape("void")
    if not result or result.rank > 1 or None in shapes(call):
        return _("A C function takes numbers, strings and arrays of them, and returns a number, a string or one array.")
    return ""


class Driver(Struct, frozen=True):
    code: str
    """The body of a function that makes the call."""
    numbers: list[float]
    finish: Callable[[Run], Run]
    """Turns the runtime's raw values into the case's."""


class SignatureMismatch(Exception):
    def __init__(self, stop: Stop) -> None:
        self.stop = stop


def find_global(unit: Unit, name: str) -> Declaration | None:
    likely = sorted(unit.globals, key=lambda variable: (variable.name != name, not variable.value))
    return next(
        (variable for variable in likely if variable.name.replace("_", "").lower() == name.replace("_", "").lower()),
        None,
    )


class DriverWriter:
    """Writes the driver of one call. `SignatureMismatch` is raised if the function cannot take it."""

    def __init__(self, unit: Unit, function: FunctionDefinition, offset: int, call: Call) -> None:
        self._unit, self._function, self._offset, self._call = unit, function, offset, call
        self._code: list[str] = []
        self._numbers: list[float] = []
        self._given: list[tuple[int | str, Shape]] = []
        """For each `_grade_given`: the position of the argument or the name of the global, and its shape."""

    def _mismatch(self) -> SignatureMismatch:
        written = (one_line(parameter.node.parent) for parameter in self._function.parameters)
        return SignatureMismatch(
            Stop("signature", self._offset + line_of(self._function.head.node), names=tuple(written))
        )

    def driver(self, followers: dict[str, int], *, has_set_up: bool) -> Driver:
        """Writes the driver.

        `followers` are the student's own variables for the size of the grid, with their values.
        """
        call, function = self._call, self._function
        fitted = [shape for shape in shapes(call) if shape]
        for (name, value), shape in zip(call.globals.items(), fitted[len(call.args) :], strict=True):
            self._set_global(name, value, shape)
        self._code += [f"{name} = {self._number(size)};" for name, size in followers.items()]
        if has_set_up:
            self._code.insert(0, f'_grade_set_up((int (*)(int, char **)) main, "{function.name}");')
        result = Shape.of_type(call.signature.returns) if call.signature and call.signature != Signature() else None
        parameters = list(function.parameters)
        result = result or self._own_result()
        has_output = bool(result.rank and (result.item != "str" or function.is_void))
        if has_output and not (parameters and parameters[-1].levels):
            raise self._mismatch()
        arguments = list(self._arguments(parameters[: len(parameters) - has_output], fitted[: len(call.args)]))
        self._make_call(arguments, result, parameters[-1] if has_output else None)
        return Driver("\n".join(self._code), self._numbers, lambda run: self._finished(run, result))

    def _own_result(self) -> Shape:
        """Where the assignment has no `types`, the declaration says what is returned."""
        head = self._function.head
        if head.base == "char" or head.base == "string":
            return Shape("str" if head.stars or head.base == "string" else "char")
        return Shape("bool" if head.base in ("bool", "_Bool") else "int")

    def _number(self, value: float) -> str:
        self._numbers.append(value)
        self._code.append(f"long double _grade_{len(self._code)} = _grade_number();")
        return f"_grade_{len(self._code) - 1}"

    def _give(self, key: int | str, value: Any, shape: Shape, variable: Declaration, *, in_place: bool) -> str:
        """Has the runtime store a value in the variable itself, or in new memory. Gives the name of its address."""
        base = "char" if shape.item == "str" else variable.base
        row = variable.row or (variable.sizes[1] if len(variable.sizes) == 2 else None)
        row_items = "_GRADE_ROW_POINTERS"
        if row:
            is_variable = any(size_of(row) == parameter.name for parameter in self._function.parameters)
            row_items = "_GRADE_NO_GAPS" if is_variable and not in_place else size_of(row)
        self._given.append((key, shape))
        self._numbers += shape.numbers(value)
        place, is_watched = f"(void *) &{variable.name}" if in_place else "0", key == self._call.watch
        details = f"_GRADE_TYPE(*({base} *) 0), {shape.rank}, {row_items}, {is_watched:d}"
        self._code.append(f'void *_grade_{len(self._code)} = _grade_given("{variable.name}", {place}, {details});')
        return f"_grade_{len(self._code) - 1}"

    def _set_global(self, name: str, value: Any, shape: Shape) -> None:
        variable = find_global(self._unit, name)
        if not shape.rank and (not variable or variable.is_const):
            return  # it was compiled in, or the code has no use for it
        if not variable or not _holds(variable, shape):
            message = _(
                "The grader puts its input in the global variable `{name}`. Declare it as the starting file does."
            )
            raise SignatureMismatch(Stop("exception", message=message.format(name=name)))
        in_place = not shape.rank or len(variable.sizes) == shape.rank
        address = self._give(name, value, shape, variable, in_place=in_place)
        if not in_place and variable.sizes:  # an array of pointers
            self._code.append(f"__builtin_memcpy({variable.name}, {address}, {len(value)} * sizeof(void *));")
        elif not in_place:
            self._code.append(f"{variable.name} = {address};")

    def _arguments(self, parameters: list[Declaration], fitted: Sequence[Shape]) -> Iterator[str]:
        """An array's lengths are passed beside it, before or after, as far as there are parameters to spare."""
        spare = len(parameters) - len(fitted)
        is_tight = spare < sum(shape.depth for shape in fitted)  # then a square grid has one length
        for position, (value, shape) in enumerate(zip(self._call.args, fitted, strict=True)):
            lengths = (
                [len(value), len(value[0]) if shape.depth == 2 and value else 0][: shape.depth] if shape.depth else []
            )
            lengths = lengths[: min(spare, 1 if is_tight else 2)]
            while lengths and parameters and not _holds(parameters[0], shape):
                spare, _parameter = spare - 1, parameters.pop(0)
                yield self._number(lengths.pop(0))
            if not parameters or not _holds(parameter := parameters.pop(0), shape):
                raise self._mismatch()
            if shape.rank:
                yield self._give(position, value, shape, parameter, in_place=False)
            else:
                yield f"({parameter.base}) {self._number(shape.numbers(value)[-1])}"
            while lengths and parameters and not parameters[0].levels:
                spare, parameter = spare - 1, parameters.pop(0)
                yield f"({parameter.base}) {self._number(lengths.pop(0))}"
        if parameters:
            raise self._mismatch()

    def _make_call(self, arguments: list[str], result: Shape, output: Declaration | None) -> None:
        """An array comes back as a pointer with its length in the last parameter, or the other way round."""
        function = self._function
        if output:
            self._code.append(f"{output.base} *_grade_out = _grade_room({RESULT_BYTES});")
        made = f"{function.name}({', '.join([*arguments, *['_grade_out'] * bool(output)])})"
        self._code.append(f"{made};" if function.is_void else f"__auto_type _grade_value = {made};")
        is_pointer = bool(function.head.stars) or function.head.base == "string"
        if result.item == "str" and (is_pointer or output):
            at, count = "_grade_out" if output else "_grade_value", str(STRING)
        elif function.is_void:
            at, count = "(char *) 0", str(ONE_VALUE)
        elif output:
            at, count = ("_grade_value", "*_grade_out") if is_pointer else ("_grade_out", "_grade_value")
        else:
            at, count = "&_grade_value", str(ONE_VALUE)
        self._code.append(f"_grade_result({at}, _GRADE_TYPE(*{at}), {count}); return 0;")

    def _finished(self, run: Run, result: Shape) -> Run:
        call = self._call
        after: dict[int | str, Any] = dict(enumerate(call.args)) | call.globals
        for (key, shape), rows in zip(self._given, run.args, strict=False):
            after[key] = shape.value(rows if shape.rank == 2 else rows[0] if shape.rank else rows[0][0])
        trace = run.trace
        if result == Shape("bool") and trace:  # C90 has no truth values of its own
            own = {activation.end for activation in run.activations if activation.enter.function == self._function.name}
            trace = tuple(
                replace(event, value=bool(event.value))
                if isinstance(event, Leave) and at in own and isinstance(event.value, int)
                else event
                for at, event in enumerate(trace)
            )
        return replace(
            run,
            value=None if result.item == "void" else result.value(run.value),
            args=[after[position] for position in range(len(call.args))],
            globals={name: after[name] for name in call.globals},
            trace=trace,
        )


def _holds(variable: Declaration, shape: Shape) -> bool:
    is_named_string = shape.item == "str" and variable.base.isidentifier() and variable.base not in ("char", "int")
    return variable.levels == shape.rank or (is_named_string and variable.levels == shape.depth)
