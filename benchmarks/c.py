"""Measures C on a real course: verdicts against a plain gcc build, lines of crashes, fixes in a class, and speed.

    git clone https://github.com/pmorvalho/C-Pack-IPAs ../cpack
    python benchmarks/c.py verdicts ../cpack lab02 --size 10
    python benchmarks/c.py verdicts ../cpack lab02 --size 40 --crashes-only
    python benchmarks/c.py fixes ../cpack lab02 --size 16 --wrong 2
    python benchmarks/c.py speed ../cpack lab02 --peers ../peers

Each exercise of the lab becomes an assignment with the course's tests and reference. `--size` is the number of programs
for each exercise, in a seeded sample. The peers are installed as for peers.py. It needs Linux and gcc.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import yaml
from peers import GRADE, WORKERS

from grader import Report, Submission
from grader.assignment.catalogue import open_exercise
from grader.grading.grade import score_submission
from grader.grading.hints import with_hints

PLAIN_SECONDS = 1
CHECKS = """import check50, check50.c
@check50.check()
def compiles():
    "compiles"
    check50.c.compile("work.c", cc="gcc", lm=True)
"""
CHECK = """@check50.check(compiles)
def case_{n}():
    "case {n}"
    check50.run("./work < {case}").stdout({output!r}, regex=False, timeout=2)
"""


class Task(NamedTuple):
    name: str
    folder: Path
    cases: list[tuple[str, str]]
    programs: list[Path]


def tasks(options: argparse.Namespace) -> Iterator[Task]:
    for tests in sorted((options.data / "tests" / options.lab).glob(options.exercises + "/")):
        with temporary() as folder:
            inputs = sorted(tests.glob("*.in"))
            cases = [(file.read_text(), file.with_suffix(".out").read_text()) for file in inputs]
            cases = [(typed.removesuffix("\n") + "\n" if options.terminal else typed, text) for typed, text in cases]
            shutil.copy(options.data / "reference_implementations" / options.lab / f"{tests.name}.c", folder / "ref.c")
            keys = {
                "format": 1,
                "title": tests.name,
                "kind": "program",
                "reference": "ref.c",
                "piped": not options.terminal,
            }
            entries = [{"name": f"case {n}", "stdin": typed, "stdout": text} for n, (typed, text) in enumerate(cases)]
            (folder / "task.yaml").write_text(yaml.safe_dump(keys | {"cases": entries}))
            pattern = f"all_submissions/year-[{options.years}]/{options.lab}/{tests.name}/**/*.c"
            programs = sorted(options.data.glob(pattern))
            random.Random(options.seed).shuffle(programs)
            yield Task(tests.name, folder, cases, programs)


@contextmanager
def temporary() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def trimmed(text: str) -> list[str]:
    """As the assignment compares: without whitespace at the end of a line, or of the output."""
    return [line.rstrip() for line in text.rstrip().splitlines()]


def plainly(task: Task, program: Path) -> list[str]:
    """For each case: passes, fails or crashes. Empty if gcc refuses the program."""
    built = task.folder / "plain"
    if subprocess.run(["gcc", program, "-lm", "-o", built], capture_output=True).returncode:
        return []
    outcomes = []
    for typed, wanted in task.cases:
        with (task.folder / "printed").open("w+", errors="replace", newline="") as printed:
            command = ["prlimit", "--fsize=1000000", "--core=0", f"--cpu={PLAIN_SECONDS}", built]
            status = subprocess.run(command, input=typed.encode(), stdout=printed, stderr=subprocess.DEVNULL).returncode
            printed.seek(0)
            is_right = status >= 0 and trimmed(printed.read()) == trimmed(wanted)
        outcomes.append("crashes" if status in (-4, -6, -7, -8, -11) else "passes" if is_right else "fails")
    return outcomes


def why_different(report: Report, plain: list[str]) -> str:
    differing = [
        each for each, outcome in zip(report.results, plain, strict=False) if each.passed != (outcome == "passes")
    ]
    if any(notice.error != "warning" for each in differing for notice in each.run.notices):
        return "undefined behaviour, which the student is told of"
    if differing and all(each.passed and each.run.prompts for each in differing):
        return "a prompt, which is not compared"
    return "unexplained"


def verdicts(options: argparse.Namespace) -> None:
    counts = Counter[str]()
    for task in tasks(options):
        exercise = open_exercise(str(task.folder / "task.yaml"))
        for program in task.programs[: options.size]:
            plain = plainly(task, program)
            if options.crashes_only and "crashes" not in plain:
                continue
            report = score_submission(exercise, Submission("work.c", program.read_bytes()))
            counts["programs"] += 1
            if [each.passed for each in report.results] == [
                each == "passes" for each in plain or ["" for _ in task.cases]
            ]:
                counts["agree on every case"] += 1
            else:
                counts[why := f"differ: {why_different(report, plain)}"] += 1
                print(program, why, plain, flush=True)
            if "crashes" in plain:
                has_line = any(finding.line for finding in (*report.findings[:1], *report.remarks[: report.passed]))
                counts["crash"] += 1
                counts["crash and get a line"] += has_line
                print(program, "crashes:", [(each.code, each.line, each.message) for each in report.findings[:1]])
    for name, count in counts.items():
        print(f"{count:5} {name}")


def write_class(task: Task, size: int) -> list[Path]:
    """One program for each student, as in a real class."""
    by_student = {next(part for part in file.parts if part.startswith("stu_")): file for file in task.programs}
    for name, program in list(by_student.items())[:size]:
        (task.folder / "class" / name).mkdir(parents=True)
        shutil.copy(program, task.folder / "class" / name / "work.c")
    return sorted((task.folder / "class").iterdir())


def batch(task: Task, workers: int) -> float:
    """Gives the seconds until every score is known. The causes, replays and pages follow."""
    command = [GRADE, "batch", "class", "-a", "task.yaml", "--out", "out", "--require-sandbox", "-j", str(workers)]
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=task.folder, stdout=subprocess.PIPE, text=True) as process:
        moments = [time.perf_counter() - start for line in process.stdout or () if line.startswith("Every score")]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return moments[0] if moments else time.perf_counter() - start


def fixes(options: argparse.Namespace) -> None:
    """Each wrong program is explained as in a batch, with the work of those classmates who have full marks."""
    counts, seconds = Counter[str](), []
    for task in tasks(options):
        exercise = open_exercise(str(task.folder / "task.yaml"))
        work = [Submission("work.c", (folder / "work.c").read_bytes()) for folder in write_class(task, options.size)]
        scored = [(submission, score_submission(exercise, submission)) for submission in work]
        classmates = [submission for submission, report in scored if report.passed]
        for submission, report in [pair for pair in scored if not pair[1].passed][: options.wrong]:
            group = "that do not compile" if report.findings[0].code == "syntax-error" else "that compile"
            start = time.perf_counter()
            cause = with_hints(exercise, submission, report, classmates).findings[0]
            seconds.append(time.perf_counter() - start)
            counts[group] += 1
            counts[f"fixed {group}"] += bool(cause.fix)
            print(task.name, cause.code, cause.fix.summary if cause.fix else "no fix", flush=True)
            if options.verbose and not cause.fix:
                print(cause.message, report.source, sep="\n")
    for group in ("that compile", "that do not compile"):
        print(f"{counts[f'fixed {group}']} of {counts[group]} wrong programs {group} get a verified fix")
    print(f"A median of {statistics.median(seconds):.1f} s each")


class Seconds(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.3f} s ({self.cpu:.2f} of CPU)"


def timed(job: Callable[[], object]) -> Seconds:
    start, used = time.perf_counter(), os.times()
    job()
    return Seconds(time.perf_counter() - start, sum(os.times()[2:4]) - sum(used[2:4]))


def medians(jobs: list[Callable[[], object]], rounds: int) -> list[Seconds]:
    """The jobs take turns."""
    times = zip(*([timed(job) for job in jobs] for _round in range(rounds)), strict=True)
    return [Seconds(*map(statistics.median, zip(*column, strict=True))) for column in times]


def speed(options: argparse.Namespace) -> None:
    task = next(found := tasks(options))
    folder, checks = task.folder, CHECKS
    for n, (typed, output) in enumerate(task.cases):
        (folder / f"{n}.in").write_text(typed)
        checks += CHECK.format(n=n, case=folder / f"{n}.in", output=output)
    (folder / "work.c").write_text((folder / "ref.c").read_text() + "/* A student's copy. */\n")
    script = "gcc work.c -lm -o work" + "".join(f" && ./work < {n}.in" for n in range(len(task.cases)))
    commands = [GRADE, "submit", "work.c", "-a", "task.yaml"], ["sh", "-c", script]
    jobs = [lambda command=command: subprocess.run(command, cwd=folder, capture_output=True) for command in commands]
    jobs[0]().check_returncode()  # it also warms the caches
    ours, shell = medians(list(jobs), options.rounds)
    print(f"A correct file: grade {ours}, a shell {shell}: {ours.wall - shell.wall:.3f} s more (aim 0.2)", flush=True)
    if options.peers:
        (folder / "checks").mkdir()
        (folder / "checks/.cs50.yml").write_text("check50: true\n")
        (folder / "checks/__init__.py").write_text(checks)
        (folder / "task.yaml").write_text((folder / "task.yaml").read_text() + "hints: none\n")
        students = write_class(task, options.size)
        command = [options.peers.absolute() / "bin/check50", "--dev", folder / "checks"]

        def theirs() -> None:
            with ThreadPoolExecutor(options.workers) as pool:
                list(pool.map(lambda student: subprocess.run(command, cwd=student, capture_output=True), students))

        scored: list[float] = []
        ours, check50 = timed(lambda: scored.append(batch(task, options.workers))), timed(theirs)
        print(f"{len(students)} students: check50 {check50}")
        print(f"  grade has the scores in {scored[0]:.3f} s: {check50.wall / scored[0]:.1f} times as fast (aim 3)")
        print(f"  and the causes and pages in {ours}: {check50.wall / ours.wall:.1f} times as fast")
    found.close()  # type: ignore[attr-defined]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    measures = {each.__name__: each for each in (verdicts, fixes, speed)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path, help="a clone of C-Pack-IPAs")
    parser.add_argument("lab")
    parser.add_argument("--exercises", default="ex*", help="a pattern; `speed` takes the first")
    parser.add_argument("--years", default="1-9", help="such as 4-5, to keep some years for measuring")
    parser.add_argument("--size", type=int, default=40)
    parser.add_argument("--wrong", type=int, default=5, help="how many of each class get a search for a fix")
    parser.add_argument("--verbose", action="store_true", help="print each program that gets no fix")
    parser.add_argument("--rounds", type=int, default=15, help="of timing a correct file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--crashes-only", action="store_true", help="grade only programs whose plain build crashes")
    parser.add_argument("--terminal", action="store_true", help="without `piped`, so that prompts are forgiven")
    parser.add_argument("--workers", type=int, default=WORKERS)
    parser.add_argument("--peers", type=Path, help="a virtual environment with check50")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled for each run
    measures[options.measure](options)


if __name__ == "__main__":
    main()
