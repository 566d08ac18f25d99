"""The keys of a student-tests assignment, and what it holds once its programs have been read."""

from typing import Annotated

from msgspec import Meta, Struct

from grader import Assignment, Submission, Suite
from grader.kinds.schema import PatientLimits
from grader.kinds.tests.schema import Module
from grader.model.schema import Points


class StudentTestsAssignment(Assignment, frozen=True, kw_only=True):
    points: Annotated[Points, Meta(description="Full marks, shared among the faults.")] = 100
    module: Annotated[
        Module, Meta(description="The name under which the tests import the program. Default: the reference's.")
    ] = ""
    faulty: Annotated[
        tuple[str, ...], Meta(description="Wrong versions of the reference; a name may hold *. Default: its mutants.")
    ] = ()
    hidden_faulty: Annotated[
        tuple[str, ...], Meta(description="The same. Students see only whether they caught each.")
    ] = ()
    model_tests: Annotated[
        str, Meta(description="Your own tests, which must get full marks. Only the mutants that they catch count.")
    ] = ""
    classpath: Annotated[tuple[str, ...], Meta(description="For Java: JUnit's jars, and any others.")] = ()
    limits: PatientLimits = PatientLimits()


class Fault(Struct, frozen=True):
    name: str
    source: bytes
    """It takes the place of the reference's main file."""
    description: str = ""
    hidden: bool = False


class PreparedFaults(StudentTestsAssignment, frozen=True, kw_only=True):
    correct: Submission
    faults: tuple[Fault, ...]
    model: Submission | None
    frame: Suite
    """What every run of a student's tests has: the module's name, the helper files and the libraries."""
    own_suite: Suite
    """One in which the student's file is the module. It tells the rest of the grader the file's name and language."""

    def suite(self) -> Suite:
        return self.own_suite
