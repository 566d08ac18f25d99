"""What an exported autograder runs: `python -m grader.bank.handout.hosted BUNDLE WORK FORMAT`.

It prints the result in that format. After a fault it prints none and exits with status 3, so that the site
records an error and not a zero.
"""

import json
import os
import sys
import tempfile
import traceback
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.bank.handout.rules import apply_rules
from grader.errors import GraderError, GraderFault, UsageError
from grader.feedback.text import sandbox_status, visible
from grader.grading.grade import score_submission, without_hidden
from grader.grading.hints import explain
from grader.grading.redaction import redact
from grader.i18n import _, speaking
from grader.intake.choosing import Chooser
from grader.intake.names import Origin
from grader.intake.people import FAULT
from grader.intake.tree import OnDisk, Unusable
from grader.model.project import Submission
from grader.model.verdicts import Finding, Report
from grader.plugins.language import Language
from grader.sandbox.forkserver import shut_down

NOBODY = 65534
FLAGS = {
    "tampering": "The work tampered with the grader, so it scored 0. Read it.",
    "encoding": "A file is not UTF-8 and may have been misread, so the score may be too low. Grade it again as UTF-8.",
}


def main(bundle: str, work: str, exporter: str) -> int:
    try:
        settings = json.loads(Path(bundle, "settings.json").read_bytes())
        with speaking(settings["lang"]):
            exercise = Exercise(Path(bundle, "assignment", settings["assignment"]))
            languages = [exercise.registry.languages[name] for name in settings["languages"]]
            rules = apply_rules(Path(bundle))
            if rules and (refusal := rules.refusal()):
                print(json.dumps(refusal, indent=2))
                return 0
            withheld = bool(rules and rules.visibility) and any(case.hidden for case in exercise.cases)
            reports = _grade(exercise, Path(work), languages, withheld=withheld)
            # The student's own copy is where a `grade trace` command from the report will be run.
            whole, *public = (
                exercise.export(exporter, replace(redact(report), selector=settings["assignment"]))
                for report in reports
            )
            if rules:
                by_hand = sum(item.points for item in exercise.assignment.rubrics().values())
                whole = json.dumps(rules.results(by_hand, *map(json.loads, [whole, *public])), indent=2) + "\n"
            flag = reports[0].flag
            print(_flagged(whole, flag, exporter) if flag else whole, end="")
        return 0
    except Exception as error:
        why = str(error) if isinstance(error, GraderError) else traceback.format_exc()
        _log(f"Fault of the grader, not of the work; nothing was scored.\n{why}")
        return GraderFault.exit_status


def find_work(exercise: Exercise, folder: Path, languages: list[Language]) -> Submission:
    """The work as `grade batch` would find it. Raises UsageError with what to hand in instead."""
    try:
        entry = Origin("", ""), OnDisk(str(folder), is_folder=True)
        submission, path, _notes = Chooser(exercise, languages).choose([entry])
    except Unusable as error:
        if error.cause == FAULT:
            raise GraderFault(str(error)) from error
        names = " / ".join(map(exercise.stubs.to_write, languages))
        raise UsageError(f"{error} " + _("Hand in your work as {name}.").format(name=names)) from None
    return replace(submission, name=str(PurePosixPath(path).with_name(submission.name)), path=submission.main)


def _grade(exercise: Exercise, work: Path, languages: list[Language], *, withheld: bool) -> list[Report]:
    """The report and, if hidden results are `withheld`, that of the public cases alone."""
    try:
        submission, problem = find_work(exercise, work, languages), ""
    except UsageError as error:
        submission, problem = Submission(exercise.stub_name(languages[0]), b""), str(error)
    is_nobody = _leave_root()
    reports = [explain(exercise, submission, score_submission(exercise, submission))]
    if withheld:
        reports.append(explain(exercise.public(), submission, without_hidden(exercise, submission, reports[0])))
    _log(sandbox_status(reports[0].protections))
    if not is_nobody and not reports[0].protections["files"]:
        _log("Warning: nothing on this machine kept the student's code from the autograder's files.")
    return [_without_work(report, problem) for report in reports] if problem else reports


def _flagged(result: str, flag: str, exporter: str) -> str:
    """Adds an entry for staff, whom neither site has a way to call.

    On Gradescope only they see it. Like any hidden test, it keeps the total from the student.
    """
    name, results = f"For staff: {flag}", json.loads(result)
    _log(f"{name}. {FLAGS[flag]}")
    if exporter == "gradescope":
        entry = {"name": name, "status": "failed", "output": FLAGS[flag], "visibility": "hidden"}
        results["tests"].insert(0, entry)
        results["extra_data"]["flag"] = flag
    else:
        results["tests"].insert(1, {"test-name": name, "passed": False, "score": 0, "max-score": 0})
    return json.dumps(results, indent=2) + "\n"


def _without_work(report: Report, problem: str) -> Report:
    return replace(  # the empty file was graded only to learn the maximum
        report,
        file="",
        score=0,
        criteria=tuple(replace(criterion, score=0) for criterion in report.criteria),
        findings=(Finding("file-missing", problem, title=_("No file was graded")),),
        results=(),
        example=None,
    )


def _leave_root() -> bool:
    """Goes on as a user who can open neither the assignment nor the results. Call it once everything is read.

    That holds without Landlock too. The kernel also closes a process that changed its user to the others of that user,
    so student code cannot read this one's memory or write to its output.
    """
    if sys.platform != "linux" or os.geteuid() != 0:
        return False
    shut_down()  # opening a test suite runs the reference, which has started a server as root
    needs = {sys.executable: os.X_OK, os.__file__: os.R_OK, __file__: os.R_OK, tempfile.gettempdir(): os.W_OK}
    try:
        os.setgroups([])
        os.setresgid(NOBODY, 0, 0)
        os.setresuid(NOBODY, 0, 0)  # access() answers for the real user
    except OSError:  # a container with a single user
        return False
    possible = all(os.access(path, mode) for path, mode in needs.items())
    user = NOBODY if possible else 0
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    return possible


def _log(text: str) -> None:
    print(visible(text), file=sys.stderr)


if __name__ == "__main__":
    raise SystemExit(main(*sys.argv[1:]))
