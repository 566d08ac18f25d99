"""An instructor's test suite."""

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
    """Only the share of its points that a test earned may come back."""
    plan: tuple[str, ...] = ()
    """The ids of the tests that make up one run, in the runner's own order."""
    lead_ins: tuple[str, ...] = ()
    """Those of the plan that no call asks for. They run only for the state that they leave to the tests after them."""
    unnamed: tuple[str, ...] = ()
    """Those of `tests` that are there only because their folder was named. The runner's own rules pick among them."""
    allowed: tuple[str, ...] | None = None
    """Signs of cheating that the reference shows too, in the runner's words. None allows all, for the reference."""
    asks_for: tuple[str, ...] | None = None
    """The files that the tests may take from the work, beside `module`. None where the reference is not at hand."""
    sealed: bool = False
    """A student wrote the tests, so they must not be able to read the source of what they test."""

    def require_language(self, name: str) -> None:
        """Refuse work that is in another language than the tests."""
        if self.language != name:
            message = _("The tests of this assignment are written in {language}, so your work must be too.")
            raise UsageError(message.format(language=self.language))
