"""The grader's side of a Python suite."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from grader import Assignment, Policy, Program, Submission, Suite, SuiteRunner, SuiteSession, decode_text
from grader.languages.python.suites.cutting import without_tests
from grader.languages.python.suites.skeletons import only_examples

HARNESS = "grader.languages.python.suites.harness.main"
CODING_LINE = re.compile(r"\A((?:[ \t]*(?:#.*)?\r?\n)??)[ \t]*#.*coding[:=](?![ \t]*utf-?8)[^\r\n]*")
TEXT_FILES = (".txt", ".md", ".rst", ".doctest")
PYTEST = (
    "pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments",
    "exceptiongroup", "tomli", "typing_extensions", "colorama",
)  # fmt: skip
"""With what it needs on one version of Python or another."""

Confined = Callable[[Submission, Assignment, Sequence[str], str], tuple[Policy, dict[str, Any]]]


class PythonSession(SuiteSession):
    def describe(self, suite: Suite) -> dict[str, Any]:
        return {"module": suite.module, "files": suite.files, "tests": suite.tests}


class Pytest(SuiteRunner):
    folder_files = ("conftest.py", "__init__.py", "pytest.ini")
    takes_variants = True

    def __init__(self, confined: Confined) -> None:
        self._confined = confined

    def session(self, submission: Submission, assignment: Assignment, suite: Suite) -> PythonSession:
        suite.require_language("python")
        # The suite's files are imported from the working folder, and none of their steps is counted.
        own = {name: data for name, data in submission.files.items() if name not in suite.files}
        own = {name: data for name, data in own.items() if PurePosixPath(name).name != "conftest.py"}
        imports = tuple(name for name in assignment.imports if name != "gradescope_utils")
        bare = replace(assignment, files=(), imports=imports)
        policy, setup = self._confined(
            replace(submission, files=own), bare, _pytest(), suite.module.replace(".", "/") + ".py"
        )
        setup["given"] = [name.removesuffix(".py") for name in assignment.given_files() if name.endswith(".py")]
        setup["plugins"] = [name for name in imports if name in setup["packages"] and name.startswith("pytest_")]
        path = tuple(dict.fromkeys(str(Path(setup["packages"][name]).parent) for name in _pytest()))
        program = Program(replace(policy, folders=True), module=HARNESS, path=path)
        return PythonSession(program, setup, assignment.limits.seconds)

    def holds_tests(self, name: str, content: bytes) -> bool:
        path = PurePosixPath(name)
        if path.suffix == ".py":
            return path.name not in self.folder_files
        return path.suffix in TEXT_FILES and b">>> " in content

    def readable(self, name: str, content: bytes) -> bytes:
        if name.endswith(".py"):
            text = decode_text(content, coding_line=True)
            text = text and CODING_LINE.sub(r"\1#", text)
        else:
            text = (
                decode_text(content) if name.endswith(TEXT_FILES) and b">>> " in content.replace(b"\0", b"") else None
            )
        return text.encode() if text else content

    def without_tests(self, source: str, names: Collection[tuple[str, ...]]) -> str:
        return without_tests(source, names)

    def examples(self, source: str) -> str:
        return only_examples(source) if ">>>" in source else ""


@cache
def _pytest() -> tuple[str, ...]:
    return tuple(filter(find_spec, PYTEST))
