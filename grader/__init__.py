"""The public API. Every module below this one is internal."""

from importlib import import_module

__all__ = [
    "Assignment", "AssignmentError", "Attempt", "Budget", "Call", "Case", "CaseResult", "Check", "CheckUse",
    "Criterion", "Diagnosis", "Example", "Exporter", "Finding", "GraderError", "GraderFault", "Kind", "Language",
    "Policy", "Program", "Python", "Report", "Run", "Section", "Session", "Signature", "Stop", "Submission",
    "UsageError", "Use", "check", "explain_stop", "grade", "hookimpl",
]  # fmt: skip

TYPE_CHECKING = False  # importing `typing` for this would slow the start of every sandbox
if TYPE_CHECKING:
    from grader.diagnosis.stops import explain_stop
    from grader.errors import AssignmentError, GraderError, GraderFault, UsageError
    from grader.grading.grade import grade
    from grader.grading.kernel import check
    from grader.languages.python.plugin import Python
    from grader.model.runs import Budget, Call, Run, Signature, Stop
    from grader.model.schema import Assignment, CheckUse, Section
    from grader.model.verdicts import (
        Attempt,
        Case,
        CaseResult,
        Criterion,
        Diagnosis,
        Example,
        Finding,
        Report,
        Submission,
    )
    from grader.plugins.hookspecs import hookimpl
    from grader.plugins.parts import Check, Exporter, Kind, Language, Use
    from grader.sandbox.policy import Policy, Program
    from grader.sandbox.session import Session
else:
    # Names load on first use, lightest module first: the sandbox imports this package with only the standard library.
    _HOMES = (
        "errors", "model.runs", "model.verdicts", "model.schema", "sandbox.policy", "sandbox.session",
        "plugins.parts", "plugins.hookspecs", "diagnosis.stops", "languages.python.plugin", "grading.grade",
        "grading.kernel",
    )  # fmt: skip

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            if name in (names := vars(import_module(f"grader.{home}"))):
                return names[name]
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
