"""grade course release"""

from argparse import ArgumentParser, Namespace

from grader.cli.course_common import add_assignment, add_course, opened, say_saved, user


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    add_assignment(parser)
    parser.add_argument("--undo", action="store_true", help="take the release back")


def run(options: Namespace) -> int:
    from grader.records import grants

    with opened(options.course) as term, term.store.writing() as db:
        id_ = term.course.homework(options.assignment).id
        grants.release(db, id_, by=user(), shown=not options.undo)
    say_saved(options.course, id_)
    return 0
