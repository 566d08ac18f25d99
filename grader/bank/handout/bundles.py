"""Autograders for other sites."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from grader.assignment.exercise import Exercise
from grader.assignment.writing import as_yaml
from grader.bank.handout.files import Files, add, under
from grader.bank.handout.gathering import gathered, require_full_marks
from grader.bank.handout.package import carried, entry_points
from grader.bank.handout.students import student_copy
from grader.i18n import current_language
from grader.plugins.language import Language

SCRIPTS = Path(__file__).with_name("scripts")


def gradescope(exercise: Exercise, languages: Sequence[Language]) -> Files:
    data, files = gathered(exercise)
    solution = exercise.solution
    reference = "reference" if solution.work else f"reference/{exercise.reference.main}"
    files |= under("reference", solution.given | solution.private | exercise.reference.project)
    if solution.stubs:  # by these it knows a file that a student left unchanged
        files |= under("stub", solution.stubs)
        data["stub"] = "stub"
    add(files, f"{exercise.id}.yaml", as_yaml(data | {"reference": reference}).encode())
    require_full_marks(exercise, files, "in the export", "Fix it.")
    packages = {package: test for language in languages for package, test in language.system_packages.items()}
    tests = "".join(f"{test} >/dev/null 2>&1 || missing+=({package})\n" for package, test in packages.items())
    setup = _script("setup.sh").replace(b"@LANGUAGES@\n", tests.encode())
    file = f"assignment/{exercise.id}.yaml"
    trial = ["submit", f"assignment/{reference}", "-a", file, "--html", "/dev/null"]
    work = shlex.join(["bank", "check", file] if exercise.kind.sealed else trial)
    scripts = {"setup.sh": setup.replace(b"@TRIAL@", work.encode()), "run_autograder": _script("run_autograder")}
    return scripts | under("assignment", files) | _runtime(exercise, languages)


def classroom50(exercise: Exercise, languages: Sequence[Language]) -> Files:
    """Anyone can read this bundle, so it holds only what students get anyway."""
    scripts = {"autograder.py": _script("autograder.py")}
    return scripts | under("assignment", student_copy(exercise)) | _runtime(exercise, languages)


def _script(name: str) -> bytes:
    return (SCRIPTS / name).read_text("utf-8").encode()  # as text, for a checkout with Windows line ends


def _runtime(exercise: Exercise, languages: Sequence[Language]) -> Files:
    packages, requirements, plugins = carried(exercise, languages)
    for entry in plugins:
        info = {"METADATA": f"Name: {entry.module}\nVersion: 0\n", "entry_points.txt": entry_points([entry])}
        folder = f"{entry.module.replace('.', '_')}-0.dist-info"
        packages |= under(folder, {name: text.encode() for name, text in info.items()})
    settings = {
        "assignment": f"{exercise.id}.yaml",
        "languages": [language.name for language in languages],
        "lang": current_language(),
    }
    return under("packages", packages) | {
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
        "settings.json": json.dumps(settings, indent=2).encode() + b"\n",
    }
