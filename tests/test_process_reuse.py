"""The search for a fix makes over a thousand calls, so a call gets a new process only if it needs one."""

from pathlib import Path

import pytest

import grader
from grader.sandbox.session import Session

ASSIGNMENT = """
format: 1
kind: function
title: Next
reference: reference.py
given: [box.py]
files: [start.txt]
cases: [{call: after(1)}, {call: after(2)}, {call: after(3)}, {call: after(4)}, {call: after(5)}, {call: after(6)}]
"""
SPOILS_BOTH = """from box import held
def after(n):
    held.append(n)
    with open("start.txt") as file:
        start = int(file.read())
    with open("start.txt", "w") as file:
        file.write("100")
    return start + sum(held)
"""


@pytest.fixture
def launches(monkeypatch):
    seen, launch = [], Session._launch
    monkeypatch.setattr(Session, "_launch", lambda session: (seen.append(session), launch(session))[1])
    return seen


def test_calls_share_a_process_and_each_gets_fresh_given_files(launches):
    Path("a.yaml").write_text(ASSIGNMENT)
    Path("box.py").write_text("held = []")
    Path("start.txt").write_text("1")
    Path("reference.py").write_text("def after(n):\n    return n + 1")
    Path("work.py").write_text(SPOILS_BOTH)
    assert grader.grade("work.py", "a.yaml").passed
    assert len(launches) <= 3
