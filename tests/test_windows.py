"""What only Windows needs. conftest.py leaves this file out elsewhere, and .ci/platforms runs it under Wine."""

import _winapi
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import SAMPLES, bundled, cli, codes, grade_text

from grader.cli import main
from grader.feedback.text import command_line
from grader.grading.doctor import examine
from grader.sandbox.launch import launch
from grader.sandbox.policy import Policy, Program

RIGHT = "def double(n):\n    return 2 * n\n"
WAITS = "import os, time; print(os.getpid(), flush=True); time.sleep(300)"
WAITING = Program(Policy(256, 10), command=(sys._base_executable, "-c", WAITS))


def handle_of(pid):
    return _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(pid))


def ends(handle):
    return _winapi.WaitForSingleObject(handle, 30_000) == _winapi.WAIT_OBJECT_0


def test_a_command_ends_with_its_run():
    process = launch(WAITING)
    process.replies.readline()
    command = handle_of(process.replies.readline())
    process.end()
    assert ends(command)


def test_a_command_ends_with_a_grader_that_is_killed():
    script = "from test_windows import *; p = launch(WAITING); p.replies.readline(); print(int(p.replies.readline()), os.getpid(), flush=True); time.sleep(300)"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=Path(__file__).parent) as grader:
        pid, real_python = grader.stdout.readline().split()
        command = handle_of(pid)
        os.kill(int(real_python), 9)
    assert ends(command)


def test_a_report_claims_the_protections_that_the_doctor_finds():
    claimed = grade_text(RIGHT, exercise(RIGHT, calls("double(1)"))).protections
    outcomes = examine()
    assert claimed["cpu"]
    assert claimed == {name: all(stopped for each, _, stopped in outcomes if each == name) for name in claimed}


def test_korean_reaches_a_pipe_as_utf8():
    assert "미로" in cli("list", "--lang", "ko").stdout


def test_a_printed_command_reaches_the_program_whole():
    words = ["f(1, 2)", "a&b|c>d^", "say('가')", 'say("a b")', "my folder\\", ""]
    show = command_line(sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *words)
    assert json.loads(subprocess.check_output(show, shell=True)) == words


@pytest.mark.parametrize("edited", [False, True])
def test_a_gradebook_that_is_open_in_excel_is_named(edited, capsys):
    exercise(RIGHT, calls("double(1)"))
    Path("class").mkdir()
    Path("class/ana.py").write_text(RIGHT)
    batch = ["batch", "class", "-a", "task.yaml", "--out", "out", "-j", "1"]
    assert main(batch) == 0
    if edited:
        Path("out/grades.csv").write_text("edited")
    # As Excel opens it: others may only read.
    excel = _winapi.CreateFile("out/grades.csv", _winapi.GENERIC_WRITE, 1, 0, _winapi.OPEN_EXISTING, 0, 0)
    assert main(batch) == 2
    assert "grades.csv. Is it open in Excel" in capsys.readouterr().err
    _winapi.CloseHandle(excel)
    assert main(batch) == 0


def test_java_that_waits_for_ever_is_stopped():
    waits = "class A { static long factorial(int n) throws Exception { new java.util.concurrent.CountDownLatch(1).await(); return 1; } }"
    assert codes(grade_text(waits, bundled("factorial"), "A.java")) == ["timeout"]


@pytest.mark.parametrize("short_names", [True, False])
def test_java_works_for_a_user_with_a_korean_name(short_names, tmp_path):
    home = tmp_path / "김 민수"
    (home / "Temp").mkdir(parents=True)
    script = "import sys; from grader.cli import main; from grader.languages.java import paths\n"
    script += "" if short_names else "paths._short_name = str\n"
    command = [
        sys.executable,
        "-c",
        script + "sys.exit(main())",
        "submit",
        SAMPLES / "CorrectClassic.java",
        "-a",
        "maze",
    ]
    folders = {"USERPROFILE": str(home), "TEMP": str(home / "Temp"), "TMPDIR": "", "XDG_CACHE_HOME": ""}
    assert subprocess.run(command, cwd=home, env=os.environ | folders).returncode == 0
