"""Compiles one file of a project, whole, with its steps counted. All files arrive as UTF-8."""

import ast
import sys
import warnings
from bisect import bisect
from functools import cached_property
from itertools import groupby
from types import CodeType
from typing import Any

from grader.languages.python.harness.catching import guarded_lines
from grader.languages.python.harness.driver_code import DEFINITIONS, TopLevelStatement, is_inert, is_main_guard
from grader.languages.python.harness.imports import imported_names
from grader.languages.python.harness.instrument import Instrumenter, guarded, when_driving
from grader.languages.python.harness.line_hooks import add_hooks
from grader.languages.python.harness.loop_plans import LoopPlan
from grader.languages.python.harness.nodes import all_statements

CELL_MARK = "# %% notebook cell "
CO_COROUTINE = 0x80
"""The flags of a function's code, and of code that awaits. `inspect` is too slow to import."""

_IN_EVENT_LOOP = compile("__import__('asyncio').run(eval('code'))", "<notebook>", "exec")


class Unloadable(SyntaxError):
    """A file does not compile. Code that imports it sees a SyntaxError, as it would anywhere."""

    def __init__(self, stop: dict[str, Any]) -> None:
        super().__init__(stop.get("message", "the file is not UTF-8"))
        self.stop = stop


class VariantCache:
    """What the variants of one file share, so that each compiles and analyses only what is new in it."""

    def __init__(self) -> None:
        self.definitions: dict[tuple[int, str], CodeType] = {}
        """The code of top-level functions and classes, by their first line and their text."""
        self.statements: dict[tuple[int, int, bool, str], TopLevelStatement] = {}


class Source:
    def __init__(self, data: bytes, filename: str, offset: int, known: VariantCache, *, notebook: bool = False) -> None:
        self._filename, self.offset, self._known = filename, offset, known
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if notebook else 0
        try:
            self._text = data.decode()
        except UnicodeDecodeError as error:
            raise Unloadable({"reason": "encoding", "line": offset + data.count(b"\n", 0, error.start) + 1}) from None
        self._lines = self._text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self._compile(ast.parse(self._text, filename))
        except SyntaxError as error:
            # The file may be right for a newer version.
            message = f"{error.msg} (Python {sys.version_info.major}.{sys.version_info.minor})"
            line = error.lineno and offset + error.lineno
            stop = {"reason": "syntax", "line": line, "error": type(error).__name__, "message": message}
            raise Unloadable(stop) from None
        except (ValueError, RecursionError, MemoryError) as error:  # a NUL byte, or nesting past the parser's limit
            stop = {"reason": "syntax", "line": None, "error": type(error).__name__, "message": str(error)}
            raise Unloadable(stop) from None

    def _compile(self, tree: ast.Module) -> None:
        nodes = all_statements(tree) if "import" in self._text or "global" in self._text else []
        self.imports = imported_names(nodes)
        self.declared_global = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        self.empty = {self.offset + node.lineno for node in tree.body if _is_empty_function(node)}
        """The first lines of the functions that hold nothing but `pass`, `...` or a docstring."""
        self.names_main = "__main__" in self._text
        self.statements: list[TopLevelStatement] = []
        self._instrumenter = Instrumenter(self.offset)
        self._keys: dict[tuple[str, int], tuple[int, str]] = {}
        docstring = tree.body[:1] if ast.get_docstring(tree, clean=False) is not None else []
        # Jupyter takes these in any cell.
        futures = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
        rest = [node for node in tree.body[len(docstring) :] if node not in futures]
        tree.body = [*docstring, *futures, *self._guarded(rest, is_driver=False)]
        self._tree = tree
        self.code = self._with_known_definitions(self._compiled())
        if self.code.co_flags & CO_COROUTINE:
            self.imports.add("asyncio")

    def _compiled(self) -> CodeType:
        code: CodeType = compile(self._tree, self._filename, "exec", self._flags, dont_inherit=True)
        return code

    def _guarded(self, body: list[ast.stmt], *, is_driver: bool) -> list[ast.stmt]:
        """Instruments top-level statements, and puts each under a guard. Those that cannot fail share one."""
        result: list[ast.stmt] = []
        for inert, run in groupby(body, is_inert):
            for group in [list(run)] if inert and not is_driver else [[node] for node in run]:
                first = group[0]
                if isinstance(first, ast.If) and is_main_guard(first):
                    inside = self._guarded(first.body, is_driver=True)
                    result += when_driving(first, inside, self._guarded(first.orelse, is_driver=is_driver))
                    continue
                self.statements.append(self._statement(group, is_driver, inert))
                instrumented = [new for node in group for new in self._instrumented(node)]
                result.append(guarded(instrumented, len(self.statements) - 1))
        return result

    def _statement(self, nodes: list[ast.stmt], is_driver: bool, inert: bool) -> TopLevelStatement:
        first = nodes[0]
        statement = TopLevelStatement(nodes, self.offset + first.lineno, is_driver, inert)
        if inert or isinstance(first, DEFINITIONS):
            return statement
        key = first.lineno, first.col_offset, is_driver, self.text_of(statement)
        return self._known.statements.setdefault(key, statement)

    def _instrumented(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, DEFINITIONS) and not getattr(node, "type_params", None):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            key = self._keys[node.name, first] = first, "\n".join(self._lines[first - 1 : node.end_lineno])
            if key in self._known.definitions:
                return self._instrumenter.without_body(node)
        return self._instrumenter.top_level(node)

    def _with_known_definitions(self, code: CodeType) -> CodeType:
        constants = list(code.co_consts)
        for index, inner in enumerate(constants):
            if type(inner) is CodeType and (key := self._keys.get((inner.co_name, inner.co_firstlineno))):
                constants[index] = self._known.definitions.setdefault(key, inner)
        return code.replace(co_consts=tuple(constants))

    @cached_property
    def _watching_code(self) -> CodeType:
        """Compiles the file so that it also reports indexing, for watched.py.

        That slows every `a[i]`, so it is only for calls that watch a list.
        """
        if self._instrumenter.skipped_a_body:
            return Source(
                self._text.encode(), self._filename, self.offset, VariantCache(), notebook=bool(self._flags)
            )._watching_code
        self._instrumenter.report_indexing()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return self._compiled()

    def _stepping_code(self, watching: bool) -> CodeType:
        """Compiles the file so that it also reports each of its lines, for stepping.py."""
        fresh = Source(self._text.encode(), self._filename, self.offset, VariantCache(), notebook=bool(self._flags))
        add_hooks(fresh._tree, self.offset)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return fresh._watching_code if watching else fresh._compiled()

    def runnable(self, watching: bool, stepping: bool) -> CodeType:
        """What a loader executes. A notebook that awaits at its top level runs in an event loop, as in Jupyter."""
        code = self._stepping_code(watching) if stepping else self._watching_code if watching else self.code
        if not code.co_flags & CO_COROUTINE:
            return code
        constants = (code if constant == "code" else constant for constant in _IN_EVENT_LOOP.co_consts)
        return _IN_EVENT_LOOP.replace(co_consts=tuple(constants))

    def tree(self) -> ast.Module:
        """The file as the student wrote it."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(self._text)

    def plan_of(self, line: int) -> LoopPlan | None:
        """Returns the plan of the `while` loop on a line of the listing."""
        return self._plans.get(line - self.offset)

    @cached_property
    def guarded_lines(self) -> set[int]:
        """The file's own numbers of the lines on which a RecursionError would be caught."""
        return guarded_lines(self.tree())

    @cached_property
    def _plans(self) -> dict[int, LoopPlan]:
        try:
            return {node.lineno: LoopPlan(node) for node in all_statements(self.tree()) if isinstance(node, ast.While)}
        except RecursionError:  # the student's calls have used up the stack
            return {}

    def text_of(self, statement: TopLevelStatement) -> str:
        return "\n".join(self._lines[statement.nodes[0].lineno - 1 : statement.nodes[-1].end_lineno])

    def cell_of(self, statement: TopLevelStatement) -> int:
        """Returns the number of a statement's cell, or 0 outside a notebook."""
        return bisect(self._cell_starts, statement.line - self.offset)

    @cached_property
    def _cell_starts(self) -> list[int]:
        """The lines that model/cells.py puts before each cell."""
        lines = self._lines if self._text.startswith(CELL_MARK) else ()
        return [number for number, line in enumerate(lines, 1) if line.startswith(CELL_MARK)]


def _is_empty_function(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(statement, ast.Pass)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        for statement in node.body
    )
