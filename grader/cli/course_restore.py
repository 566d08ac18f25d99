"""grade course restore"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.cli.output import say
from grader.i18n import _
from grader.progress import waiting


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("backup", type=Path, metavar="BACKUP", help="a file from `grade course backup`")
    parser.add_argument("course", type=Path, metavar="COURSE", help="the course file; it is written if it is missing")


def run(options: Namespace) -> int:
    from grader.course.backup import restore

    with waiting(_("Copying the store")):
        written = restore(options.backup, options.course)
    for file in written:
        say(_("Wrote {file}").format(file=file))
    say(_("The store of {file} is restored.").format(file=options.course))
    return 0
