"""The built-in exporters. Each imports what it needs only when it is used."""

from importlib import import_module
from typing import Any

from grader import Assignment, Exporter, Kind, Report, hookimpl

MODULES = {"classroom50": "classroom50", "gradescope": "gradescope", "html": "page", "json": "data", "text": "terminal"}


def _exporter(name: str, module: str) -> Exporter:
    def render(report: Report, kind: Kind[Any], assignment: Assignment) -> str:
        text: str = import_module(f"grader.feedback.{module}").render(report, kind, assignment)
        return text

    return Exporter(name, render)


@hookimpl
def grader_exporters() -> list[Exporter]:
    return [_exporter(name, module) for name, module in MODULES.items()]
