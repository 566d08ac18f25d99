"""This package as an export carries it, because no package index has it."""

import base64
import csv
import hashlib
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

from grader.assignment.exercise import Exercise
from grader.assignment.packages import BUILT_IN
from grader.bank.handout.files import Files
from grader.disk import zipped
from grader.errors import AssignmentError
from grader.extras import DISTRIBUTION
from grader.i18n import _
from grader.plugins.language import Language

WHEEL_NAME = DISTRIBUTION.replace("-", "_")
PACKAGE = Path(__file__).parents[2]
LEFT_BEHIND = {"__pycache__", "bundled"}
"""An export leaves these folders out. The bundled bank holds references and hidden cases."""


def carried(exercise: Exercise, languages: Sequence[Language]) -> tuple[Files, list[str], list[metadata.EntryPoint]]:
    """The code of this package and of the installed plugins in use, what all of it requires, and those plugins."""
    packages, requirements = _tree(PACKAGE), _requirements(metadata.distribution(DISTRIBUTION))
    with exercise.located():
        requirements += _distributions(exercise.assignment.imports)
    requirements += [
        name for question in exercise.questions for _use, check, _options in question.checks for name in check.packages
    ]
    plugins = list(_installed_plugins(exercise, languages))
    for entry in plugins:
        module = sys.modules[entry.module.partition(".")[0]]
        packages |= _tree(Path(module.__path__[0] if hasattr(module, "__path__") else str(module.__file__)))
        requirements += _requirements(entry.dist) if entry.dist else []
    return packages, list(dict.fromkeys(requirements)), plugins


def wheel(exercise: Exercise, languages: Sequence[Language]) -> tuple[str, bytes]:
    """A wheel's file name and content. It is made from the installed files, so an instructor needs no checkout."""
    files, requirements, plugins = carried(exercise, languages)
    ours = metadata.distribution(DISTRIBUTION)
    # pip keeps what is installed if the version is the same, so other content needs another version.
    content = repr([requirements, [(name, _hash(data)) for name, data in sorted(files.items())]])
    version = f"{ours.version.partition('+')[0]}+g{hashlib.sha256(content.encode()).hexdigest()[:7]}"
    fields = ["Metadata-Version: 2.1", f"Name: {DISTRIBUTION}", f"Version: {version}"]
    fields += [
        f"Requires-Python: {ours.metadata['Requires-Python']}",
        *(f"Requires-Dist: {requirement}" for requirement in requirements),
    ]
    info = f"{WHEEL_NAME}-{version}.dist-info"
    files |= {
        f"{info}/METADATA": "".join(f"{field}\n" for field in fields).encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nGenerator: grade\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": entry_points([*ours.entry_points.select(name="grade"), *plugins]).encode(),
    }
    rows = [(name, f"sha256={_hash(data)}", len(data)) for name, data in sorted(files.items())]
    csv.writer(record := io.StringIO()).writerows([*rows, (f"{info}/RECORD", "", "")])
    return f"{WHEEL_NAME}-{version}-py3-none-any.whl", zipped(files | {f"{info}/RECORD": record.getvalue().encode()})


def entry_points(entries: Iterable[metadata.EntryPoint]) -> str:
    groups: dict[str, str] = {}
    for entry in entries:
        groups[entry.group] = groups.get(entry.group, f"[{entry.group}]\n") + f"{entry.name} = {entry.value}\n"
    return "".join(groups.values())


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _tree(top: Path) -> Files:
    paths = {file.relative_to(top.parent): file for file in (top, *top.rglob("*")) if file.is_file()}
    left = LEFT_BEHIND if top == PACKAGE else {"__pycache__"}
    return {path.as_posix(): file.read_bytes() for path, file in paths.items() if left.isdisjoint(path.parts)}


def _requirements(distribution: metadata.Distribution) -> list[str]:
    """The packages that a distribution needs.

    Leaves out extras, and this package itself: whatever an index has under its name is somebody else's.
    """
    unwanted = re.compile(r"^recursion[-_.]+grader(?![\w.-])|\bextra\s*==", re.IGNORECASE)
    return [line for line in distribution.requires or () if not unwanted.search(line)]


def _distributions(imports: Sequence[str]) -> Iterator[str]:
    """Finds what provides each import among the installed packages. A guess could install a stranger's code."""
    for index, name in enumerate(imports):
        if name in sys.stdlib_module_names or name in BUILT_IN:
            continue
        providers = [
            distribution.name
            for distribution in metadata.distributions()
            if distribution.name != DISTRIBUTION
            and any(file.parts[0].partition(".")[0] == name for file in distribution.files or ())
        ]
        if not providers:
            problem = _("Install `{name}` here with pip, so that the autograder can be told to install the same.")
            raise AssignmentError(problem.format(name=name), "imports", index)
        yield from providers


def _installed_plugins(exercise: Exercise, languages: Sequence[Language]) -> Iterator[metadata.EntryPoint]:
    """The installed plugins that this assignment uses."""
    used = {
        "grader_kinds": {exercise.kind.name},
        "grader_checks": {check.name for question in exercise.questions for _use, check, _options in question.checks},
        "grader_languages": {language.name for language in languages},
    }
    for entry in metadata.entry_points(group="grader"):
        plugin = entry.load()
        if any(part.name in names for hook, names in used.items() for part in getattr(plugin, hook, tuple)()):
            yield entry
