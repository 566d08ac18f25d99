"""Suites whose tests start the student's program."""

import sys

import pytest
from helpers import codes
from suites import assignment, hand_in, passes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="children are confined on Linux only")

PROGRAM = (
    "#!/usr/bin/env python3\nn = int(input())\ntotal = 0\nwhile n > 0:\n    total += n\n    n -= 1\nprint(total)\n"
)
RUN = """
import os, subprocess, sys
def test_run():
    assert subprocess.run([sys.executable, "add.py"], input=b"3", capture_output=True, timeout=0.1).stdout == b"6\\n"
"""
SHELL = """
def test_shell():
    assert os.system("echo 2 | python add.py > out; echo 3 | diff - out") == 0
    assert subprocess.check_output("chmod +x add.py; echo 1 | ./add.py", shell=True, stderr=subprocess.STDOUT) == b"1\\n"
"""
KEYS = "reference: add.py\ntests: [test_add.py]\n"


def test_a_program_runs_as_in_a_terminal_and_its_crash_has_a_line():
    assignment(KEYS, {"add.py": PROGRAM, "test_add.py": RUN + SHELL})
    assert hand_in({"mine.py": PROGRAM}).score == 100
    [finding] = hand_in({"mine.py": PROGRAM.replace("+= n", "+= m")}).findings
    assert (finding.code, finding.line) == ("exception", 5) and "NameError" in finding.message


PIPES = """
import subprocess, pytest
COMMAND = "for i in 1 2 3 4 5 6; do echo | cat | cat | cat; done"
@pytest.mark.parametrize("command", [["/bin/sh", "-c", COMMAND], ["bash", "-c", f"/bin/sh -c '{COMMAND}'"], ["./run.sh"]])
def test_pipes(command):
    assert subprocess.run(command, capture_output=True).stderr == b""
"""


def test_a_shell_can_fork_however_it_is_started():
    script = "#!/bin/sh -e\n/bin/sh -c 'for i in 1 2 3 4 5 6; do echo | cat | cat | cat; done'\n"
    assignment(KEYS.replace("]", ", run.sh]"), {"add.py": PROGRAM, "test_add.py": PIPES, "run.sh": script})
    assert hand_in({"mine.py": PROGRAM}).score == 100


def test_a_child_cannot_read_the_reference_and_a_hidden_test_alone_may_start_one():
    task = assignment(
        KEYS + "hidden_tests: [test_run.py]",
        {"add.py": PROGRAM, "test_add.py": "def test_a(): pass", "test_run.py": RUN},
    )
    assert passes(hand_in({"mine.py": PROGRAM})) == [True, True]
    assert passes(hand_in({"mine.py": f"exec(open({task.reference.name!r}).read())"})) == [True, False]


@pytest.mark.slow
def test_a_program_that_never_ends_is_said_to(search_for_fixes):
    assignment(KEYS, {"add.py": PROGRAM, "test_add.py": RUN}, hints="line")
    assert codes(hand_in({"mine.py": PROGRAM.replace("n -= 1", "n -= 0")}))[0] in ("timeout", "infinite-loop")
