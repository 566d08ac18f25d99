"""Times every interface that users call, at the usual size and at ten times that, and prints a Markdown table.

    python benchmarks/interfaces.py [--keep DIR] [PATTERN ...]

A row is timed if its name matches every pattern. It runs three times: with an empty cache, again, and at ten times the
size. Right work follows the same row with wrong work, which waits longer, and starts from the cache that it left.
Commands write to a terminal, so that "silent" is the longest time in which a user sees nothing new.
The exercises are in interfaces.yaml, and the course is that of term.py. It needs Linux, a JDK, JUnit 4, gcc and the
extra `test`.
"""

import argparse
import contextlib
import csv
import ctypes
import io
import itertools
import os
import pty
import random
import re
import shutil
import subprocess
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import psutil
import term
import yaml
from IPython import InteractiveShell
from peers import GRADE, WORKERS, watching
from rush import free_port, running
from suites import write
from traitlets.config import Config
from workspace import Browser

EXERCISES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
LANGUAGES = {".py": "Python", ".java": "Java", ".c": "C"}
CASES, STUDENTS, GROWTH = 10, 50, 10
PR_SET_CHILD_SUBREAPER = 36
lasting = contextlib.ExitStack()
"""Ends the servers and watchers."""


class Row(NamedTuple):
    name: str
    size: int
    unit: str
    prepare: object
    """Gets a size, fills the working folder, and returns the job. A command returns the moments at which it wrote."""


def command(*arguments, status=0):
    """Runs `grade` in a terminal, and returns the moments at which it wrote there."""
    screen, terminal = pty.openpty()
    moments, said = [], b""
    with subprocess.Popen(
        [GRADE, *map(str, arguments)], stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal
    ) as process:
        os.close(terminal)
        with open(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):  # Linux's end of a terminal
            while piece := stream.read(1 << 16):
                moments.append(time.perf_counter())
                said = said[-2000:] + piece
    assert process.returncode == status, (arguments, said.decode(errors="replace"))
    return moments


def write_exercise(kind, file, cases, right=True):
    """Writes task.yaml with its reference, and a student's work. Returns the path of that."""
    spec, dice = EXERCISES[kind], random.Random(cases)

    def repeated(text):
        words = ("".join(dice.choices("aeioubcdfgh", k=dice.randint(3, 12))) for _ in range(cases))
        return [text.replace("{n}", str(n)).replace("{word}", word) for n, word in enumerate(words)]

    files = spec["work"] | spec.get("suite", {}) | spec.get("files", {})
    files = {name: text.replace("{tests}", "".join(repeated(spec.get("test", "")))) for name, text in files.items()}
    keys = {"format": 1, "title": kind, "statement": "Made up.", "kind": kind, "reference": next(iter(files))}
    if "case" in spec:
        keys["cases"] = list(map(yaml.safe_load, repeated(yaml.safe_dump(spec["case"]).replace("'{n}'", "{n}"))))
    write(Path(), files | {"task.yaml": yaml.safe_dump(keys | spec.get("keys", {}), sort_keys=False)})
    return write(Path("work"), {file: files[file] if right else files[file].replace(*spec["slip"])}) / file


def submit(kind, file, right, cases):
    return partial(command, "submit", write_exercise(kind, file, cases, right), "-a", "task.yaml", status=1 - right)


def watch(file, cases):
    work = write_exercise("function", file, cases).absolute()
    return lasting.enter_context(watching([GRADE, "submit", "-a", Path("task.yaml").absolute()], work))


def trace(file, right, flags, turns):
    work = write_exercise("program", file, CASES, right)
    flags = [*flags, "--input", turns, "--limit", 4 * turns]
    return partial(command, "trace", work, "-a", "task.yaml", *flags, status=1 - right)


def check(right, cases):
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.run_cell(write_exercise("function", "vowels.py", cases, right).read_text(), store_history=True)

    def cell():
        with contextlib.redirect_stdout(io.StringIO()) as said:
            shell.run_cell("import grader; grader.check('task.yaml')").raise_error()
        assert ("100/100" in said.getvalue()) == right and "/100" in said.getvalue()

    return cell


def anew(folder, *arguments):
    """Runs a command that would refuse, or reuse, what its last run wrote."""
    shutil.rmtree(folder, ignore_errors=True)
    os.mkdir(folder)
    with contextlib.chdir(folder):
        return command(*arguments)


def batch(file, mix, students):
    """`mix` says in turn whether a student's work is right. No two files are the same."""
    texts = [write_exercise("function", file, CASES, right).read_text() for right in mix]
    for n in range(students):
        own = f"STUDENT = {n}\n" if file.endswith(".py") else f"// {n}\n"
        write(Path("class", f"student{n}"), {file: texts[n % len(mix)] + own})
    return partial(anew, "out", "batch", "../class", "-a", "../task.yaml", "--out", "grades", "-j", WORKERS)


def new_from_functions(functions):
    source = EXERCISES["function"]["work"]["vowels.py"]
    Path("all.py").write_text("".join(source.replace("vowels", f"vowels{n}") for n in range(functions)))
    return partial(anew, "bank", "bank", "new", "task", "--from", "../all.py")


def new_from_program(file, lines):
    source, ending = EXERCISES["program"]["work"][file], "" if file.endswith(".py") else ";"
    last = next(line for line in source.splitlines() if "print" in line)
    more = "".join(f"total = total * {n + 2} % 997 + n{ending}\n" for n in range(lines - source.count("\n")))
    Path(file).write_text(source.replace(last, more + last))
    return partial(anew, "bank", "bank", "new", "task", "--from", f"../{file}")


def new_from_tests(tests):
    write_exercise("tests", "fees.py", tests)
    return partial(anew, "bank", "bank", "new", "task", "--from", "../fees.py", "--tests", "../test_fees.py")


def on_exercise(kind, arguments, cases):
    write_exercise(kind, next(iter(EXERCISES[kind]["work"])), cases)
    return partial(anew, "out", *arguments.split())


@cache
def course(students):
    """A copy of the term, with a member of staff and an assignment that is open."""
    kept = Path(os.environ["TERMS"], str(students))
    if not kept.exists():
        with contextlib.chdir(write(kept, {})), contextlib.redirect_stderr(io.StringIO()):
            term.play(students)
    with contextlib.chdir(shutil.copytree(kept, "term", ignore=shutil.ignore_patterns("*.html"))):
        write_exercise("function", "vowels.py", CASES)
        more = "  - {assignment: task.yaml, category: labs, due: 2999-01-01 09:00}\nstaff: [{id: prof, name: Prof}]\n"
        Path("course.yaml").write_text(Path("course.yaml").read_text() + more)
        return Path("course.yaml").absolute()


def on_course(name, arguments, students):
    return partial(anew, "out", "course", name, course(students), *arguments.split())


def regrade(students):
    file = course(students)

    def after_an_edit():
        lab = file.with_name("lab4.yaml")
        lab.write_text(re.sub(r"(?<=double\(3)\d*", str(time.time_ns()), lab.read_text()))
        return command("course", "regrade", file, "-a", "lab4", "-j", WORKERS)

    return after_an_edit


@cache
def site(students):
    """The port of the running site, and the tokens of a student and of the instructor."""
    file, port = course(students), free_port()
    invited = subprocess.check_output([GRADE, "course", "invite", file, "s00002", "prof"], text=True)
    serve = [GRADE, "serve", file, "--port", str(port), "-j", str(WORKERS)]
    assert lasting.enter_context(running(serve, stdout=subprocess.PIPE)).stdout.readline(), "the server did not start"
    return port, *(row["token"] for row in csv.DictReader(invited.splitlines()))


def page(path, students):
    port, student, staff = site(students)
    browser = Browser(port, staff if path.startswith("/staff") else student, assignment=None)
    if "ID" in path:
        path = path.replace("ID", re.search(r"/attempts/(\d+)", browser.get("/assignments/lab1?plain"))[1])
    if students > STUDENTS:  # it has its own server, whose first request would load the page's templates
        browser.get(path)
    return partial(browser.get, path)


def send(flags, right, students):
    port, os.environ["GRADE_TOKEN"], _staff = site(students)
    work = write_exercise("function", "vowels.py", CASES, right)

    def edited():
        work.write_text(work.read_text() + f"NOW = {time.time()}\n")
        return command("submit", work, "-a", "task", "--to", f"http://127.0.0.1:{port}", *flags, status=1 - right)

    return edited


PAGES = """/assignments /assignments/task /attempts/ID /staff /staff/term /staff/assignments/lab2
/staff/assignments/lab2/settings /staff/assignments/lab2/students/s00002 /staff/assignments/lab2/next /staff/history
/staff/questions /staff/gradebooks/term.xlsx""".split()  # noqa: SIM905
WORK = {"wrong": False, "right": True}


def rows():
    def files(kind):
        return [(LANGUAGES[Path(file).suffix], file) for file in EXERCISES[kind]["work"]]

    for kind in EXERCISES:
        for (language, file), (word, right) in itertools.product(files(kind), WORK.items()):
            yield Row(f"submit: {kind}, {language}, {word}", CASES, "cases", partial(submit, kind, file, right))
    for language, file in files("program"):
        yield Row(f"trace: {language}, right", 200, "turns", partial(trace, file, True, []))
        yield Row(f"trace --lines: {language}, wrong", 200, "turns", partial(trace, file, False, ["--lines"]))
    for word, right in WORK.items():
        yield Row(f"grader.check: {word}", CASES, "cases", partial(check, right))
    yield Row("batch: Python, a quarter wrong", 12, "students", partial(batch, "vowels.py", [False, True, True, True]))
    for language, file in files("function")[1:]:
        yield Row(f"batch: {language}, right", 2, "students", partial(batch, file, [True]))
    yield Row("bank new: functions", 1, "function", new_from_functions)
    for language, file in files("program"):
        yield Row(f"bank new: program, {language}", 10, "lines", partial(new_from_program, file))
    yield Row("bank new: tests", CASES, "cases", new_from_tests)
    for kind in "function", "tests":
        yield Row(f"bank check: {kind}", CASES, "cases", partial(on_exercise, kind, "bank check ../task.yaml"))
    for target in "students", "gradescope", "classroom50":
        export = f"bank export ../task.yaml --for {target}"
        yield Row(f"bank export: {target}", CASES, "cases", partial(on_exercise, "function", export))
    for name, arguments in ("book", "--out term.csv --students own"), ("backup", "--out b.backup"), ("history", ""):
        yield Row(f"course {name}", STUDENTS, "students", partial(on_course, name, arguments))
    yield Row("course regrade", STUDENTS, "students", regrade)
    for path in PAGES:
        yield Row(f"site: {path}", STUDENTS, "students", partial(page, path))
    for (word, right), flags in itertools.product(WORK.items(), ([], ["--check"])):
        yield Row(f"{' '.join(['--to', *flags])}: {word}", STUDENTS, "students", partial(send, flags, right))
    for language, file in files("function"):  # last, since an idle watcher takes a little CPU time
        yield Row(f"--watch: {language}", CASES, "cases", partial(watch, file))


def cpu_seconds():
    """Of this process and all that it has started, whether they still run or not."""
    total = sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return total


def timed(job):
    """Wall time, CPU time and, of a command, the longest silence."""
    before, own, start = cpu_seconds(), time.process_time(), time.perf_counter()
    moments = job()
    end, own = time.perf_counter(), time.process_time() - own
    pauses = itertools.pairwise([start, *moments, end] if isinstance(moments, list) else [])
    return end - start, cpu_seconds() - before + own, max((later - earlier for earlier, later in pauses), default=0)


def print_row(row, folder):
    cache_home, runs = folder.with_name(re.sub(r"\W|right|wrong", "", row.name)), []
    os.environ["XDG_CACHE_HOME"] = str(cache_home)
    for size, times in (row.size, 1 if cache_home.exists() else 2), (GROWTH * row.size, 1):
        with contextlib.chdir(write(folder / str(size), {})):
            job = row.prepare(size)
            runs += [timed(job) for _ in range(times)]
    growth, silence = runs[-1][0] / runs[-2][0], max(silence for *_times, silence in runs)
    cells = [""] * (3 - len(runs)) + [f"{wall:.2f} ({cpu:.2f})" for wall, cpu, _silence in runs]
    cells += [f"{growth:.1f}", f"{silence:.1f}" if silence else ""]
    print(f"| `{row.name}` | {row.size} {row.unit} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="a regular expression")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the terms there, for the next run")
    options = parser.parse_args()
    chosen = [row for row in rows() if all(re.search(pattern, row.name) for pattern in options.patterns)]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled for each run
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so a sandbox that outlives its command is counted
    print("Seconds of wall time, and of CPU time in brackets.\n")
    print("| Interface | Usual size | Cold | Warm | Ten times the size | Growth | Silent |\n|" + " --- |" * 7)
    with tempfile.TemporaryDirectory() as scratch, lasting:
        os.environ |= {"TERMS": str(Path(options.keep or scratch).absolute()), "IPYTHONDIR": scratch}
        for at, row in enumerate(chosen):
            print_row(row, Path(scratch, f"row{at}"))


if __name__ == "__main__":
    main()
