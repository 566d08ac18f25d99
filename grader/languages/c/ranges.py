"""Rewrites the ways in which C draws from a range, or takes a new seed for each run, for runtime/chance.c."""

import re

from tree_sitter import Node

from grader.languages.c.chance import is_used
from grader.languages.c.syntax import parse
from grader.languages.common.parsing import TextEdits, field, text, walk

STILL_CLOCK = 1_000_000_000
"""What `time` gives in runtime/chance.c, and so the seed that is none."""
EVER_NEW = r"\b(time|clock|getpid)\s*\(|\btv_[un]?sec\b"
DRAW = r"(?:[\s(]|abs\b|(?:unsigned|int|long)[\s)]+)*(?:rand|random|arc4random)\s*\(\s*\)[\s)]*"
"""A call, perhaps under a cast or `abs`."""


def with_ranges(source: str) -> str:
    """Turns `rand() % n` into a draw from a range, since a remainder would not follow the fraction."""
    unit = parse(source)
    edits = TextEdits(unit.source)
    for node in walk(unit.root) if "rand" not in unit.functions else ():
        name, sign, left = text(field(node, "function")), field(node, "operator"), field(node, "left")
        if node.type == "preproc_arg" and is_used(body := text(node)) and "//" not in body and "\n" not in body:
            changed = with_ranges(f"int f(void) {{{body}\n;}}")
            edits.replace(node.start_byte, node.end_byte, changed[changed.index("{") + 1 : changed.rindex("\n")])
        elif node.type == "call_expression" and name not in unit.functions:
            given = field(node, "arguments")
            if name in ("srand", "srandom") and re.search(EVER_NEW, text(given)):
                edits.wrap(given, "(((void) ", f", {STILL_CLOCK}))")
        elif sign.type in ("%", "%=") and (re.fullmatch(DRAW, text(left)) or _is_only_reduced(left)):
            edits.wrap(node, f"{text(left)} = _grade_below(" if sign.type == "%=" else "_grade_below(", ")")
            edits.replace(sign.start_byte, sign.end_byte, ",")
    return edits.apply()


def _is_only_reduced(variable: Node) -> bool:
    """Whether it has just been given a draw, of which the code uses nothing but this remainder."""
    block, name = variable, text(variable)
    while block.parent and block.type != "function_definition":
        block = block.parent
    uses = [node for node in walk(block) if node.type == "identifier" and text(node) == name]
    if variable not in uses:
        return False
    holders = [text(node.parent) for node in uses]
    is_drawn = [bool(re.fullmatch(rf"{name}\s*=\s*{DRAW}", holder)) for holder in holders]
    place = uses.index(variable)
    if place and re.match(rf"{name}\s*=[^=]", holders[place - 1]) and not is_drawn[place - 1]:  # `r = r % n`
        return place > 1 and is_drawn[place - 2]
    is_last = all(is_drawn[place + 1 : place + 2]) or bool(re.match(rf"{name}\s*%=", holders[place]))
    return place > 0 and is_drawn[place - 1] and is_last
