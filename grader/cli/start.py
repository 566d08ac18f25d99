"""grade start"""

import os
from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path

from grader.assignment.catalogue import open_exercise, selector
from grader.assignment.exercise import Exercise
from grader.assignment.validation import not_one_of
from grader.cli.output import say, write_file
from grader.errors import UsageError
from grader.feedback.text import command_line
from grader.i18n import _
from grader.model.cells import is_notebook
from grader.model.values import clipped
from grader.plugins.language import Language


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
    with exercise.located():
        exercise.stubs.require_sound()
        exercise.task.require_whole()
    language = languages.get(options.language) or _language_meant(exercise, options.file)
    if options.notebook or is_notebook(str(options.file)):
        file, notebook = _notebook(exercise, options)
        _start_file(exercise, options, file, notebook, {})
    elif exercise.stubs.is_project(language):
        _start_project(exercise, options)
    else:
        files, main = exercise.starting_files(language), exercise.stub_name(language)
        _start_file(exercise, options, options.file or Path(Path(main).name), files.pop(main), files)
    return 0


def _language_meant(exercise: Exercise, place: Path | None) -> Language:
    is_folder = place and exercise.solution.work and place.suffix.lower() not in exercise.registry.suffixes
    return (
        exercise.language
        if not place or is_folder or is_notebook(place.name)
        else exercise.registry.language_of(str(place))
    )


def _start_file(exercise: Exercise, options: Namespace, file: Path, stub: bytes, beside: dict[str, bytes]) -> None:
    if os.path.lexists(file):
        raise _already_there(file, _free_name(file), options)
    files = beside | exercise.stubs.given | {file.name: stub}
    _write_missing(file.parent, files)
    say(_("Wrote {file}. Fill it in, then run: {command}").format(file=file, command=_next_command(exercise, file)))
    if given := [str(file.parent / path) for path in files if path != file.name]:
        say(_("These files come with it: {files}.").format(files=clipped(", ".join(given), 200)))
    _write_task(exercise, file.parent)


def _start_project(exercise: Exercise, options: Namespace) -> None:
    folder, work = options.file or Path(exercise.id), exercise.solution.work
    if folder.suffix.lower() in exercise.registry.suffixes:
        command = command_line("grade", "start", options.assignment, folder.stem)
        raise UsageError(
            _("This assignment is a project, so it needs a folder. Run: {command}").format(command=command)
        )
    # A folder that only happens to have the assignment's name is not ours to fill.
    taken = [folder / path for path in work] if options.file and not folder.is_file() else [folder]
    if existing := next(filter(os.path.lexists, taken), None):
        raise _already_there(existing, _free_name(folder if folder.name.strip(".") else Path(exercise.id)), options)
    _write_missing(folder, exercise.stubs.handed_out(exercise.language))
    message = _("Wrote the project in {folder}. Fill in {files}, then run: {command}")
    say(message.format(folder=folder, files=", ".join(work), command=_next_command(exercise, folder)))
    _write_task(exercise, folder)


def _write_task(exercise: Exercise, folder: Path) -> None:
    names, files = exercise.task.handed_out(every_language=False)
    # Two assignments may each have a task.md, and the first must not pass for the second.
    if any((folder / path).is_file() and (folder / path).read_bytes() != files[path] for path in files):
        folder /= f"{exercise.id}-task"
        folder = _free_name(folder) if folder.exists() else folder
    _write_missing(folder, files)
    if names:
        say(
            _("The task is in {file}.").format(
                file=", ".join(str(folder / name) for name in dict.fromkeys(names.values()))
            )
        )


def _write_missing(folder: Path, files: dict[str, bytes]) -> None:
    for path, content in files.items():
        if not os.path.lexists(folder / path):
            write_file(folder / path, content)


def _next_command(exercise: Exercise, place: Path) -> str:
    flags = [] if selector(exercise) == exercise.id else ["-a", selector(exercise)]
    return command_line("grade", "submit", str(place), *flags)


def _already_there(existing: Path, free: Path, options: Namespace) -> UsageError:
    message = _("{file} already exists and was left as it is. For a new copy, run: {command}")
    return UsageError(
        message.format(file=existing, command=command_line("grade", "start", options.assignment, str(free)))
    )


def _free_name(place: Path) -> Path:
    stem = place.stem + ("_" if place.stem[-1:].isdigit() else "")  # lab_12 would be another lab
    names = (place.parent / f"{stem}{number}{place.suffix}" for number in count(2))
    return next(name for name in names if not name.exists())


def _notebook(exercise: Exercise, options: Namespace) -> tuple[Path, bytes]:
    from grader.bank.handout import installing, starter

    file: Path = options.file or Path(starter.name(exercise))
    language = exercise.registry.languages[options.language or "python"]
    if len(exercise.solution.work) > 1 and exercise.stubs.is_project(language):
        command = command_line("grade", "start", options.assignment)
        raise UsageError(
            _("This assignment is a project, so it needs a folder. Run: {command}").format(command=command)
        )
    if not is_notebook(file.name) or not starter.is_possible(exercise, [language]):
        raise UsageError(_("A notebook needs an assignment in Python, and a name that ends in .ipynb."))
    source = installing.own_source(exercise.file.parent if exercise.recording else None)
    # A kernel works in its notebook's folder.
    is_found = selector(exercise) == exercise.id or file.parent == Path()
    assignment = selector(exercise) if is_found else str(exercise.file.absolute())
    return file, starter.notebook(exercise, assignment, [starter.install_cell(source, keep_installed=True)])
