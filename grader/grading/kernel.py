"""`grader.check`: grades the cells of a running notebook, and shows the feedback under the cell."""

import sys
from collections.abc import Mapping
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any

from grader.assignment.catalogue import open_exercise
from grader.assignment.exercise import RECORDING_SUFFIX, Exercise
from grader.assignment.notebooks import within_limit
from grader.assignment.own_files import own_files
from grader.assignment.submission import with_companions
from grader.errors import GraderError, UsageError
from grader.feedback import terminal
from grader.feedback.text import visible
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.grading.redaction import redact, without_commands
from grader.i18n import _, locale_language, speaking
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.verdicts import Report

EXAMPLE = 'grader.check("trees")'
FRAME = "width: 100%; height: 44rem; max-height: 85vh; border: 1px solid #8886; border-radius: 6px; margin-top: .5em"


def check(assignment: str | Path, question: str | None = None, *, lang: str | None = None) -> None:
    """In a notebook's cell, such as `grader.check("trees", "height")`: grade the cells that ran, and show feedback."""
    ipython: Any = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    with speaking(lang or locale_language()):
        if not shell:
            raise UsageError(_("`grader.check` works only in a notebook. For a file, use `grade submit`."))
        history = {f"[{count}]": cell for count, cell in enumerate(shell.history_manager.input_hist_raw) if count}
        try:
            whole = _exercise(assignment)
            exercise = whole.only(str(question)) if question else whole
            _show(exercise, _work(exercise, history))
        except GraderError as error:
            # A traceback through the grader's code would hide the message.
            print(visible(f"grade: {error}"), file=sys.stderr)


def _exercise(name: object) -> Exercise:
    """Opens the assignment. If a student copy with this ID is in the working folder, that copy is used."""
    if not isinstance(name, str | Path):
        raise UsageError(_("Write the name of the assignment in quotes, as in: {call}").format(call=EXAMPLE))
    return open_exercise(f"{name}.yaml" if Path(f"{name}{RECORDING_SUFFIX}").is_file() else name)


def _work(exercise: Exercise, history: Mapping[str, str]) -> Submission:
    """The code of the cells that ran.

    It runs again in the sandbox: nothing is taken from the kernel or called there.
    """
    language, graded = exercise.registry.languages["python"], exercise.graded_names
    code = language.notebooks.code(language.notebooks.current(history, graded), graded)
    if not code.source:
        raise UsageError(_("There is no code to check yet. Run the cell with your code first."))
    file = Path("notebook.py")
    work = within_limit(Submission(file.name, code.source, code.files))
    return own_files(exercise, with_companions(work, file, language, exercise.test_code))


def _show(exercise: Exercise, work: Submission) -> None:
    """Shows the score at once, so that the search for a hint does not look like a hung kernel."""
    scored = score_submission(exercise, work)
    waiting = terminal.verdict(redact(scored), colour=False) + _("Please wait for the feedback.")
    output = import_module("IPython.display").display({"text/plain": waiting}, raw=True, display_id=True)
    output.update(_display_data(exercise, without_commands(redact(explain(exercise, work, scored)))), raw=True)


def _display_data(exercise: Exercise, report: Report) -> dict[str, str]:
    """The feedback as text and HTML. An iframe keeps the page's styles and scripts apart from Jupyter's."""
    with writing(exercise.registry.languages[report.language].notation):
        text = terminal.render(exercise.with_assignments(report), exercise.kind, exercise.assignment)
    verdict = escape(text.partition("\n")[0])
    page = escape(exercise.export("html", report))
    frame = f'<iframe title="{verdict}" sandbox="allow-scripts" style="{FRAME}" srcdoc="{page}"></iframe>'
    summary = f'<summary style="cursor: pointer"><b>{verdict}</b></summary>'
    return {"text/plain": text, "text/html": f"<details{'' if report.passed else ' open'}>{summary}{frame}</details>"}
