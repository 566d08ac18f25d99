"""grade bank new"""

import re
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.assignment.submission import read_submission
from grader.bank import json_schema
from grader.bank.layout import LABELS
from grader.bank.scaffold import assignment_text
from grader.bank.solution import Solution
from grader.cli.output import say
from grader.errors import UsageError
from grader.plugins.registry import Registry

LABELS_TEXT = """\
# Put sample work in this folder, and list the first finding that each file should get:
# correct.py: passes
# no_base_case.py: {finding: infinite-recursion, line: 2}
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the name of its files, such as digit-sum")
    parser.add_argument("--from", dest="solution", type=Path, required=True, metavar="FILE", help="a Python solution")
    parser.add_argument(
        "--kind", choices=("function", "program"), help="default: program if the solution reads standard input"
    )


def run(options: Namespace) -> int:
    name, file = options.id, options.solution
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise UsageError(f"`{name}` cannot be an ID. Use up to 60 letters, digits, - and _.")
    if file.suffix.lower() != ".py":
        raise UsageError(f"{file} is not a Python file. Only a Python solution can be turned into an assignment.")
    python = Registry().language_of(file.name)
    reference = read_submission(file, python)
    assignment = Path("assignments", f"{name}.yaml")
    copies = {
        Path("reference", each): data for each, data in {f"{name}.py": reference.source, **reference.files}.items()
    }
    for path in assignment, *copies:
        if path.exists() and (path == assignment or not path.is_file() or path.read_bytes() != copies[path]):
            raise UsageError(f"{path} already exists, so nothing was written. Choose another ID, or remove it.")

    solution = Solution(file, python.text(reference.source), name)
    kind = options.kind or ("function" if solution.functions and not solution.reads_input else "program")
    if kind == "function" and not solution.functions:
        raise UsageError(f"{file} has no function that takes arguments.")
    text = assignment_text(name, reference, solution, kind)
    extras = {Path("submissions", name, LABELS): LABELS_TEXT, Path(json_schema.FILE): json_schema.schema_text()}
    files = copies | {path: each.encode() for path, each in {**extras, assignment: text}.items()}
    for path, data in files.items():
        if not path.exists():
            _write(path, data)

    if kind == "program" and solution.functions and not options.kind:
        say("It reads standard input, so it is graded as a program. `--kind function` grades its functions instead.")
    say(f"\nIn {assignment}, write the statement and read the cases: their inputs are guesses, so remove any that")
    say(f"the exercise does not allow. Then run: {shlex.join(['grade', 'bank', 'check', str(assignment)])}")
    return 0


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None
    say(f"Wrote {path}")
