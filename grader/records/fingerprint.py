"""Everything besides the submission that a result depends on, part by part, so a regrade can say what changed."""

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import msgspec

from grader.assignment.exercise import Exercise
from grader.i18n import current_language
from grader.model.project import Submission
from grader.plugins.registry import PACKAGE, may_have_installed_plugins

Fingerprint = dict[str, str]

EDITS = ("assignment", "reference", "plugins")
"""The parts that an instructor changes. The part `grader` changes with an upgrade."""
LOOKS = ("language", "template")
"""These parts change how a result reads, and never its score."""
WORDING = ("title", "statement", "by_hand")
"""These keys of an assignment play no part in a verdict. A page takes them from the assignment when it is drawn."""
NOT_GRADING = ("bank", "bundled", "cli", "course", "feedback", "intake", "locale", "publish", "records", "server")


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, order="sorted")).hexdigest()[:32]


def work_digest(work: Submission) -> str:
    """Returns the name under which a store keeps this work. It must stay the same from release to release."""
    path = {"path": work.path} if work.main != work.name else {}
    aside = {"set_aside": work.set_aside} if work.set_aside else {}
    return digest({"name": work.name, "source": work.source, "files": work.files} | path | aside)


def fingerprint(exercise: Exercise) -> Fingerprint:
    """The fingerprint holds no path, so it is the same on every machine that would grade alike."""
    suffixes = {".py", *exercise.registry.suffixes}
    keys = {key: value for key, value in exercise.document.data.items() if key not in WORDING}
    parts = {
        "assignment": (exercise.id, repr(keys), exercise.assignment.helper_files(), named_contents(exercise)),
        "reference": (exercise.reference.project, exercise.solution.private),
        "plugins": (contents(exercise.plugin_files), data_digests(exercise)),
        "grader": (sys.version_info[:2], code(PACKAGE, suffixes, NOT_GRADING), sorted(installed_plugins(suffixes))),
        "template": contents(_own_template(exercise)),
    }
    return {name: digest(part)[:16] for name, part in parts.items()} | {"language": current_language()}


def plugin_files(exercise: Exercise) -> list[Path]:
    """Returns the assignment's own plugins, their data, and the template of a kind that one of them adds."""
    plugins = [file.absolute() for file in exercise.plugin_files]
    data = [file for plugin in plugins for file in exercise.registry.data_files.get(plugin, ())]
    return [*plugins, *data, *_own_template(exercise)]


def named_contents(exercise: Exercise) -> list[bytes]:
    return contents(file for key, file in exercise.named_files.items() if key[0] not in ("reference", "plugins"))


def data_digests(exercise: Exercise) -> list[str]:
    return sorted(digest(contents(files)) for files in exercise.registry.data_files.values())


def contents(files: Iterable[Path]) -> list[bytes]:
    return [file.read_bytes() for file in files]


def installed_plugins(suffixes: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Yields each plugin with a digest of its code, which can change under one version number."""
    if not may_have_installed_plugins():
        return
    from importlib.metadata import entry_points

    for point in entry_points(group="grader"):
        package = sys.modules[point.module.partition(".")[0]]
        path = package.__path__[0] if hasattr(package, "__path__") else str(package.__file__)
        yield point.value, point.dist.version if point.dist else "", code(Path(path), suffixes)


def code(path: Path, suffixes: Collection[str], left_out: Collection[str] = ()) -> str:
    """Returns a digest of a module, or of a package's source files outside the folders `left_out` at its top."""
    files = [path] if path.is_file() else []
    for parent, folders, names in os.walk(path):
        folders[:] = set(folders) - {"__pycache__", *(left_out if parent == str(path) else ())}
        files += [Path(parent, name) for name in names]
    return digest(contents(file for file in sorted(files, key=Path.as_posix) if file.suffix in suffixes))


def _own_template(exercise: Exercise) -> list[Path]:
    template = exercise.kind.template
    own = template and any(template.is_relative_to(file.absolute().parent) for file in exercise.plugin_files)
    return [template] if template and own and PACKAGE not in template.parents else []
