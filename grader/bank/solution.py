"""What a Python solution tells about its exercise: what to grade, what to give, and examples. It is read, not run."""

import ast
import builtins
import doctest
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from grader.errors import UsageError
from grader.model.script import free_names

INPUTS = ("5\n", "12 18\n", "3\n4 1 7\n", "12\n18\n", "3\n4\n1\n7\n", "4 1 7\n", "3 2\n4 1 7\n", "hello world\n")

Definition = ast.FunctionDef | ast.ClassDef


class Solution:
    def __init__(self, file: Path, source: str, assignment_id: str) -> None:
        try:
            self._tree = ast.parse(source)
        except (SyntaxError, ValueError) as error:
            line = getattr(error, "lineno", None) or 1
            raise UsageError(f"{file}:{line}: Not valid Python: {getattr(error, 'msg', error)}.") from None
        self._lines = re.split(r"\r\n|\r|\n", source)
        self._defined = {node.name: node for node in self._tree.body if isinstance(node, Definition)}
        self._imports = [node for node in self._tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        self.description = ast.get_docstring(self._tree) or ""
        self.reads_input = bool(re.search(r"\binput\(|\bstdin\b|\bopen\(0\)", ast.unparse(self._tree)))
        self.separator = _separator(self._tree)
        self._in_examples = self._names_in_examples()
        self.given_classes = self._given_classes()
        self.graded = self._graded(assignment_id)

    @property
    def inputs(self) -> list[str]:
        """For a program, the likeliest first. One that splits a line wants several things on it."""
        texts = [text.replace(" ", self.separator or " ") for text in INPUTS] if self.reads_input else [""]
        return sorted(texts, key=lambda text: self.separator not in text)

    @property
    def helpers(self) -> list[str]:
        """Public functions and classes that are neither graded nor given."""
        rest = (node for node in self._defined.values() if node not in (*self.graded, *self.given_classes))
        return [node.name for node in rest if not node.name.startswith("_") and node.name != "main"]

    def given_source(self) -> str:
        used = _names(self.given_classes)
        nodes = [*(node for node in self._imports if _imported(node) & used), *self.given_classes]
        return "\n\n\n".join(map(self._text, nodes)) + "\n"

    def given_modules(self, helper_files: Mapping[str, bytes]) -> list[str]:
        """The solution's own modules that the examples take names from."""
        starred_or_used = (node for node in self._imports if _imported(node) & {"*", *self._in_examples})
        names = (f"{node.module}.py" for node in starred_or_used if isinstance(node, ast.ImportFrom))
        return [name for name in dict.fromkeys(names) if name in helper_files]

    def doctests(self, definition: Definition) -> list[list[doctest.Example]]:
        """Those of its own docstrings, and the module's if that one uses it."""
        documented = ast.walk(definition) if isinstance(definition, ast.ClassDef) else [definition]
        found = [steps for node in documented if (steps := _doctest(node))]
        of_module = _doctest(self._tree)
        first = next((name for name in _used(of_module) if name in (node.name for node in self.graded)), None)
        return [*found, of_module] if first == definition.name else found

    def driver_calls(self, function: ast.FunctionDef) -> list[str]:
        """Its calls in the code that tries it out, with that code's variables written in."""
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
                steps = [step.source + step.want for step in _doctest(node)] + self.driver_calls(node)
                found.update(name for name in _used_in(steps) if name != node.name)
        return found

    def _given_classes(self) -> list[ast.ClassDef]:
        """A class whose objects the functions' examples use is the course's, if it can stand in a file alone."""
        classes = [node for node in self._defined.values() if isinstance(node, ast.ClassDef)]
        given = [node for node in classes if node.name in self._in_examples]
        outside = {name for node in self._imports for name in _imported(node)} | set(dir(builtins))
        return [] if set(free_names(map(ast.unparse, given))) - outside else given

    def _graded(self, assignment_id: str) -> list[Definition]:
        """The one that the ID names, or else each that has a doctest or is nobody's helper."""
        candidates = (node for node in self._defined.values() if node not in self.given_classes)
        public = [node for node in candidates if not node.name.startswith("_") and _can_be_graded(node)]
        named = [node for node in public if _plain(node.name) == _plain(assignment_id)]
        if named and not any(_doctest(node) for node in public if node not in named):
            return named
        helpers = {name for node in public for name in _names([node]) - {node.name}}
        return [node for node in public if node.name not in helpers or any(map(_doctest, ast.walk(node)))] or public

    def _text(self, node: ast.stmt) -> str:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        return "\n".join(self._lines[first - 1 : node.end_lineno])


def _doctest(node: ast.AST) -> list[doctest.Example]:
    if isinstance(node, ast.Module | Definition):
        with suppress(ValueError):  # badly indented
            return doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
    return []


def _used(steps: Iterable[doctest.Example]) -> list[str]:
    return _used_in(step.source for step in steps)


def _used_in(texts: Iterable[str]) -> list[str]:
    return [name for text in texts for name in re.findall(r"(?<![\w.])[^\W\d]\w*(?=[(.])", text)]


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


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


def _can_be_graded(node: Definition) -> bool:
    return isinstance(node, ast.ClassDef) or _takes_arguments(node) or bool(_doctest(node))


def _takes_arguments(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and bool(ast.unparse(node.args))


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()
