import os
import subprocess
import sys
import textwrap
import time
from functools import cache
from pathlib import Path

import pytest

from grader.assignment.catalogue import open_exercise
from grader.grading.grade import grade_submission
from grader.model.project import Submission

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "submissions" / "maze"
REFERENCE = (ROOT / "reference" / "maze.py").read_text()
AMPLE_SECONDS = 30
"""The time limit for a test of another limit. Filling memory or a stack can take over a second on a slow machine."""


def need(present, why):
    """Skip for a user, but never in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


@cache
def bundled(name):
    return open_exercise(name)


def grade_text(source, exercise=None, name="work.py", files=None):
    data = source if isinstance(source, bytes) else textwrap.dedent(source).encode()
    return grade_submission(exercise or bundled("maze"), Submission(name, data, files or {}))


def edited(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def starting_with(*lines):
    """The reference, with these lines at the top of its function."""
    header = "def findMazePath(x, y):\n"
    return edited(REFERENCE, header, header + "".join(f"    {line}\n" for line in lines))


def codes(report):
    return [finding.code for finding in report.findings]


def cli(*arguments, **options):
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, **options)


def small_maze_assignment(extra="", cases='[{name: open, grid: "000/000/000"}, {name: shut, grid: "00/11"}]'):
    """Writes an assignment into the working folder."""
    Path("solution.py").write_text(REFERENCE)
    file = Path("small.yaml")
    file.write_text(f"format: 1\nkind: maze\ntitle: Small\nreference: solution.py\ncases: {cases}\n{extra}", "utf-8")
    return file.absolute()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
