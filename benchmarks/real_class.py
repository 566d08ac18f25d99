"""Times a real class, right and wrong mixed, against the scores of gradescope-utils with a 2 s limit.

    git clone https://github.com/githubhuyang/refactory ../refactory && unzip -q ../refactory/data.zip -d ../refactory
    python benchmarks/real_class.py ../refactory/data ../peers

The work is a seeded sample of students' programs for Refactory's questions 1 and 3, each graded by that question's
own tests. The peers are installed as for peers.py. Both tools get two workers and take turns, and each time is a
median of wall time. It needs Linux.
"""

import argparse
import csv
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import yaml
from peers import GRADE, UNITTEST_RUNNER, WORKERS

LIMIT_SECONDS = 2
TESTS = """
import sys, unittest
from gradescope_utils.autograder_utils.decorators import weight
sys.path.insert(0, ".")
from work import *
class Question(unittest.TestCase):
"""
TEST = "    @weight(1)\n    def test_{n}(self): self.assertEqual({call}, {answer})\n"


class Run(NamedTuple):
    seconds: float
    passed: set[str]
    until_scores: float = 0


def write_question(question: Path, folder: Path, size: int) -> list[Path]:
    """Writes the assignment for both tools, and returns the students' folders."""
    inputs = sorted(question.glob("ans/input_*.txt"))
    calls = [file.read_text().strip() for file in inputs]
    answers = [file.with_name(file.name.replace("input", "output")).read_text().strip() for file in inputs]
    given = "".join(file.read_text() + "\n" for file in question.glob("code/global.py"))
    shutil.copy(question / "code/reference/reference.py", folder)
    assignment = {"format": 1, "title": question.name, "kind": "function", "reference": "reference.py"}
    (folder / "task.yaml").write_text(yaml.safe_dump(assignment | {"cases": [{"call": call} for call in calls]}))
    (folder / "tests").mkdir()
    tests = (TEST.format(n=n, call=call, answer=answers[n]) for n, call in enumerate(calls))
    (folder / "tests/test_question.py").write_text(TESTS + "".join(tests))
    (folder / "run_tests.py").write_text(UNITTEST_RUNNER)
    programs = sorted([*question.glob("code/correct/*.py"), *question.glob("code/wrong/*.py")])
    students = []
    for program in random.Random(1).sample(programs, min(size, len(programs))):
        students.append(folder / "class" / program.stem)
        students[-1].mkdir(parents=True)
        (students[-1] / "work.py").write_text(given + program.read_text())
    return students


def ours(folder: Path) -> Run:
    shutil.rmtree(folder / "out", ignore_errors=True)
    command = [GRADE, "batch", "class", "-a", "task.yaml", "--out", "out", "--require-sandbox", "-j", str(WORKERS)]
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while not (folder / "out/grades.csv").exists() and process.poll() is None:
            time.sleep(0.01)
        until_scores = time.perf_counter() - start
    seconds = time.perf_counter() - start
    with (folder / "out/grades.csv").open(encoding="utf-8-sig") as stream:
        passed = {row["student"] for row in csv.DictReader(stream) if row["score"] == row["max_score"]}
    return Run(seconds, passed, until_scores)


def theirs(python: Path, folder: Path, students: list[Path]) -> Run:
    def passes(student: Path) -> bool:
        command = ["timeout", "-s", "KILL", str(LIMIT_SECONDS), python, folder / "run_tests.py"]
        return not subprocess.run(command, cwd=student, stdin=subprocess.DEVNULL, capture_output=True).returncode

    start = time.perf_counter()
    with ThreadPoolExecutor(WORKERS) as pool:
        passed = list(pool.map(passes, students))
    seconds = time.perf_counter() - start
    return Run(seconds, {student.name for student, right in zip(students, passed, strict=True) if right})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="Refactory's folder `data`")
    parser.add_argument("peers", type=Path, help="a virtual environment with gradescope-utils")
    parser.add_argument("--class-size", type=int, default=400)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled for each run
    python = options.peers.absolute() / "bin/python"
    for name in ("question_1", "question_3"):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            students = write_question(options.data / name, folder, options.class_size)
            rounds = [(ours(folder), theirs(python, folder, students)) for _round in range(options.rounds)]
        our_time, their_time = (statistics.median(run.seconds for run in runs) for runs in zip(*rounds, strict=True))
        right, agreed = rounds[0][1].passed, len(students) - len(rounds[0][0].passed ^ rounds[0][1].passed)
        print(f"{name}: {len(students)} programs, {len(right)} right; the tools agree on {agreed}")
        scores = statistics.median(run.until_scores for run, _theirs in rounds)
        print(f"  gradescope-utils: {their_time:.2f} s")
        print(f"  grade, until grades.csv is written: {scores:.2f} s, {scores / their_time:.2f} times (aim 0.4)")
        print(f"  grade, with all hints and pages: {our_time:.2f} s, {our_time / their_time:.2f} times (target 3)")


if __name__ == "__main__":
    main()
