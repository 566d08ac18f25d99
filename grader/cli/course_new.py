"""grade course new"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.cli.output import say
from grader.errors import AssignmentError, UsageError
from grader.i18n import _


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("assignments", nargs="*", metavar="ASSIGNMENT", help="IDs or YAML files, in order (default: the whole bank)")
    add("--roster", type=Path, required=True, metavar="FILE", help="the class list, as CSV or .xlsx")
    add("--timezone", required=True, metavar="ZONE", help="such as Asia/Seoul")
    add("--bank", type=Path, metavar="DIR", help="a folder with assignments/*.yaml (default: this one, or the bundled)")
    add("--out", type=Path, default=Path("course.yaml"), metavar="FILE", help="default: course.yaml")


def run(options: Namespace) -> int:
    from grader.course import extensions, scaffold, schema
    from grader.course.course import read_zone, students_in
    from grader.files import write_atomically
    from grader.intake import times
    from grader.intake.tables import csv_bytes

    out = options.out
    if out.exists():
        raise UsageError(_("{file} already exists, so nothing was written. Choose another name.").format(file=out))
    students, zone = students_in(options.roster), read_zone(options.timezone)
    assignments = _assignments(options.assignments, options.bank)
    files = {
        out.with_name(schema.SCHEMA_FILE): schema.schema_text().encode(),
        out.with_name(scaffold.EXTENSIONS): csv_bytes([(*extensions.HEADINGS, "section")]),
        out: scaffold.course_text(
            out, options.roster, zone.key, assignments, times.now().astimezone(zone).date()
        ).encode(),
    }
    for file, data in files.items():
        if not file.exists():
            write_atomically(file, data)
            say(_("Wrote {file}").format(file=file))
    summary = _("Students: {students}. Assignments: {assignments}. Now set the due times and the late rule in {file}.")
    say(summary.format(students=len(students), assignments=len(assignments), file=out))
    return 0


def _assignments(names: list[str], bank: Path | None) -> list[str]:
    """Returns each assignment as the path of its file, or as its ID if it is installed."""
    from grader.assignment.catalogue import catalogue, files_in
    from grader.assignment.validation import not_one_of

    own = files_in(bank or Path())
    if bank and not own:
        raise UsageError(_("{folder} holds no assignments/*.yaml.").format(folder=bank))
    known = {id_: id_ for id_ in catalogue()} | {id_: str(file) for id_, file in own.items()}
    for name in names:
        if name not in known and not Path(name).is_file():
            raise AssignmentError(not_one_of("assignment", name, known))
    chosen = names or own or [id_ for id_, file in catalogue().items() if _has_its_packages(file)]
    return [known.get(name, name) for name in dict.fromkeys(chosen)]


def _has_its_packages(file: Path) -> bool:
    """A course is not given a bundled exercise that it did not ask for and could not grade."""
    from grader.assignment.exercise import Exercise
    from grader.assignment.packages import MissingPackage

    try:
        Exercise(file).require_packages()
    except MissingPackage:
        return False
    return True
