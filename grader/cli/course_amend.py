"""grade course amend"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from grader.cli.course_common import add_course, opened, say_saved, user
from grader.cli.output import say
from grader.errors import UsageError
from grader.i18n import _


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    parser.add_argument("attempts", nargs="+", type=_numbers, metavar="ATTEMPT", help="a number, or a range: 17-40")
    how = parser.add_mutually_exclusive_group(required=True)
    how.add_argument("--time", help='when they were handed in, such as "2027-03-02 09:15"')
    how.add_argument("--void", action="store_true", help="cancel them: they stay in the store but do not count")
    how.add_argument("--unvoid", action="store_true", help="let them count again")


def _numbers(text: str) -> range:
    found = re.fullmatch(r"#?([0-9]{1,9})(?:-([0-9]{1,9}))?", text)
    numbers = range(int(found[1]), int(found[2] or found[1]) + 1) if found else None
    if not numbers:
        raise ArgumentTypeError("give an attempt's number, such as 17, or a range such as 17-40")
    return numbers


def run(options: Namespace) -> int:
    from grader.intake.times import read_time
    from grader.records import attempts

    amended = []
    with opened(options.course) as term, term.store.writing() as db:
        try:
            time = None if options.time is None else read_time(options.time, term.course.zone)
        except ValueError as error:
            raise UsageError(str(error)) from None
        for id_ in (id_ for numbers in options.attempts for id_ in numbers):
            if not (attempt := attempts.get(db, id_)):
                raise UsageError(_("There is no attempt #{id}, so nothing was changed.").format(id=id_))
            for copy in attempts.copies_of(db, attempt, term.team(attempt.student, attempt.assignment).members):
                if time:
                    attempts.set_time(db, copy, time, by=user())
                else:
                    attempts.set_void(db, copy, options.void, by=user())
            amended.append(attempt)
    for attempt in amended:
        say(f"#{attempt.id} {attempt.assignment} {attempt.student}")
    for assignment in dict.fromkeys(attempt.assignment for attempt in amended):
        say_saved(options.course, assignment)
    return 0
