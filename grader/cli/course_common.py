"""What the commands for a course share."""

import getpass
from argparse import ArgumentParser
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import UsageError
from grader.i18n import _

if TYPE_CHECKING:
    from grader.course.term import Term


def need_extra() -> None:
    if not all(map(find_spec, ("sqlalchemy", "alembic"))):
        command = "pip install '.[course]'"
        raise UsageError(
            _("A course needs the extra `course`. In the grader's folder, run: {command}").format(command=command)
        )


def add_course(parser: ArgumentParser) -> None:
    parser.add_argument("course", type=Path, metavar="COURSE", help="the course file")


def add_assignment(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("-a", "--assignment", metavar="ID", required=required, help="an assignment of the course")


def opened(course: Path) -> AbstractContextManager["Term"]:
    need_extra()
    from grader.course.term import open_term

    return open_term(course)


def user() -> str:
    """Who makes a change from a terminal, for the history."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "terminal"
