"""Files held in memory until all of them are ready, and the ones that an assignment needs around it."""

import copy
import io
import os
import tempfile
import zipfile
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from grader.assignment.exercise import Exercise
from grader.assignment.questions import FILE_KEYS
from grader.errors import AssignmentError, UsageError, blamed_on
from grader.files import read_text
from grader.grading.grade import grade_submission

Files = dict[str, bytes]
"""By relative path."""


def gathered(exercise: Exercise, *, public: bool = False) -> tuple[dict[str, Any], Files]:
    """The assignment's data and the files it names but the reference, with paths that hold in any folder."""
    data = copy.deepcopy(exercise.document.data)
    files: Files = {}
    for key, file in exercise.named_files.items():
        if set(key) & set(exercise.kind.exported_keys):
            continue
        if key[-2:-1] == ("files",) and "cases" in key:  # written out, they leave a copy together with their case
            entry = reduce(getitem, key[:-2], data)
            entry["files"] = {
                **(entry["files"] if isinstance(entry["files"], dict) else {}),
                file.name: read_text(file),
            }
        elif key != ("reference",):
            name = f"plugins/{file.name}" if key[0] == "plugins" else file.name
            add(files, name, file.read_bytes())
            holder = reduce(getitem, key[:-1], data)
            function = holder[key[-1]].rpartition(file.name)[2]  # as in accept.py:is_route
            holder[key[-1]] = name + function
    if exercise.kind.exported_keys:
        _take_from_kind(exercise, data, files, public)
    template = exercise.kind.template
    for plugin in exercise.plugin_files:
        if template and type(exercise.kind).__module__ == f"grader_plugin_{plugin.stem}":
            add(files, f"plugins/{Path(os.path.relpath(template, plugin.parent)).as_posix()}", template.read_bytes())
        for file in exercise.registry.data_files.get(plugin.absolute(), ()):
            add(files, f"plugins/{Path(os.path.relpath(file, plugin.parent)).as_posix()}", file.read_bytes())
    return data, files


def _take_from_kind(exercise: Exercise, data: dict[str, Any], files: Files, public: bool) -> None:
    questions = data.get("questions", [data])
    for part in (data, *questions):
        for key in exercise.kind.exported_keys:
            part.pop(key, None)
    for own, question in zip(list(questions), exercise.questions, strict=True):
        if public and all(case.hidden for case in question.cases):
            questions.remove(own)
            continue
        with blamed_on(f"The kind {exercise.kind.name}"):
            keys, needed = exercise.kind.exported(question.assignment, public=public)
        for key, value in keys.items():
            (data if key in FILE_KEYS else own)[key] = value
        for name, content in needed.items():
            add(files, name, content)
    if public and not data.get("stub"):  # it is made from the reference, which stays behind
        data["stub"] = exercise.stub(exercise.language)
    if "questions" in data:
        data.pop("points", None)


def require_full_marks(exercise: Exercise, files: Files, where: str, fix: str) -> None:
    """Grades the reference with nothing but these files, as whoever gets them will."""
    _ = exercise.expected  # a failed case is reported at the original's line, not at a temporary file's
    with tempfile.TemporaryDirectory() as folder:
        write(files, Path(folder))
        findings = grade_submission(Exercise(Path(folder, f"{exercise.id}.yaml")), exercise.reference).findings
    if findings:
        problem = f"The reference misses full marks {where} ({findings[0].code}): {findings[0].message} {fix}"
        with exercise.located():
            raise AssignmentError(problem, "reference")


def add(files: Files, name: str, content: bytes) -> None:
    name = Path(os.path.normpath(name)).as_posix()
    if name.startswith("../"):
        raise UsageError(f"{name} would lie outside the export. Move it beside the plugin that uses it.")
    if files.setdefault(name, content) != content:
        raise UsageError(f"The export would hold two different files named {name}. Rename one.")


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def write(files: Files, target: Path) -> None:
    """As a zip if the name says so, otherwise as a folder. Nothing that exists is replaced."""
    try:
        if target.exists() and not (target.is_dir() and not any(target.iterdir())):
            raise UsageError(f"{target} already exists and was left as it is. Remove it, or choose another --out.")
        target.parent.mkdir(parents=True, exist_ok=True)
        (_write_zip if target.suffix.lower() == ".zip" else _write_folder)(files, target)
    except OSError as error:
        raise UsageError(f"Cannot write {target}: {error.strerror}.") from None


def _mode(content: bytes) -> int:
    return 0o755 if content.startswith(b"#!") else 0o644


def zipped(files: Files) -> bytes:
    """The same files give the same bytes."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100000 | _mode(content)) << 16  # Unix, a plain file
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _write_zip(files: Files, target: Path) -> None:
    with target.open("xb") as stream:
        stream.write(zipped(files))


def _write_folder(files: Files, target: Path) -> None:
    for name, content in files.items():
        file = target / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        file.chmod(_mode(content))
