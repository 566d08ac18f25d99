"""Lets a suite run the student's notebook a part at a time, so that each test finds it as it was at that cell.

The suite imports `grade_cells`, and calls `defer()` before it imports the work. Then `run(module, lines)` runs the
top-level statements on those lines.
"""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from types import ModuleType

from grader.languages.python.suites.harness.verdicts import SuiteTopLevel


def install(loading: SuiteTopLevel, as_loading: Callable[[], AbstractContextManager[None]]) -> None:
    project = loading.project

    def defer() -> None:
        loading.lines = range(0)

    def run(work: ModuleType, lines: range) -> None:
        loading.lines = lines
        try:
            with as_loading():
                exec(project.runnable(project.main), vars(work))
        finally:
            defer()

    module = sys.modules["grade_cells"] = ModuleType("grade_cells")
    vars(module).update(defer=defer, run=run)
