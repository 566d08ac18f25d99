"""grade bank schema"""

from argparse import ArgumentParser, Namespace

from grader.bank.json_schema import schema_text


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> int:
    print(schema_text(), end="")
    return 0
