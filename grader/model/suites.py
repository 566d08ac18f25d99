"""An instructor's test suite, and what a language's test runner says about it."""

from typing import Literal

from msgspec import Struct

from grader.errors import UsageError
from grader.i18n import _


class Suite(Struct, frozen=True):
    """An instructor's tests: `Suite("python", "stack", {"test_stack.py": content}, tests=("test_stack.py",))`.

    A Call with a suite runs the test that it names or, naming none, lists them.
    """

    language: str
    module: str
    """The name under which the tests find the student's file."""
    files: dict[str, bytes]
    """The working folder, by paths with `/`."""
    tests: tuple[str, ...]
    """Those of the files in which to look for tests."""
    libraries: dict[str, bytes] = {}
    hidden: bool = False
    """Only pass or fail may come back."""

    def require_language(self, name: str) -> None:
        """Refuse work that is in another language than the tests."""
        if self.language != name:
            message = _("The tests of this assignment are written in {language}, so your work must be too.")
            raise UsageError(message.format(language=self.language))


class ListedTest(Struct, frozen=True, array_like=True):
    """A row of the value of a call that lists the tests."""

    id: str
    """What the runner knows it by."""
    name: str
    """Such as `test_stack.py::TestPop::test_empty[3]`."""
    weight: float | None = None
    hidden: bool = False


class Verdict(Struct, frozen=True, array_like=True):
    """The value of a call that runs a test."""

    outcome: Literal["passed", "failed", "skipped", "missing", "undefined", "signature"]
    """The last two are failures too: the submission lacks a name, or a function takes other arguments."""
    message: str = ""
    """What the runner said. For "undefined", the name."""
    place: str = ""
    """The test's file and line."""
    statement: str = ""
    """The statement of the test that failed."""
    share: float = 0
    """Of its points, what a failed test still awarded."""
