"""What the commands for a course share."""

import getpass
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.output import say
from grader.feedback.text import command_line, visible
from grader.i18n import _

if TYPE_CHECKING:
    from grader.course.term import Term

DEFAULT_PORT = 8000


def add_course(parser: ArgumentParser) -> None:
    parser.add_argument("course", type=Path, metavar="COURSE", help="the course file")


def add_assignment(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("-a", "--assignment", metavar="ID", required=required, help="an assignment of the course")


def worker_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise ArgumentTypeError("give a whole number from 1 to 1024")
    return int(text)


@contextmanager
def opened(course: Path, *, warn: bool = True) -> Iterator["Term"]:
    from grader.course.term import open_term

    with open_term(course) as term:
        for warning in term.disputes() if warn else ():
            print(visible(warning), file=sys.stderr)
        yield term


def say_saved(course: Path, assignment: str) -> None:
    command = command_line("grade", "course", "regrade", str(course), "-a", assignment)
    say(_("Saved. To write the students' pages again, run: {command}").format(command=command))


def personal_link(url: str, token: str) -> str:
    """A browser never sends what follows the #, so the token is in no server's or proxy's log."""
    return f"{url.rstrip('/')}/sign-in#{token}"


def user() -> str:
    """Returns the name under which the history records a change from a terminal."""
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):  # a container's user may have no name
        return "terminal"
