"""grade batch"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from grader.cli.course_common import opened, user, worker_count
from grader.cli.output import say
from grader.errors import GraderFault
from grader.i18n import _, localised, ngettext
from grader.intake.people import EXCUSED, FAULT
from grader.model.sums import number
from grader.publish.batch import BatchRequest, BatchSummary, run_batch
from grader.publish.book import about_untimed
from grader.publish.dashboard import CauseGroup, causes
from grader.publish.folder import DASHBOARD, GRADES, REPLACED

LISTED = 20
CAUSES = 5


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, help="a folder, or the zip from Canvas, Moodle, Blackboard or Brightspace")
    add("-a", "--assignment", help="an ID from `grade list`, or a YAML file (default: recognised from the work)")
    add("--out", type=Path, metavar="DIR", help="where results go (default: SOURCE-ASSIGNMENT-grades)")
    add("--roster", type=Path, metavar="FILE", help="the class list, as CSV or .xlsx")
    add("--course", type=Path, metavar="FILE", help="file every attempt in this course, and apply its rules")
    add_grading_arguments(parser)


def add_grading_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-j", "--workers", type=worker_count, help="worker processes (default: one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="grade on the workers of this Dask scheduler")
    add("--points", type=_points, help="what full marks are worth in Canvas or Moodle")
    add("--canvas", metavar="COLUMN", help='the column of the Canvas gradebook, such as "Lab 3 (60412)"')
    add("--moodle", type=Path, metavar="WORKSHEET", help="Moodle's grading worksheet, to be filled in")
    add("--sources", action="store_true", help="also write a folder of source for each student, for Dolos or JPlag")
    add("--require-sandbox", action="store_true", help="refuse to run without every protection")


def _points(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0.01 <= float(text) <= 100_000:
        raise ArgumentTypeError("give a number from 0.01 to 100000, such as 20 or 7.5")
    return round(float(text), 2)


def run(options: Namespace) -> int:
    request = BatchRequest(
        **{name: value for name, value in vars(options).items() if name in BatchRequest.__struct_fields__}
    )
    try:
        with opened(options.course) if options.course else nullcontext() as term:
            summary = run_batch(request, term, by=user(), on_scores=_say_scores_are_in)
    except KeyboardInterrupt:
        say(_("Stopped. What was graded is kept, and the same command resumes."))
        raise
    _print_summary(summary)
    students = summary.book.students
    if any(student.cause == FAULT and student.status == "flagged" for student in students):
        return GraderFault.exit_status
    return int(any(student.status == "flagged" for student in students))


def _say_scores_are_in(grades: Path) -> None:
    say(_("Every score is in {file}. Now finding hints and writing pages. Ctrl-C loses no score.").format(file=grades))
    sys.stdout.flush()


def _print_summary(summary: BatchSummary) -> None:
    if filed := summary.filed:
        message = _("New attempts filed in the course: {count} (#{first} to #{last}).")
        say(message.format(count=len(filed), first=filed[0], last=filed[-1]))
    book, out = summary.book, summary.out
    students, title = book.students, localised(book.exercise.assignment.title)
    full = sum((student.score or 0) >= book.max_score for student in students)
    heading = ngettext(
        "{title}: {count} student, {full} with full marks.",
        "{title}: {count} students, {full} with full marks.",
        len(students),
    )
    say(heading.format(title=title, count=len(students), full=full))
    say(_("Graded now: {graded}. Already graded: {reused}.").format(graded=summary.graded, reused=summary.reused))

    def noted(status: str) -> list[str]:
        return [
            f"{student.key}: {student.note}"
            for student in students
            if student.status == status and student.score is None and student.note and student.cause != EXCUSED
        ]

    _list(_("Commonest causes"), [_cause(group) for group in causes(students)[:CAUSES]])
    _list(_("No score; these need you"), noted("flagged"))
    _list(_("Unfinished until you give points in marks.csv"), noted("unfinished"))
    _list(_("In the roster only"), noted("missing"))
    _list(_("Excused"), [student.key for student in students if student.cause == EXCUSED])
    scored = [student for student in students if student.score is not None]
    _list(_("Scored, with a note"), [f"{student.key}: {student.note}" for student in scored if student.notes])
    _list(_("Not taken as anyone's work"), book.set_aside)
    moves = [
        f"{change.student}: {_score(change.before)} -> {_score(change.after)} ({change.why})" for change in book.changes
    ]
    _list(_("Scores that moved"), moves)
    _list(_("Replaced, and a copy kept"), summary.replaced, rest=out / REPLACED)
    warnings = list(summary.warnings)
    if untimed := sum(student.untimed for student in students):
        warnings.append(about_untimed(book.exercise.id, untimed))
    if missing := sorted({name for student in students if student.verdict for name in student.verdict.unprotected}):
        warnings.append(_("Some work ran without these sandbox protections: {names}.").format(names=", ".join(missing)))
    _list(_("Warnings"), warnings)
    say()
    say(_("Dashboard: {file}").format(file=out / DASHBOARD))
    say(_("Grades:    {file}").format(file=out / GRADES))
    for name in summary.uploads:
        say(_("To upload: {file}").format(file=out / name))


def _cause(group: CauseGroup) -> str:
    question = f"{group.question}: " if group.question else ""
    return f"{group.count:>4}  {question}{group.title} ({group.code})"


def _score(score: float | None) -> str:
    return number(score) or _("blank")


def _list(heading: str, lines: Sequence[str], rest: Path | str = DASHBOARD) -> None:
    if lines:
        say(f"\n{heading}:")
        for line in lines[:LISTED]:
            say(f"  {line}")
        if len(lines) > LISTED:
            say("  " + _("and {count} more, in {place}").format(count=len(lines) - LISTED, place=rest))
