"""Compares each test's outcome under `grade` with plain pytest's or JUnit's, on model solutions and mutants of them.

    python benchmarks/parity.py FOLDER [--mutants 5] [--only NAME ...]

A suite is any folder below FOLDER that has a `parity.yaml`, which is an ordinary `kind: tests` assignment, or that
is a Python exercise in Exercism's layout. The plain tools run the code with no sandbox, so use suites that you trust.
"""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

import grader

ASSIGNMENT = "parity.yaml"
Files = dict[str, bytes]
Outcomes = dict[str, bool | None]
"""Whether each test passed. None stands for one that was skipped, or that a hang kept from running."""


def suites(root: Path) -> list[Path]:
    exercises = [file.parents[1] for file in root.glob("**/.meta/config.json") if any(file.parent.glob("ex*.py"))]
    return sorted({*exercises, *(file.parent for file in root.glob(f"**/{ASSIGNMENT}"))})


def from_exercism(folder: Path) -> None:
    """Puts the model solution in the place of the starting file, and writes the assignment."""
    files = json.loads((folder / ".meta/config.json").read_text())["files"]
    [solution], [model] = files["solution"], files.get("example") or files["exemplar"]
    shutil.copy(folder / model, folder / solution)
    tests = sorted(file.name for file in folder.iterdir() if file.is_file() and file.name != solution)
    keys = {"format": 1, "kind": "tests", "title": folder.name, "hints": "none", "reference": solution, "tests": tests}
    (folder / ASSIGNMENT).write_text(json.dumps(keys))


def write(folder: Path, files: Files) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def read(folder: Path) -> Files:
    files = (file for file in sorted(folder.rglob("*")) if file.is_file() and "__pycache__" not in file.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def mutants(solution: Files, count: int, seed: str) -> Iterator[tuple[str, Files]]:
    """Copies of a solution, each with one mistake, picked at random from all of its files."""
    from grader.plugins.registry import Registry

    registry = Registry()
    sources = {path: content for path, content in solution.items() if path.endswith((".py", ".java"))}
    changes = [
        (path, mutant)
        for path, content in sources.items()
        for mutant in registry.language_of(path).mutants(content.decode())
    ]
    for number, (path, mutant) in enumerate(random.Random(seed).sample(changes, min(count, len(changes))), 1):
        yield f"mutant {number} ({path})", solution | {path: mutant.encode()}


def plain(suite: Path, keys: dict[str, Any], work: Files) -> Outcomes:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write(folder, {path: data for path, data in read(suite).items() if not path.startswith(keys["reference"])})
        write(folder, work)
        if any(path.endswith(".java") for path in work):
            from parity_java import plain_junit

            jars = [jar for name in keys["classpath"] for jar in sorted((suite / name).parent.glob(Path(name).name))]
            return plain_junit(folder, keys["tests"], jars)
        from parity_python import plain_pytest

        return plain_pytest(folder, keys["tests"])


def graded(suite: Path, keys: dict[str, Any], work: Files) -> Outcomes:
    with tempfile.TemporaryDirectory() as temporary:
        write(Path(temporary), work)
        handed_in = Path(temporary) if (suite / keys["reference"]).is_dir() else Path(temporary, keys["reference"])
        report = grader.grade(handed_in, suite / ASSIGNMENT)
    seen: Counter[str] = Counter()
    outcomes: Outcomes = {}
    for result in report.results:
        name = result.case.data.name
        seen[name] += 1
        outcomes[name if seen[name] == 1 else f"{name} #{seen[name]}"] = result.passed
    return outcomes


def compare(suite: Path, count: int, totals: Counter[str]) -> Iterator[str]:
    """Adds to the totals, and gives a line for each program on which the two differ."""
    import yaml

    keys = yaml.safe_load((suite / ASSIGNMENT).read_text())
    reference = suite / keys["reference"]
    solution = read(reference) if reference.is_dir() else {keys["reference"]: reference.read_bytes()}
    try:
        model = plain(suite, keys, solution)
    except TimeoutExpired:
        model = {}
    if not model or False in model.values():
        totals["suites left out, as the model fails under the plain tool"] += 1
        yield "left out"
        return
    counted = [name for name, passed in model.items() if passed]
    totals["suites"] += 1
    for label, work in [("model", solution), *mutants(solution, count, suite.name)]:
        try:
            theirs, ours = model if work is solution else plain(suite, keys, work), graded(suite, keys, work)
        except TimeoutExpired:
            totals["programs left out, as the plain tool hangs"] += 1
            continue
        except grader.GraderError as error:
            totals["suites refused"] += 1
            yield f"refused: {error}"
            return
        names = [name for name in dict.fromkeys([*counted, *ours]) if theirs.get(name, False) is not None]
        different = [name for name in names if ours.get(name) != theirs.get(name, False)]
        totals.update({"programs": 1, "outcomes": len(names), "outcomes that differ": len(different)})
        totals["programs that differ"] += bool(different)
        if different:
            name = different[0]
            yield f"{label}: {len(different)} differ, as {name}: plain {theirs.get(name)}, grade {ours.get(name)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mutants", type=int, default=5)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for original in suites(options.folder):
        if options.only and original.name not in options.only:
            continue
        with tempfile.TemporaryDirectory() as temporary:
            suite = shutil.copytree(original, Path(temporary, original.name))
            if not (suite / ASSIGNMENT).exists():
                from_exercism(suite)
            for line in compare(suite, options.mutants, totals):
                print(f"{suite.name}: {line}", flush=True)
    for name, count in totals.items():
        print(f"{count:7} {name}")
    return int(bool(totals["outcomes that differ"] or totals["suites refused"] or not totals["suites"]))


if __name__ == "__main__":
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.exit(main())
