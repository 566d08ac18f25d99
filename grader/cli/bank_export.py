"""grade bank export"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from grader.assignment.catalogue import open_exercise
from grader.assignment.exercise import Exercise
from grader.assignment.validation import not_one_of
from grader.bank.handout import bundles, rules, students
from grader.bank.handout.files import Files, write
from grader.cli.course_common import opened
from grader.cli.output import say
from grader.errors import UsageError
from grader.i18n import _
from grader.progress import waiting

TARGETS = ("students", "gradescope", "classroom50")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ID", help="an ID from `grade list`, or a YAML file")
    parser.add_argument("--for", dest="target", required=True, type=str.lower, choices=TARGETS, help="who gets it")
    parser.add_argument("--out", type=Path, metavar="PATH", help="a new folder, or a new file that ends in .zip")
    parser.add_argument(
        "--language",
        dest="languages",
        action="append",
        default=[],
        type=str.lower,
        metavar="NAME",
        help="students may also write in this one",
    )
    parser.add_argument("--java", dest="languages", action="append_const", const="java", help="--language java")
    parser.add_argument("--install-url", default="", metavar="URL", help="for students: install `grade` from there")
    parser.add_argument("--course", type=Path, metavar="FILE", help="for Gradescope: follow this course's rules")


def run(options: Namespace) -> int:
    exercise, course_files = _in_course(options) if options.course else (open_exercise(options.assignment), {})
    if exercise.recording:
        raise UsageError(f"{exercise.file} is a student copy. Export the original assignment.")
    if options.install_url and options.target != "students":
        raise UsageError(_("--install-url goes with `--for students` only."))
    for name in options.languages:
        if name not in exercise.registry.languages:
            raise UsageError(not_one_of("language", name, exercise.registry.languages))
    chosen = [
        language
        for language in exercise.languages
        if language is exercise.language or language.name in options.languages
    ]
    # An autograder also takes any language for which it has nothing to install.
    languages = [language for language in exercise.languages if language in chosen or not language.system_packages]
    hidden = sum(case.hidden for case in exercise.cases)
    counts = f"{len(exercise.cases) - hidden} public cases"
    out = options.out or Path(f"{exercise.id}-{options.target}" + (".zip" if options.target == "gradescope" else ""))

    if options.target == "students":
        with waiting(_("Writing the files")):
            copy = students.student_copy(exercise)
            write(students.with_starting_files(exercise, copy, chosen, options.install_url), out)
        say(f"Wrote {out}: {counts}, without the reference or the {hidden} hidden ones.")
    elif options.target == "gradescope":
        with waiting(_("Writing the files")):
            write(bundles.gradescope(exercise, languages) | course_files, out)
        say(f"Wrote {out}: {counts}, {hidden} hidden ones and the reference. Upload it, and keep it from students.")
    else:
        with waiting(_("Writing the files")):
            write(bundles.classroom50(exercise, languages), out)
        say(f"Wrote {out}: {counts}. Commit it as CLASSROOM/autograders/ASSIGNMENT in your classroom50 repository.")
        if hidden:
            say(f"That folder is published, so it leaves out the {hidden} hidden cases. Run them with `grade batch`.")
    return 0


def _in_course(options: Namespace) -> tuple[Exercise, Files]:
    if options.target != "gradescope":
        raise UsageError(_("--course goes with `--for gradescope` only."))
    with opened(options.course) as term:
        homework = term.course.homework(options.assignment)
        found, warnings = rules.rules_for(term, homework.id)
    for warning in warnings:
        say(warning)
    return Exercise(homework.file), {rules.FILE: msgspec.json.format(msgspec.json.encode(found))}
