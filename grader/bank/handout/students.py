"""The student copy: public cases and the reference's results on them."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.assignment.exercise import RECORDING_SUFFIX, Exercise
from grader.assignment.inputs.answers import inner_answers
from grader.assignment.questions import shared_keys, split
from grader.assignment.recording import inputs_of, record
from grader.assignment.validation import validate
from grader.assignment.writing import as_yaml
from grader.bank.handout import starter
from grader.bank.handout.files import Files, add, gathered, require_full_marks
from grader.bank.handout.installing import checked_url, instructions
from grader.bank.handout.package import wheel
from grader.errors import AssignmentError, UsageError, blamed_on
from grader.i18n import _
from grader.model.schema import inherits
from grader.model.verdicts import Case
from grader.plugins.parts import Language

Whole = Callable[[dict[str, Any]], dict[str, Any]]
"""From the keys of a question to the assignment that its kind reads."""


def student_copy(exercise: Exercise) -> Files:
    results = [(case, run) for case, run in zip(exercise.cases, exercise.expected, strict=True) if not case.hidden]
    with exercise.located():
        if not results:
            raise AssignmentError(
                _("Every case is hidden, so students would have none to run. Make one public."), "cases"
            )
        data, files = gathered(exercise, public=True)
        for name, content in files.items():
            if content == exercise.reference.source:
                raise AssignmentError(
                    _("{name} is the reference, and students would get it. Split it.").format(name=name), "reference"
                )
        if not exercise.kind.exported_keys:
            data = _public_part(exercise, _without_private_files(exercise, data))
        data["reference"] = exercise.id + RECORDING_SUFFIX
        if exercise.language.name not in exercise.stubs and (stub := exercise.made_stub(exercise.language)):
            data["stub"] = exercise.stubs | {exercise.language.name: stub}  # a copy has no reference to make it from
        files = {name: content for name, content in files.items() if "/" in name or name in repr(data)}
        suffix, withheld = Path(exercise.reference.name).suffix, len(exercise.cases) - len(results)
        add(files, data["reference"], record(data, files, results, suffix, withheld, inner_answers(exercise)))
        add(files, f"{exercise.id}.yaml", as_yaml(data).encode())
    # A check may need what only the hidden cases show, and would then fail every correct student.
    require_full_marks(exercise, files, "on the public cases alone", "Fix it, or make a larger case public.")
    return files


def with_stubs(exercise: Exercise, files: Files, languages: Sequence[Language], url: str = "") -> Files:
    """Adds what a student starts from. Without a URL to install this package from, that includes its wheel."""
    files, names = exercise.assignment.helper_files() | files, []  # also those written inside the YAML
    source, package = (checked_url(url), b"") if url else wheel(exercise, languages)
    setup = [starter.install_cell(source), *([starter.files_cell(files)] if url else [])]
    for language in languages:
        names.append(exercise.stub_name(language))
        try:
            stub = exercise.stub(language)
        except UsageError:  # the assignment has none
            continue
        add(files, names[-1], stub.encode())
    arguments = " ".join(map(_for_any_shell, [names[0], "-a", f"{exercise.id}.yaml"]))
    lines = [
        *instructions(source),
        _("Write your solution in {file}, and leave the other files as they are.").format(file=" / ".join(names)),
        _("In this folder, grade it on the public cases, or trace its calls:"),
        f"\n    grade submit {arguments}\n    grade trace {arguments}\n",
    ]
    if starter.is_possible(exercise, languages):
        name = starter.name(exercise)
        add(files, name, starter.notebook(exercise, exercise.id, setup))
        lines.append(
            _("Or open {file} in Jupyter and work there. Its first cell installs `grade`.").format(file=name) + "\n"
        )
    return {"README.txt": "\n".join(lines).encode()} | files | ({} if url else {source: package})


def _for_any_shell(name: str) -> str:
    """The reader may be on Windows, where cmd knows only double quotes."""
    if re.fullmatch(r"[\w.-]+", name):
        return name
    return shlex.quote(name) if re.search(r'["$`!\\]', name) else f'"{name}"'


def _without_private_files(exercise: Exercise, data: dict[str, Any]) -> dict[str, Any]:
    if not exercise.private_files:
        return data
    files = data["files"]
    names = [name for name in files if name not in exercise.private_files]
    return data | {"files": {name: files[name] for name in names} if isinstance(files, dict) else names}


def _public_part(exercise: Exercise, data: dict[str, Any]) -> dict[str, Any]:
    """A question whose cases are all hidden is left out whole."""
    if not exercise.questions[0].heading:
        return _public_entries(exercise, data, exercise.cases, lambda trial: trial)
    shared = shared_keys(data)

    def alone(own: dict[str, Any]) -> dict[str, Any]:
        [part] = split(shared | {"questions": [own]}, exercise.kind.schema)
        return part.data | {"questions": data["questions"]}

    questions = [
        _public_entries(exercise, own, question.cases, alone)
        for own, question in zip(data["questions"], exercise.questions, strict=True)
        if not all(case.hidden for case in question.cases)
    ]
    return shared | {"questions": questions}


def _public_entries(exercise: Exercise, data: dict[str, Any], cases: Sequence[Case], whole: Whole) -> dict[str, Any]:
    """Drops each entry that makes only hidden cases. The kind says which those are, so this works for any kind."""
    wanted = inputs_of(case for case in cases if not case.hidden)
    hidden = sum(case.hidden for case in cases)

    while hidden:
        for trial, cases in (_opened(exercise, each, whole) for each in _smaller(data)):
            left = sum(case.hidden for case in cases)
            if left < hidden and inputs_of(case for case in cases if not case.hidden) == wanted:
                data, hidden = trial, left
                break
        else:
            problem = _("The hidden cases cannot be taken out without changing the public ones.")
            raise AssignmentError(
                _("{problem} Give them entries, and seeds, of their own.").format(problem=problem), "cases"
            )
    return data


def _smaller(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    # The usual spelling goes in one step, which saves building the cases once for every entry.
    yield {key: _unmarked(value) for key, value in data.items()}
    yield from _less_one_entry(data)


def _unmarked(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return [item for item in value if not (isinstance(item, dict) and item.get("hidden") is True)]


def _less_one_entry(value: Any) -> Iterator[Any]:
    """Whole entries before their parts."""
    if isinstance(value, dict):
        yield from ({other: item for other, item in value.items() if other != key} for key in value)
        for key, item in value.items():
            yield from (value | {key: less} for less in _less_one_entry(item))
    elif isinstance(value, list):
        yield from (value[:index] + value[index + 1 :] for index in range(len(value)))
        for index, item in enumerate(value):
            yield from ([*value[:index], less, *value[index + 1 :]] for less in _less_one_entry(item))


def _opened(exercise: Exercise, data: dict[str, Any], whole: Whole) -> tuple[dict[str, Any], Sequence[Case]]:
    """The data and its cases; none if it is no assignment. A setting that no case needs any more is dropped."""
    try:
        with blamed_on(f"The kind {exercise.kind.name}"):
            assignment = validate(whole(data), exercise.kind.schema)
            if inherits(exercise.kind.schema, "given") and assignment.given:  # cases may name its classes
                assignment = replace(assignment, given=exercise.assignment.given, files=exercise.assignment.files)
            return data, exercise.kind.cases(assignment)
    except AssignmentError as error:
        match error.key:
            case (str(section), name) if isinstance(data.get(section), dict) and name in data[section]:
                rest = {key: value for key, value in data[section].items() if key != name}
                return _opened(exercise, data | {section: rest}, whole)
        return data, ()
