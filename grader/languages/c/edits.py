"""C's edits and mutants: its dialect for the shared rules, and the rules that only C needs."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from msgspec.structs import replace

from grader import Edit, FunctionOutline
from grader.languages.c.syntax import tree_of
from grader.languages.common import curly, generation
from grader.languages.common.dialect import NUMBERS, Dialect, by_name
from grader.languages.common.file import File
from grader.languages.common.rules import Changes, Rules
from grader.languages.common.scope import Scope
from grader.languages.common.tree import LOOPS, Node
from grader.languages.common.typos import typo_edits

SOURCE_BYTES = 50_000
C = Dialect(
    confused=(
        "floor ceil round", "toupper tolower", "isalpha isdigit isalnum", "isupper islower", "strcpy strcat",
        "abs fabs",
    ),
    results=by_name({
        "int": "getchar scanf strlen strcmp atoi abs toupper tolower isdigit isalpha isspace isupper islower",
        "double": "pow sqrt fabs floor ceil round atof",
    }),
    sizes={r"char(\*|\[\])": "strlen({})"},
    prints=("printf", "puts", "putchar"),
)  # fmt: skip
RULES = Rules(generation.SHARED)
READERS = ("scanf", "getchar", "fgets", "gets")
CONVERSION = re.compile(r"%[-+ #0*]*\d*(\.\d+)?(?:hh|h|ll|l|L|z)?[a-zA-Z]")
LETTERS = {"int": "d", "long": "ld", "long int": "ld", "long long": "lld", "char": "c", "float": "f", "double": "lf"}
WIDER = {"int": "long long", "long": "long long", "float": "double", "char": "int", "short": "int"}


@lru_cache(maxsize=4)
def read(source: str) -> File | None:
    """Parses a file for the edit rules. Returns None if it has a syntax error, or is too large."""
    return curly.read(source, tree_of(source.encode()), C) if len(source) <= SOURCE_BYTES else None


def edits(source: str, reference: str = "", lines: Collection[int] | None = None) -> Iterable[Edit]:
    if file := read(source):
        return generation.edits(file, read(reference) if reference else None, lines, RULES)
    return typo_edits(source, C, lambda code: curly.error_line(tree_of(code.encode())))


def mutants(source: str) -> list[str]:
    """Lists the mutants, except those that change only the exit status of a `main` that has ended well.

    No case compares that status.
    """
    if not (file := read(source)):
        return []
    main = file.definitions.get("main")
    ends = [node for node in main["body"].children[-1:] if file.text(node) == "return 0;"] if main else []
    idle = {source[: end.start] + f"return {status};" + source[end.end :] for end in ends for status in (1, -1)}
    return [mutant for mutant in generation.mutants(file) if mutant not in idle]


def outline(source: str) -> list[FunctionOutline]:
    return generation.outline(file) if (file := read(source)) else []


@RULES.on("variable")
def first_value(scope: Scope, node: Node) -> Changes:
    """Gives a first value to a variable that is used before it has one."""
    if node.role == "parameter" or node.children:
        return
    code, uses = scope.file.text(node), [use for use in scope.find("name") if use.name == node.name]
    if node.type.endswith("[]"):
        yield f"{code} = {{0}}", "insert", 3
    elif uses and not scope.file.source[: uses[0].start].endswith("&"):
        is_set = uses[0].is_stored and uses[0].parent.name == "=" and not uses[0].inside("if", *LOOPS)
        yield from ((f"{code} = {value}", "insert", cost) for value, cost in {0: 0.5, 1: 1.5}.items() if not is_set)


@RULES.on("call")
def addresses(scope: Scope, node: Node) -> Changes:
    """Adds the `&` that `scanf` needs, or removes one from `printf`."""
    for argument in node.all("argument")[1:]:
        code = scope.file.text(argument)
        if node.name == "scanf" and not code.startswith("&") and scope.shape(argument) in (*NUMBERS, "character"):
            yield scope.file.edit([(argument.start, argument.start, "&")], "operator", 0.5)
        elif node.name == "printf" and code.startswith("&"):
            yield scope.file.edit([(argument.start, argument.start + 1, "")], "operator", 0.5)


@RULES.on("call")
def formats(scope: Scope, node: Node) -> Changes:
    """Changes a conversion that does not fit its value, or text around it that is not quite the task's."""
    form, *values = node.all("argument") or [node]
    if node.name not in ("printf", "scanf") or form.kind != "text":
        return
    file, words = scope.file, form.name

    def changed(start: int, end: int, new: str, cost: float) -> Edit:
        return file.edit([(form.start + start, form.start + end, new)], "constant", cost)

    for found, value in zip(CONVERSION.finditer(words), values, strict=False):
        kind = scope.type_of(value.children[0] if file.text(value).startswith("&") and value.children else value)
        letters = "s" if scope.shape(value) == "text" else LETTERS.get(kind, "")
        if letters and found[0][-1] != letters[-1]:
            yield changed(*found.span(), f"%{letters}", 1 + 2 * (kind in ("int", "char") and found[0][-1] in "cd"))
        elif letters and node.name == "scanf" and found[0] != f"%{letters}":
            yield changed(*found.span(), f"%{letters}", 0.7)
        if node.name == "printf" and found[0][-1] in "fg":
            yield from (changed(*found.span(), other, 2) for other in ("%f", "%.2f", "%.1f"))
        if node.name == "scanf" and found[0] == "%c":
            yield changed(found.start(), found.start(), " ", 1.5)
    end = len(words) - 1
    if node.name == "scanf":
        yield changed(1, end, " ".join(found[0] for found in CONVERSION.finditer(words)), 1)
        return
    yield changed(end - 2, end, "", 2) if words.endswith('\\n"') else changed(end, end, "\\n", 1.2)
    if len(words) < 40:
        for gap in re.finditer(r"\\[nt] ?| +", words):
            yield from (changed(*gap.span(), other, 3) for other in ("", " ", "\\n", "\\t"))


def _formats(nodes: Iterable[Node]) -> list[Node]:
    """The texts in quotes that calls of `printf` begin with."""
    calls = (node for node in nodes if node.kind == "call" and node.name == "printf")
    return [form for call in calls for form in call.all("argument")[:1] if form.kind == "text"]


def _reads(node: Node) -> bool:
    return any(call.name in READERS for call in node.find("call"))


@RULES.on("function")
def other_wording(scope: Scope, node: Node) -> Changes:
    """Gives the prompts, or the words around the values, the task's wording wherever they are printed."""
    file, prompts = scope.file, []
    for statement in scope.find("expression"):
        value, after = statement["value"], statement.parent.children[statement.position + 1 :][:1]
        is_text = value.name in C.prints and [part.kind for part in value.all("argument")] == ["text"]
        if is_text and any(other.kind != "if" and _reads(other) for other in after):
            prompts += file.removal(statement)
    if prompts:
        yield file.edit(prompts, "drop", 0.7)
    forms = _formats(scope.nodes)
    wanted = dict.fromkeys(form.name for form in _formats(scope.reference.nodes)) if scope.reference else {}
    for count in sorted({len(CONVERSION.findall(form.name)) for form in forms} - {0}):
        alike = [form for form in forms if len(CONVERSION.findall(form.name)) == count]
        for gap in (" ", "\\n"):
            bare = [(form, gap.join(found[0] for found in CONVERSION.finditer(form.name))) for form in alike]
            if splices := [(form.start, form.end, f'"{text}\\n"') for form, text in bare if form.name[1:-3] != text]:
                yield file.edit(splices, "constant", 1.3)
        for text in wanted:
            if len(CONVERSION.findall(text)) != count:
                continue
            if splices := [(form.start, form.end, text) for form in alike if form.name != text]:
                yield replace(file.edit(splices, "constant", 1.4), from_reference=True)


@RULES.on("function")
def separators(scope: Scope, node: Node) -> Changes:
    """Loops print items with nothing between them."""
    file, splices = scope.file, []
    for call in scope.find("call"):
        if not (call.name in ("printf", "putchar") and call.inside(*LOOPS)):
            continue
        if found := re.fullmatch(r"""(?s)\w+\s*\(\s*(?:"(.*?)"|'([^"%])')(\s*(?:,.*)?\))""", file.text(call)):
            words = found[1] or found[2] or " "
            if not words.endswith(("\\n", "\\t")):
                splices.append((call.start, call.end, f'printf("{words} "{found[3]}'))
    if splices:
        for chosen in [splices, *([splice] for splice in splices)]:
            yield file.edit(chosen, "constant", 1.5 if chosen is splices else 3)


@RULES.on("while", "for")
def last_item(scope: Scope, node: Node) -> Changes:
    """A loop deals with an item when it reads what follows it, so the last one is left over."""
    file, test = scope.file, node.get("test")
    if not (node.is_listed and test and "EOF" in file.text(test)):
        return
    read = set(test.names())
    for statement in node["body"].find("expression"):
        tests = [holder["test"] for holder in statement.around() if holder.kind == "if" and node.holds(holder)]
        is_effect = statement["value"].kind != "assign" or statement["value"].name != "="
        for guard in tests if is_effect and read.isdisjoint(statement.names()) else ():
            if read.isdisjoint(guard.names()):
                code = C.when(file.text(guard), file.text(statement["value"]))
                yield from file.insert(node.parent, node.position + 1, code, "insert", 1.5)


@RULES.on("while", "for")
def next_read(scope: Scope, node: Node) -> Changes:
    """Adds a read to a loop, where only the first value is read, before it."""
    if node.is_listed and not _reads(node):
        body, before = node["body"], node.parent.children[: node.position]
        for read in [other for other in before if other.kind == "expression" and _reads(other)][-1:]:
            yield from scope.file.insert(body, len(body.children), scope.file.code(read), "insert", 1.5)


@RULES.on("declaration")
def other_type(scope: Scope, node: Node) -> Changes:
    """The conversions for its variables change with it."""
    file = scope.file
    if not (found := re.match(r"(int|long|float|char|short)\s+(?!long|int)", file.text(node))):
        return
    declared = {variable.name for variable in node.children}
    for new in (WIDER[found[1]], *(["float"] if found[1] == "int" else ["int"] if found[1] == "float" else [])):
        splices = [(node.start, node.start + found.end(1), new)]
        for call in (call for call in scope.find("call") if call.name in ("printf", "scanf") and found[1] != "char"):
            form, *values = call.all("argument") or [call]
            for conversion, value in zip(CONVERSION.finditer(form.name), values, strict=False):
                is_same = call.name == "printf" and conversion[0][-1] == LETTERS[new][-1] == "f"
                if declared & set(value.names()) and not is_same:
                    splices.append((form.start + conversion.start(), form.start + conversion.end(), f"%{LETTERS[new]}"))
        yield file.edit(splices, "widen" if new == "long long" else "type", 3.5, line=file.line(node))


@RULES.on("compare")
def end_of_input(scope: Scope, node: Node) -> Changes:
    """Makes a loop test for the other end of the input: a line break, or no more to read."""
    left, right = node.children[0], scope.file.text(node.children[-1])
    name = scope.file.text(left["target"] if left.kind == "assign" else left)
    if node.name in ("!=", "==") and right in ("EOF", "'\\n'") and name.isidentifier():
        other, joint = "'\\n'" if right == "EOF" else "EOF", "&&" if node.name == "!=" else "||"
        yield f"{scope.file.text(node)} {joint} {name} {node.name} {other}", "condition", 1.5
        yield scope.file.edit([(node.children[-1].start, node.children[-1].end, other)], "constant", 1.5)


@RULES.on("compare")
def compared_strings(scope: Scope, node: Node) -> Changes:
    if len(node.children) == 2 and all(scope.shape(side) == "text" for side in node.children):
        yield f"strcmp({', '.join(map(scope.file.text, node.children))}) {node.name} 0", "operator", 1


@RULES.on("compare")
def chain(scope: Scope, node: Node) -> Changes:
    """C reads `a < x < b` as `(a < x) < b`."""
    inner = node.children[0]
    if inner.kind == "compare" and node.name[0] in "<>" and inner.name[0] in "<>":
        first, middle, last = map(scope.file.text, (inner, inner.children[-1], node.children[-1]))
        yield f"{first} && {middle} {node.name} {last}", "condition", 0.5


@RULES.on(*LOOPS)
def end_mark(scope: Scope, node: Node) -> Changes:
    """A loop fills a string, and nothing ends it."""
    filled = (
        element for element in node.find("index") if element.is_stored and scope.shape(element["owner"]) == "text"
    )
    places = {(element["owner"].name, index) for element in filled for index in element["index"].names()[:1]}
    if node.parent.kind == "block":
        for array, index in sorted(places):
            yield from scope.file.insert(node.parent, node.position + 1, f"{array}[{index}] = '\\0';", "insert", 1.5)
