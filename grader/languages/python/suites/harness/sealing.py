"""For tests that students wrote: the program under test is there only as compiled code, without its docstrings."""

import ast
import gc
import os
from binascii import a2b_base64
from importlib.machinery import SourceFileLoader
from types import FrameType
from typing import Any

from grader.languages.python.harness.project import Project
from grader.languages.python.harness.source import Source, VariantCache
from grader.languages.python.suites.harness.folder import make_project
from grader.languages.python.suites.harness.verdicts import SuiteTopLevel


def sealed_project(setup: dict[str, Any], suite: dict[str, Any]) -> Project:
    """Makes a project with an empty file for each source. Importing one runs the code that it had."""
    sources, setup["sources"] = setup["sources"], dict.fromkeys(setup["sources"], "")
    project = make_project(setup, suite)
    codes = {
        project.filename(path): Source(_bare(data), project.filename(path), setup["offsets"][path], VariantCache()).code
        for path, data in sources.items()
    }
    sources.clear()
    gc.collect()  # syntax trees linger in cycles
    other = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, name: codes.get(os.path.abspath(loader.path)) or other(loader, name)  # type: ignore[method-assign,assignment,attr-defined]
    return project


class PlainTopLevel(SuiteTopLevel):
    """Runs every top-level statement, since nothing is known of them."""

    def begin(self, frame: FrameType, index: int) -> bool:
        if not index:
            self.supply(frame.f_globals)
        return True

    def end(self, error: BaseException | None) -> bool:
        return False


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _bare(encoded: str) -> bytes:
    """A faulty program's docstring says what is wrong with it, and so tells it from the correct one."""
    tree = ast.parse(a2b_base64(encoded))
    tree.body = [node for node in tree.body if not _is_text(node)]  # `from __future__` must come first
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and _is_text(node):
            node.value = ast.Constant(None)
    return ast.unparse(tree).encode()
