"""grade bank new"""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.assignment.correct_samples import LABELS
from grader.bank import json_schema
from grader.bank.layout import assignment_file
from grader.bank.new import Materials, failed_tests, new_assignment
from grader.bank.porting.ports import PortRequest, port
from grader.bank.sources import own_tests, read_stubs, source_of, with_libraries
from grader.cli.output import say
from grader.errors import UsageError
from grader.feedback.text import command_line, visible
from grader.model.values import clipped
from grader.plugins.registry import Registry

LABELS_TEXT = """\
# Put sample work in this folder, and list the first finding that each file should get:
# correct.py: passes
# no_base_case.py: {finding: infinite-recursion, line: 2}
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the name of its files, such as digit-sum")
    parser.add_argument(
        "--from",
        dest="solution",
        type=Path,
        required=True,
        metavar="PATH",
        help="a solution: a file, notebook, folder or autograder",
    )
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--kind", choices=("function", "program"), help="default: program if it reads standard input")
    how.add_argument(
        "--tests",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="grade with these tests, which may be for okpy, otter or Gradescope",
    )
    parser.add_argument(
        "--work", nargs="+", default=[], metavar="PATH", help="students write only these files; the others are given"
    )
    parser.add_argument("--stub", type=Path, metavar="FOLDER", help="the files that students start from")
    parser.add_argument("--main", default="", metavar="FILE", help="the file that starts a program of several")
    parser.add_argument(
        "--classpath", type=Path, nargs="+", default=[], metavar="JAR", help="the jars that the tests need"
    )


def run(options: Namespace) -> int:
    name = options.id
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise UsageError(f"`{name}` cannot be an ID. Use up to 60 letters, digits, - and _.")
    registry = Registry()
    assignment = assignment_file(name)
    _refuse_to_replace({assignment: b""})
    source = _source(options, registry)
    has_tests = bool(
        source.tests or source.keys.get("tests") or source.keys.get("hidden_tests") or source.keys.get("questions")
    )
    files = {Path(os.path.normpath(assignment.parent / path)): data for path, data in source.files.items()}
    _refuse_to_replace(files)

    solution = source.solution
    guessed_kind = "function" if solution.definitions and not solution.reads_input and not options.main else "program"
    kind = "tests" if has_tests else options.kind or guessed_kind
    new = new_assignment(name, registry.kinds[kind], source, _tell)
    _refuse_to_replace(new.files)
    extras = {Path("submissions", name, LABELS): LABELS_TEXT, Path(json_schema.FILE): json_schema.schema_text()}
    for path, data in ({path: text.encode() for path, text in extras.items()} | new.files).items():
        if not path.exists():
            _write(path, data)

    for note in new.notes:
        say(note)
    if kind == "program" and solution.definitions and solution.reads_input and not options.kind:
        say("It reads standard input, so it is graded as a program. `--kind function` grades its functions instead.")
    say(f"\nIn {assignment}, make sure that the key `statement` is there, and tells students all that they must do.")
    if not has_tests:
        say("Read the cases too: their inputs are guesses, so remove any that the exercise does not allow.")
    say(f"Then run: {command_line('grade', 'bank', 'check', str(assignment))}")
    return 0


def _source(options: Namespace, registry: Registry) -> Materials:
    name, place = options.id, options.solution

    def completed(source: Materials, tests: Sequence[Path]) -> Materials:
        source.keys.update(main=options.main)
        if options.classpath:
            source.keys.update(classpath=[str(jar.absolute()) for jar in options.classpath])
        return with_libraries(source, tests, registry) if tests and not source.keys.get("classpath") else source

    brought = PortRequest(name, place, options.tests, options.work, read_stubs(options.stub), registry)
    if options.kind or not (without := port(brought)):
        tests = options.tests or ([] if options.kind or options.main else own_tests(place, options.work, registry))
        return completed(source_of(name, place, tests, options.work, options.stub, registry), tests and [place, *tests])
    _tell("Trying the tests on the solution")
    failed = failed_tests(name, registry.kinds["tests"], completed(without(()), [place, *options.tests]))
    source = completed(without(failed), [place, *options.tests])
    names = {why: ["::".join(test[1:]) for test in failed if failed[test] == why] for why in failed.values()}
    lost = [f"{clipped(', '.join(tests), 300)}, which the solution fails. {why}" for why, tests in names.items()]
    return replace(source, lost=[*source.lost, *lost])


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
