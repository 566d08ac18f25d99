"""Made-up classes for the tests of `grade batch`."""

import csv
import io
import json
import threading
import zipfile
from pathlib import Path

import msgspec
from helpers import REFERENCE, SAMPLES, bundled, small_maze_assignment

from grader.cli import main
from grader.intake.choosing import Chooser
from grader.intake.students import take_in
from grader.intake.tree import Unusable, opened
from grader.records.workers.protocol import GradingOutcome, GradingRequest, Job
from grader.records.workers.work import Worker

RIGHT = REFERENCE
WRONG = (SAMPLES / "leaves_dead_ends_green.py").read_text()
CASES = '[{name: open, grid: "000/000/000"}, {name: shut, grid: "00/11"}, {name: secret, grid: "000/011/010", hidden: true}]'


class WorkerInThisProcess:
    """Takes the place of a pool's processes. Its messages still go through JSON, as theirs do."""

    def __init__(self, job, deadline):
        self._worker, self._lock = Worker(sent(job, Job)), threading.Lock()

    def grade(self, work):
        with self._lock:
            return sent(self._worker.grade(sent(work, GradingRequest)), GradingOutcome)

    def close(self):
        pass

    reap = close


def sent(message, kind):
    return msgspec.json.decode(msgspec.json.encode(message), type=kind)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Prose!"}, *code], "metadata": {}})


def write_class(files, name="class"):
    """A folder, or a zip if the name says so. A name that ends in a slash is an empty folder."""
    if name.endswith(".zip"):
        Path(name).write_bytes(zipped(files))
        return Path(name)
    for file, content in files.items():
        path = Path(name, file)
        (path if file.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not file.endswith("/"):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def taken(source):
    """The intake, and by student the chosen submission or the cause of there being none."""
    chooser, chosen = Chooser(bundled("maze")), {}
    with opened(Path(source)) as (root, outside):
        intake = take_in(root, outside, [".py", ".java"], "maze")
        for key, entries in intake.entries.items():
            try:
                chosen[key] = chooser.choose(entries)[0]
            except Unusable as error:
                chosen[key] = error.cause
    return intake, chosen


def batch(source, *flags, extra="", cases=CASES):
    assignment = small_maze_assignment(extra, cases)
    return main(["batch", str(source), "-a", str(assignment), "--out", "out", *map(str, flags or ("-j", 1))])


def table(file):
    with open(file, encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def grades(folder="out"):
    headings, *rows = table(Path(folder, "grades.csv"))
    return {row[0]: dict(zip(headings, row, strict=True)) for row in rows}
