"""grade trace"""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.cli.output import say
from grader.errors import UsageError
from grader.explain.stepping import can_step, run_stepped
from grader.explain.stops import explain_stop
from grader.feedback.text import visible
from grader.feedback.trace_text import LineRun, as_data, as_text, call_tree, lines_run
from grader.feedback.wrong_step import first_wrong_step
from grader.files import read_text
from grader.grading.attempts import attempt_of, run_cases
from grader.grading.one_run import explain_run
from grader.grading.opening import open_work
from grader.i18n import _
from grader.inputs.own import expected_for, expected_from_own_run, has_answer, own_case
from grader.model.cells import line_name, numbering
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.runs import Run, Stop
from grader.model.stops import describe_stop
from grader.model.verdicts import Case, CaseResult
from grader.progress import waiting
from grader.trusted import blamed_on

CALLS = 200
CALLS_WHEN_ENDLESS = 20
LINES = 1_000
LINES_WHEN_ENDLESS = 60
MOMENTS = 10_000
"""As many as a reply has room for."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=_("your files, or their folder or zip"))
    parser.add_argument("-a", "--assignment", help=_("an ID from `grade list`, or a YAML file"))
    parser.add_argument("-q", "--question", metavar="NAME", help=_("only this question"))
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--case", metavar="NAME", help=_("a public case; the first one by default"))
    which.add_argument(
        "--maze",
        "--input",
        dest="own",
        metavar="INPUT",
        help=_("your own input: a file, or text such as 00/10 or gcd(4, 6)"),
    )
    parser.add_argument("--limit", type=int, metavar="COUNT", help=_("how many calls or lines to show"))
    parser.add_argument("--lines", action="store_true", help=_("show each line as it runs, with what it changed"))
    parser.add_argument("--json", action="store_true", help=_("with --lines: print the steps as one JSON object"))


def run(options: Namespace) -> int:
    if options.json and not options.lines:
        raise UsageError(_("--json needs --lines."))
    with waiting(_("Reading the assignment")):
        exercise, submission = open_work(options.files, options.assignment, options.question)
        exercise.require_unsealed()
        case = _given_case(exercise, options.own) if options.own else _named_case(exercise, options.case)
    language = exercise.registry.language_of(submission.name)
    with writing(language.notation), numbering(language.listing(submission)):
        return _trace(exercise, submission, case, options)


def _trace(exercise: Exercise, submission: Submission, case: Case, options: Namespace) -> int:
    with waiting(_("Running your code")):
        known = has_answer(exercise, case)
        expected = expected_for(exercise, case) if known else expected_from_own_run(exercise, case, submission)
        results, _protections = run_cases(exercise, submission, [(case, expected)])
        attempt = attempt_of(exercise, exercise.question_of(case), submission, results)
        result = attempt.results[0] if known else replace(attempt.results[0], expected=Run(Stop("skipped")))
        stop, limit = result.run.stop, options.limit
        endless = stop and stop.reason in ("depth", "steps")
        most_lines = limit or (LINES_WHEN_ENDLESS if endless or (stop and stop.reason == "loop") else LINES)
        by_line = options.lines or not result.run.calls
        lines, is_cut = _lines_run(exercise, submission, result, most_lines) if by_line else ([], False)
        is_wrong = lines and known and not result.passed
        wrong = first_wrong_step(explain_run(exercise, submission, result)) if is_wrong else None
    if options.json:
        print(json.dumps(as_data(lines, attempt.listing, wrong, is_cut), indent=2))
        if stop:
            print(visible(describe_stop(result.run)), file=sys.stderr)
        return 0 if result.passed else 1
    with blamed_on(f"The kind {exercise.kind.name}"):
        description = exercise.kind.describe(attempt.assignment, result)
    # A case that has no name of its own is named after its call, with which its description starts.
    say(_("Case") + f": {case.name}\n" + description.removeprefix(f"{case.name}\n") + "\n")
    say(
        "\n".join(
            as_text(lines, attempt.listing, wrong, is_cut)
            or call_tree(result.run, limit or (CALLS_WHEN_ENDLESS if endless else CALLS))
        )
    )
    say("")
    if result.run.calls:
        say(_("Calls: {calls}. Greatest depth: {depth}.").format(calls=result.run.calls, depth=result.run.depth))
    if stop:
        finding = explain_stop(attempt, result)
        say((_("line {line}").format(line=line_name(finding.line)) + ": " if finding.line else "") + finding.message)
    else:
        unchecked = _("A student copy has no reference, so your result on this input was not compared with one.")
        say("\n".join(dict.fromkeys(result.faults.values())) or (_("This case passes.") if known else unchecked))
    return 0 if result.passed else 1


def _lines_run(exercise: Exercise, submission: Submission, result: CaseResult, most: int) -> tuple[list[LineRun], bool]:
    """The first lines that the student's own code runs, and whether more follow."""
    if not can_step(result):
        return [], False
    with exercise.sessions(submission) as session_for:
        # Each line may be followed by the end of a frame.
        return lines_run(run_stepped(session_for(result.case), result, (0, min(2 * most + 1, MOMENTS))), most)


def _named_case(exercise: Exercise, name: str | None) -> Case:
    public = {case.name: case for case in exercise.cases if not case.hidden}
    case = public.get(name) if name else next(iter(public.values()), None)
    if not case:
        raise UsageError(_("There is no such public case. Choose from: {names}.").format(names=", ".join(public)))
    return exercise.solved(case)


def _given_case(exercise: Exercise, given: str) -> Case:
    if os.path.isfile(given) or given.lower().endswith((".txt", ".csv")):
        text, origin = read_text(Path(given)), given
    else:
        text, origin = given, "--input"
    return own_case(exercise, text, origin)
