"""The deadline rush: a class hands the maze in to a real `grade serve` on loopback, all within a minute.

    python benchmarks/rush.py [--students 300] [--seconds 60] [--kill] [--postgresql] [--dask WORKERS]

Each made-up student does what `grade submit --to` does, with a file that no other has. It needs Linux and the extra
`test`, and exits with 1 if a target is missed.
"""

import argparse
import csv
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil

from grader.cli.client import Server, Unreachable
from grader.cli.remote import LONGEST_PAUSE
from grader.course.term import open_term
from grader.records import attempts

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))
from courses import new_database, throwaway_postgresql, write_course  # noqa: E402

GRADE = [sys.executable, "-m", "grader"]
SAMPLES = sorted((ROOT / "submissions" / "maze").glob("*.py"))
ENDLESS = "def findMazePath(x, y):\n    while True:\n        x += 1\n"
STUCK = "def findMazePath(x, y):\n    return sum(range(10**12))\n"
"""It takes no step that can be counted, so only the clock stops it: the dearest kind."""
GIVE_UP_SECONDS = 600


class Timing(NamedTuple):
    receipt: int
    sent: float
    received: float
    scored: float
    right: bool
    as_expected: bool


def work_of_class(students):
    """Each file, and whether it is right. A third are wrong; of the whole class, 5% loop and 1% are stuck."""
    right = [file.read_text() for file in SAMPLES if file.name.startswith("correct")]
    wrong = [file.read_text() for file in SAMPLES if not file.name.startswith("correct")]
    bad = [STUCK] * (students // 100) + [ENDLESS] * max(students // 20, 1)
    bad += [wrong[at % len(wrong)] for at in range(students // 3 - len(bad))]
    work = [(text, False) for text in bad] + [(right[at % len(right)], True) for at in range(students - len(bad))]
    random.Random(1).shuffle(work)
    return [(f"{text}\n# student {at}\n", passes) for at, (text, passes) in enumerate(work)]


def student(server, text, right, when):
    time.sleep(max(when - time.monotonic(), 0))
    body = msgspec.json.encode({"name": "maze.py", "source": text.encode(), "assignment": "maze", "key": "once"})
    sent = time.monotonic()
    receipt = patiently(server, "attempts", body)["id"]
    received, pause = time.monotonic(), 0.1
    while time.monotonic() < sent + GIVE_UP_SECONDS:
        time.sleep(pause)
        answer, pause = patiently(server, f"attempts/{receipt}"), min(pause * 1.5, LONGEST_PAUSE)
        if answer["state"] != "waiting":
            break
    passed = msgspec.json.decode(answer["exports"]["json"])["passed"] if answer["exports"] else None
    return Timing(receipt, sent, received, time.monotonic(), right, passed is right)


def patiently(server, *request):
    """On a busy machine a restart may outlast the client's own retries."""
    try:
        return server.ask(*request)
    except Unreachable:
        return server.ask(*request)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def start_dask(stack, workers):
    port, dask = free_port(), [sys.executable, "-m", "dask"]
    address, quiet = f"tcp://127.0.0.1:{port}", {"stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    stack.enter_context(running([*dask, "scheduler", "--port", str(port), *local], **quiet))
    for _worker in range(workers):
        stack.enter_context(running([*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local], **quiet))
    from distributed import Client

    with Client(address, timeout=120) as client:
        client.wait_for_workers(workers)
    return address


def usage(process):
    """The web process's greatest memory in MB, its CPU seconds, and those of the workers that it has started."""
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
    web, workers = psutil.Process(process.pid), 0
    for child in web.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            workers += sum(child.cpu_times()[:4])
    return peak, sum(web.cpu_times()[:2]), workers


def percentile(values, share):
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]


def rush(options, stack):
    database = new_database(stack.enter_context(throwaway_postgresql())) if options.postgresql else ""
    roster = "id,name\n" + "".join(f"s{at},Made Up {at}\n" for at in range(options.students))
    course = write_course({"due": str(date.today() + timedelta(days=2))}, roster=roster, database=database)
    invited = subprocess.run([*GRADE, "course", "invite", course], capture_output=True, text=True, check=True)
    tokens, port = [row["token"] for row in csv.DictReader(invited.stdout.splitlines())], free_port()
    cluster = ["--scheduler", start_dask(stack, options.dask)] if options.dask else []

    def serve():
        command = [*GRADE, "serve", course, "--port", str(port), *cluster]
        process = stack.enter_context(running(command, stdout=subprocess.PIPE))
        assert process.stdout.readline(), "the server did not start"
        return process

    process, used, down = serve(), [], (0, 0)
    start, times, at_start = time.monotonic(), random.Random(2), usage(process)
    with ThreadPoolExecutor(options.students) as threads:
        futures = [
            threads.submit(
                student, Server(f"http://127.0.0.1:{port}", token), *work, start + times.uniform(0, options.seconds)
            )
            for token, work in zip(tokens, work_of_class(options.students), strict=True)
        ]
        if options.kill:
            time.sleep(options.seconds / 2)
            used.append(usage(process))
            killed = time.monotonic()
            process.kill()
            process.wait()
            process = serve()
            down = killed, time.monotonic()
        timings = [future.result() for future in futures]
    used.append(usage(process))
    with open_term(course) as term, term.store.reading() as db:
        stored = attempts.all_attempts(db)
    process.terminate()
    process.wait()  # only now is all of SQLite's log in its file
    stored_kb = 0 if database else Path("course.sqlite").stat().st_size / 1024
    return timings, stored, used, at_start, down, stored_kb


def report(timings, stored, used, at_start, down, stored_kb):
    """Returns whether every target was met."""
    reached = [each for each in timings if each.received < down[0] or each.sent > down[1]]
    receipts = [each.received - each.sent for each in reached]
    waits = [each.scored - each.received for each in timings if each.right]
    tail = max(each.scored for each in timings) - max(each.received for each in timings)
    lost = len({each.receipt for each in timings} - {each.id for each in stored if each.verdict})
    misjudged, memory = sum(not each.as_expected for each in timings), max(peak for peak, *_cpu in used)
    rows = [
        (f"receipts {len(timings)}, attempts stored {len(stored)}", len(stored) == len(timings)),
        (f"lost or not scored {lost}, wrong verdicts {misjudged}", not lost and not misjudged),
        (
            f"receipt: median {percentile(receipts, 0.5):.3f} s, 95% {percentile(receipts, 0.95):.3f} s (target 0.5)",
            percentile(receipts, 0.95) < 0.5,
        ),
        (f"last score {tail:.1f} s after the last hand-in (target 30)", tail <= 30),
        (f"web process at most {memory:.0f} MB (target 300)", memory < 300),
    ]
    for text, met in rows:
        print("ok    " if met else "MISSED", text)
    print(f"score of correct work: median {percentile(waits, 0.5):.1f} s, 95% {percentile(waits, 0.95):.1f} s")
    if not down[1]:
        web, workers = (1000 * (used[0][at] - at_start[at]) / len(timings) for at in (1, 2))
        print(f"CPU a student: web process {web:.0f} ms; local workers {workers:.0f} ms, with the hints found so far")
    if stored_kb:
        print(f"store: {stored_kb / len(timings):.0f} KB an attempt")
    if down[1]:
        print(f"down for {down[1] - down[0]:.1f} s; {len(timings) - len(reached)} receipts that it delayed are untimed")
    return all(met for _text, met in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=60, help="within which they all hand in")
    parser.add_argument("--kill", action="store_true", help="kill the server half way, and start it again")
    parser.add_argument("--postgresql", action="store_true", help="use a throw-away PostgreSQL server")
    parser.add_argument("--dask", type=int, default=0, metavar="WORKERS", help="grade on this many Dask workers")
    options = parser.parse_args()
    with ExitStack() as stack:
        os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
        return 0 if report(*rush(options, stack)) else 1


if __name__ == "__main__":
    sys.exit(main())
