"""Compiles the student's files once, and serves their helper modules from memory. All files arrive as UTF-8."""

import ast
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

from grader.languages.python.harness.drivers import CallGraph, grouped, is_pause, names_changed, top_level
from grader.languages.python.harness.instrument import HELPER_LINES, Statement, compile_statements, is_future_import
from grader.languages.python.harness.nodes import all_branches

CELL_MARK = b"# %% notebook cell "
MAIN_FILE = "<submission>"
HELPER_FILE = "<helper>"
CASE_FILE = "<case>"
CO_OPTIMIZED = 1
"""The flag that a function's code has, and a module's or a class body's lacks. `inspect` is too slow to import."""

CompiledStatements = dict[tuple[int, int, str], tuple[Statement, set[str]]]
"""For a top-level statement's line, column and text: its compiled form, and the globals that it changes."""


class Unloadable(Exception):
    def __init__(self, stop: dict[str, Any]) -> None:
        self.stop = stop


class Source:
    def __init__(
        self,
        main: bytes,
        files: dict[str, bytes],
        given: Sequence[str] = (),
        *,
        known: CompiledStatements | None = None,
    ) -> None:
        """With `known`, the file is a variant, and only statements that no earlier variant had are compiled."""
        self._known = known
        self._main = main
        self.sizes: dict[str, dict[str, int]] = {}
        """For each grid that a call has watched, what sizes.py found."""
        self.given = given
        """The instructor's modules, whose names every other file sees."""
        self.imports: set[str] = set()
        self.empty: set[int] = set()
        """The first lines of the functions that hold nothing but `pass`, `...` or a docstring."""
        self.graph = CallGraph()
        self.changes: dict[Statement, set[str]] = {}
        """The globals that each top-level statement changes."""
        self.declared_global: set[str] = set()
        self.ends_with_pause = False
        self.statements = self._compile(main, MAIN_FILE)
        paths = {name[:-3].replace("/", "."): data for name, data in files.items() if name.endswith(".py")}
        self.packages = {name[:dot] for name in paths for dot, letter in enumerate(name) if letter == "."}
        self.modules = dict.fromkeys(self.packages, b"") | {
            name.removesuffix(".__init__"): data for name, data in paths.items()
        }
        self.data_files = {name: data for name, data in files.items() if not name.endswith(".py") and "/" not in name}
        self.endless: set[Statement] = set()
        """Top-level statements that ran out of steps, and are not worth waiting for again."""
        self._compiled: dict[str, list[Statement]] = {}
        # The given modules are compiled now, so that their imports are known before a call.
        for name in given:
            with suppress(SyntaxError):
                self.helper(name)

    @cached_property
    def cell_starts(self) -> list[int]:
        """In a notebook, the lines that model/cells.py puts before each cell."""
        lines = self._main.splitlines() if self._main.startswith(CELL_MARK) else ()
        return [number for number, line in enumerate(lines, 1) if line.startswith(CELL_MARK)]

    def trees(self) -> list[ast.Module]:
        """Of the main file, and of the helpers that have been loaded."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return [ast.parse(data.decode()) for data in (self._main, *map(self.modules.__getitem__, self._compiled))]

    def helper(self, name: str) -> list[Statement]:
        if name not in self._compiled:
            try:
                self._compiled[name] = self._compile(self.modules[name], HELPER_FILE)
            except Unloadable as error:
                stop = error.stop
                raise SyntaxError(f"{name}.py:{stop['line']}: {stop.get('message', '')}") from None
        return self._compiled[name]

    def _compile(self, data: bytes, file: str) -> list[Statement]:
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            raise Unloadable({"reason": "encoding", "line": data.count(b"\n", 0, error.start) + 1}) from None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(text, file)
                for node in all_branches(tree) if "import" in text or "global" in text else ():
                    if isinstance(node, ast.Import):
                        self.imports.update(alias.name for alias in node.names)
                    elif isinstance(node, ast.ImportFrom):
                        self.imports.add(node.module or "")
                    elif isinstance(node, ast.Global):
                        self.declared_global.update(node.names)
                if file == HELPER_FILE:
                    ast.increment_lineno(tree, HELPER_LINES)
                self.empty.update(node.lineno for node in tree.body if _is_empty_function(node))
                return self._statements(tree, file, text)
        except SyntaxError as error:
            # The file may be right for a newer version.
            message = f"{error.msg} (Python {sys.version_info.major}.{sys.version_info.minor})"
            stop = {"reason": "syntax", "line": error.lineno, "error": type(error).__name__, "message": message}
            raise Unloadable(stop) from None
        except (ValueError, RecursionError, MemoryError) as error:  # a NUL byte, or nesting past the parser's limit
            stop = {"reason": "syntax", "line": None, "error": type(error).__name__, "message": str(error)}
            raise Unloadable(stop) from None

    def _statements(self, tree: ast.Module, file: str, text: str) -> list[Statement]:
        nodes = top_level(tree.body) if file == MAIN_FILE else tree.body
        nodes = [node for node in nodes if not is_future_import(node)]
        self.ends_with_pause |= file == MAIN_FILE and any(map(is_pause, nodes[-1:]))
        if self._known is None or file != MAIN_FILE:
            compiled = self._compiled_groups(tree, grouped(nodes), file)
        else:
            lines, compiled = text.split("\n"), []
            for node in nodes:
                first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
                key = first, node.col_offset, "\n".join(lines[first - 1 : node.end_lineno])
                if key not in self._known:
                    [self._known[key]] = self._compiled_groups(tree, [[node]], file)
                compiled.append(self._known[key])
        self.changes.update(compiled)
        statements = [statement for statement, _changes in compiled]
        self.graph.add(statement.code for statement in statements)
        return statements

    def _compiled_groups(
        self, tree: ast.Module, groups: list[list[ast.stmt]], file: str
    ) -> list[tuple[Statement, set[str]]]:
        changes = [names_changed(group[0]) if len(group) == 1 else set() for group in groups]
        return list(zip(compile_statements(tree, groups, file), changes, strict=True))


def _is_empty_function(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(each, ast.Pass) or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        for each in node.body
    )


class PackageFinder:
    """Finds the allowed packages by their paths, because the folder around them cannot be read."""

    def __init__(self, paths: dict[str, str]) -> None:
        self._paths = paths

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        path = self._paths.get(name)
        if not path:
            return None
        return spec_from_file_location(name, os.path.join(path, "__init__.py") if os.path.isdir(path) else path)


class HelperFinder:
    """An importer for sys.meta_path. `run` executes a module's statements as the main file's are."""

    def __init__(self, source: Source, run: Any) -> None:
        self._source, self.run = source, run

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._source.modules:
            return None
        return ModuleSpec(name, self, is_package=name in self._source.packages)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.run(module, self._source.helper(module.__name__))
