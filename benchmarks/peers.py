"""Times grade, check50 and gradescope-utils on the same 20 mazes, in one run.

    python -m venv ../peers && ../peers/bin/pip install check50==3.5.0 gradescope-utils==0.5.0
    python benchmarks/peers.py ../peers

Each figure is a median of wall time: of a whole process or, for a faulty file, until its verdict is printed. The tools
take turns, so that drift hits all alike. The peers only compare the answer and the final grid, in their own process.
It needs Linux, two cores and Python 3.13 or older, since check50 3.5.0 fails on 3.14.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import yaml

from grader.assignment.exercise import Exercise

ROOT = Path(__file__).parents[1]
GRADE = Path(sys.executable).with_name("grade")
CASES, WORKERS = 20, 2
LIBRARIES = "argparse, jinja2, msgspec, pluggy"
FAULTY = (
    "forgets_to_count_up", "counts_the_wrong_way", "never_marks", "resets_dead_ends", "never_goes_up",
    "wraps_past_the_edge",
)  # fmt: skip

SHARED = """
import importlib.util, json
CASES = json.loads({cases!r})
def is_right(index):
    grid, answer, final = CASES[index]
    spec = importlib.util.spec_from_file_location("work", "work.py")
    work = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(work)
    work.maze, work.N = grid, len(grid)
    return work.findMazePath(0, 0) == answer and work.maze == final
"""
CHECK50_CASE = '''
@check50.check()
def case_{n}():
    """case {n}"""
    if not is_right({n}):
        raise check50.Failure("wrong")
'''
UNITTEST_HEAD = """
import unittest
from gradescope_utils.autograder_utils.decorators import weight
class Maze(unittest.TestCase):
"""
UNITTEST_CASE = "    @weight(5)\n    def test_{n}(self): self.assertTrue(is_right({n}))\n"
UNITTEST_RUNNER = """
import os, unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
suite = unittest.defaultTestLoader.discover(os.path.join(os.path.dirname(__file__), "tests"))
with open("results.json", "w") as stream:
    result = JSONTestRunner(stream=stream).run(suite)
raise SystemExit(not (result.testsRun and result.wasSuccessful()))
"""


def write_graders(folder: Path) -> None:
    """The bundled maze cut to 20 cases, as an assignment for each of the three."""
    assignment = yaml.safe_load((ROOT / "assignments/maze.yaml").read_text("utf-8"))
    assignment |= {"cases": assignment["cases"][:CASES], "reference": str(ROOT / "reference/maze.py")}
    assignment["statement"] = str(ROOT / "assignments/statements/maze.md")
    (folder / "maze.yaml").write_text(yaml.safe_dump(assignment))
    exercise = Exercise(folder / "maze.yaml")
    pairs = zip(exercise.cases, exercise.expected, strict=True)
    shared = SHARED.format(cases=json.dumps([(case.data, run.value, run.globals["maze"]) for case, run in pairs]))
    (folder / "checks").mkdir()
    (folder / "checks/.cs50.yml").write_text("check50: true\n")
    checks = "".join(CHECK50_CASE.format(n=n) for n in range(CASES))
    (folder / "checks/__init__.py").write_text("import check50\n" + shared + checks)
    tests = "".join(UNITTEST_CASE.format(n=n) for n in range(CASES))
    (folder / "tests").mkdir()
    (folder / "tests/test_maze.py").write_text(shared + UNITTEST_HEAD + tests)
    (folder / "run_tests.py").write_text(UNITTEST_RUNNER)


def write_class(folder: Path, size: int) -> list[Path]:
    source = (ROOT / "reference/maze.py").read_text()
    students = [folder / f"student{n}" for n in range(size)]
    for n, student in enumerate(students):
        student.mkdir(parents=True)
        (student / "work.py").write_text(source.replace("next_x", f"row_{n}"))
    return students


def run(command: list[str | Path], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} gave status {done.returncode}:\n{done.stdout}{done.stderr}")


def until_verdict(command: list[str | Path], folder: Path) -> float:
    """The moment at which a faulty file's score is printed. Its hints come later, and are waited for untimed."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        verdict, moment = process.stdout.readline(), time.perf_counter()
        rest = process.stdout.read()
    if process.returncode != 1 or not re.search(r"\d/100", verdict):
        sys.exit(f"{command} gave status {process.returncode}:\n{verdict}{rest}")
    return moment


@contextmanager
def watching(command: list[str | Path], file: Path) -> Iterator[Callable[[], float]]:
    """Gives a job that saves the file, and returns the moment of its verdict."""
    with subprocess.Popen(
        [*command, file.name, "--watch"], cwd=file.parent, stdout=subprocess.PIPE, text=True
    ) as process:

        def read_until(pattern: str) -> float:
            assert process.stdout
            next(line for line in process.stdout if re.search(pattern, line))
            return time.perf_counter()

        def save() -> float:
            file.write_text(file.read_text() + "\n")
            moment = read_until("100/100")
            read_until("Watching")
            return moment

        try:
            read_until("Watching")
            yield save
        finally:
            process.terminate()


def medians(jobs: dict[str, Callable[[], float | None]], rounds: int) -> dict[str, float]:
    """A job is timed to its end, or to the moment that it returns."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            times[name].append((job() or time.perf_counter()) - start)
    return {name: statistics.median(each) for name, each in times.items()}


def show(title: str, times: dict[str, float], against: str) -> None:
    print(title)
    for name, seconds in times.items():
        print(f"  {name:36} {seconds:7.3f} s  {seconds / times[against]:5.2f} of {against}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peers", type=Path, help="a virtual environment with check50 and gradescope-utils")
    parser.add_argument("--rounds", type=int, default=15, help="for one file (default: 15)")
    parser.add_argument("--class-rounds", type=int, default=5, help="for the class (default: 5)")
    parser.add_argument("--class-size", type=int, default=500, help="0 leaves the class out (default: 500)")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled for each run
    programs = options.peers.resolve() / "bin"  # The peers run in other folders.
    if not (programs / "check50").exists():
        parser.error(f"{options.peers} has no check50. --help shows how to install the peers.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_graders(folder)
        [one] = write_class(folder / "one", 1)
        flags = ["-a", folder / "maze.yaml", "--require-sandbox"]
        submit = [GRADE, "submit", *flags, "--html", folder / "page.html"]
        unittests = partial(run, [programs / "python", folder / "run_tests.py"])
        ours = {"grade": partial(run, [*submit, "work.py"], one)}
        peers = {
            "check50": partial(run, [programs / "check50", "--dev", folder / "checks"], one),
            "gradescope-utils": partial(unittests, one),
        }
        bound = {"our libraries' imports alone": partial(run, [sys.executable, "-c", f"import {LIBRARIES}"], one)}
        show("One correct file", medians(ours | peers | bound, options.rounds), "check50")
        with watching(submit, one / "work.py") as save:
            jobs = {"grade --watch": save, "gradescope-utils": peers["gradescope-utils"]}
            show("From a save to its verdict", medians(jobs, options.rounds), "gradescope-utils")
        faulty = {name: partial(until_verdict, [*submit, ROOT / f"submissions/maze/{name}.py"], one) for name in FAULTY}
        correct = {"a correct file": ours["grade"]}
        show("One faulty file, until its verdict", medians(correct | faulty, options.rounds), "a correct file")

        students = write_class(folder / "class", options.class_size)

        def our_class() -> None:
            shutil.rmtree(folder / "out", ignore_errors=True)
            run([GRADE, "batch", "class", *flags, "--out", "out", "-j", str(WORKERS)], folder)

        def their_class() -> None:
            with ThreadPoolExecutor(WORKERS) as pool:
                list(pool.map(unittests, students))

        def sandbox_share(worker: int) -> None:
            core, files = sorted(os.sched_getaffinity(0))[worker], [each / "work.py" for each in students]
            script = Path(__file__).with_name("sandbox_alone.py")
            run([sys.executable, script, str(core), "maze.yaml", *files[worker::WORKERS]], folder)

        def sandbox_alone() -> None:
            with ThreadPoolExecutor(WORKERS) as pool:
                list(pool.map(sandbox_share, range(WORKERS)))

        if students:
            jobs = {"grade": our_class, "gradescope-utils": their_class, "our sandbox alone": sandbox_alone}
            times = medians(jobs, options.class_rounds)
            show(f"{len(students)} correct files, {WORKERS} workers", times, "gradescope-utils")


if __name__ == "__main__":
    main()
