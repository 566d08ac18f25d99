"""grade course regrade"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.cli import batch
from grader.cli.course_common import add_assignment, add_course


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    add_assignment(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="where results go (default: ID-grades, beside COURSE)")
    parser.add_argument("--all", action="store_true", help="also grade again what another version of grade graded")
    batch.add_grading_arguments(parser)


def run(options: Namespace) -> int:
    return batch.run(options)
