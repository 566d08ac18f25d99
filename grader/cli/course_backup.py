"""grade course backup"""

from argparse import ArgumentParser, Namespace
from datetime import datetime
from pathlib import Path

from grader.cli.course_common import add_course
from grader.cli.output import say
from grader.errors import UsageError
from grader.i18n import _
from grader.progress import waiting


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help="a new file (default: COURSE-DATE-TIME.backup)")


def run(options: Namespace) -> int:
    from grader.course.backup import back_up
    from grader.course.course import Course

    course = Course(options.course)
    out = options.out or course.file.with_name(f"{course.file.stem}-{datetime.now():%Y-%m-%d-%H%M%S}.backup")
    with waiting(_("Copying the store")):
        problems = back_up(course, out)
    say(_("Wrote {file}").format(file=out))
    if problems:
        raise UsageError("\n".join([_("The backup may not be whole."), *problems]))
    return 0
