"""Gives advice for errors that Python's own message explains badly, above all those that come from Java habits."""

import re

from grader import N_, Call, Stop, _

SYNTAX_HABITS = (
    (r"\belse\s+if\b", N_("Python writes `else if` as one word: `elif`.")),
    (r"&&", N_("Python writes `&&` as `and`.")),
    (r"\|\|", N_("Python writes `||` as `or`.")),
    (r"(?<![=<>!])=!|<>", N_("Python writes “is not equal to” as `!=`.")),
    (r"=[<>]", N_("The equals sign comes second: write `<=` or `>=`.")),
    (r"===|!==", N_("Python compares with `==` and `!=`, two signs each.")),
    (r"!(?!=)", N_("Python writes `!` as `not`.")),
    (r"\w(\+\+|--)\s*(;|\)|$)", N_("Python has no `++` or `--`: write `+= 1` or `-= 1`.")),
    (r"^\s*(//|/\*)", N_("A comment in Python starts with `#`.")),
    (
        r"(^\s*|[(,]\s*)(public|private|static|final|boolean|int|void)(\[\])*\s+\w",
        N_("Python does not put a type before a name. A function starts `def name(a, b):`, a variable `name = value`."),
    ),
    (r"\)\s*\{\s*$|^\s*\}", N_("Python marks a block with a colon and indentation, not with braces.")),
    (r"^\s*(if|elif|while)\b[^:]*[^=!<>:]=[^=]", N_("To compare, write `==`. A single `=` assigns.")),
    (r"^\s*(if|elif|else|for|while|def)\b[^:]*$", N_("This line needs a colon at its end.")),
)
SPELLINGS = {"true": "True", "false": "False", "null": "None", "TRUE": "True", "FALSE": "False", "System": "print"}
STRINGS_AND_COMMENTS = r"\"[^\"]*\"|'[^']*'|#.*"


def hint(stop: Stop, call: Call, line: str) -> str:
    if stop.error in ("IndentationError", "TabError"):
        return _(
            "Lines of one block must start with the same number of spaces. Use four spaces for each level, and no tabs."
        )
    if stop.reason == "syntax":
        code = re.sub(STRINGS_AND_COMMENTS, "", line)
        return next((_(advice) for pattern, advice in SYNTAX_HABITS if re.search(pattern, code)), "")
    quoted = re.findall(r"'(\w+)'", stop.message)
    if stop.error == "NameError" and quoted and quoted[0] in SPELLINGS:
        return _("Python writes `{java}` as `{python}`.").format(java=quoted[0], python=SPELLINGS[quoted[0]])
    if stop.error == "AttributeError" and quoted[-1:] in (["length"], ["size"]):
        return _("To get a length in Python, write `len(...)`.")
    if stop.error in ("NameError", "UnboundLocalError") and quoted and f"self.{quoted[0]}" in stop.variables:
        return _("`{name}` belongs to the object. Write `self.{name}`.").format(name=quoted[0])
    counts = re.search(r"\.\w+\(\) takes (\d+) positional arguments? but (\d+) w", stop.message)
    if stop.error == "TypeError" and counts and int(counts[2]) == int(counts[1]) + 1:
        return _("Does the method have `self` as its first parameter? Python passes the object as one more argument.")
    if stop.error == "TypeError" and stop.message.endswith("object is not callable"):
        return _("A value is called like a function. Does a variable or a field have the same name as a function?")
    if stop.error == "AttributeError" and quoted and re.search(rf"\bself\.{quoted[-1]}\b", line):
        return _("Check how `{name}` is spelt. If it is a field, does `__init__` set `self.{name}`?").format(
            name=quoted[-1]
        )
    if stop.error == "UnboundLocalError" and quoted and f"global {quoted[0]}" not in stop.variables:
        advice = _("Give `{name}` a value before this line.")
        if f"nonlocal {quoted[0]}" in stop.variables:
            advice += " " + _("If it belongs to an outer function, add `nonlocal {name}`.")
        return advice.format(name=quoted[0])
    if stop.error == "UnboundLocalError" and quoted:
        return _("Assigning to `{name}` in a function makes it local. To share it, declare `global {name}`.").format(
            name=quoted[0]
        )
    if stop.error == "EOFError" and not call.function:
        return _("The program reads more lines than the input has. Does one line hold several values?")
    if stop.error == "EOFError":
        return _("Nobody types anything during grading. Keep `input()` outside the graded function.")
    if stop.error in ("ModuleNotFoundError", "ImportError"):
        return _("Only the standard library, your own files and what the assignment allows can be imported.")
    return ""
