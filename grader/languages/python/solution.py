"""What a Python solution tells about its exercise: what to grade, what to give, and examples. It is read, not run."""

import ast
import builtins
import doctest
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from grader import Call, Definition, Solution, Submission, UsageError
from grader.languages.python.arguments import guess_arguments, required_parameters
from grader.languages.python.parsing import names_in

TEST_TOOLS = ("pytest", "gradescope_utils", "conftest")
DEFINED = re.compile(r"(?m)^(?:def|class) +(\w+)")
STARTS = re.compile(r"subprocess|runpy|\bos\.(system|popen)\b")
"""Tests that use one of these name the student's file, and need not import it."""
SCRIPT = re.compile(r"""(?:["']|\./|python3? )([^\W\d]\w*)\.py\b""")
OPERATORS = {"__len__": "len", "__str__": "str", "__iter__": "list", "__bool__": "bool"}

Node = ast.FunctionDef | ast.ClassDef


def read_solution(
    reference: Submission, source: str, assignment_id: str, tests: Mapping[str, str], beside: Mapping[str, str]
) -> Solution:
    """Describes a reference for `grade bank new`.

    `beside` has the files in the solution's folder that the tests import.
    """
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        raise UsageError(f"{reference.name}:{line}: Not valid Python: {getattr(error, 'msg', error)}.") from None
    module = _Module(tree, source, assignment_id)
    given = {name: reference.files[name] for name in module.given_modules(reference.files)}
    if module.given_classes:
        given[f"{assignment_id.replace('-', '_')}_given.py"] = module.given_source().encode()
    notes = [
        f"`{definition.name}` is given to students, since the examples build its objects."
        for definition in module.given_classes
    ]
    notes += [f"`{name}` is a helper with no doctest, so it gets no cases of its own." for name in module.helpers]
    notes += [
        f"`{name}` uses chance. If its result depends on that, remove its cases: other right answers would fail them."
        for name in module.by_chance
    ]
    helpers = [content.decode(errors="replace") for path, content in reference.files.items() if path.endswith(".py")]
    own = [reference.main, *reference.files, *tests, *beside]
    outside = _outside("\n".join([source, *helpers, *tests.values(), *beside.values()]), own)
    packages = _installed(outside)
    imported_as = _imported_as(reference, source, tests, beside, packages)
    taken = {f"{imported_as}.py", *tests}
    return Solution(
        definitions=[module.definition(node) for node in module.graded],
        description=ast.get_docstring(tree) or "",
        given=given,
        notes=notes,
        reads_input=bool(re.search(r"\binput\(|\bstdin\b|\bopen\(0\)", ast.unparse(tree))),
        separator=module.separator,
        module=imported_as,
        test_helpers={name: text.encode() for name, text in beside.items() if name not in taken},
        imports=packages,
        absent=sorted(name for name in outside - {imported_as} if not find_spec(name)),
    )


def public_definitions(source: str) -> list[Definition]:
    """The functions and classes that have examples, or that no other uses."""
    module = _Module(ast.parse(source), source, "")
    return [module.definition(node) for node in (*module.graded, *module.given_classes)]


class _Module:
    def __init__(self, tree: ast.Module, source: str, assignment_id: str) -> None:
        self._tree = tree
        self._lines = re.split(r"\r\n|\r|\n", source)
        self._defined = {node.name: node for node in tree.body if isinstance(node, Node)}
        self._imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        self.separator = _separator(tree)
        self._in_examples = self._names_in_examples()
        self.given_classes = self._given_classes()
        self.graded = self._graded(assignment_id)

    @property
    def helpers(self) -> list[str]:
        """Public functions and classes that are neither graded nor given."""
        rest = (node for node in self._defined.values() if node not in (*self.graded, *self.given_classes))
        return [node.name for node in rest if not node.name.startswith("_") and node.name != "main"]

    @property
    def by_chance(self) -> list[str]:
        """The graded definitions that draw random numbers. The seed is fixed, so a second run would not show it."""
        sources = (node for node in self._imports if re.search(r"\b(random|secrets)\b", ast.unparse(node)))
        names = {name for node in sources for name in _imported(node)}
        return [node.name for node in self.graded if names & names_in([node])]

    def definition(self, node: Node) -> Definition:
        name, description, doctests = node.name, ast.get_docstring(node) or "", self._doctests(node)
        if isinstance(node, ast.FunctionDef):
            heading = f"{name}({', '.join(parameter.arg for parameter in required_parameters(node))})"
            guesses = partial(self._calls, name, node)
            return Definition(name, heading, guesses, description, doctests, self._driver_calls(node))
        methods = {member.name: member for member in node.body if isinstance(member, ast.FunctionDef)}
        public = [method for method in methods.values() if not method.name.startswith("_") or method.name in OPERATORS]
        guesses = partial(self._calls, name, methods.get("__init__"))
        uses = [partial(self._uses, method) for method in public]
        return Definition(name, f"the class {name}", guesses, description, doctests, is_class=True, methods=uses)

    def _calls(self, callee: str, function: ast.FunctionDef | None, seed: int) -> Iterable[str]:
        argument_lists = guess_arguments(function, self.separator, seed) if function else [""]
        return (f"{callee}({arguments})" for arguments in argument_lists)

    def _uses(self, method: ast.FunctionDef, seed: int) -> Iterable[str]:
        if method.name in OPERATORS:
            return [f"{OPERATORS[method.name]}(it)"]
        if any(ast.unparse(decorator).endswith(("property", ".setter")) for decorator in method.decorator_list):
            return [f"it.{method.name}"]
        return self._calls(f"it.{method.name}", method, seed)

    def given_source(self) -> str:
        used = names_in(self.given_classes)
        nodes = [*(node for node in self._imports if _imported(node) & used), *self.given_classes]
        return "\n\n\n".join(map(self._text, nodes)) + "\n"

    def given_modules(self, helper_files: Mapping[str, bytes]) -> list[str]:
        """The solution's own modules that the examples take names from."""
        starred_or_used = (node for node in self._imports if _imported(node) & {"*", *self._in_examples})
        names = (f"{node.module}.py" for node in starred_or_used if isinstance(node, ast.ImportFrom))
        return [name for name in dict.fromkeys(names) if name in helper_files]

    def _doctests(self, definition: Node) -> list[list[doctest.Example]]:
        """The doctests in a definition's docstrings, and the module's if that begins by using it."""
        documented = ast.walk(definition) if isinstance(definition, ast.ClassDef) else [definition]
        found = [steps for node in documented if (steps := _doctest(node))]
        of_module = _doctest(self._tree)
        first = next((name for name in _used(of_module) if name in (node.name for node in self.graded)), None)
        return [*found, of_module] if first == definition.name else found

    def _driver_calls(self, function: ast.FunctionDef) -> list[str]:
        """A function's calls in the code that tries it out, with that code's variables written in."""
        drivers = [
            node for node in self._tree.body if not isinstance(node, ast.ClassDef) and not _takes_arguments(node)
        ]
        nodes = [node for driver in drivers for node in ast.walk(driver)]
        known = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
        calls = [
            deepcopy(node) for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == function.name
        ]
        for call in calls:
            call.args = [known.get(ast.unparse(arg), arg) for arg in call.args]
            for keyword in call.keywords:
                keyword.value = known.get(ast.unparse(keyword.value), keyword.value)
        return list(dict.fromkeys(map(ast.unparse, calls)))

    def _names_in_examples(self) -> set[str]:
        """What examples use besides the thing that they are examples of."""
        found: set[str] = set()
        for node in self._defined.values():
            if isinstance(node, ast.FunctionDef):
                steps = [step.source + step.want for step in _doctest(node)] + self._driver_calls(node)
                found.update(name for name in _used_in(steps) if name != node.name)
        return found

    def _given_classes(self) -> list[ast.ClassDef]:
        """A class whose objects the functions' examples use is given to students, if it can stand in a file alone."""
        classes = [node for node in self._defined.values() if isinstance(node, ast.ClassDef)]
        given = [node for node in classes if node.name in self._in_examples]
        outside = {name for node in self._imports for name in _imported(node)} | set(dir(builtins))
        return [] if set(Call((), script=tuple(map(ast.unparse, given))).free_names()) - outside else given

    def _graded(self, assignment_id: str) -> list[Node]:
        """The definition that the ID names, or else each that has a doctest or is used by no other."""
        candidates = (node for node in self._defined.values() if node not in self.given_classes)
        public = [node for node in candidates if not node.name.startswith("_") and _can_be_graded(node)]
        named = [node for node in public if _plain(node.name) == _plain(assignment_id)]
        if named and not any(_doctest(node) for node in public if node not in named):
            return named
        helpers = {name for node in public for name in names_in([node]) - {node.name}}
        return [node for node in public if node.name not in helpers or any(map(_doctest, ast.walk(node)))] or public

    def _text(self, node: ast.stmt) -> str:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        return "\n".join(self._lines[first - 1 : node.end_lineno])


def _imported_modules(code: str) -> list[str]:
    """The first part of each name. Doctests count, so the code is not parsed."""
    statements = re.findall(r"(?m)^[ \t]*(?:>>> )?(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))", code)
    return [name for single, several in statements for name in re.findall(r"(?:^|,) *(\w+)", single or several)]


def _outside(code: str, own_files: Iterable[str]) -> set[str]:
    own = {part.removesuffix(".py") for path in own_files for part in Path(path).parts}
    return set(_imported_modules(code)) - own - {*sys.stdlib_module_names, *TEST_TOOLS, "grader", "__main__"}


def _installed(names: Iterable[str]) -> list[str]:
    places = {name: spec.origin for name in names if (spec := find_spec(name))}
    # The working folder is on the path under `python -m`.
    return sorted(name for name, place in places.items() if place and Path.cwd() not in Path(place).parents[:2])


def _imported_as(
    reference: Submission, source: str, tests: Mapping[str, str], beside: Mapping[str, str], packages: Iterable[str]
) -> str:
    stem = Path(reference.name).stem
    # The solution's own doctests have its names already, so what they import is something else.
    tests = {name: text for name, text in tests.items() if text != source}
    imported = _imported_modules("\n".join(tests.values()))
    known = {*sys.stdlib_module_names, *TEST_TOOLS, *packages}
    known |= {part.removesuffix(".py") for path in (*tests, *reference.files) for part in Path(path).parts}
    started = SCRIPT.findall("\n".join(filter(STARTS.search, tests.values())))
    others = [name for name in imported if name not in known] or [name for name in started if name not in known]

    def likeness(name: str) -> int:
        """A file beside the solution is a helper, unless it defines the same names, as a starting file does."""
        texts = [text for path, text in beside.items() if Path(path).parts[0].removesuffix(".py") == name]
        if not texts:
            return 0
        return len(set(DEFINED.findall(texts[0])) & set(DEFINED.findall(source))) or -1

    return stem if stem in others or not others else str(max(others, key=likeness))


def _doctest(node: ast.AST) -> list[doctest.Example]:
    if isinstance(node, ast.Module | Node):
        with suppress(ValueError):  # badly indented
            return doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
    return []


def _used(steps: Iterable[doctest.Example]) -> list[str]:
    return _used_in(step.source for step in steps)


def _used_in(texts: Iterable[str]) -> list[str]:
    return [name for text in texts for name in re.findall(r"(?<![\w.])[^\W\d]\w*(?=[(.])", text)]


def _imported(node: ast.Import | ast.ImportFrom) -> set[str]:
    return {alias.asname or alias.name.partition(".")[0] for alias in node.names}


def _separator(tree: ast.AST) -> str:
    """What the solution cuts text at, if it does."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(attr="split" | "rsplit" | "isspace"), []):
                return " "
            case ast.Call(ast.Attribute(attr="split" | "rsplit" | "partition"), [ast.Constant(str(text)), *_]) if (
                len(text) <= 2
            ):
                return text
            case ast.Compare(comparators=[ast.Constant(" ")]):
                return " "
            case ast.Call(ast.Attribute(attr="count" | "find" | "index" | "replace"), [ast.Constant(" "), *_]):
                return " "
    return ""


def _can_be_graded(node: Node) -> bool:
    return isinstance(node, ast.ClassDef) or _takes_arguments(node) or bool(_doctest(node))


def _takes_arguments(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and bool(ast.unparse(node.args))


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()
