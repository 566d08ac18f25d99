"""The keys of a tests assignment, and what it holds once its suite has been read and run."""

from typing import Annotated

from msgspec import Meta, Struct

from grader import Run, Suite
from grader.kinds.schema import RuledAssignment
from grader.model.schema import Points

Module = Annotated[str, Meta(pattern=r"^([^\W\d]\w*(\.[^\W\d]\w*)*)?$")]


class SuiteAssignment(RuledAssignment, frozen=True, kw_only=True):
    points: Annotated[
        Points | None, Meta(description="Full marks. Default: the sum of the tests' weights, or else 100.")
    ] = None  # type: ignore[assignment]
    module: Annotated[
        Module, Meta(description="The name under which the tests import the student's file. Default: the reference's.")
    ] = ""
    tests: Annotated[
        tuple[str, ...], Meta(description="Test files, their data and folders of them. FILE::NAME picks some tests.")
    ] = ()
    hidden_tests: Annotated[tuple[str, ...], Meta(description="The same. Students see only whether these pass.")] = ()
    classpath: Annotated[tuple[str, ...], Meta(description="For Java: JUnit's jars, and any others.")] = ()

    def module_path(self) -> str:
        return self.module.replace(".", "/")


class KnownTest(Struct, frozen=True):
    """A test that was found by running the suite on the reference."""

    id: str
    name: str
    weight: float | None
    hidden: bool
    needs: tuple[str, ...]
    """The student's functions that the test calls, starting with the one that it is about."""
    run: Run
    """The reference's run of the test, without its trace."""


class PreparedSuite(SuiteAssignment, frozen=True, kw_only=True):
    visible: Suite
    whole: Suite
    """The suite with its hidden tests."""
    known: tuple[KnownTest, ...]
    entries: dict[str, list[str]]
    """`tests` and `hidden_tests`, with the paths that the files have in the working folder."""
    own_files: tuple[str, ...]
    """The paths of the files that these entries stand for."""

    def suite(self) -> Suite:
        return self.visible
