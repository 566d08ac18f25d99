"""grade bank. Each of its commands is a module bank_NAME with `add_arguments` and `run`."""

from argparse import ArgumentParser, Namespace
from importlib import import_module

COMMANDS = {
    "new": "start an assignment from a solution",
    "check": "prove that the assignments work and that their cases catch mistakes",
    "schema": "print the JSON Schema of assignment files, for editors",
    "export": "pack an assignment for students, Gradescope or Classroom 50",
}


def add_arguments(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = import_module(f"grader.cli.bank_{name}")
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(bank_command=command.run)
        command.add_arguments(subparser)


def run(options: Namespace) -> int:
    status: int = options.bank_command(options)
    return status
