"""The public API. Every module below this one is internal."""

from importlib import import_module

__all__ = [
    "Activation", "Assignment", "AssignmentError", "Attempt", "Budget", "Call", "Case", "CaseResult", "Check",
    "CheckUse", "Criterion", "DataType", "Definition", "Diagnosis", "Dialogue", "Draft", "Drawing", "Edit", "Enter",
    "Example", "Exporter", "Finding", "Finished", "Fix", "Folder", "Frame", "FunctionOutline", "GraderError",
    "GraderFault", "IteratorItems", "Kind", "Language", "Leave", "Level", "Limits", "Listing", "Mark", "N_",
    "Notation", "NotebookCode", "NotebookReader", "Opaque", "Outcome", "Plot", "Policy", "Program", "Python", "Read",
    "Record", "Remark", "Report", "Row", "Rubric", "Run", "Section", "Series", "Session", "Signature", "Snapshot",
    "Solution", "StandIn", "Statement", "Stop", "Submission", "Suite", "SuiteRunner", "SuiteSession",
    "TextComparison", "UsageError", "Use", "Write", "_", "cache_folder", "check", "clipped", "current_language",
    "decode_text", "decode_value", "describe_stop", "diagnose", "draw_value", "encode_value", "explain_stop", "grade",
    "hookimpl", "line_name", "make_finding", "nested_values", "ngettext", "run_tool", "same_value", "show_error",
    "show_value", "size_of",
]  # fmt: skip

TYPE_CHECKING = False  # importing `typing` for this would slow the start of every sandbox
if TYPE_CHECKING:
    from grader.cache import cache_folder
    from grader.decoding import decode_text
    from grader.errors import AssignmentError, GraderError, GraderFault, UsageError
    from grader.explain.findings import diagnose
    from grader.explain.lessons import make_finding
    from grader.explain.stops import explain_stop
    from grader.grading.grade import grade
    from grader.grading.kernel import check
    from grader.i18n import N_, _, current_language, ngettext
    from grader.kinds.function.equality import same_value
    from grader.kinds.printed import TextComparison
    from grader.kinds.recipes import draw_value
    from grader.languages.python.plugin import Python
    from grader.model.calls import Budget, Call, Signature, StandIn
    from grader.model.cells import line_name
    from grader.model.edits import Edit, FunctionOutline, Statement
    from grader.model.notation import Notation, show_error
    from grader.model.objects import IteratorItems, Opaque, Record
    from grader.model.pictures import Drawing, Mark, Plot, Series
    from grader.model.project import Listing, Submission
    from grader.model.runs import Frame, Outcome, Run, Stop
    from grader.model.schema import Assignment, CheckUse, Level, Limits, Rubric, Section
    from grader.model.snapshots import Row, Snapshot
    from grader.model.stops import describe_stop
    from grader.model.suites import Suite
    from grader.model.trace import Activation, Enter, Leave, Read, Write
    from grader.model.types import DataType
    from grader.model.values import clipped, decode_value, encode_value, nested_values, show_value, size_of
    from grader.model.verdicts import Case, CaseResult, Criterion, Diagnosis, Example, Finding, Fix, Remark, Report
    from grader.plugins.attempts import Attempt
    from grader.plugins.drafting import Definition, Draft, Solution
    from grader.plugins.hookspecs import hookimpl
    from grader.plugins.language import Language, Use
    from grader.plugins.notebooks import NotebookCode, NotebookReader
    from grader.plugins.parts import Check, Exporter, Folder, Kind
    from grader.plugins.runners import SuiteRunner
    from grader.sandbox.dialogue import Dialogue
    from grader.sandbox.policy import Policy, Program
    from grader.sandbox.session import Session
    from grader.sandbox.suites import SuiteSession
    from grader.sandbox.tools import Finished, run_tool
else:
    # A name loads its own module on first use: the sandbox imports this package with only the standard library.
    _HOMES = {
        "cache": "cache_folder",
        "decoding": "decode_text",
        "explain.findings": "diagnose",
        "explain.lessons": "make_finding",
        "explain.stops": "explain_stop",
        "model.stops": "describe_stop",
        "errors": "AssignmentError GraderError GraderFault UsageError",
        "grading.grade": "grade",
        "grading.kernel": "check",
        "i18n": "N_ _ current_language ngettext",
        "kinds.function.equality": "same_value",
        "kinds.printed": "TextComparison",
        "kinds.recipes": "draw_value",
        "languages.python.plugin": "Python",
        "model.cells": "line_name",
        "model.edits": "Edit FunctionOutline Statement",
        "model.notation": "Notation show_error",
        "model.objects": "IteratorItems Opaque Record",
        "model.pictures": "Drawing Mark Plot Series",
        "model.project": "Listing Submission",
        "model.calls": "Budget Call Signature StandIn",
        "model.runs": "Frame Outcome Run Stop",
        "model.schema": "Assignment CheckUse Level Limits Rubric Section",
        "model.snapshots": "Row Snapshot",
        "model.suites": "Suite",
        "model.trace": "Activation Enter Leave Read Write",
        "model.types": "DataType",
        "model.values": "clipped decode_value encode_value nested_values show_value size_of",
        "model.verdicts": "Case CaseResult Criterion Diagnosis Example Finding Fix Remark Report",
        "plugins.attempts": "Attempt",
        "plugins.drafting": "Definition Draft Solution",
        "plugins.hookspecs": "hookimpl",
        "plugins.notebooks": "NotebookCode NotebookReader",
        "plugins.language": "Language Use",
        "plugins.parts": "Check Exporter Folder Kind",
        "plugins.runners": "SuiteRunner",
        "sandbox.dialogue": "Dialogue",
        "sandbox.policy": "Policy Program",
        "sandbox.session": "Session",
        "sandbox.suites": "SuiteSession",
        "sandbox.tools": "Finished run_tool",
    }
    _HOME_OF = {name: f"grader.{home}" for home, names in _HOMES.items() for name in names.split()}

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'grader' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(_HOME_OF[name]), name))

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
