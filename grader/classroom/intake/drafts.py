"""Tells a function that was worked on from a placeholder. By pattern, as the file need not compile."""

import re

REMARK = {
    "python": re.compile(r"""\#.*|(?s:'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z))"""),
    "java": re.compile(r"//.*|(?s:/\*.*?(?:\*/|\Z))"),
}
NOTHING = r"""(?:return(?: +(?:None|null|[Tt]rue|[Ff]alse|-?[01](?:\.0)?|""|''|\[\]|\{\}))?)"""
PLACEHOLDER = {
    "python": re.compile(
        r"^([ \t]*)def +\w+ *\([^()]*\)[^:\n]*:"
        rf"(?:\s*(?:pass|\.\.\.|raise NotImplemented.*|{NOTHING})[ \t]*$)*(?!.*\S|\s*\n\1[ \t]+\S)",
        re.MULTILINE,
    ),
    "java": re.compile(rf"\b\w+\s*\([^(){{}};]*\)\s*\{{\s*(?:(?:throw new [^;{{}}]*|{NOTHING});\s*)?\}}"),
}


def without_placeholders(language: str, text: str) -> str:
    if language not in PLACEHOLDER:
        return text
    code = REMARK[language].sub("", text)
    return PLACEHOLDER[language].sub("", "\n".join(line.rstrip() for line in code.splitlines() if line.strip()))


def bound_names(language: str, text: str) -> set[str]:
    """What a Python file offers without `def`: `double = lambda n: 2 * n`, or `from work.core import double`."""
    pattern = r"^(?:(\w+) *(?::[^=\n]*)?=(?!=)|from +\w+\.[\w.]+ +import +(.+))"
    found = re.findall(pattern, text, re.MULTILINE) if language == "python" else []
    return {name for pair in found for name in re.findall(r"\w+", " ".join(pair))}
