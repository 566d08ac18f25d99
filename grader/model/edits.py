"""Small changes to a source file: what a language offers, and what the search for a fix concludes."""

from typing import Literal

from msgspec import Struct


class Edit(Struct, frozen=True):
    """A change that puts `text` in place of `source[start:end]`: `Edit(40, 41, "<=", line=3, kind="bound")`."""

    Kind = Literal[
        "operator", "bound", "constant", "name", "order", "condition", "expression", "type", "widen", "copy",
        "return", "guard", "insert", "drop", "move", "indent", "field", "raise", "self", "clash", "print",
        "syntax",
    ]  # fmt: skip
    """`bound` is off by one, `order` swaps arguments or operands, `widen` gives an integer a larger type, `return`
    adds a missing one, `guard` adds an `if` that answers early, `field` makes a field get its value, `raise` raises an
    error that was only made, `self` adds that word, `clash` renames a field that hides a method, and `print` drops a
    `print` around a call that returns nothing. `syntax` mends a file that does not compile."""
    Part = Literal["", "base-case", "subproblem", "combination", "undo"]
    """Of a recursive function: the test or value that ends it, the arguments of an inner call, what is done with
    inner answers, or a statement after an inner call that takes a change back."""

    start: int
    end: int
    text: str
    line: int
    """The line at fault. For a missing statement, the line that it should follow or come before."""
    kind: Kind
    cost: float = 1
    """How unlikely it is to be the fix: 1 for a common slip such as `<` for `<=`, up to 10 for a long shot."""
    part: Part = ""
    from_reference: bool = False
    other_lines: tuple[int, ...] = ()
    """Further lines with the same mistake."""
    why: str = ""
    """For `field` and the kinds after it: what is wrong here, in a sentence that is shown if this is the fix."""

    borrowed: bool = False
    """Its text is from a classmate's work, and only staff may see it."""

    def apply(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


class Statement(Struct, frozen=True, order=True):
    """A simple statement, or the head of one that has a block: `Statement(14, 23, line=2, depth=0, kind="if")`."""

    start: int
    end: int
    line: int
    depth: int
    """0 in the function's own body."""
    kind: str


class FunctionOutline(Struct, frozen=True):
    """A function or a method, as in `language.outline("def f(n): pass")[0]`. The code outside them has no name."""

    name: str
    first: int
    last: int
    """Its first and last line."""
    parameters: tuple[str, ...]
    variables: tuple[str, ...]
    calls: tuple[str, ...]
    is_written: bool
    """False if its body only holds a place, as `pass` or a bare `return` does."""
    statements: tuple[Statement, ...]


class Repair(Struct, frozen=True):
    """A file that passes, and the edits that made it. Their lines are those of the student's own file."""

    source: str
    edits: tuple[Edit, ...]
    file: str
    """Its path inside the project."""
