"""Makes the working folder, which has the suite's files and the student's side by side."""

import builtins
import os
import sys
from binascii import a2b_base64
from importlib.metadata import DistributionFinder, PathDistribution
from pathlib import Path
from typing import Any, TypeVar

from grader.languages.python.harness import harmless
from grader.languages.python.harness.project import Project
from grader.languages.python.suites.harness.missing import is_students_namespace

T = TypeVar("T")


def make_project(setup: dict[str, Any], suite: dict[str, Any]) -> Project:
    """Writes all the files, into a folder inside the scratch folder."""
    scratch = os.environ["TMPDIR"] = os.getcwd()
    os.mkdir("project")
    os.chdir("project")
    for path, data in suite["files"].items():
        for file in (Path(path), Path(scratch, path)) if path in suite["above"] else (Path(path),):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(a2b_base64(data))
    project = Project(setup | {key: moved(setup[key], suite["moves"]) for key in ("sources", "files", "offsets")})
    harmless.install(scratch, setup["packages"])  # for temporary folders too
    if setup["folder"]:  # for a student who ran the file from its own folder
        sys.path.append(project.filename(setup["folder"]))
    if setup["metadata"]:
        sys.meta_path.append(MetadataFinder(setup["metadata"]))
    if suite["aliases"]:
        _redirect_imports(suite["aliases"])
    return project


class MetadataFinder(DistributionFinder):
    """Lets a plugin of pytest look up its own version, though the folder of installed packages cannot be read."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = list(map(Path, folders))

    def find_spec(self, *_: object) -> None:
        return None

    def find_distributions(self, context: Any = None) -> list[PathDistribution]:
        name = (getattr(context, "name", None) or "").lower().replace("-", "_")
        return [PathDistribution(folder) for folder in self._folders if folder.name.lower().startswith(f"{name}-")]


def moved(by_path: dict[str, T], moves: dict[str, str]) -> dict[str, T]:
    """The student's files at the paths that they have here. One that moves to "" is left out."""
    return {moves.get(path, path): value for path, value in by_path.items() if moves.get(path, path)}


def _redirect_imports(aliases: dict[str, str]) -> None:
    """Where the work and the suite each have a module of one name, each imports its own."""
    plain = builtins.__import__

    def redirected(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top, dot, rest = name.partition(".")
        if not level and top in aliases and globals and is_students_namespace(globals):
            name = aliases[top] + dot + rest
        return plain(name, globals, locals, fromlist, level)

    vars(builtins).update(__import__=redirected)
