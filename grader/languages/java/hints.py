"""Gives advice for errors that Java's own message explains badly, above all those that come from Python habits."""

import re

from grader import N_, Call, Stop, _
from grader.languages.java.names import camel_case
from grader.languages.java.stubs import header, signatures

MESSAGES = (
    (r"missing return statement", N_("Java needs a `return` on every path. What is the answer when no `if` applies?")),
    (r"non-static .* static context", N_("A static method can use only static fields and methods. Add `static`.")),
    (r"symbol: variable (True|False|None)\b", N_("Java writes `true`, `false` and `null` in lower case.")),
    (r"cannot find symbol", N_("Check the name's spelling and capitals, and that it is declared or imported.")),
    (r"int cannot be converted to boolean", N_("In Java, a number cannot be a condition. To compare, write `==`.")),
    (
        r"illegal character",
        N_("This line has a wrong character that you may not see, often from pasted text. Type the line again."),
    ),
    (r"end of file while parsing", N_("An opening brace has no closing one.")),
)
PYTHON_WORDS = r"\b(elif|and|or|not|def)\b"
STRINGS_AND_COMMENTS = r"\"[^\"]*\"|//.*|/\*.*"


def hint(stop: Stop, call: Call, line: str) -> str:
    if stop.error == "TooComplex":
        return _("The code is too long or too deeply nested to compile. Split it into smaller methods.")
    if stop.reason == "syntax":
        if re.search(PYTHON_WORDS, re.sub(STRINGS_AND_COMMENTS, "", line)):
            return _("Java writes `else if`, `&&`, `||` and `!`, and starts a method with its return type.")
        return next((_(advice) for pattern, advice in MESSAGES if re.search(pattern, stop.message)), "")
    if stop.reason == "missing" and not call.function:
        return _("A Java program starts in `public static void main(String[] args)`. Write that line exactly.")
    if name := _wanted(stop, call):
        advice = _("Declare it as `{header}`. If you need more parameters, use a helper.")
        return advice.format(header=header(name, signatures(call)))
    if stop.error == "NoSuchElementException" and call.function and re.search(r"\.next[A-Z]", line):
        return _("Nobody types anything during grading. Read input in `main`, outside the graded method.")
    if stop.error == "NullPointerException":
        return _("Something on this line was never given a value. Where is it created with `new`?")
    return ""


def _wanted(stop: Stop, call: Call) -> str:
    """The name of the method that the case could not find or call, if its types are known."""
    if stop.reason in ("missing", "signature"):
        names = [stop.message or call.function[0]] if call.function else []
    else:
        names = re.findall(r"`(\w+)`", stop.message)[-1:] if stop.error == "NoSuchMethodError" else []
    spelt = {camel_case(name) for name in names}
    return next((name for name in signatures(call) if camel_case(name.rpartition(".")[2]) in spelt), "")
