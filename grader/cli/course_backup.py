"""grade course backup"""

from argparse import ArgumentParser, Namespace
from datetime import datetime
from pathlib import Path

from grader.cli.course_common import add_course
from grader.cli.output import say
from grader.errors import UsageError
from grader.i18n import _


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help="a new file (default: COURSE-DATE-TIME.backup)")


def run(options: Namespace) -> int:
    from grader.course.backup import back_up
    from grader.course.course import Course
    from grader.records.opening import open_store

    course = Course(options.course)
    out = options.out or course.file.with_name(f"{course.file.stem}-{datetime.now():%Y-%m-%d-%H%M%S}.backup")
    with open_store(course.store_url, course.file, if_new=lambda store: _refuse(store.name)) as store:
        problems = back_up(course, store, out)
    say(_("Wrote {file}").format(file=out))
    if problems:
        raise UsageError("\n".join([_("The backup has every grade, but it may lack files."), *problems]))
    return 0


def _refuse(store: str) -> None:
    message = _("There is no store in {name}, so nothing was backed up. If it was moved or renamed, put it back.")
    raise UsageError(message.format(name=store))
