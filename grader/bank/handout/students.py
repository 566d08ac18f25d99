"""The student copy: public cases and the reference's results on them."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.assignment.exercise import RECORDING_SUFFIX, Exercise
from grader.assignment.recording import record
from grader.assignment.writing import as_yaml
from grader.bank.handout import starter
from grader.bank.handout.files import Files, add
from grader.bank.handout.gathering import gathered, require_full_marks
from grader.bank.handout.installing import checked_url, instructions
from grader.bank.handout.package import wheel
from grader.bank.handout.public_part import without_hidden_cases
from grader.errors import AssignmentError, UsageError
from grader.i18n import _
from grader.inputs.answers import inner_answers
from grader.plugins.language import Language


def student_copy(exercise: Exercise) -> Files:
    exercise.require_unsealed()
    results = [(case, run) for case, run in exercise.solved_cases if not case.hidden]
    with exercise.located():
        if not results:
            problem = _("Every case is hidden, so students would have none to run. Make one public.")
            raise AssignmentError(problem, "cases")
        stubs, solution = exercise.stubs, exercise.solution
        stubs.require_sound()
        data, files = gathered(exercise, public=True)
        files = {name: content for name, content in files.items() if name not in solution.given}
        for name, content in files.items():
            if stubs.originals.held_in(name, content):
                problem = _("{name} is the reference, and students would get it. Split it.")
                raise AssignmentError(problem.format(name=name), "reference")
        if not exercise.kind.exported_keys:
            data = without_hidden_cases(exercise, data)
        data["reference"] = exercise.id + RECORDING_SUFFIX
        # A copy has no reference to make the stubs from.
        language, starting = exercise.language, {}
        if solution.work or solution.stubs:
            starting = stubs.templates(language)
        elif language.name not in stubs.written:
            with suppress(UsageError):  # it has none
                data["stub"] = stubs.written | {language.name: stubs.templates(language)[stubs.name(language)].decode()}
        # A file that only a hidden case named stays behind. Those in folders belong to plugins or to the kind.
        named = repr(data) + repr(list(exercise.task.handed_out()[1]))
        files = {name: content for name, content in files.items() if "/" in name or name in named}
        given = [path for path in solution.given if path in stubs.given]
        for path in given:
            add(files, path, solution.given[path])
        suffix = Path(exercise.reference.name).suffix
        withheld = Counter(case.question for case in exercise.cases if case.hidden)
        inner = inner_answers(exercise)
        add(
            files,
            data["reference"],
            record(data, files, results, suffix, withheld, inner, solution.work, given, starting),
        )
        add(files, f"{exercise.id}.yaml", as_yaml(data).encode())
    # A check may need what only the hidden cases show, and would then fail every correct student.
    require_full_marks(exercise, files, "on the public cases alone", "Fix it, or make a larger case public.")
    return files


def with_starting_files(exercise: Exercise, files: Files, languages: Sequence[Language], url: str = "") -> Files:
    """Adds what a student starts from. Without a URL to install this package from, that includes its wheel."""
    stubs = exercise.stubs
    files = stubs.given | files  # some are written inside the YAML
    source, package = (checked_url(url), b"") if url else wheel(exercise, languages)
    setup = [starter.install_cell(source), *([starter.files_cell(files)] if url else [])]
    for language in languages:
        try:
            starting = stubs.files(language)
        except UsageError:  # the assignment has none
            continue
        for name, content in starting.items():
            if name not in stubs.given or name == stubs.name(language):
                add(files, name, content)
    names = list(map(stubs.to_write, languages))
    arguments = " ".join(
        map(_for_any_shell, ["." if stubs.is_project(languages[0]) else names[0], "-a", f"{exercise.id}.yaml"])
    )
    lines = [
        *instructions(source),
        *(_(language.install_note) + "\n" for language in languages if language.install_note),
        _("Write your code in {file}. Do not change the other files.").format(file=" / ".join(names)),
        _("In this folder, run the first line to grade your code, or the second line to see its calls:"),
        f"\n    grade submit {arguments}\n    grade trace {arguments}\n",
    ]
    if starter.is_possible(exercise, languages):
        name = starter.name(exercise)
        add(files, name, starter.notebook(exercise, exercise.id, setup))
        lines.append(
            _("Or open {file} in Jupyter and work there. Its first cell installs `grade`.").format(file=name) + "\n"
        )
    readme = "README.txt" if "README.txt" not in files else "README-grade.txt"
    return {readme: "\n".join(lines).encode()} | files | ({} if url else {source: package})


def _for_any_shell(name: str) -> str:
    """Quotes a file name. The reader may be on Windows, where cmd knows only double quotes."""
    if re.fullmatch(r"[\w.-]+", name):
        return name
    return shlex.quote(name) if re.search(r'["$`!\\]', name) else f'"{name}"'
