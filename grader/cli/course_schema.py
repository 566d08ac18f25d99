"""grade course schema"""

from argparse import ArgumentParser, Namespace

from grader.course.schema import schema_text


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> int:
    print(schema_text(), end="")
    return 0
