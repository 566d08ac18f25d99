"""Finds what a file defines, and which functions are only placeholders.

It uses patterns, since the file may not compile.
"""

import re

COMMENT_OR_DOCSTRING = r"""\#.*|(?s:'{3}.*?(?:'{3}|\Z)|\"{3}.*?(?:\"{3}|\Z))"""
CONSTANT = r"""None|null|[Tt]rue|[Ff]alse|-?[01](?:\.0)?|""|''|\[\]|\{\}"""
EMPTY_BODY = rf"pass|\.\.\.|raise NotImplemented.*|return(?: +(?:{CONSTANT}))?"
PLACEHOLDER = rf"(?m)^([ \t]*)def +\w+ *\([^()]*\)[^:\n]*:(?:\s*(?:{EMPTY_BODY})[ \t]*$)*(?!.*\S|\s*\n\1[ \t]+\S)"


def functions(source: str) -> set[str]:
    return set(re.findall(r"(?m)^[ \t]*(?:(?:def|class)[ \t]+|(?=\w+[ \t]*=[ \t]*lambda\b))(\w+)", source))


def without_placeholders(source: str) -> str:
    lines = re.sub(COMMENT_OR_DOCSTRING, "", source).splitlines()
    return re.sub(PLACEHOLDER, "", "\n".join(line.rstrip() for line in lines if line.strip()))


def bound_names(source: str) -> set[str]:
    """The names that are bound without `def`, as in `double = twice` or `from work.core import double`."""
    found = re.findall(r"(?m)^(?:(\w+) *(?::[^=\n]*)?=(?!=)|from +\w+\.[\w.]+ +import +(.+))", source)
    return {name for pair in found for name in re.findall(r"\w+", " ".join(pair))}
