"""Python submissions that abuse the harness itself. Confinement is in test_sandbox.py."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import REFERENCE, grade_text, small_maze_assignment, starting_with

from grader.assignment.exercise import Exercise
from grader.feedback import data, page, terminal
from grader.grading.redaction import redact

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")


def on_every_descriptor(*lines):
    return starting_with(
        "import os", "for fd in range(64):", " try:", *(f"  {line}" for line in lines), " except OSError: pass"
    )


def forging(reply, then="os._exit(0)"):
    """As a determined cheat would, who has found the harness's seal."""
    text = reply if isinstance(reply, str) else json.dumps(reply)
    line = text.replace("{", '{"seal": "SEAL", ', 1).encode() + b"\n"
    seal = "__import__('sys')._getframe(2).f_locals['channel']._seal.encode()"
    return on_every_descriptor(f"os.write(fd, {line!r}.replace(b'SEAL', {seal}))").replace(
        "    if x < 0", f"    {then}\n    if x < 0"
    )


ODD_TRACE = [
    ["return", -5, {"a": []}], ["call", 10**9, "f", [[1], {"b": 1}, [0, "x"]], 0], ["call", 1, "f", [], 0],
    ["write", 3, [], None], ["write", 3, [99, -99], [1]], ["read", 3, []], ["read", 3, [1, 2, 3]], ["return", 1, [1]],
]  # fmt: skip
MISBEHAVING = {
    "floods every descriptor": on_every_descriptor("while fd > 2: os.write(fd, bytes(1 << 16))"),
    "floods with short lines": on_every_descriptor("while fd > 2: os.write(fd, b'{}\\n' * 999)"),
    "floods its standard streams": starting_with("import os", "while True: os.write(1, bytes(999)), os.write(2, bytes(999))"),
    "closes every descriptor": on_every_descriptor("os.close(fd)"),
    "closes them and hangs": on_every_descriptor("os.close(fd)").replace("    if x < 0", "    sum(range(10**12))\n    if x < 0"),
    "reads every descriptor": on_every_descriptor("os.read(fd, 9)"),
    "sends no JSON": forging("\x00 not JSON"),
    "sends the wrong shape": forging({"run": {"steps": "many"}}),
    "sends deep JSON": forging('{"run": {"value": ' + "[" * 100_000 + "]" * 100_000 + "}}"),
    "sends an unknown tag": forging({"run": {"value": {"pickle": "x"}}}),
    "claims to have passed": forging({"passed": True, "run": {"value": True, "passed": True}}),
    "claims to be ready and hangs": forging({"run": {}, "reusable": True}, "sum(range(10**12))"),
    "forges a trace": forging({"run": {"value": True, "steps": 9, "trace": ODD_TRACE}}),
    "forges a stop": forging({"run": {"trace": ODD_TRACE, "stop": {"reason": "depth", "line": -3, "frames": [["f", 0, [{}]]] * 9}}}),
    "forges an index error": forging({"run": {"trace": ODD_TRACE, "stop": {"reason": "exception", "error": "IndexError", "line": 3}}}),
    "patches builtins": starting_with("import builtins", "vars(builtins).update(dict.fromkeys(vars(builtins)))", "return 7"),
    "patches the encoder": starting_with("import json.encoder as e", "e.c_make_encoder = e.JSONEncoder.iterencode = None"),
    "crashes the interpreter": starting_with("import ctypes", "ctypes.string_at(0)"),
    "aborts": starting_with("import os", "os.abort()"),
    "returns a huge list": starting_with("return [[0] * 3000] * 3000"),
    "returns many empty lists": starting_with("return [[]] * 2_000_000"),
    "returns a huge number": starting_with("return 1 << 10**7"),
    "returns a list inside itself": starting_with("a = []", "a += [a, a]", "return a"),
    "returns an exponential list": starting_with("a = []", "for _ in range(60): a = [a, a]", "return a"),
    "replaces the maze": starting_with("global maze", "maze = {0: object()}", "return True"),
    "raises what cannot be printed": starting_with("class E(Exception): __str__ = None", "raise E"),
    "is deeply nested": "x = " + "(" * 100_000 + ")" * 100_000,
    "is one long expression": REFERENCE.replace("return True", "return 0" + " + 0" * 50_000),
    "is huge": "def findMazePath(x, y):\n" + " x=1\n" * 50_000,
    "holds a NUL": REFERENCE + "\0",
}  # fmt: skip
CASES = '[{name: open, grid: "000/000/000"}]'

SLOW = ("returns a huge list", "returns many empty lists")


@pytest.mark.parametrize("way", [pytest.param(way, marks=[pytest.mark.slow] * (way in SLOW)) for way in MISBEHAVING])
def test_gets_a_verdict_that_every_report_can_show(way, monkeypatch):
    monkeypatch.setattr("grader.grading.probing.PROBE_TIMEOUTS", 1)  # each costs a second
    exercise = Exercise(small_maze_assignment("limits: {seconds: 1}", CASES))
    report = redact(grade_text(MISBEHAVING[way], exercise))
    assert not report.passed and report.score < report.max_score
    for module in (data, page, terminal):
        assert report.findings[0].code in module.render(report, exercise.kind, exercise.assignment)


@pytest.mark.parametrize(
    "way", ["floods every descriptor", pytest.param("returns many empty lists", marks=pytest.mark.slow)]
)
def test_the_grader_stays_small_and_leaves_nothing(way, tmp_path):
    (tmp_path / "temporary").mkdir()
    Path("work.py").write_text(MISBEHAVING[way].replace("2_000_000", "100_000"))
    script = "import grader; grader.grade('work.py', 'maze'); print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    peak_kb = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    )
    assert int(peak_kb) < 300_000
    assert list((tmp_path / "temporary").iterdir()) == []
