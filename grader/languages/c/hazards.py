"""Says in a beginner's words what the watched build noticed. runtime/hazards.c gives each hazard its name."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from grader import N_, Finding, Remark, Stop, _, clipped, line_name
from grader.languages.c.compiler_messages import advice

MEMORY, UNDEFINED = "memory-error", "undefined-behaviour"
NUMBER_AS_POINTER = r"pointer from integer|integer to pointer|multi-character|'char \*',? but .* has type '\w+'"
CHECK_INDEX = N_("Check the first and the last index that this line can use. Is the array large enough?")
HAZARDS = {
    "index": (
        MEMORY,
        N_("Line {line} uses index {index} of `{name}`, which is outside the array. Its indexes go from 0 to {last}."),
        CHECK_INDEX,
    ),
    "no-end-mark": (
        MEMORY,
        N_("Line {line} reads past the end of an array, because the string in it does not end with `'\\0'`."),
        N_("Put `'\\0'` after the last character of the string, and leave room for it."),
    ),
    "(heap|stack|global|dynamic-stack)-buffer-(over|under)flow|out-of-bounds-index": (
        MEMORY,
        N_("Line {line} goes past the end of an array, or before its start."),
        N_("Is the array large enough? A string needs room for `'\\0'`, and `malloc` counts bytes, not items."),
    ),
    "heap-use-after-free": (
        MEMORY,
        N_("Line {line} uses memory after `free` has given it back."),
        N_("Call `free` only when you have finished with the memory."),
    ),
    "double-free|bad-free": (
        MEMORY,
        N_("Line {line} frees memory that is already free, or that did not come from `malloc`."),
        N_("Call `free` exactly once for each `malloc`, with the same pointer."),
    ),
    "stack-use-after-.*": (
        MEMORY,
        N_("Line {line} uses a local variable of a function or block that has already ended."),
        N_("A local variable ends with its function. Return memory from `malloc`."),
    ),
    "null": (
        MEMORY,
        N_("Line {line} uses a null pointer, which points to nothing."),
        N_("Where should this pointer get its value? Test it against `NULL` before you use it."),
    ),
    "no-address": (
        MEMORY,
        N_("Line {line} gives `scanf` the value of `{name}`, but it needs the address."),
        N_("Write `&` before the variable."),
    ),
    "not-a-pointer": (
        MEMORY,
        N_("Line {line} uses a number or a character where a string or an address is needed."),
        N_("Put a string in double quotes. In `printf`, `%s` is only for strings, and `%c` is for one character."),
    ),
    "read-only": (
        MEMORY,
        N_("Line {line} changes memory that cannot be changed, such as a string in quotes."),
        N_('To change a string, keep it in an array: `char text[] = "abc";`.'),
    ),
    "stack-full": (
        MEMORY,
        N_("At line {line}, the local variables need more room than the stack has."),
        N_("Make a large array global, or get it from `malloc`."),
    ),
    "no-value": (
        UNDEFINED,
        N_("Line {line} uses `{name}`, which has no value yet."),
        N_("Give this variable a value before you use it."),
    ),
    "signed-integer-overflow|float-cast-overflow": (
        UNDEFINED,
        N_("On line {line}, a number overflows: it is too large for its type ({name})."),
        N_("Use a larger type, such as `long long`, for each value in this calculation."),
    ),
    "integer-divide-by-zero": (
        UNDEFINED,
        N_("Line {line} divides by zero."),
        N_("Test the number after `/` or `%` before you divide."),
    ),
    "invalid-shift-.*|non-positive-vla-index|.*-param-overlap": (
        UNDEFINED,
        N_("Line {line} does something that C gives no meaning to ({name})."),
        N_("Check the value of each name on this line."),
    ),
    "no-return": (
        "missing-return",
        N_("`{name}` reaches its end on line {line} without `return`, so its result could be anything."),
        N_("Make the function return a value on every path."),
    ),
    ".*": (
        MEMORY,
        N_("Line {line} uses memory that does not belong to the program."),
        N_("Check each pointer and index on this line. Does each `%` in `printf` or `scanf` fit its value?"),
    ),
}


def with_warnings(notices: Sequence[Stop], warnings: Sequence[Stop]) -> tuple[Stop, ...]:
    """A small number that is taken for an address crashes as a null pointer does. Only the compiler can tell."""
    lines = {warning.line for warning in warnings if re.search(NUMBER_AS_POINTER, warning.message)}
    named = (
        replace(notice, error="not-a-pointer") if notice.error == "null" and notice.line in lines else notice
        for notice in notices
    )
    return (*named, *warnings)


def explain(notice: Stop) -> Finding:
    if notice.error == "warning":
        title = _("The compiler gives a warning")
        message = ". ".join(filter(None, [notice.message, advice(notice.message)]))  # a terminal shows no more
        return Remark("compiler-warning", message, notice.line, title)
    if notice.error == "not-read":
        message = _("`scanf` on line {line} did not read all of its values. The input ended, or has another form.")
        title = _("A value was not read")
        return Remark("input-not-read", message.format(line=line_name(notice.line)), notice.line, title)
    code, words, next_step = next(found for pattern, found in HAZARDS.items() if re.fullmatch(pattern, notice.error))
    index, length = (notice.variables.get(key, "") for key in ("index", "length"))
    name = re.sub(r"(?i)^signed integer overflow: | cannot be represented.*|_0_\b", "", notice.message) or notice.error
    last = int(length) - 1 if length.isdecimal() else "?"
    message = _(words).format(line=line_name(notice.line), name=clipped(name, 100), index=clipped(index, 20), last=last)
    return Finding(code, message, notice.line, next_step=_(next_step))
