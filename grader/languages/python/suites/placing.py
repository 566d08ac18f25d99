"""Decides where the student's files go, so that they and the suite's files leave each other alone."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from grader import Suite
from grader.languages.python import outline

SETTINGS = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
RUNNERS = ("pytest", "_pytest", "pluggy", "unittest", "doctest", "gradescope_utils")
OWN = "_own"
"""Added to the name of a student's module, where the suite has one of that name."""


def configures_pytest(name: str, content: bytes) -> bool:
    if name not in SETTINGS:
        return name == "conftest.py"
    return "pytest" in name or bool(re.search(rb"(?m)^\s*\[\s*(tool[.:])?pytest", content))


def aliases(files: Mapping[str, bytes], suite: Suite, asked_for: Collection[str]) -> dict[str, str]:
    """New names for the student's modules that have the name of one of the suite's, and are no copy of it."""
    found = {}
    sources = {path: data.decode(errors="replace") for path, data in files.items() if path.endswith(".py")}
    for name in sorted({_top(path) for path in sources} - {_top(path) for path in asked_for}):
        theirs = [data.decode(errors="replace") for path, data in suite.files.items() if _is_part(path, name, suite)]
        own = {path: text for path, text in sources.items() if _top(path) == name}
        users = " ".join(text for path, text in sources.items() if path not in own and path not in suite.files)
        if theirs and re.search(rf"(?m)^[ \t]*(import|from)\b.*\b{re.escape(name)}\b", users):
            added = _defined(own.values()) - _defined(theirs)
            if added & set(re.findall(r"\w+", users)):
                found[name] = name + OWN
    return found


def moves(
    files: Mapping[str, bytes], suite: Suite, asked_for: Collection[str], renamed: Mapping[str, str]
) -> dict[str, str]:
    """The new path of each of the student's files that cannot stay where it is. "" leaves the file out."""
    taken = {str(place) for path in map(PurePosixPath, suite.files) for place in (path, *path.parents)}
    wanted = {str(place) for path in map(PurePosixPath, asked_for) for place in (path, *path.parents[:-1])}
    test_folders = {str(folder) for path in suite.tests for folder in PurePosixPath(path).parents}
    found = {}
    for name, data in files.items():
        path, top = PurePosixPath(name), _top(name)
        # It would change the names under which pytest imports the tests.
        wraps_tests = path.name == "__init__.py" and str(path.parent) in test_folders - wanted and name not in wanted
        hides_module = top not in wanted and (f"{top}.py" in taken or top in RUNNERS) and name not in wanted
        if configures_pytest(path.name, data):
            found[name] = ""
        elif top in renamed and (name.endswith(".py") or "/" in name):
            found[name] = renamed[top] + name.removeprefix(top)
        elif name in taken or any(str(folder) in suite.files for folder in path.parents) or wraps_tests or hides_module:
            found[name] = ""
    return found


def read_from_above(files: Mapping[str, bytes], suite: Suite) -> list[str]:
    """The suite's data files that the work or the tests look for as ../PATH, where the course kept them."""
    code = b"\n".join(data for path, data in (*files.items(), *suite.files.items()) if path.endswith(".py"))
    tops = set(re.findall(r"""\.\.(?:/|["'] *[,/] *["'])([\w.-]+)""", code.decode(errors="replace")))
    return [path for path in suite.files if path.partition("/")[0] in tops and not path.endswith(".py")]


def _top(path: str) -> str:
    """The name of the module or package at the root that a file belongs to."""
    return path.partition("/")[0].removesuffix(".py")


def _is_part(path: str, module: str, suite: Suite) -> bool:
    """Whether `import module` in a test could give this file. pytest puts a test's own folder on the path."""
    file = PurePosixPath(path)
    is_on_path = f"{file.parent}/__init__.py" not in suite.files
    return file.suffix == ".py" and (_top(path) == module or (file.stem == module and is_on_path))


def _defined(sources: Collection[str]) -> set[str]:
    return {name for source in sources for name in outline.functions(source) | outline.bound_names(source)}
