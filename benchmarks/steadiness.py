"""Grades every sample many times on an overloaded machine, and checks that no score or cause ever differs.

    python benchmarks/steadiness.py [--rounds 20] [OTHER_PYTHON ...]

Each other Python must have the package installed; it grades every sample once, under the same load.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from grader.assignment.catalogue import open_exercise
from grader.bank.samples import read_sample
from grader.grading.grade import grade_submission

ROOT = Path(__file__).parents[1]
SAMPLES = sorted(file for file in ROOT.glob("submissions/*/*") if file.suffix != ".yaml" and file.name != "__pycache__")
WORKERS = 4 * (os.cpu_count() or 1)

exercise_named = cache(open_exercise)


def verdict(file: Path) -> str:
    exercise = exercise_named(file.parent.name)
    report = grade_submission(exercise, read_sample(exercise, file.name))
    return f"{report.score} {[finding.code for finding in report.findings]}"


def verdicts(rounds: int) -> list[str]:
    with ProcessPoolExecutor(WORKERS) as pool:
        return list(pool.map(verdict, SAMPLES * rounds))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pythons", nargs="*")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--list", action="store_true", help="only print one round's verdicts, as JSON")
    options = parser.parse_args()
    if options.list:
        print(json.dumps(verdicts(1)))
        return 0
    found = verdicts(options.rounds)
    for python in options.pythons:
        found += json.loads(subprocess.check_output([python, __file__, "--list"]))
    seen = defaultdict(set)
    for position, each in enumerate(found):
        seen[SAMPLES[position % len(SAMPLES)]].add(each)
    unsteady = {file: each for file, each in seen.items() if len(each) > 1}
    for file, each in unsteady.items():
        print(file.relative_to(ROOT), sorted(each))
    print(f"{len(SAMPLES)} samples, {len(found)} gradings, {WORKERS} workers: {len(unsteady)} differed")
    return int(bool(unsteady))


if __name__ == "__main__":
    sys.exit(main())
