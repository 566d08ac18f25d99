"""A class at work in the editor of a real `grade serve` on loopback, and one check on an idle server beside check50.

    python benchmarks/workspace.py [--students 200] [--seconds 45] [--peers ../peers]

Each made-up student sends what the page's script does: a save every 5 s, and a check of the maze every 30 s, whose
hints they then ask for. A third are wrong, and no two checks are of the same text. `--peers` is as for peers.py.
It needs Linux and the extra `test`, and exits with 1 if a target is missed.
"""

import argparse
import csv
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import peers
import urllib3
from rush import GRADE, ROOT, SAMPLES, free_port, percentile, running, usage, write_course

SAVE_SECONDS, CHECK_SECONDS = 5, 30
ROUNDS = 15


class Browser:
    """A signed-in visitor, with the assignment's page open if one is named."""

    def __init__(self, port, token, assignment="maze"):
        self._pool, self._headers = urllib3.HTTPConnectionPool("127.0.0.1", port, maxsize=2), {}
        csrf = re.search(r'name="csrf_token" value="([^"]+)"', self._open("GET", "/sign-in"))[1]
        self._open("POST", "/sign-in", fields={"csrf_token": csrf, "token": token})
        if assignment:
            self._headers["X-Visitor"] = re.search(r'data-tag="(\w+)"', self.get(f"/assignments/{assignment}"))[1]
        self._saves = 0

    def get(self, path):
        return self._open("GET", path)

    def _open(self, method, path, **options):
        response = self._pool.request(method, path, headers=dict(self._headers), redirect=False, **options)
        assert response.status < 400, (path, response.status, response.data[:300])
        if cookie := response.headers.get("Set-Cookie"):
            self._headers["Cookie"] = cookie.partition(";")[0]
        return response.data.decode(errors="replace")

    def save(self, text):
        versions = {"base": f"b.{self._saves}", "version": f"b.{self._saves + 1}"}
        self._open("POST", "/drafts", json={"topic": "work/maze", "texts": {"maze.py": text}} | versions)
        self._saves += 1

    def check(self, text):
        answer = json.loads(self._open("POST", "/assignments/maze/editor/check", json={"texts": {"maze.py": text}}))
        return self.after(answer, "waiting")

    def after(self, answer, state, until=float("inf")):
        """Asks as the page does, until the answer has another state."""
        url, pause = answer["url"], 0.15
        while answer["state"] == state and time.monotonic() < until:
            time.sleep(pause)
            answer, pause = json.loads(self._open("GET", f"{url}?seen={state}")), min(pause * 1.5, 3)
        return answer


@contextmanager
def site(students, assignment="maze"):
    roster = "id,name\n" + "".join(f"s{at},Made Up {at}\n" for at in range(students))
    course = write_course({"assignment": assignment, "due": str(date.today() + timedelta(days=2))}, roster=roster)
    invited = subprocess.run([*GRADE, "course", "invite", course], capture_output=True, text=True, check=True)
    port = free_port()
    with running([*GRADE, "serve", course, "--port", str(port)], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline(), "the server did not start"
        yield process, [Browser(port, row["token"]) for row in csv.DictReader(invited.stdout.splitlines())]


def on_schedule(first, every, end):
    """Yields each moment at which something is due. Timing starts there, so a slow answer cannot thin out the load."""
    while first < end:
        time.sleep(max(first - time.monotonic(), 0))
        yield first
        first += every


def at_work(students, seconds):
    """Returns whether every target was met."""
    right = [file.read_text() for file in SAMPLES if file.name.startswith("correct")]
    wrong = [file.read_text() for file in SAMPLES if not file.name.startswith("correct")]
    saves, verdicts, hints, misjudged, chance = [], [], [], [], random.Random(1)

    def saving(browser, text, first):
        for due in on_schedule(first, SAVE_SECONDS, end):
            browser.save(f"{text}\n# {due}\n")
            saves.append(time.monotonic() - due)

    def checking(browser, text, first):
        for due in on_schedule(first, CHECK_SECONDS, end):
            answer = browser.check(f"{text}\n# {due}\n")
            verdicts.append(time.monotonic() - due)
            misjudged.append(('class="verdict good"' in answer["html"]) != (text in right))
            if answer["state"] == "scored":
                hinted = browser.after(answer, "scored", until=min(due + CHECK_SECONDS - 4, end + 3))
                hints.append(time.monotonic() - due if hinted["state"] == "done" else float("inf"))

    with site(students) as (process, browsers), ThreadPoolExecutor(2 * students) as threads:
        start, before, futures = time.monotonic() + 1, usage(process), []
        end = start + seconds
        for at, browser in enumerate(browsers):
            text = right[at % len(right)] if at % 3 else wrong[at // 3 % len(wrong)]
            futures.append(threads.submit(saving, browser, text, start + chance.uniform(0, SAVE_SECONDS)))
            futures.append(threads.submit(checking, browser, text, start + chance.uniform(0, CHECK_SECONDS)))
        for future in futures:
            future.result()
        after = usage(process)
    met = [told(f"wrong verdicts {sum(misjudged)}", not any(misjudged))]
    for name, times, most in ("saves", saves, 0.1), ("verdicts", verdicts, 0.5):
        median, slow = percentile(times, 0.5), percentile(times, 0.95)
        met.append(told(f"{len(times)} {name}: median {median:.3f} s, 95% {slow:.3f} s (target {most})", slow < most))
    came = [seconds for seconds in hints if seconds < float("inf")]
    print(f"hints: {len(came)} of {len(hints)} came in time, after a median {percentile(came or [0], 0.5):.1f} s")
    memory, web, workers = after[0], after[1] - before[1], after[2] - before[2]
    print(f"web process {memory:.0f} MB and {web:.1f} CPU seconds; workers {workers:.1f} CPU seconds")
    return all(met)


def idle(check50):
    """Both get the same 20 mazes, all public, and take turns."""
    peers.write_graders(Path.cwd())
    Path("maze.yaml").write_text(Path("maze.yaml").read_text().replace("hidden: true", "hidden: false"))
    [folder] = peers.write_class(Path("one"), 1)
    text, times = (ROOT / "reference/maze.py").read_text(), {"ours": [], "check50": []}
    with site(1, "maze.yaml") as (_process, [browser]):

        def ours():
            assert "20 of 20" in browser.check(f"{text}\n# {time.monotonic()}\n")["html"]

        theirs = partial(peers.run, [check50, "--dev", Path("checks").absolute()], folder)
        for _round in range(ROUNDS):
            for name, job in ("check50", theirs), ("ours", ours):
                start = time.monotonic()
                job()
                times[name].append(time.monotonic() - start)
    ours, theirs = map(statistics.median, times.values())
    text = f"idle check {ours:.3f} s, check50 {theirs:.3f} s: {ours / theirs:.2f} of its time (target 0.33)"
    return told(text, ours <= theirs / 3)


def told(text, met):
    print("ok    " if met else "MISSED", text)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=200, help="0 leaves the class out")
    parser.add_argument("--seconds", type=float, default=45)
    parser.add_argument("--peers", type=Path, help="a virtual environment with check50")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled by each worker
    parts = [partial(at_work, options.students, options.seconds)] if options.students else []
    parts += [partial(idle, options.peers.resolve() / "bin" / "check50")] if options.peers else []
    met = []
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            met.append(part())
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
