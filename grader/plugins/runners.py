"""How a language lists and runs an instructor's tests."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path

from grader.errors import UsageError
from grader.model.project import Submission
from grader.model.schema import Assignment
from grader.model.suites import Suite
from grader.plugins.drafting import Definition
from grader.sandbox.session import Session


class SuiteRunner(ABC):
    """A test framework, for `kind: tests`. A language gives one from `def suite_runner(self): return JUnit()`."""

    folder_files: tuple[str, ...] = ()
    """Files that belong to the tests in their folder and below it, without being named."""
    takes_variants = False
    """Whether a session can swap the student's file quickly enough to search for a fix."""

    @abstractmethod
    def session(self, submission: Submission, assignment: Assignment, suite: Suite) -> Session:
        """Usually a SuiteSession. The value of a call that names no test is a row `[id, name]` for each test.

        The rows are in the order in which the tests run. The value of a call that names a test is
        `["passed"]`, `["skipped"]` or `["failed", message]`.
        """

    @abstractmethod
    def holds_tests(self, name: str, content: bytes) -> bool:
        """Whether to look for tests in a file. The others are data, or serve the tests."""

    def serves_tests(self, name: str, content: bytes) -> bool:
        """Whether one of the `folder_files` has anything for the tests. If not, it is left where it is."""
        return True

    @abstractmethod
    def without_tests(self, source: str, names: Collection[tuple[str, ...]]) -> str:
        """A test file less these tests, each given as its classes and function. Lines keep their numbers."""

    def readable(self, name: str, content: bytes) -> bytes:
        """A file of tests in the encoding that the runner needs, however it was saved. Data stays as it is."""
        return content

    def examples(self, source: str) -> str:
        """A test file made of the examples in a solution's documentation, with none of its code."""
        return ""

    def starter(self, suite: Suite) -> tuple[str, str]:
        """The starting file for `kind: student-tests`, as name and text. Its one test loads the module, and no more."""
        raise UsageError(f"Students cannot write tests in {suite.language}.")

    def definitions(self, program: Submission) -> Sequence[Definition]:
        """What tests can call in a program. Calls of these show which of its mutants are wrong."""
        return ()

    def find_libraries(self, code: str, folders: Sequence[Path]) -> tuple[list[Path], list[str]]:
        """Finds files for `classpath`, here or on the system, and the imports that none has. `grade bank new` asks."""
        return [], []

    def libraries(self, file: Path) -> list[Path]:
        """A file under `classpath`, and those that it needs."""
        return [file]
