"""grade course history"""

import csv
import sys
from argparse import ArgumentParser, Namespace

from grader.cli.course_common import add_assignment, add_course, opened

HEADINGS = ("time", "by", "change", "assignment", "student", "before", "after")


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    add_assignment(parser, required=False)
    parser.add_argument("--student", help="only this student's changes")


def run(options: Namespace) -> int:
    from grader.intake.tables import spreadsheet_safe
    from grader.intake.times import shown
    from grader.records import history

    with opened(options.course) as term, term.store.reading() as db:
        assignment = options.assignment and term.course.homework(options.assignment).id
        changes = history.changes(db, assignment, options.student and term.directory.student(options.student))
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(HEADINGS)
    for change in changes:
        local_change = history.in_zone(change, term.course.zone)
        cells = (
            local_change.by,
            local_change.action,
            local_change.assignment,
            local_change.student,
            local_change.before,
            local_change.after,
        )
        writer.writerow([shown(local_change.at, term.course.zone), *map(spreadsheet_safe, cells)])
    return 0
