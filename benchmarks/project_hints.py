"""How often a mistake in a project of several files is named with its file and line.

python benchmarks/project_hints.py ASSIGNMENT.yaml ... [--mistakes 5] [--general]
"""

import argparse
import os
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from hints import cpu_seconds
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.languages.python.plugin import Python
from grader.model.project import Submission

SLIPS = {
    " + ": " - ", " - ": " + ", " * ": " + ", " += ": " = ", " == ": " != ", " != ": " == ", " < ": " <= ",
    " > ": " < ", " >= ": " > ", " <= ": " < ", " and ": " or ", " or ": " and ", " && ": " || ", " || ": " && ",
    "if not ": "if ", "True": "False", "False": "True", "[0]": "[1]", " = 0": " = 1",
}  # fmt: skip
MOST_TRIES = 30


def planted(exercise: Exercise, seed: int) -> Iterator[tuple[Submission, str, int]]:
    """Copies of the reference with one slip each, in a seeded order, with the file and line of the slip."""
    files = exercise.language.listing(exercise.reference).files
    slips = [
        (path, found)
        for path, text in files.items()
        for found in re.finditer("|".join([exercise.language.syntax, *map(re.escape, SLIPS)]), text)
        if found[0] in SLIPS
    ]
    for path, found in random.Random(seed).sample(slips, len(slips)):
        before, after = files[path][: found.start()], files[path][found.end() :]
        text = before + SLIPS[found[0]] + after
        yield exercise.reference.with_file(path, text.encode()), path, before.count("\n") + 1


def outcomes(exercise: Exercise, seed: int) -> Iterator[dict[str, float]]:
    for work, path, line in islice(planted(exercise, seed), MOST_TRIES):
        started = cpu_seconds()
        scored = score_submission(exercise, work)
        if scored.passed:
            continue
        root = explain(exercise, work, replace(scored, hints="line")).findings[0]
        seconds = cpu_seconds() - started
        said = f"{root.code} {root.file}:{root.line} {root.fix.summary if root.fix else 'no fix'}"
        print(f"{exercise.file.parent.name} {path}:{line} | {said} | {seconds:.1f} s", flush=True)
        yield {
            "wrong programs": 1,
            "outside the main file": path != work.main,
            "fixed": bool(root.fix),
            "right file and line": (root.file, root.line) == (path, line),
            "right file, other line": root.file == path and root.line not in (line, None),
            "other file": bool(root.line) and root.file != path,
            "CPU seconds": seconds,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", type=Path, nargs="+")
    parser.add_argument("--mistakes", type=int, default=5, help="for each assignment")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--general", action="store_true", help="use no text of the reference")
    options = parser.parse_args()
    os.environ["GRADE_DEBUG"] = "1"
    if options.general:
        edits = Python.edits
        Python.edits = lambda self, source, reference="": edits(self, source)  # type: ignore[method-assign]
    counts: Counter[str] = Counter()
    for file in options.assignments:
        for outcome in islice(outcomes(Exercise(file.absolute()), options.seed), options.mistakes):
            counts.update(outcome)
    for name, count in counts.items():
        print(f"{name}: {count:.0f}")


if __name__ == "__main__":
    main()
