"""Judges what a run leaves beside its answer: files, a drawing and plots."""

from collections.abc import Iterator

from grader import (
    Case,
    Run,
    _,
)
from grader.kinds.base import Expectation
from grader.kinds.printed import TextComparison


def file_fault(comparison: TextComparison, case: Case, run: Run, expected: Run) -> str:
    """What is wrong with the first of the files under `writes` that differs from the reference's."""
    for name in case.call.writes:
        if name not in run.written:
            return _("The file `{name}` was not written.").format(name=name)
        if not comparison.same(expected.written.get(name, ""), run.written[name]):
            return comparison.explain(expected.written.get(name, ""), run.written[name], name)
    return ""


def picture_faults(case: Case[Expectation], run: Run, expected: Run) -> dict[str, str]:
    """What is wrong with the drawing, if the reference has a turtle, and with the figures, if the case asks."""
    faults = {}
    if expected.drawing:
        from grader.kinds.pictures.drawings import compare_drawings

        faults["drawing"] = compare_drawings(run, expected, case.data.drawing_ignores).fault()
    if case.call.plots:
        from grader.kinds.pictures.plots import plots_fault

        faults["figure"] = plots_fault(expected.plots, run.plots, case.data.tolerance)
    return faults


def lacking_figure(case: Case, expected: Run) -> Iterator[str]:
    """A note for the author."""
    if case.call.plots and not expected.plots and not expected.stop:
        yield "It compares `figure`, but the reference makes no figure with data in it."
