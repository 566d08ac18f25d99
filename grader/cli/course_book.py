"""grade course book"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.cli.course_common import add_course, opened
from grader.cli.output import say
from grader.i18n import _
from grader.progress import waiting


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    help_ = "the CSV; the .xlsx, the file for Canvas and the page go beside it (default: term.csv, beside COURSE)"
    parser.add_argument("--out", type=Path, metavar="FILE", help=help_)
    help_ = "also write a page for each student there, which shows how their total is made"
    parser.add_argument("--students", type=Path, metavar="DIR", help=help_)


def run(options: Namespace) -> int:
    from grader.publish.book import write_book, write_own_totals

    with opened(options.course) as term, waiting(_("Writing the files")):
        book = write_book(term, options.out or options.course.with_name("term.csv"))
        if options.students:
            write_own_totals(term, options.students)
    for file in filter(None, [*book.files, options.students]):
        say(_("Wrote {file}").format(file=file))
    if book.warnings:
        say("\n" + _("Warnings") + ":")
    for warning in book.warnings:
        say(f"  {warning}")
    return 0
