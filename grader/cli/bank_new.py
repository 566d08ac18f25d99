"""grade bank new"""

import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.assignment.submission import read_submission
from grader.bank import json_schema
from grader.bank.layout import assignment_file
from grader.bank.new import new_assignment, reference_files
from grader.bank.samples import LABELS
from grader.cli.output import say
from grader.errors import UsageError
from grader.feedback.text import command_line, visible
from grader.files import read_source
from grader.plugins.registry import Registry

LABELS_TEXT = """\
# Put sample work in this folder, and list the first finding that each file should get:
# correct.py: passes
# no_base_case.py: {finding: infinite-recursion, line: 2}
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the name of its files, such as digit-sum")
    parser.add_argument("--from", dest="solution", type=Path, required=True, metavar="FILE", help="a Python solution")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--kind", choices=("function", "program"), help="default: program if it reads standard input")
    how.add_argument("--tests", type=Path, nargs="+", metavar="FILE", help="grade with these existing test files")


def run(options: Namespace) -> int:
    name, file = options.id, options.solution
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise UsageError(f"`{name}` cannot be an ID. Use up to 60 letters, digits, - and _.")
    registry = Registry()
    language = registry.language_of(file.name)
    reference = read_submission(file, language)
    assignment = assignment_file(name)
    _refuse_to_replace(reference_files(name, reference) | {assignment: b""})

    tests = {test.name: read_source(test) for test in options.tests or ()}
    if len(tests) < len(set(options.tests or ())):
        raise UsageError("Two test files have the same name. Rename one.")
    solution = language.solution(reference, name, tests)
    guessed_kind = "function" if solution.definitions and not solution.reads_input else "program"
    kind = "tests" if tests else options.kind or guessed_kind
    new = new_assignment(name, registry.kinds[kind], reference, solution, tests, _tell)
    _refuse_to_replace(new.files)
    extras = {Path("submissions", name, LABELS): LABELS_TEXT, Path(json_schema.FILE): json_schema.schema_text()}
    for path, data in ({path: text.encode() for path, text in extras.items()} | new.files).items():
        if not path.exists():
            _write(path, data)

    for note in new.notes:
        say(note)
    if kind == "program" and solution.definitions and not options.kind:
        say("It reads standard input, so it is graded as a program. `--kind function` grades its functions instead.")
    say(f"\nIn {assignment}, read what students are asked to do, under `statement`, and add what is missing.")
    if not options.tests:
        say("Read the cases too: their inputs are guesses, so remove any that the exercise does not allow.")
    say(f"Then run: {command_line('grade', 'bank', 'check', str(assignment))}")
    return 0


def _tell(step: str) -> None:
    print(visible(f"{step}..."), file=sys.stderr)


def _refuse_to_replace(files: dict[Path, bytes]) -> None:
    for path, data in files.items():
        if path.exists() and (path.suffix == ".yaml" or not path.is_file() or path.read_bytes() != data):
            raise UsageError(f"{path} already exists, so nothing was written. Choose another ID, or remove it.")


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None
    say(f"Wrote {path}")
