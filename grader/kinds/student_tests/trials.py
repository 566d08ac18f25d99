"""Runs a student's tests on the correct program and on the faulty ones.

The tests share a process with each program, so whatever comes out of it could quote that program. A `Trials` session
lets out only which of the tests failed, by names that stand in the student's own source.
"""

import re
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader import Budget, Call, Language, Run, Session, Submission, Suite
from grader.kinds.student_tests.schema import PreparedFaults
from grader.kinds.tests.discovery import MOST_TESTS, ListedTest
from grader.kinds.tests.layout import name_parts
from grader.kinds.tests.verdicts import budget_for, passed, verdict_of

MOST_FAILURES = 5
"""So many tests that fail on the correct program are named."""
TESTS_OF_TIME = 10
"""All the tests together may take this many times the limit for one."""
OVERRUNS = ("time", "steps", "loop", "memory", "output")
NAMED_IN = {"undefined": r"(?:\w+\.)*(\w+)", "signature": r"(?:method |constructor |\w+\.)*(\w+)(?:\(| in )"}
"""Where the message of a verdict has the name that it is about."""


class TrialResult(Struct, frozen=True, array_like=True):
    """The value of a case's run."""

    outcome: Literal["passed", "failed", "overran", "unloadable", "no-tests", "too-many", "untried"]
    """With "untried", the tests did not pass on the correct program."""
    tests: tuple[str, ...] = ()
    """Those that failed. An empty name stands for one that is not in the student's source."""
    misused: str = ""
    """A name in that source which is not defined, or which is called with the wrong arguments."""


def trial_of(run: Run) -> TrialResult:
    return msgspec.convert(run.value, TrialResult)


class Trials(Session):
    """Runs a student's tests on each program.

    A call's `test` is the name of a fault, or is empty for the correct program.
    """

    def __init__(self, language: Language, tests: Submission, assignment: PreparedFaults) -> None:
        self._language, self._assignment = language, assignment
        self._words = set(re.findall(r"\w+", " ".join(language.listing(tests).files.values())))
        self._tests = _suite_of(tests, assignment, language)
        self._first = self.session_for(assignment.correct)
        self._budgets: dict[str, Budget] = {}
        """For each test that does not fail on the correct program."""
        self._names: dict[str, str] = {}

    def __enter__(self) -> "Trials":
        return self

    def session_for(self, program: Submission) -> Session:
        return self._language.suite_runner().session(program, self._assignment, self._tests)

    def start(self) -> dict[str, bool]:
        return self._first.start()

    def close(self) -> None:
        self._first.close()

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        trial = self._on_correct
        if call.test:
            fault = next(fault for fault in self._assignment.faults if fault.name == call.test)
            trial = self.on_faulty(fault.source) if trial.outcome == "passed" else TrialResult("untried")
        return Run(value=[trial.outcome, list(trial.tests), trial.misused])

    def on_faulty(self, source: bytes) -> TrialResult:
        """Stops at the first test that fails. Only tests that did not fail on the correct program are run."""
        suite = replace(self._tests, plan=tuple(self._budgets))
        with self.session_for(replace(self._assignment.correct, source=source)) as session:
            for test, budget in self._budgets.items():
                if _failed(session.run(Call((), suite=suite, test=test), budget, traced=False)):
                    return TrialResult("failed", (self._names[test],))
        return TrialResult("passed")

    def runs(self, session: Session) -> Iterator[tuple[str, Run]]:
        """Each test's id and run. If they cannot be listed, the run that says why, with no id."""
        budget = self._assignment.limits.reference_budget
        listing = session.run(Call((), suite=self._tests), budget, traced=False)
        try:
            listed = msgspec.convert(None if listing.stop else listing.value, list[ListedTest])
        except msgspec.ValidationError:
            yield "", listing
            return
        suite = replace(self._tests, plan=tuple(test.id for test in listed))
        for test in listed:
            name = name_parts(test.name)[-1]
            self._names[test.id] = name if name in self._words else ""
            yield test.id, session.run(Call((), suite=suite, test=test.id), budget, traced=False)

    @cached_property
    def _on_correct(self) -> TrialResult:
        limits, failures, misused, has_passed = self._assignment.limits, list[str](), "", False
        deadline = time.monotonic() + TESTS_OF_TIME * limits.seconds
        with self._first as session:
            for number, (test, run) in enumerate(self.runs(session), 1):
                if not test:
                    return TrialResult("unloadable", (), self._misused(run))
                if number > MOST_TESTS or time.monotonic() > deadline:
                    return TrialResult("too-many")
                if run.stop and run.stop.reason in OVERRUNS:
                    return TrialResult("overran", (self._names[test],))
                if not _failed(run):  # a strict `xfail` counts as skipped here, and can catch a fault
                    self._budgets[test] = budget_for(limits, run)
                    has_passed |= passed(run)
                elif self._names[test] not in failures:
                    misused = misused if failures else self._misused(run)
                    failures.append(self._names[test])
        if failures:
            return TrialResult("failed", tuple(failures[:MOST_FAILURES]), misused)
        return TrialResult("passed" if has_passed else "no-tests")

    def _misused(self, run: Run) -> str:
        verdict = verdict_of(run)
        found = re.match(NAMED_IN.get(verdict.outcome, r"ModuleNotFoundError: .*'(\w+)"), verdict.message)
        return found[1] if found and found[1] in self._words else ""


def _failed(run: Run) -> bool:
    """Whether a test failed. As for the plain tools, one that is skipped has not."""
    return bool(run.stop) or verdict_of(run).outcome not in ("passed", "skipped")


def _suite_of(tests: Submission, assignment: PreparedFaults, language: Language) -> Suite:
    """The student's files as a suite. Their own version of the program is left out."""
    runner, frame, suffix = language.suite_runner(), assignment.frame, language.suffixes[0]
    program = {frame.module.rpartition(".")[2] + suffix, *(PurePosixPath(at).name for at in assignment.correct.files)}
    main = PurePosixPath(tests.main).with_suffix(suffix)
    if main.name in program or not main.stem.isidentifier():
        main = main.with_stem(assignment.own_suite.module)
    files = {path: data for path, data in tests.files.items() if PurePosixPath(path).name not in (*program, main.name)}
    files = {path: runner.readable(path, data) for path, data in ({str(main): tests.source} | files).items()}
    others = tuple(
        path
        for path, data in files.items()
        if path != str(main) and path.endswith(suffix) and path not in frame.files and runner.holds_tests(path, data)
    )
    return replace(frame, files=files | frame.files, tests=(str(main), *others), unnamed=others)
