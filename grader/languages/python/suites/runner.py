"""The grader's side of a Python suite."""

import os
import re
import sys
from collections.abc import Callable, Collection, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from grader import Assignment, Definition, Policy, Program, Submission, Suite, SuiteRunner, SuiteSession, decode_text
from grader.languages.python.loading import as_utf8, runnable, warmed
from grader.languages.python.suites import placing
from grader.languages.python.suites.cutting import only_examples, without_tests

HARNESS = "grader.languages.python.suites.harness.main"
GRADESCOPE_SCRIPT = "run_tests.py"
"""It says whether the tests are hidden."""
TEXT_FILES = (".txt", ".md", ".rst", ".doctest")
PYTEST = (
    "pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments",
    "exceptiongroup", "tomli", "typing_extensions", "colorama",
)  # fmt: skip
"""With what it needs on one version of Python or another."""
STARTS_PROGRAMS = re.compile(rb"subprocess|\bos\.(system|popen)\b|from os import .*\b(system|popen)\b")
PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
"""Outside its virtual environment, which cannot be read."""
CHILDREN = 8

Confined = Callable[[Submission, Assignment, Sequence[str], str], tuple[Policy, dict[str, Any]]]


class PythonSession(SuiteSession):
    def __init__(self, program: Program, setup: dict[str, Any], seconds: float, suite: Suite) -> None:
        self._childless = program
        super().__init__(self.program_for(suite), setup, seconds)

    def program_for(self, suite: Suite) -> Program:
        program, policy = self._childless, self._childless.policy
        if not _starts_programs(suite):
            return program
        execute = (PYTHON, "/usr/bin", "/bin", *Policy.shared_libraries())
        return replace(
            program,
            policy=replace(policy, children=CHILDREN, read=(*policy.read, "/usr/lib/locale"), execute=execute),
        )

    def describe(self, suite: Suite) -> dict[str, Any]:
        files, asked_for = self.setup["files"] | self.setup["sources"], [self.setup["main"], *self.setup["work"]]
        aliases = placing.aliases(files, suite, asked_for)
        return {
            "files": suite.files,
            "above": placing.read_from_above(files, suite),
            "tests": suite.tests,
            "unnamed": suite.unnamed,
            "allowed": suite.allowed,
            "asks_for": suite.asks_for,
            "sealed": suite.sealed,
            "starts_programs": _starts_programs(suite),
            "aliases": aliases,
            "moves": placing.moves(files, suite, asked_for, aliases),
        }


class Pytest(SuiteRunner):
    folder_files = ("conftest.py", "__init__.py", GRADESCOPE_SCRIPT, *placing.SETTINGS)
    takes_variants = True

    def __init__(self, confined: Confined) -> None:
        self._confined = confined

    def session(self, submission: Submission, assignment: Assignment, suite: Suite) -> PythonSession:
        suite.require_language("python")
        imports = tuple(name for name in assignment.imports if name != "gradescope_utils")
        main = "" if assignment.work else suite.module.replace(".", "/") + ".py"
        # The instructor's files come with the suite, and none of their steps is counted.
        policy, setup = self._confined(submission, replace(assignment, files=(), imports=imports), _pytest(), main)
        plugins, metadata = _plugins(
            [name for name in imports if name in setup["packages"] and name.startswith("pytest_")]
        )
        policy = replace(policy, read=(*policy.read, *metadata))
        setup |= {
            "given": [name.removesuffix(".py") for name in assignment.given_files() if name.endswith(".py")],
            "work": assignment.work,
            "folder": submission.main.rpartition("/")[0],
            "plugins": plugins,
            "metadata": metadata,
            "python": PYTHON,
        }
        path = tuple(dict.fromkeys(str(Path(setup["packages"][name]).parent) for name in _pytest()))
        program = warmed(Program(policy, module=HARNESS, path=path), setup, suite.files)
        return PythonSession(program, setup, assignment.limits.seconds, suite)

    def serves_tests(self, name: str, content: bytes) -> bool:
        if name == GRADESCOPE_SCRIPT:
            return b"JSONTestRunner" in content
        return name == "__init__.py" or placing.configures_pytest(name, content)

    def holds_tests(self, name: str, content: bytes) -> bool:
        path = PurePosixPath(name)
        if path.suffix == ".py":
            return path.name not in self.folder_files
        return path.suffix in TEXT_FILES and b">>> " in content

    def readable(self, name: str, content: bytes) -> bytes:
        if name.endswith(".py"):
            return runnable(content)
        has_examples = name.endswith(TEXT_FILES) and b">>> " in content.replace(b"\0", b"")
        text = decode_text(content) if has_examples or name in placing.SETTINGS else None
        return text.encode() if text else content

    def without_tests(self, source: str, names: Collection[tuple[str, ...]]) -> str:
        return without_tests(source, names)

    def starter(self, suite: Suite) -> tuple[str, str]:
        text = f"# {{{{statement}}}}\n\nimport {suite.module}\n\n\ndef test_first():\n    assert {suite.module}\n"
        return f"test_{suite.module.rpartition('.')[2]}.py", text

    def definitions(self, program: Submission) -> Sequence[Definition]:
        from grader.languages.python.solution import public_definitions

        return public_definitions(as_utf8(program.source).decode(errors="replace"))

    def examples(self, source: str) -> str:
        return only_examples(source) if ">>>" in source else ""


def _starts_programs(suite: Suite) -> bool:
    """Whether the suite may start programs.

    Only an instructor's tests may. The student's code can then do so too, but gains nothing by it.
    """
    code = (content for path, content in suite.files.items() if path.endswith(".py"))
    return not suite.sealed and any(map(STARTS_PROGRAMS.search, code))


def _plugins(packages: list[str]) -> tuple[list[str], list[str]]:
    """The modules that pytest would load from these packages, and the folders of their metadata."""
    if not packages:
        return [], []
    from importlib.metadata import entry_points

    points = [point for point in entry_points(group="pytest11") if point.module.partition(".")[0] in packages]
    others = sorted(set(packages) - {point.module.partition(".")[0] for point in points})
    files = (file for point in points for file in (point.dist and point.dist.files) or () if file.name == "METADATA")
    return [*(point.module for point in points), *others], [str(Path(file.locate()).parent) for file in files]


@cache
def _pytest() -> tuple[str, ...]:
    return tuple(filter(find_spec, PYTEST))
