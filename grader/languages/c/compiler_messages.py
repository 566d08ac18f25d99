"""Reads the compiler's errors and warnings, and gives plain advice on them. The patterns fit gcc and clang."""

import re

from grader import N_, Finished, Stop, _
from grader.languages.c import names
from grader.languages.c.project import Project

COMPLAINT = re.compile(
    r"(?m)^(?:\./)?work/(.+?):(\d+):(?:(\d+):)? (?:fatal )?(error|warning): (.*?)(?: \[-W[^\]]*\])?$"
)
LINK_ERROR = re.compile(r"(undefined reference to|multiple definition of) [`'](\w+)'")
MOST_WARNINGS = 3

ADVICE = {
    r"(?i)\b(conio|windows)\.h|'(\w*(scanf|gets|printf|cpy|cat|open|tok)_s|_?getche?|clrscr)'": N_(
        "This exists only on Windows. Use standard C, such as `scanf` for `scanf_s` and `getchar` for `getch`."
    ),
    r"expected ';'|expected ',' or ';'|expected '=', ',', ';'": N_(
        "A `;` is probably missing. Look at the end of this line and of the one before it."
    ),
    r"at end of input|expected '\}'": N_("A closing brace is missing. Check that every opening brace has one."),
    r"expected identifier or '\(' before|extraneous closing brace": N_(
        "This code is outside every function. Look above for a closing brace too many, or a `;` before a brace."
    ),
    r"expected '\)'|before '\)'": N_("Count the brackets on this line, and look for a missing `,` or operator."),
    r"undeclared \(|undeclared here|undeclared identifier": N_(
        "Declare this name before you use it, or check its spelling and capitals."
    ),
    r"implicit(ly)? declar\w+ (of )?(library |built-in )?function|undeclared (library )?function": N_(
        "Check the function's spelling. Add its `#include`, or write your own function above its first call."
    ),
    r"undefined reference": N_(
        "No function of this name is written anywhere. Check its spelling, and hand in all files."
    ),
    r"No such file|file not found|Permission denied": N_(
        "Check the name after `#include`. You can include the standard headers and the files that you hand in."
    ),
    r"redeclaration|redefinition|multiple definition": N_(
        "This name is made twice. Remove one, or give it another name."
    ),
    r"conflicting types": N_("Two declarations of this name differ. Make them the same, or choose another name."),
    r"too (few|many) arguments to": N_("Give the function exactly one value for each of its parameters."),
    r"lvalue required|not assignable": N_("Only a variable can get a value. To compare two values, write `==`."),
    r"assignment to expression with array type": N_("An array cannot be assigned. Copy its items, or use `strcpy`."),
    r"'else' without": N_("Look for a `;` straight after the `if`, or for missing `{ }` round its statements."),
    r"missing terminating|stray '": N_("Check the quotes. Type them again: curly quotes from a document do not work."),
    r"C90 forbids mixed|mixing declarations|loop initial declarations": N_(
        "This course's C standard needs all declarations at the start of their block. Move this one up."
    ),
    r"C\+\+ style comments|// comments": N_("This course's C standard has only `/* ... */` comments."),
    r"subscripted value is": N_("Only an array or a pointer can have `[ ]` after it."),
    r"request for member|is a pointer; did you mean|invalid type argument of '->'": N_(
        "Use `.` after a struct, and `->` after a pointer to one."
    ),
    r"invalid operands to binary": N_("This operator cannot take values of these types. `%` needs whole numbers."),
    r"unused variable|set but not used|unused parameter": N_("This variable is never read. Use it, or remove it."),
}
WARNING_ADVICE = {
    r"type '[\w ]+ \*', but (the )?argument( \d+)? has type '[\w ]+'": N_(
        "This needs an address. In `scanf`, put `&` before the variable. In `printf`, `%s` is only for strings."
    ),
    r"format '|format specifies|arguments for format|more '%' conversions|data argument not used": N_(
        "Each `%` in the text needs one value of its type: `%d` int, `%ld` long, `%f` float, `%lf` double, `%c` char."
    ),
    r"assignment used as truth|assignment as a condition": N_("`=` stores a value. To compare two values, write `==`."),
    r"empty body": N_(
        "A `;` straight after `if`, `for` or `while` is its whole body. Remove it if you did not mean that."
    ),
    r"does not guard|misleading indentation": N_(
        "Only the first statement belongs to it. Put `{ }` round all of them."
    ),
    r"end of non-void|non-void function|no return statement": N_("Make the function return a value on every path."),
    r"uninitialized": N_("Give this variable a value before you use it."),
    r"no effect|result unused": N_("This works something out and then loses it. Store it with `=`."),
    r"with string literal|against a string literal|between two arrays": N_(
        "Compare strings with `strcmp`, not with `==`."
    ),
    r"multi-character|too long for its type": N_("Single quotes hold one character. Put a string in double quotes."),
    r"pointer from integer|integer from pointer|pointer and integer|incompatible (pointer|integer)": N_(
        "An address and a value are mixed up. Check `&` and `*`, and `'a'` against `\"a\"`."
    ),
    r"address of (local|stack)": N_("A local variable ends with its function. Return memory from `malloc`."),
    r"mathematical meaning": N_("Write `a < x && x < b`. C reads `a < x < b` in another way."),
    r"division by zero": N_("Nothing can be divided by 0."),
}
"""A warning is worth a student's time only if it is one of these, or if the author asked for warnings."""


def advice(message: str) -> str:
    patterns = WARNING_ADVICE | ADVICE
    return next((_(words) for pattern, words in patterns.items() if re.search(pattern, message)), "")


def complaints(
    finished: Finished, project: Project, *, all_warnings: bool = False
) -> tuple[Stop | None, tuple[Stop, ...]]:
    """Why the build failed, if it did, and its first warnings."""
    errors, found = finished.errors.decode(errors="replace"), []
    for path, line, column, severity, message in COMPLAINT.findall(errors):
        source = project.find(path)
        if source and column and re.match("expected .*';'.* before", message):
            line = _line_before(source.text, int(line), int(column))
        found.append((severity, source.offset + int(line) if source else None, message[:300]))
    useful = "|".join(["" if all_warnings else "implicit.* function", *WARNING_ADVICE])
    warnings = {
        line: Stop("syntax", line, "warning", message)
        for severity, line, message in reversed(found)
        if severity == "warning" and re.search(useful, message)
    }
    first = next((Stop("syntax", line, message=text) for severity, line, text in found if severity == "error"), None)
    stop = (first or _other_failure(finished, errors, project)) if finished.status or finished.limit else None
    return stop, tuple(sorted(warnings.values(), key=lambda warning: warning.line or 0)[:MOST_WARNINGS])


def _line_before(text: str, line: int, column: int) -> int:
    """Finds where the code before a place ends, since gcc names the word after a missing `;`."""
    *earlier, own = text.split("\n")[:line]
    before = names.without_comments("\n".join([*earlier, own.expandtabs()[: column - 1]])).rstrip()
    return line if before.endswith((";", "{", ">", '.h"')) else before.count("\n") + 1


def _other_failure(finished: Finished, errors: str, project: Project) -> Stop:
    if finished.limit or "out of memory" in errors or "exhausted" in errors:
        return Stop("syntax", message=_("The compiler ran out of time or memory on this code."))
    if not (match := LINK_ERROR.search(errors)):
        return Stop("syntax", message=next(iter(re.findall(r"(?i)error: (.*)", errors)), errors)[:300].strip())
    name = re.sub(r"^__wrap_|_0_$", "", match[2])
    if name == "main" and "undefined" in match[1]:
        return Stop("missing", message="main")
    problem, sources = match[1], sorted(project.sources, key=lambda source: source.path.endswith(".h"))
    left_out = [source for source in sources if {name, "main"} <= names.functions(source.text)]
    if left_out and sum("main" in names.functions(source.text) for source in sources) > 1:
        problem, name, sources = "multiple definition of", "main", left_out
    uses = (
        source.offset + number
        for source in sources
        for number, line in enumerate(names.bare(source.text).split("\n"), 1)
        if re.search(rf"\b{name}\b", line)
    )
    return Stop("syntax", next(uses, None), message=f"{problem} '{name}'")
