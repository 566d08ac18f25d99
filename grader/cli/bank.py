"""grade bank. Each of its commands is a module bank_NAME with `add_arguments` and `run`."""

from argparse import ArgumentParser, Namespace

from grader.cli.subcommands import add_commands

COMMANDS = {
    "new": "start an assignment from a solution",
    "check": "prove that the assignments work and that their cases catch mistakes",
    "schema": "print the JSON Schema of assignment files, for editors",
    "export": "pack an assignment for students, Gradescope or Classroom 50",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_commands(parser, "bank", COMMANDS)


def run(options: Namespace) -> int:
    status: int = options.subcommand(options)
    return status
