"""The public API. Every module below this one is internal."""

from importlib import import_module

# Names load on first use: the sandbox imports this package where only the standard library exists.
_HOMES = {
    "errors": ("AssignmentError", "GraderError", "GraderFault", "UsageError"),
    "grading": ("grade",),
    "hookspecs": ("hookimpl",),
    "model": ("Attempt", "Case", "CaseResult", "Criterion", "Diagnosis", "Finding", "Report", "Submission"),
    "parts": ("Check", "Exporter", "Kind", "Language"),
    "runs": ("Budget", "Call", "Run", "Stop"),
    "schema": ("Assignment",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"grader.{module}"), name)
    raise AttributeError(f"module 'grader' has no attribute {name!r}")
