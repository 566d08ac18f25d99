"""grade course invite"""

import csv
import sys
from argparse import ArgumentParser, Namespace

from grader.cli.course_common import DEFAULT_PORT, add_course, opened, personal_link, user
from grader.cli.output import say
from grader.errors import UsageError
from grader.i18n import _


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    parser.add_argument("people", nargs="*", metavar="WHO", help="students or staff (default: all of both)")
    parser.add_argument("--url", help=f"the site's address (default: the course's `url`, or port {DEFAULT_PORT} here)")
    parser.add_argument("--withdraw", action="store_true", help="end their links, and sign out their browsers")


def run(options: Namespace) -> int:
    from grader.intake.tables import spreadsheet_safe
    from grader.records import tokens

    if options.withdraw and not options.people:
        raise UsageError(_("Say whose links to withdraw, as in: grade course invite course.yaml s17 --withdraw"))
    with opened(options.course) as term:
        course = term.course
        named = [who if who in course.staff else term.directory.student(who) for who in options.people]
        people = list(dict.fromkeys(named or [*course.students, *course.staff]))
        if options.withdraw:
            with term.store.writing() as db:
                for person in people:
                    tokens.withdraw(db, person, by=user())
            say(_("Withdrawn: every link and sign-in of {people}.").format(people=", ".join(people)))
            return 0
        with term.store.writing() as db:
            issued = {person: tokens.invite(db, person, by=user()) for person in people}
    url = options.url or course.settings.url or f"http://127.0.0.1:{DEFAULT_PORT}"
    rows = [(spreadsheet_safe(person), personal_link(url, token), token) for person, token in issued.items()]
    csv.writer(sys.stdout, lineterminator="\n").writerows([("student", "link", "token"), *rows])
    return 0
