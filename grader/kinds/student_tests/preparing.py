"""Reads the faulty programs that an assignment names, or else picks mutants of the reference."""

import glob
import random
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from grader import AssignmentError, Call, Folder, Language, Submission, Suite, _, describe_stop
from grader.kinds.student_tests.differences import Differences
from grader.kinds.student_tests.schema import Fault, PreparedFaults, StudentTestsAssignment
from grader.kinds.student_tests.trials import Trials, trial_of
from grader.kinds.tests.layout import libraries
from grader.kinds.tests.verdicts import passed, verdict_of

MUTANTS, MUTANTS_TRIED = 15, 80


def prepare(assignment: StudentTestsAssignment, folder: Folder) -> PreparedFaults:
    if assignment.work:
        raise AssignmentError(_("Name the one file that students test. What it imports comes along."), "reference")
    if "questions" in folder.data:
        raise AssignmentError(_("This kind has no questions. Make an assignment for each program."), "questions")
    language, reference = folder.language, folder.reference
    module = assignment.module or Path(reference.name).stem.replace("-", "_")
    frame = Suite(
        language.name, module, assignment.helper_files(), (), libraries(assignment.classpath, folder), sealed=True
    )
    name, starter = language.suite_runner().starter(frame)
    model = None
    if assignment.model_tests:
        file = folder.path(assignment.model_tests, "model_tests")
        model = Submission(file.name, language.read_source(file))
    # A search for a fix would have to run the reference with the student's code.
    settled = replace(assignment, module=module, stub=assignment.stub or starter, hints="none")
    prepared = PreparedFaults(
        **asdict(settled),
        correct=replace(reference, name=module.rpartition(".")[2] + language.suffixes[0]),
        faults=tuple(_written_faults(assignment, folder)),
        model=model,
        frame=frame,
        own_suite=replace(frame, module=Path(name).stem, sealed=False),
    )

    def settle() -> bytes:
        with Trials(language, Submission(name, starter.encode()), prepared) as empty:
            _require_loading(prepared, empty)
            return msgspec.json.encode(prepared.faults or _mutants(prepared, language, empty))

    return replace(
        prepared, faults=msgspec.json.decode(folder.cached("faults", prepared, settle), type=tuple[Fault, ...])
    )


def _written_faults(assignment: StudentTestsAssignment, folder: Folder) -> Iterator[Fault]:
    """A file that both keys name is hidden."""
    keys: dict[str, tuple[str, int]] = {}
    for key in ("faulty", "hidden_faulty"):
        for index, pattern in enumerate(getattr(assignment, key)):
            names = sorted(glob.glob(pattern.replace("\\", "/"), root_dir=folder.directory, recursive=True))
            keys |= {Path(name).as_posix(): (key, index) for name in names or [pattern]}
    reference = re.sub(r"\W", "", folder.language.text(folder.reference.source))
    stems = [Path(name).stem for name in keys]
    for name, (key, index) in keys.items():
        file = folder.path(name, key, index, name)
        if file.suffix not in folder.language.suffixes:
            raise AssignmentError(_("{file} is not in the language of the reference.").format(file=name), key, index)
        source = folder.language.read_source(file)
        # In Java each has the name of its class, and so a folder of its own.
        is_plain = stems.count(file.stem) == 1 and file.stem != Path(folder.reference.name).stem
        comments = _opening_comments(folder.language.text(source), folder.language)
        # A faulty program is mostly a copy of the reference, with its comments.
        words = (word for line in comments if re.sub(r"\W", "", line) not in reference for word in line.split())
        title = file.stem if is_plain else file.absolute().parent.name
        yield Fault(title, source, " ".join(words), key == "hidden_faulty")


def _opening_comments(source: str, language: Language) -> list[str]:
    """The lines of the comments or the docstring that a file begins with."""
    parts, end = list[str](), 0
    for token in re.finditer(language.syntax, source):
        gap = source[end : token.start()]
        if token.lastgroup == "keyword" or gap.strip() or (parts and gap.count("\n") > 1):
            break
        end = token.end()
        if not re.match(r"#!|#.*coding[:=]", token[0]):
            parts.append(re.sub(r"""\A(#+|//+|/\*+|["']{3})|(\*+/|["']{3})\Z|(?m:^[ \t]*\*+ )""", "", token[0]))
    return "\n".join(parts).splitlines()


def _require_loading(assignment: PreparedFaults, empty: Trials) -> None:
    """A reference that does not load would fail every student, and such a fault would be caught by any test."""
    correct = assignment.correct
    for name, source in ({"": correct.source} | {fault.name: fault.source for fault in assignment.faults}).items():
        if name and source == correct.source:
            raise AssignmentError(_("`{name}` is the same as the reference.").format(name=name), "faulty")
        if why := _obstacle(empty, replace(correct, source=source)):
            problem = _("A test cannot be run on {name}: {why}. Check that file, `module`, `imports` and `classpath`.")
            raise AssignmentError(problem.format(name=name or correct.name, why=why), "faulty" if name else "reference")


def _obstacle(empty: Trials, program: Submission) -> str:
    """Why even the starting file, whose test checks nothing, fails on a program."""
    with empty.session_for(program) as session:
        for _test, run in empty.runs(session):
            if not passed(run):
                said = "" if run.stop and run.stop.error else verdict_of(run).message
                return (said or describe_stop(run)).rstrip(".")
    return ""


def _mutants(assignment: PreparedFaults, language: Language, empty: Trials) -> tuple[Fault, ...]:
    """The mutants that are known to be wrong. No test could catch one that merely does the same in another way."""
    sources = [text.encode() for text in language.mutants(language.text(assignment.correct.source))]
    random.Random(0).shuffle(sources)

    def first(is_wrong: Callable[[bytes], bool]) -> tuple[Fault, ...]:
        wrong = filter(is_wrong, sources[:MUTANTS_TRIED])
        loading = (source for source in wrong if not _obstacle(empty, replace(assignment.correct, source=source)))
        return tuple(Fault(f"fault-{number}", source) for number, source in enumerate(islice(loading, MUTANTS), 1))

    if assignment.model:
        with Trials(language, assignment.model, assignment) as trials:
            trial = trial_of(trials.run(Call(()), assignment.limits.reference_budget))
            if trial.outcome != "passed":
                problem = _("These tests do not pass on the reference: {tests}. Run them yourself to see why.")
                raise AssignmentError(
                    problem.format(tests=", ".join(trial.tests) or assignment.model_tests), "model_tests"
                )
            found = first(lambda source: trials.on_faulty(source).outcome == "failed")
    else:
        with Differences(language, assignment) as differences:
            found = first(differences.shows)
    if not found:
        problem = _("No mutant of the reference could be shown to be wrong. Add `model_tests`, or list `faulty` files.")
        raise AssignmentError(problem, "reference")
    return found
