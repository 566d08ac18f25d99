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

CODE = (".py", ".java", ".html", ".css", ".js", ".po")


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, order="sorted")).hexdigest()[:32]


def fingerprint(exercise: Exercise) -> dict[str, str]:
    """The fingerprint holds no path, so it is the same on every machine that would grade alike."""
    reference = exercise.reference
    named = [file for key, file in exercise.named_files.items() if key[0] not in ("reference", "plugins")]
    data = sorted(digest(_contents(files)) for files in exercise.registry.data_files.values())
    return {
        "assignment": digest(
            (exercise.id, exercise.document.raw, exercise.assignment.helper_files(), _contents(named))
        ),
        "reference": digest((reference.source, reference.files)),
        "plugins": digest((_contents(plugin_files(exercise)), data, sorted(_installed_plugins()))),
        "grader": digest((sys.version_info[:2], _code(PACKAGE))),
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


def _installed_plugins() -> Iterator[tuple[str, str, str]]:
    """Yields each plugin with a digest of its code, which can change under one version number."""
    if not may_have_installed_plugins():
        return
    from importlib.metadata import entry_points

    for point in entry_points(group="grader"):
        package = sys.modules[point.module.partition(".")[0]]
        code = (
            _code(Path(package.__path__[0])) if hasattr(package, "__path__") else _files([Path(str(package.__file__))])
        )
        yield point.value, point.dist.version if point.dist else "", code


def _code(package: Path) -> str:
    files = []
    for parent, folders, names in os.walk(package):
        folders[:] = set(folders) - {"bundled", "__pycache__"}
        files += [Path(parent, name) for name in names]
    return _files(files)


def _files(files: Iterable[Path]) -> str:
    return digest(_contents(file for file in sorted(files, key=Path.as_posix) if file.suffix in CODE))
