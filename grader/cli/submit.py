"""grade submit"""

import json
import os
import sys
import tempfile
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader.assignment.submission import cells_left_out
from grader.assignment.validation import not_one_of
from grader.cli.output import complain, say, write_file
from grader.cli.saves import Saves, work_files
from grader.cli.warming import looks_like_suite
from grader.errors import GraderError, UsageError
from grader.feedback import data, terminal
from grader.feedback.text import sandbox_status
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.grading.opening import is_one_file, open_work
from grader.grading.redaction import redact
from grader.i18n import _
from grader.model.notation import writing
from grader.progress import waiting


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=_("your files, or their folder or zip"))
    parser.add_argument("-a", "--assignment", help=_("an ID from `grade list`, or a YAML file"))
    parser.add_argument("-q", "--question", metavar="NAME", help=_("only this question"))
    parser.add_argument("--html", type=Path, metavar="PATH", help=_("where to write the feedback page"))
    parser.add_argument("--open", action="store_true", help=_("open the page in a browser"))
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--json", action="store_true", help=_("print the result as one JSON object"))
    mode.add_argument("--watch", action="store_true", help=_("grade again whenever the file is saved"))
    parser.add_argument(
        "--export",
        nargs=2,
        action="append",
        default=[],
        metavar=("FORMAT", "PATH"),
        help=_("also write another format"),
    )
    parser.add_argument("--to", metavar="URL", help=_("hand the file in to your course's site"))
    parser.add_argument("--check", action="store_true", help=_("with --to: only run the public cases there"))
    parser.add_argument("--require-sandbox", action="store_true", help=_("refuse to run without every protection"))


def run(options: Namespace) -> int:
    if options.check and options.to is None:
        raise UsageError(_("--check needs --to and the address of your course's site."))
    return _watch(options) if options.watch else _submit(options)


def _submit(options: Namespace) -> int:
    for path in filter(None, [*(path for _name, path in options.export), options.html]):
        if Path(path).exists() and any(map(Path(path).samefile, work_files(options.files))):
            raise UsageError(_("{file} is your own work. Choose another name for the report.").format(file=path))
    if options.to is None:
        return _grade_here(options)
    from grader.cli import remote

    return remote.submit(options, lambda html: _write_page(options, html))


def _grade_here(options: Namespace) -> int:
    notes: list[str] = []
    if looks_like_suite(options.assignment or ""):  # opening it may have to wait for the sandbox too
        _page_loader()
    with waiting(_("Grading")):
        exercise, submission = open_work(options.files, options.assignment, options.question, notes.append)
        for name, _path in options.export:
            if name not in exercise.registry.exporters:
                raise UsageError(not_one_of("format", name, exercise.registry.exporters))
        loader = _page_loader()
        scored = score_submission(exercise, submission, require_sandbox=options.require_sandbox)
    if not options.json:
        print(terminal.verdict(redact(scored), colour=terminal.wants_colour()), end="", flush=True)
    with waiting(_("Looking for hints")):
        report = exercise.with_assignments(redact(explain(exercise, submission, scored)))
    loader.join()
    for name, path in options.export:
        write_file(Path(path), exercise.export(name, report))
    page = _write_page(options, exercise.export("html", report))
    if options.json:
        print(json.dumps(data.as_data(report) | {"html": str(page)}, indent=2))
    else:
        with writing(exercise.registry.languages[report.language].notation):
            print(terminal.details(report, exercise.kind, exercise.assignment, colour=terminal.wants_colour()))
        for note in notes:
            say(note)
        file = options.files[0]
        if is_one_file(options.files) and (cells := cells_left_out(file, exercise.registry, exercise.graded_names)):
            say(_("These code cells have a syntax error, so they did not run: {cells}").format(cells=", ".join(cells)))
        say(_("Feedback page: {page}").format(page=page))
        say(_("Nothing was handed in. This ran only on your computer."))
        if not all(report.protections.values()):
            say(sandbox_status(report.protections))
    return 0 if report.passed else 1


@cache
def _page_loader() -> threading.Thread:
    """Starts a thread that loads the page's modules and templates while the main one waits for the sandbox."""

    def load() -> None:
        from grader.feedback.page import load_templates

        load_templates()

    thread = threading.Thread(target=load)
    thread.start()
    return thread


def _write_page(options: Namespace, html: str) -> Path:
    page: Path = options.html or Path(f"{Path(os.path.abspath(options.files[0])).stem}-feedback.html")
    try:
        write_file(page, html)
    except UsageError:
        if options.html:
            raise
        page = Path(tempfile.mkdtemp(prefix="feedback-"), page.name)  # the working folder is read-only
        write_file(page, html)
    if options.open:
        import webbrowser

        webbrowser.open(page.absolute().as_uri())
        options.open = False  # once is enough while watching
    return page.absolute()


def _watch(options: Namespace) -> int:
    saves = Saves(options.files)
    status = _submit(options)
    with suppress(KeyboardInterrupt):
        while True:
            say(_("Watching {file}. Ctrl-C stops.").format(file=", ".join(map(str, options.files))))
            sys.stdout.flush()
            saves.wait()
            print("\x1b[H\x1b[2J" if terminal.wants_colour() else "")
            try:
                status = _submit(options)
            except GraderError as error:
                complain(error)
                status = error.exit_status
    return status
