"""What a file defines, and what it only makes room for. By pattern, as the file need not compile."""

import re

REMARK = r"""\#.*|(?s:'{3}.*?(?:'{3}|\Z)|\"{3}.*?(?:\"{3}|\Z))"""
CONSTANT = r"""None|null|[Tt]rue|[Ff]alse|-?[01](?:\.0)?|""|''|\[\]|\{\}"""
NOTHING = rf"pass|\.\.\.|raise NotImplemented.*|return(?: +(?:{CONSTANT}))?"
PLACEHOLDER = rf"(?m)^([ \t]*)def +\w+ *\([^()]*\)[^:\n]*:(?:\s*(?:{NOTHING})[ \t]*$)*(?!.*\S|\s*\n\1[ \t]+\S)"


def functions(source: str) -> set[str]:
    return set(re.findall(r"(?m)^[ \t]*(?:(?:def|class)[ \t]+|(?=\w+[ \t]*=[ \t]*lambda\b))(\w+)", source))


def without_placeholders(source: str) -> str:
    lines = re.sub(REMARK, "", source).splitlines()
    return re.sub(PLACEHOLDER, "", "\n".join(line.rstrip() for line in lines if line.strip()))


def bound_names(source: str) -> set[str]:
    """As in `double = twice`, or `from work.core import double`."""
    found = re.findall(r"(?m)^(?:(\w+) *(?::[^=\n]*)?=(?!=)|from +\w+\.[\w.]+ +import +(.+))", source)
    return {name for pair in found for name in re.findall(r"\w+", " ".join(pair))}
