"""A command with commands of its own, such as `grade bank`. Each is a module GROUP_NAME, like any other command."""

from argparse import ArgumentParser
from collections.abc import Mapping
from importlib import import_module


def add_commands(parser: ArgumentParser, group: str, summaries: Mapping[str, str]) -> None:
    """Adds the subcommands. The chosen one's `run` becomes the option `subcommand`."""
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in summaries.items():
        command = import_module(f"grader.cli.{group}_{name}")
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(subcommand=command.run)
        command.add_arguments(subparser)
