"""Rules that put another value in an expression's place: a name, a constant, a call, or one that is off by one."""

from collections import defaultdict
from difflib import SequenceMatcher
from itertools import combinations

from msgspec.structs import replace

from grader.languages.common.dialect import NUMBERS, SEQUENCES, shape_of, spelt
from grader.languages.common.file import ATOM, PRODUCT, SUM
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import LITERALS, LOOPS, STATEMENTS, VALUES, Node

RULES = Rules()
MOST_LITERALS, MOST_PRESCRIBED, MOST_VARIABLES = 6, 30, 30


def _unlikeness(one: str, other: str) -> int:
    """The extra cost of putting a value of one type in place of another. It is highest for a number and a list."""
    shapes = {"collection" if shape in SEQUENCES else shape for shape in (shape_of(one), shape_of(other))}
    if len(shapes) == 1:
        return 0
    return 1 if "collection" not in shapes else 2 if "" in shapes else 3


@RULES.on("name")
def other_variable(scope: Scope, node: Node) -> Changes:
    variables, kind = scope.variables(node), scope.type_of(node)
    if node.name not in variables or node.role == "function":
        return
    if node.parent.kind in ("arithmetic", "assign") and node.position and node.is_read and scope.may_be(node, *NUMBERS):
        yield "1", "constant", 3
        sizes = (scope.size(name, node) for name in variables if node.parent.name in ("/", "//"))
        yield from ((size, "expression", 3) for size in sizes if size)
    # A loop's variable may not hide what the loop runs over.
    taken = items.names() if node.is_stored and (items := node.parent.get("items")) else []
    others = [other for name, other in variables.items() if name not in taken and scope.fits(other.type, kind)]
    for other in others:
        unlike = _unlikeness(kind, other.type) + (
            scope.dialect.typed and other.is_local != variables[node.name].is_local
        )
        # Variables that play like parts are read about equally often.
        evens_out = 0 < scope.reads[other.name] <= scope.reads[node.name] - 2 and node.is_read
        likeliest = 1 if node.is_read and node.statement in scope.pasted else 2
        yield (
            other.name,
            "name",
            likeliest + unlike + node.is_stored + len(others) / (10 if evens_out else 6) - evens_out / 4,
        )


@RULES.on(*STATEMENTS)
def other_variable_throughout(scope: Scope, node: Node) -> Changes:
    """The wrong name, or the wrong index, stands several times in one statement."""
    groups, variables = defaultdict(list), scope.variables(node)
    for use in node.walk(without=("block",)):
        if (use.kind == "name" and use.name in variables) or (use.role == "index" and use.name in ("0", "1")):
            groups[use.name].append(use)
    for old, uses in groups.items() if len(groups) < sum(map(len, groups.values())) else ():
        kind = scope.type_of(uses[0])
        alike = [
            n for n, other in variables.items() if scope.fits(other.type, kind) and not _unlikeness(other.type, kind)
        ]
        if len(uses) > 1:
            for new in ["0", "1"] if old.isdecimal() else alike:
                yield scope.file.renaming(uses, new, "name", 3.5)


@RULES.on("member")
def other_field(scope: Scope, node: Node) -> Changes:
    if node.role == "function" or node.name in scope.dialect.results:
        return
    used = {other.name: "" for other in scope.file.nodes if other.kind == "member" and other.role != "function"}
    for name, kind in (scope.fields(node) if scope.dialect.typed else used).items():
        if scope.fits(kind, scope.type_of(node)):
            yield scope.file.text(node).removesuffix(node.name) + name, "name", 2.5
    if node.name in ("MAX_VALUE", "MIN_VALUE"):
        yield scope.file.text(node)[:-9] + ("MIN_VALUE" if "MAX" in node.name else "MAX_VALUE"), "constant", 1


@RULES.on("number", "truth", mutants=1.5)
def other_number(scope: Scope, node: Node) -> Changes:
    dialect, digits = scope.dialect, node.name.rstrip("lLfF")
    if node.kind == "truth":
        yield dialect.false if node.name.lower() == "true" else dialect.true, "constant", 1
    elif len(digits) < 30 and digits.removeprefix("-").replace(".", "", 1).isdecimal():
        value, suffix = float(digits) if "." in digits else int(digits), node.name[len(digits) :]
        costs = dict.fromkeys((0, 1, -value, value + 2, value - 2), 3.0) | {value + 1: 1.5, value - 1: 1.5}
        if value == 1 and node.role == "value" and node.parent.name in ("+=", "-="):  # a counter seldom means 2
            costs = {other: cost + 1 for other, cost in costs.items()}
        yield from ((f"{round(other, 9)}{suffix}", "constant", cost) for other, cost in costs.items() if other != value)


@RULES.on("number")
def variable_for_number(scope: Scope, node: Node) -> Changes:
    values = scope.values(node) if len(scope.declared) <= MOST_VARIABLES else {}
    names = [name for name, kind in values.items() if shape_of(kind) in (*NUMBERS, "") and scope.fits(kind, node.type)]
    yield from ((name, "name", 4 + len(names) / 10) for name in names)
    if values and _starts_a_record(scope, node):
        yield from ((f"{items}[0]", "constant", 1.4) for items in _indexed(scope, node))


def _starts_a_record(scope: Scope, node: Node) -> bool:
    """Whether it is the first value of a variable that a loop compares and assigns, as it does the best so far."""
    name = (node.parent.get("target") or node.parent).name if node.role == "value" else ""
    uses = (use for use in scope.find("name") if use.name == name and use.inside(*LOOPS))
    return {"compare", "assign"} <= {use.parent.kind for use in uses}


def _indexed(scope: Scope, at: Node) -> list[str]:
    return [name for name, kind in scope.values(at).items() if kind in ("list", "str") or kind.endswith("[]")]


@RULES.on("text", mutants=3)
def other_text(scope: Scope, node: Node) -> Changes:
    code, quote = node.name, node.name[-1]
    others = {other.name for other in scope.literals if other.type == node.type and len(other.name) < 14}
    if scope.shape(node) == "text" and code[0] == quote and not code.startswith(quote * 3):
        words = code[1:-1]
        yield quote + ("" if words else " ") + quote, "constant", 3
        if node.inside("call", "return", "assign") and len(words) < 80:
            near = (words + " ", " " + words, words.strip(), words.lower(), words.capitalize(), words.rstrip(".!:,"))
            yield from ((quote + other + quote, "constant", 4) for other in near)
    for other in scope.literals if len(code) >= 14 else ():  # a message that is worded otherwise in another branch
        if other.kind == "text" and _likeness(code, other.name) > 0.7:
            yield other.name, "constant", 2.5
    yield from ((other, "constant", 3.5) for other in sorted(others, key=lambda t: (len(t), t))[:MOST_LITERALS])


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:200].lower(), other[:200].lower()).ratio()


def _prescribed(scope: Scope, node: Node) -> list[str]:
    """The reference's literals of the same type."""
    theirs = (other for other in (scope.reference.nodes if scope.reference else ()) if other.kind == node.kind)
    return list(dict.fromkeys(other.name for other in theirs if other.type == node.type))[:MOST_PRESCRIBED]


def _words(code: str) -> list[str]:
    return code.strip("'\"").replace("\\n", " ").split()


@RULES.on("function", "file")
def prescribed_texts(scope: Scope, _node: Node) -> Changes:
    """Messages that the task prescribes were copied wrongly."""
    splices = []
    for node in scope.find("text")[:MOST_PRESCRIBED]:
        theirs = _prescribed(scope, node)
        if theirs and _words(node.name) and _words(node.name) not in map(_words, theirs) and not node.inside("raise"):
            likeness, code = max((_likeness(node.name, other), other) for other in theirs)
            if likeness > 0.45:
                splices.append((node.start, node.end, code))
                yield replace(scope.file.edit(splices[-1:], "constant", 2.5 - 2 * likeness), from_reference=True)
    if len(splices) > 1:
        yield replace(scope.file.edit(splices, "constant", 1), from_reference=True)


@RULES.on("text", "number")
def prescribed_value(scope: Scope, node: Node) -> Changes:
    """A value that the task prescribes was copied wrongly, or is missing from a list of alternatives."""
    file, parent, theirs = scope.file, node.parent, _prescribed(scope, node)
    written = {other.name.strip("'\"") for other in scope.literals} if theirs else ()
    lacking = [code for code in theirs if code.strip("'\"") not in written and len(code) < 14][:MOST_LITERALS]
    is_last_choice = (
        parent.name == "==" and parent.parent.name == scope.dialect.or_ and parent.end == parent.parent.children[-1].end
    )
    for code in lacking:
        if node.name not in theirs and (node.kind == "number" or len(code) == len(node.name)):
            edit = file.edit(file.replacement(node, code), "constant", 1.8 + len(lacking) / 10)
            yield replace(edit, from_reference=True)
        if is_last_choice and node.position:
            added = f" {scope.dialect.or_} {file.source[parent.start : node.start]}{code}"
            yield replace(file.edit([(parent.end, parent.end, added)], "condition", 2), from_reference=True)


@RULES.on("call", mutants=2)
def other_function(scope: Scope, node: Node) -> Changes:
    file, function, own = scope.file, node["function"], scope.file.definitions.get(node.name)
    groups = (group.split() for group in scope.dialect.confused)
    costs = {other: 2.0 for group in groups if node.name in group for other in group}
    for name, other in file.definitions.items():
        is_alike = own and (other.type, len(other.children)) == (own.type, len(own.children)) and not node.type
        if own and name != "main" and (is_alike or not scope.dialect.typed):
            costs[name] = 2.5
    if node.name:
        for name, cost in costs.items():
            yield file.edit([(function.end - len(node.name), function.end, name)], "name", cost)


@RULES.on("call")
def other_arguments(scope: Scope, node: Node) -> Changes:
    file, passed = scope.file, node.all("argument")
    if node.name not in ("min", "max") and len(passed) < 7:
        for one, other in combinations(passed, 2):
            if scope.fits(scope.type_of(one), scope.type_of(other)):
                yield file.edit(
                    [(one.start, one.end, file.text(other)), (other.start, other.end, file.text(one))], "order", 2
                )


@RULES.on("call", mutants=3)
def without_the_call(scope: Scope, node: Node) -> Changes:
    inner = [*node.all("argument")[:1], *node["function"].all("owner")] if node.is_read else []
    for value in inner:
        if scope.fits(scope.type_of(value), scope.type_of(node)):
            yield scope.file.text(value), "expression", 1 if node.name in scope.dialect.prints else 3


@RULES.on(*VALUES, mutants=1.5)
def off_by_one(scope: Scope, node: Node) -> Changes:
    parent, shape = node.parent, scope.shape(node)
    has_number = node.kind == "arithmetic" and node.name in "+-" and node.children[1].kind == "number"
    if not node.is_read or has_number or node.role == "owner" or not scope.may_be(node, "integer"):
        return
    if parent.kind == "arithmetic" and parent.name in "+-" and any(n.kind == "number" for n in parent.children):
        return  # the number beside it is the one to change, and another would cancel it
    if node.role in ("index", "size") or parent.kind == "slice" or parent.name == "range":
        cost = 1.5
    elif (
        parent.kind in ("return", "variable", "compare") or parent.name == "=" or parent.name in scope.file.definitions
    ):
        cost = 2.2 if shape else 3.5
    elif parent.kind in ("arithmetic", "assign", "call", "tuple", "list"):
        cost = 3.5 if shape else 4.5
    else:
        return
    yield from ((f"{scope.file.text(node, SUM)} {step}", "bound", cost) for step in ("+ 1", "- 1"))


@RULES.on(*VALUES)
def missing_term(scope: Scope, node: Node) -> Changes:
    """A number lacks a sign, a factor or a term, or is an index that stands for its item."""
    text, parent, shape = scope.file.text, node.parent, scope.shape(node)
    if not node.is_read or node.role == "owner" or not scope.may_be(node, *NUMBERS):
        return
    is_kept = parent.kind in ("return", "variable", "tuple") or parent.name == "="
    if node.kind in ("name", "member") and (is_kept or node.role == "argument"):
        yield f"-{text(node)}", "operator", 4.5 if not shape else 3.5
    if "abs" not in (node.name, parent.name) and (function := scope.dialect.maths.get("abs")):
        if node.name in ("-", "%"):
            yield (
                f"{function}({text(node)})",
                "expression",
                2.5 if parent.kind == "compare" or node.name == "%" else 3.5,
            )
        elif shape and (is_kept or node.role == "argument" or parent.kind == "compare"):
            yield f"{function}({text(node)})", "expression", 4.5
    if is_kept and (node.kind in ("name", "call") or scope.recursion.calls_in(node)):
        cost = 3 if scope.dialect.typed and scope.recursion.calls else 4.2 if shape else 5.5
        if not scope.dialect.typed or parent.kind == "return":
            for name in scope.shaped(node, *NUMBERS):
                yield from ((f"{name} {sign} {text(node, PRODUCT)}", "expression", cost) for sign in "+*")
    if node.kind == "name" and node.role != "index" and shape != "real":
        yield from ((f"{items}[{node.name}]", "expression", 4 if shape else 5.5) for items in _indexed(scope, node))


@RULES.on("index")
def without_the_index(scope: Scope, node: Node) -> Changes:
    if node.is_read:
        for part in node.children:
            if part.kind not in (*LITERALS, "slice") and scope.fits(scope.type_of(part), scope.type_of(node)):
                yield scope.file.text(part), "expression", 3.5


@RULES.on("name", "member")
def copied(scope: Scope, node: Node) -> Changes:
    """A list is shared where a copy was meant."""
    parent, shape = node.parent, scope.shape(node)
    is_kept = node.role in ("value", "items", "item") or (node.role == "argument" and parent.name != "len")
    if (
        is_kept
        and node.is_read
        and (copy := spelt(scope.dialect.copies, scope.type_of(node), scope.file.text(node, ATOM)))
    ):
        yield copy, "copy", 1 if parent.name in scope.dialect.undo and shape else 2.5 if shape else 3.5
