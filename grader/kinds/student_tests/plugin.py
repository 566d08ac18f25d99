"""Students' own tests as a kind plugin."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import Any

from grader import (
    N_,
    Attempt,
    Call,
    Case,
    CaseResult,
    Criterion,
    Diagnosis,
    Folder,
    Kind,
    Language,
    Run,
    Session,
    Submission,
    _,
    hookimpl,
)
from grader.kinds.student_tests.diagnosis import diagnose_trials, failure
from grader.kinds.student_tests.preparing import prepare
from grader.kinds.student_tests.schema import PreparedFaults, StudentTestsAssignment
from grader.kinds.student_tests.trials import Trials, trial_of

CORRECT = "correct program"
TRUSTED = N_("A test must pass on every correct program. Until all of yours do, no fault counts as caught.")
LESSONS = {
    "wrong-test": (
        N_("A test fails on correct code"),
        TRUSTED,
        N_("Read the task again. Work out by hand what each call in this test must give."),
    ),
    "test-too-slow": (N_("The tests take too long"), TRUSTED, N_("Use small inputs, and check that each loop ends.")),
    "tests-do-not-load": (
        N_("The tests do not start"),
        "",
        N_("Check the imports, and the names of the program and its functions. Put all other code inside a test."),
    ),
    "no-tests": (
        N_("No test was found"),
        "",
        N_("Write each test as in the starting file: the runner finds a test by its name or its mark."),
    ),
    "fault-missed": (
        N_("A fault gets past your tests"),
        N_("A test catches a fault if it passes on the correct program and fails on the faulty one."),
        N_("For each rule of the task, test an input that keeps it and one that only just breaks it."),
    ),
}
NOT_RUN = {
    "unloadable": N_("Your tests cannot be loaded."),
    "no-tests": N_("Your file has no test that runs."),
    "too-many": N_("There are too many tests, or together they take too long."),
    "untried": N_("Not tried, because your tests must first pass on the correct program."),
}


class StudentTestsKind(Kind[Any]):
    """Grades students' tests by the faults that they catch.

    The first case is the correct program, and each other is a fault. A case's `data` is the fault's description.
    """

    name = "student-tests"
    schema = StudentTestsAssignment
    sealed = True
    lessons = MappingProxyType(LESSONS)
    exported_keys = ("faulty", "hidden_faulty", "model_tests", "classpath")

    def prepare(self, assignment: StudentTestsAssignment, folder: Folder) -> PreparedFaults:
        return prepare(assignment, folder)

    def session(self, language: Language, submission: Submission, assignment: PreparedFaults) -> Session:
        assignment.frame.require_language(language.name)
        return Trials(language, submission, assignment)

    def answer(self, assignment: PreparedFaults, reference: Submission) -> Submission | None:
        return assignment.model

    def cases(self, assignment: PreparedFaults) -> Sequence[Case]:
        suite, title = assignment.own_suite, _("correct program")
        faults = (
            Case(fault.name, Call((), suite=suite, test=fault.name), fault.hidden, fault.description, key=("faulty",))
            for fault in assignment.faults
        )
        return [Case(CORRECT, Call((), suite=suite), weight=0, key=("reference",), title=title), *faults]

    def solved(self, case: Case) -> Run:
        return Run(value=["failed" if case.call.test else "passed"])

    def judge(self, assignment: PreparedFaults, case: Case, run: Run, expected: Run) -> dict[str, str]:
        trial = trial_of(run)
        if trial.outcome == trial_of(expected).outcome:
            return {}
        if trial.outcome in NOT_RUN:
            return {"tests": _(NOT_RUN[trial.outcome])}
        if case.call.test:
            return {"tests": " ".join([_("Missed: all your tests pass on it."), case.data]).strip()}
        return {"tests": failure(trial.tests[0], trial.outcome)}

    def score(self, attempt: Attempt[PreparedFaults]) -> Sequence[Criterion]:
        points = attempt.assignment.points
        return [Criterion("cases", _("Faults caught"), points * attempt.share_passed, points)]

    def diagnose(self, attempt: Attempt[PreparedFaults]) -> Diagnosis:
        return diagnose_trials(attempt)

    def describe(self, assignment: PreparedFaults, result: CaseResult) -> str:
        if not result.passed:
            return result.faults["tests"]
        if not result.case.call.test:
            return _("All your tests pass.")
        test = "".join(trial_of(result.run).tests)
        return _("Caught by `{test}`.").format(test=test) if test else _("Caught.")

    def exported(self, assignment: PreparedFaults, *, public: bool) -> tuple[dict[str, Any], dict[str, bytes]]:
        """Mutants are written out, so that another machine grades with the same ones."""
        suffix = PurePosixPath(assignment.correct.name).suffix
        faults = {f"faulty/{fault.name}/{assignment.correct.name}": fault for fault in assignment.faults}
        libraries = {f"lib/{name}": content for name, content in assignment.frame.libraries.items()}
        model = {f"model/{assignment.own_suite.module}{suffix}": assignment.model.source} if assignment.model else {}
        keys = {
            "module": assignment.module,
            "faulty": [path for path, fault in faults.items() if not fault.hidden],
            "hidden_faulty": [path for path, fault in faults.items() if fault.hidden],
            "model_tests": "".join(model),
            "classpath": list(libraries),
        }
        return keys, {path: fault.source for path, fault in faults.items()} | libraries | model


@hookimpl
def grader_kinds() -> list[Kind[Any]]:
    return [StudentTestsKind()]
