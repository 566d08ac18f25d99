"""grade course. Each of its commands is a module course_NAME with `add_arguments` and `run`.

They import the store inside `run`, so that their help works without the extra.
"""

from argparse import ArgumentParser, Namespace
from importlib import import_module

from grader.cli.course_common import need_extra

COMMANDS = {
    "new": "write a course file from a roster and a bank",
    "book": "write the term's gradebooks and its page",
    "regrade": "grade again what an assignment's changes outdate, and write its pages",
    "release": "show students the results of an assignment's hidden cases",
    "amend": "give attempts a time, or strike them out",
    "invite": "print a personal sign-in link for each student and member of staff, as CSV",
    "history": "print every change, with who made it, as CSV",
    "backup": "copy the store and the course's files into one file",
    "restore": "bring a course back from a backup",
    "schema": "print the JSON Schema of course files, for editors",
}


def add_arguments(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = import_module(f"grader.cli.course_{name}")
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(course_command=command.run)
        command.add_arguments(subparser)


def run(options: Namespace) -> int:
    need_extra()
    status: int = options.course_command(options)
    return status
