"""Everything besides the submission that a result depends on, part by part, so a regrade can say what changed."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from grader.assignment.exercise import Exercise
from grader.i18n import current_language
from grader.plugins.registry import PACKAGE, may_have_installed_plugins

CODE = (".py", ".html", ".css", ".js", ".po")
"""The files of a package that count, besides those of a harness in any language that is known."""


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, order="sorted")).hexdigest()[:32]


def fingerprint(exercise: Exercise) -> dict[str, str]:
    """The fingerprint holds no path, so it is the same on every machine that would grade alike."""
    reference, suffixes = exercise.reference, {*CODE, *exercise.registry.suffixes}
    named = [file for key, file in exercise.named_files.items() if key[0] not in ("reference", "plugins")]
    data = sorted(digest(_contents(files)) for files in exercise.registry.data_files.values())
    return {
        "assignment": digest(
            (exercise.id, exercise.document.raw, exercise.assignment.helper_files(), _contents(named))
        ),
        "reference": digest((reference.source, reference.files)),
        "plugins": digest((_contents(plugin_files(exercise)), data, sorted(_installed_plugins(suffixes)))),
        "grader": digest((sys.version_info[:2], _code(PACKAGE, suffixes))),
        "language": current_language(),
    }


def plugin_files(exercise: Exercise) -> list[Path]:
    """Returns the assignment's own plugins, their data, and the template of a kind that one of them adds."""
    plugins, template = [file.absolute() for file in exercise.plugin_files], exercise.kind.template
    files = [*plugins, *(file for plugin in plugins for file in exercise.registry.data_files.get(plugin, ()))]
    own = template and any(template.is_relative_to(file.parent) for file in plugins)
    return [*files, template] if template and own and PACKAGE not in template.parents else files


def _contents(files: Iterable[Path]) -> list[bytes]:
    return [file.read_bytes() for file in files]


def _installed_plugins(suffixes: set[str]) -> Iterator[tuple[str, str, str]]:
    """Yields each plugin with a digest of its code, which can change under one version number."""
    if not may_have_installed_plugins():
        return
    from importlib.metadata import entry_points

    for point in entry_points(group="grader"):
        package = sys.modules[point.module.partition(".")[0]]
        path = package.__path__[0] if hasattr(package, "__path__") else str(package.__file__)
        yield point.value, point.dist.version if point.dist else "", _code(Path(path), suffixes)


def _code(path: Path, suffixes: set[str]) -> str:
    """A digest of a module, or of the files of a package."""
    files = [path] if path.is_file() else []
    for parent, folders, names in os.walk(path):
        folders[:] = set(folders) - {"bundled", "__pycache__"}
        files += [Path(parent, name) for name in names]
    return digest(_contents(file for file in sorted(files, key=Path.as_posix) if file.suffix in suffixes))
