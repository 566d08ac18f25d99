"""Gives advice for errors that Java's own message explains badly, above all those that come from Python habits."""

import re

from grader import N_, Call, Stop, _
from grader.languages.java.names import camel_case
from grader.languages.java.stubs import header, signatures

PUNCTUATION = N_("Look at this line and the one before it: check brackets, quotes and punctuation.")
MESSAGES = (
    (r"missing return statement", N_("Java needs a `return` on every path. What is the answer when no `if` applies?")),
    (
        r"non-static .* static context",
        N_("A static method belongs to no object. Use an object here, or make both static, or neither."),
    ),
    (r"symbol: variable (True|False|None)\b", N_("Java writes `true`, `false` and `null` in lower case.")),
    (
        r"symbol: (variable length.*type (java\.lang\.)?String\b|method (length|size)\(\)|variable (size|length);.*<)",
        N_("An array has `length`, a `String` has `length()`, and a list has `size()`."),
    ),
    (r"cannot find symbol", N_("Check the name's spelling and capitals, and that it is declared or imported.")),
    (r"int cannot be converted to boolean", N_("In Java, a number is not true or false. To compare, write `==`.")),
    (
        r"possible lossy conversion",
        N_("The value may not fit in the second type. Use one type for both, or convert it with a cast."),
    ),
    (r"unexpected return value", N_("A `void` method or a constructor cannot return a value.")),
    (r"missing return value", N_("This method is not `void`, so each `return` needs a value.")),
    (
        r"cannot be applied to|no suitable (method|constructor)",
        N_("Compare the arguments of this call with the parameters: their number, order and types."),
    ),
    (r"incompatible types", N_("This value has one type, and its place needs another. Which of the two is right?")),
    (r"bad operand type|incomparable types", N_("This operator does not work on these types. Check each side's type.")),
    (r"cannot be dereferenced", N_("A value of this type has no methods or fields, so no dot can follow it.")),
    (r"array required, but", N_("Only an array takes `[ ]`. A `String` has `charAt`, and a list has `get`.")),
    (r"might not have been initialized", N_("Some path gets here before the variable has a value. Give it one first.")),
    (r"is already defined", N_("This name is declared twice. Rename one, or declare it only once.")),
    (
        r"unreachable statement",
        N_("The code before this line never goes on to it. Look for a `return` or a loop there."),
    ),
    (r"unreported exception", N_("Catch this exception, or add `throws` to the method's first line.")),
    (r"return type required", N_("A method needs a return type. A constructor needs the exact name of its class.")),
    (
        r"illegal character",
        N_("This line has a wrong character that you may not see, often from pasted text. Type the line again."),
    ),
    (r"end of file while parsing", N_("An opening brace has no closing one.")),
    (
        r"^class, interface, .*expected|(unnamed|implicitly declared) classes are|compact source file",
        N_("This code is outside any class. Put it inside one, or look for an extra closing brace above it."),
    ),
    (r"'else' without 'if'", N_("Look at the `if` above: it may have a `;` after its test, or need braces.")),
    (r"expected(;|$)|^illegal start|^unclosed|^not a statement", PUNCTUATION),
)
PYTHON_WORDS = r"\b(elif|and|or|not|def)\b"
STRINGS_AND_COMMENTS = r"\"[^\"]*\"|//.*|/\*.*"


def hint(stop: Stop, call: Call, line: str) -> str:
    if stop.error == "TooComplex":
        return _("The code is too long or too deeply nested to compile. Split it into smaller methods.")
    if stop.reason == "syntax":
        return _for_compiler(stop.message, line)
    if stop.reason == "missing" and not call.function:
        return _("A Java program starts in `public static void main(String[] args)`. Write that line exactly.")
    if name := _wanted(stop, call):
        advice = _("Declare it as `{header}`. If you need more parameters, use a helper.")
        return advice.format(header=header(name, signatures(call)))
    if stop.error == "NoSuchElementException" and call.function and re.search(r"\.next[A-Z]", line):
        return _("Nobody types anything during grading. Read input in `main`, outside the graded method.")
    if stop.error == "NullPointerException":
        return _("A value here is `null`. If it may be, test for that first. If not, find where it should get a value.")
    return ""


def _for_compiler(message: str, line: str) -> str:
    advice = next((advice for pattern, advice in MESSAGES if re.search(pattern, message)), "")
    is_unread = advice == PUNCTUATION or "symbol: class def" in message
    if is_unread and re.search(PYTHON_WORDS, re.sub(STRINGS_AND_COMMENTS, "", line)):
        return _("Java writes `else if`, `&&`, `||` and `!`, and starts a method with its return type.")
    return _(advice) if advice else _("Read the message from Java's compiler, then look at this line.")


def _wanted(stop: Stop, call: Call) -> str:
    """The name of the method that the case could not find or call, if its types are known."""
    if stop.reason in ("missing", "signature"):
        names = [stop.message or call.function[0]] if call.function else []
    else:
        names = re.findall(r"`(\w+)`", stop.message)[-1:] if stop.error == "NoSuchMethodError" else []
    spelt = {camel_case(name) for name in names}
    return next((name for name in signatures(call) if camel_case(name.rpartition(".")[2]) in spelt), "")
