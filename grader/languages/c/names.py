"""What a C file defines, mentions and includes, found without a parser so that it works on any text."""

import re

COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
DEFINITION = re.compile(r"\b(\w+)\s*\((?:[^(){};]|\([^(){};]*\))*\)\s*\{")
KEYWORDS = {"if", "for", "while", "switch", "return", "sizeof", "do", "else"}


def without_comments(source: str) -> str:
    """Every line keeps its number."""
    return re.sub(f"({LITERAL})|{COMMENT}", lambda match: match[1] or " " + "\n" * match[0].count("\n"), source)


def bare(source: str) -> str:
    """Removes the comments, and empties the literals."""
    return re.sub(LITERAL, '""', without_comments(source))


def functions(source: str) -> set[str]:
    code = bare(source)
    is_java = re.search(r"\bclass\s+\w[\w\s,<>]*\{", code)  # its methods look like C's functions
    return set() if is_java else set(DEFINITION.findall(code)) - KEYWORDS


def words(source: str) -> set[str]:
    return set(re.findall(r"\b(?!\d)\w+", bare(source)))


def includes(source: str) -> list[str]:
    """The files that it includes in quotes."""
    return re.findall(r'(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', without_comments(source))


def spellings(*names: str) -> list[str]:
    """Each name as it is, in snake case and in camel case."""
    snake = [re.sub(r"(?<=[a-z0-9])([A-Z])", r"_\1", name).lower() for name in names]
    camel = [re.sub(r"(?<=[^_])_(\w)", lambda match: match[1].upper(), name) for name in names]
    return list(dict.fromkeys([*names, *snake, *camel]))
