"""grade start"""

from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path

from grader.assignment.catalogue import open_exercise, selector
from grader.assignment.exercise import Exercise
from grader.assignment.validation import not_one_of
from grader.cli.output import say, write_file
from grader.errors import UsageError
from grader.feedback.text import command_line
from grader.files import cannot_write
from grader.i18n import _
from grader.model.cells import is_notebook


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", help=_("an ID from `grade list`, or a YAML file"))
    parser.add_argument("file", nargs="?", type=Path, help=_("where to write it"))
    parser.add_argument("--language", type=str.lower, help=_("the programming language"))
    parser.add_argument("--notebook", action="store_true", help=_("write a Jupyter notebook"))


def run(options: Namespace) -> int:
    exercise = open_exercise(options.assignment)
    languages = exercise.registry.languages
    if options.language and options.language not in languages:
        raise UsageError(not_one_of("language", options.language, languages))
    in_notebook = options.notebook or is_notebook(str(options.file))
    file, stub = _notebook(exercise, options) if in_notebook else _stub(exercise, options)
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(stub)
    except FileExistsError:
        message = _("{file} already exists and was left as it is. For a new copy, run: {command}")
        command = command_line("grade", "start", options.assignment, str(_free_name(file)))
        raise UsageError(message.format(file=file, command=command)) from None
    except OSError as error:
        raise cannot_write(file, error) from None
    files = exercise.assignment.helper_files()
    for question in exercise.questions:
        if suite := question.assignment.suite():
            files |= suite.files
    for name, data in files.items():
        if not (file.parent / name).exists():
            write_file(file.parent / name, data)
    flags = [] if selector(exercise) == exercise.id else ["-a", selector(exercise)]
    command = command_line("grade", "submit", str(file), *flags)
    say(_("Wrote {file}. Fill it in, then run: {command}").format(file=file, command=command))
    return 0


def _free_name(file: Path) -> Path:
    names = (file.parent / f"{file.stem}{number}{file.suffix}" for number in count(2))
    return next(name for name in names if not name.exists())


def _stub(exercise: Exercise, options: Namespace) -> tuple[Path, str]:
    language = exercise.registry.languages.get(options.language) or exercise.registry.language_of(
        str(options.file or exercise.reference.name)
    )
    return options.file or Path(exercise.stub_name(language)), exercise.stub(language)


def _notebook(exercise: Exercise, options: Namespace) -> tuple[Path, str]:
    from grader.bank.handout import installing, starter

    file: Path = options.file or Path(starter.name(exercise))
    language = exercise.registry.languages[options.language or "python"]
    if not is_notebook(file.name) or not starter.is_possible(exercise, [language]):
        raise UsageError(_("A notebook needs an assignment in Python, and a name that ends in .ipynb."))
    source = installing.own_source(exercise.file.parent if exercise.recording else None)
    # A kernel works in its notebook's folder.
    is_found = selector(exercise) == exercise.id or file.parent == Path()
    assignment = selector(exercise) if is_found else str(exercise.file.absolute())
    return file, starter.notebook(exercise, assignment, [starter.install_cell(source, keep_installed=True)]).decode()
