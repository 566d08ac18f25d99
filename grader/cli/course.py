"""grade course. Each of its commands is a module course_NAME with `add_arguments` and `run`.

They import the store inside `run`, so that their help is quick.
"""

from argparse import ArgumentParser, Namespace

from grader.cli.subcommands import add_commands

COMMANDS = {
    "new": "write a course file from a roster and a bank",
    "book": "write the term's gradebooks and its page",
    "regrade": "grade again what an assignment's changes outdate, and write its pages",
    "release": "show students the results of an assignment's hidden cases",
    "amend": "give attempts a time, or cancel them",
    "invite": "print a personal sign-in link for each student and member of staff, as CSV",
    "student": "say whether an id with a new name in the roster is the same person",
    "history": "print every change, with who made it, as CSV",
    "backup": "copy the store and the course's files into one file",
    "restore": "bring a course back from a backup",
    "schema": "print the JSON Schema of course files, for editors",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_commands(parser, "course", COMMANDS)


def run(options: Namespace) -> int:
    status: int = options.subcommand(options)
    return status
