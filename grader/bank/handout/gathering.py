"""Collects an assignment with the files that it names, and proves that they are enough to grade with."""

import copy
import os
import tempfile
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from grader.assignment.exercise import Exercise
from grader.assignment.questions import FILE_KEYS
from grader.bank.handout.files import Files, add, write
from grader.errors import AssignmentError
from grader.files import read_text
from grader.grading.grade import grade_submission
from grader.trusted import blamed_on


def gathered(exercise: Exercise, *, public: bool = False) -> tuple[dict[str, Any], Files]:
    """The assignment's data, with paths that hold in any folder, and the files that it names.

    Those of the reference and of a stub folder are left to the caller.
    """
    data = copy.deepcopy(exercise.document.data)
    if exercise.solution.stubs:
        del data["stub"]
    if work := exercise.solution.work:
        data["work"] = list(work)
        # A student copy has no reference to look in for the start of a program.
        data |= {"main": exercise.assignment.main} if exercise.assignment.main else {}
    with exercise.located():
        exercise.task.require_whole()
    names, files = exercise.task.handed_out()
    for key, name in names.items():
        reduce(getitem, key[:-1], data)[key[-1]] = name
    for key, file in exercise.named_files.items():
        if key[0] in ("reference", "stub") or set(key) & set(exercise.kind.exported_keys):
            continue
        if key[-2:-1] == ("files",) and "cases" in key:
            # A case's files are written into its entry, so that taking out a hidden case takes them out too.
            entry = reduce(getitem, key[:-2], data)
            written = entry["files"] if isinstance(entry["files"], dict) else {}
            entry["files"] = written | {file.name: read_text(file)}
        else:
            name = f"plugins/{file.name}" if key[0] == "plugins" else file.name
            add(files, name, file.read_bytes())
            holder = reduce(getitem, key[:-1], data)
            function = holder[key[-1]].rpartition(file.name)[2]  # as in accept.py:is_route
            holder[key[-1]] = name + function
    if exercise.kind.exported_keys:
        _take_from_kind(exercise, data, files, public)
    _add_plugin_data(exercise, files)
    return data, files


def _add_plugin_data(exercise: Exercise, files: Files) -> None:
    """The data files of the assignment's own plugins, and the template of a kind that one of them adds."""
    template = exercise.kind.template
    for plugin in exercise.plugin_files:
        needed = list(exercise.registry.data_files.get(plugin.absolute(), ()))
        if template and type(exercise.kind).__module__ == f"grader_plugin_{plugin.stem}":
            needed.append(template)
        for file in needed:
            add(files, f"plugins/{Path(os.path.relpath(file, plugin.parent)).as_posix()}", file.read_bytes())


def _take_from_kind(exercise: Exercise, data: dict[str, Any], files: Files, public: bool) -> None:
    questions = data.get("questions", [data])
    for part in (data, *questions):
        for key in exercise.kind.exported_keys:
            part.pop(key, None)
    for own, question in zip(list(questions), exercise.questions, strict=True):
        if public and not question.public_cases:
            questions.remove(own)
            continue
        with blamed_on(f"The kind {exercise.kind.name}"):
            keys, needed = exercise.kind.exported(question.assignment, public=public)
        for key, value in keys.items():
            (data if key in FILE_KEYS else own)[key] = value
        for name, content in needed.items():
            add(files, name, content)
    if "questions" in data:
        data.pop("points", None)


def require_full_marks(exercise: Exercise, files: Files, where: str, fix: str) -> None:
    """Grades the reference with nothing but these files, as whoever gets them will."""
    _runs = exercise.expected  # raises now, so that a failed case is reported at its line in the original
    with tempfile.TemporaryDirectory() as folder:
        write(files, Path(folder))
        exported = Exercise(Path(folder, f"{exercise.id}.yaml"))
        findings = grade_submission(exported, exercise.answer).findings if exercise.answer else ()
    if findings:
        problem = f"The reference misses full marks {where} ({findings[0].code}): {findings[0].message} {fix}"
        with exercise.located():
            raise AssignmentError(problem, "reference")
