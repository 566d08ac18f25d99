"""Autograders for other sites. Each carries this package, because no package index has it."""

import json
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from grader.assignment.exercise import Exercise
from grader.assignment.writing import as_yaml
from grader.bank.handout.files import Files, add, gathered, require_full_marks, under
from grader.bank.handout.students import student_copy
from grader.errors import AssignmentError
from grader.i18n import _, current_language
from grader.plugins.parts import Language

DISTRIBUTION = "recursion-grader"
PACKAGE = Path(__file__).parents[2]
SCRIPTS = Path(__file__).with_name("scripts")
LEFT_BEHIND = {"__pycache__", "bundled"}
"""The bundled bank holds references and hidden cases."""


def gradescope(exercise: Exercise, languages: Sequence[Language]) -> Files:
    data, files = gathered(exercise)
    reference = f"reference/{Path(exercise.reference.name).name}"
    files |= under("reference", exercise.reference.files) | {reference: exercise.reference.source}
    add(files, f"{exercise.id}.yaml", as_yaml(data | {"reference": reference}).encode())
    require_full_marks(exercise, files, "in the export", "Mend it.")
    java = any(language.name == "java" for language in languages)
    setup = _script("setup.sh").replace(b"@JDK@\n", _script("jdk.sh") if java else b"")
    work = shlex.join([f"assignment/{reference}", "-a", f"assignment/{exercise.id}.yaml"])
    scripts = {"setup.sh": setup.replace(b"@REFERENCE@", work.encode()), "run_autograder": _script("run_autograder")}
    return scripts | under("assignment", files) | _runtime(exercise, languages)


def classroom50(exercise: Exercise, languages: Sequence[Language]) -> Files:
    """Anyone can read this bundle, so it holds only what students get anyway."""
    scripts = {"autograder.py": _script("autograder.py")}
    return scripts | under("assignment", student_copy(exercise)) | _runtime(exercise, languages)


def _script(name: str) -> bytes:
    return (SCRIPTS / name).read_text("utf-8").encode()  # as text, for a checkout with Windows line ends


def _runtime(exercise: Exercise, languages: Sequence[Language]) -> Files:
    packages, requirements = _tree(PACKAGE), _requirements(metadata.distribution(DISTRIBUTION))
    with exercise.located():
        requirements += _distributions(exercise.assignment.imports)
    for entry in _installed_plugins(exercise, languages):
        module = sys.modules[entry.module.partition(".")[0]]
        packages |= _tree(Path(module.__path__[0] if hasattr(module, "__path__") else str(module.__file__)))
        info = {"METADATA": f"Name: {entry.module}\nVersion: 0\n"}
        info["entry_points.txt"] = f"[grader]\n{entry.name} = {entry.value}\n"
        folder = f"{entry.module.replace('.', '_')}-0.dist-info"
        packages |= under(folder, {name: text.encode() for name, text in info.items()})
        requirements += _requirements(entry.dist) if entry.dist else []
    settings = {
        "assignment": f"{exercise.id}.yaml",
        "languages": [language.name for language in languages],
        "lang": current_language(),
    }
    return under("packages", packages) | {
        "requirements.txt": "".join(f"{line}\n" for line in dict.fromkeys(requirements)).encode(),
        "settings.json": json.dumps(settings, indent=2).encode() + b"\n",
    }


def _tree(top: Path) -> Files:
    paths = {file.relative_to(top.parent): file for file in (top, *top.rglob("*")) if file.is_file()}
    left = LEFT_BEHIND if top == PACKAGE else {"__pycache__"}
    return {path.as_posix(): file.read_bytes() for path, file in paths.items() if left.isdisjoint(path.parts)}


def _requirements(distribution: metadata.Distribution) -> list[str]:
    """Without extras, and without ourselves: whatever an index has under our name is somebody else's."""
    unwanted = re.compile(r"^recursion[-_.]+grader(?![\w.-])|\bextra\s*==", re.IGNORECASE)
    return [line for line in distribution.requires or () if not unwanted.search(line)]


def _distributions(imports: Sequence[str]) -> Iterator[str]:
    """An import's name need not be its distribution's, and a guess could install a stranger's code."""
    for index, name in enumerate(imports):
        if name in sys.stdlib_module_names:
            continue
        providers = [
            each.name
            for each in metadata.distributions()
            if each.name != DISTRIBUTION and any(file.parts[0].partition(".")[0] == name for file in each.files or ())
        ]
        if not providers:
            problem = _(
                "Install `{name}` here with pip, so that the autograder can be told to install the same."
            ).format(name=name)
            raise AssignmentError(problem, "imports", index)
        yield from providers


def _installed_plugins(exercise: Exercise, languages: Sequence[Language]) -> Iterator[metadata.EntryPoint]:
    """Only those that this assignment uses."""
    used = {
        "grader_kinds": {exercise.kind.name},
        "grader_checks": {check.name for each in exercise.questions for _use, check, _options in each.checks},
        "grader_languages": {language.name for language in languages},
    }
    for entry in metadata.entry_points(group="grader"):
        plugin = entry.load()
        if any(part.name in names for hook, names in used.items() for part in getattr(plugin, hook, tuple)()):
            yield entry
