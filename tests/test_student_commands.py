import json
import os
import shlex
import signal
import subprocess
import sys
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path

import pytest
from helpers import REFERENCE, SAMPLES, bundled, cli, starting_with

from grader.kinds.maze.mazes import format_maze


def test_start_writes_a_stub_that_runs_and_never_overwrites():
    assert cli("start", "maze").returncode == 0
    assert "None" in subprocess.run([sys.executable, "maze.py"], capture_output=True, text=True, check=True).stdout
    assert "not-implemented" in cli("submit", "maze.py").stdout
    Path("maze.py").write_text("my work")
    again = cli("start", "maze")
    assert again.returncode == 2 and "grade start maze maze2.py" in again.stderr
    assert Path("maze.py").read_text() == "my work"


def test_list_shows_the_maze():
    assert "Find a path through a maze" in cli("list").stdout


def test_the_working_folders_bank_is_named_but_not_opened():
    Path("assignments").mkdir()
    Path("assignments/lab-1.yaml").write_text("not an assignment")
    Path("work.py").write_text("def zzz(): pass")
    assert "assignments/: lab-1\n" in cli("list").stdout
    assert "one of: lab-1, " in cli("submit", "work.py").stderr
    assert "Did you mean `lab-1`?" in cli("start", "lab1").stderr


def test_start_names_the_given_files_and_keeps_a_number_apart():
    assert "tree.py" in cli("start", "trees", "lab1.py").stdout
    assert "grade start trees lab1_2.py" in cli("start", "trees", "lab1.py").stderr


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_submit_needs_no_flags(line_end):
    Path("mysolution.py").write_text(REFERENCE, newline=line_end)
    done = cli("submit", "mysolution.py")
    assert done.returncode == 0
    assert "100/100" in done.stdout and "Nothing was handed in" in done.stdout
    assert str(Path("mysolution-feedback.html").absolute()) in done.stdout
    assert Path("mysolution-feedback.html").stat().st_size < 300_000


def test_json_follows_the_contract():
    done = cli("submit", SAMPLES / "wraps_past_the_edge.py", "--json", "--html", "out/page.html")
    report = json.loads(done.stdout)
    assert (done.returncode, report["format"], report["assignment"], report["passed"]) == (1, 1, "maze", False)
    assert 0 < report["score"] < report["max_score"] == 100
    assert (report["findings"][0]["code"], report["findings"][0]["line"]) == ("missing-bounds-check", 18)
    assert len(report["cases"]) >= 20 and {"name", "passed"} <= set(report["cases"][0])
    assert Path("out/page.html").exists()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["submit", "other.py"], "Add -a and one of: "),
        (["submit", "absent.py"], "Cannot read absent.py"),
        (["submit", "other"], "Did you mean `other.py`?"),
        (["sumbit", "absent.py"], "Did you mean `submit`?"),
        (["submit", "work.pdf"], "must end in"),
        (["submit", "other.py", "-a", "mace"], "Did you mean `maze`?"),
        (["submit", "other.py", "-a", "zzz"], "Use one of: "),
        (["submit", "other.py", "-a", "maze", "--html", "other.py"], "your own work"),
        (["submit", "huge.py"], "limit of 256 KB"),
        (["submit"], "usage"),
        (["trace", "other.py", "-a", "maze", "--case", "winding"], "no such public case"),
        (["trace", "other.py", "-a", "maze", "--maze", "000/00"], "Make them equal"),
    ],
)
def test_wrong_usage_is_a_message_and_status_2(arguments, says):
    Path("other.py").write_text("def unrelated(): pass")
    Path("work.pdf").write_bytes(b"%PDF-1.7\n\xff\x00")
    Path("huge.py").write_text("#" * 300_000)
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr and "Traceback" not in done.stderr


def test_a_copy_of_the_assignment_in_the_working_folder_is_not_used_silently():
    Path("assignments").mkdir()
    Path("assignments/maze.yaml").write_text("format: 1")
    assert "Give the path" in cli("submit", SAMPLES / "never_marks.py", "-a", "maze").stderr


def on_a_terminal(arguments, **environment):
    import pty

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    subprocess.run(command, stdout=theirs, env=os.environ | {"TERM": "xterm"} | environment)
    text = os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    return text


def test_colour_only_on_a_terminal_that_wants_it():
    arguments = ("submit", SAMPLES / "never_goes_up.py")
    assert "\x1b[" in on_a_terminal(arguments)
    assert "\x1b" not in on_a_terminal(arguments, NO_COLOR="1")
    piped = cli(*arguments).stdout
    assert "\x1b" not in piped and len(piped.splitlines()) <= 24


def test_student_text_cannot_steer_the_terminal():
    Path("w\x1b[2J.py").write_text(starting_with("raise ValueError('\\x1b]0;title\\x07')  # \x1b[31m\x9b"))
    for command in ("submit", "trace"):
        text = cli(command, "w\x1b[2J.py").stdout
        assert "\\x1b]0;title" in text and not {"\x1b", "\x07", "\x9b"} & set(text)


def test_the_smallest_maze_comes_with_a_command_that_reruns_it():
    report = json.loads(cli("submit", SAMPLES / "never_goes_up.py", "--json").stdout)
    traced = cli(*shlex.split(report["rerun"])[1:])
    assert traced.returncode == 1
    assert "| | explore((" in traced.stdout and "(0,2) is a dead end" in traced.stdout


def test_trace_names_the_case_once():
    Path("work.py").write_text("def gcd(a, b):\n    return gcd(b, a % b) if b else a\n")
    assert cli("trace", "work.py", "-a", "gcd").stdout.startswith("Case: gcd(12, 18)\nexpected: 6\n")


def test_trace_reads_a_maze_file_as_a_spreadsheet_saves_it():
    Path("mine.csv").write_bytes(b"\xef\xbb\xbf0;0\r\n1;0\r\n;\r\n")
    traced = cli("trace", SAMPLES / "correct_loop_over_offsets.py", "--maze", "mine.csv")
    assert traced.returncode == 0
    assert " 1 # .     # *" in traced.stdout and "| | findMazePath(1, 1) -> True" in traced.stdout


def test_hidden_cases_stay_hidden_even_from_code_that_prints_them():
    Path("spy.py").write_text(starting_with("print(N * 1111)", "assert N != 12, [maze, N * 1111]"))
    done = cli("submit", "spy.py", "--json")
    # The page's own script has a field with the name of a hidden maze.
    shown = done.stdout + Path("spy-feedback.html").read_text().replace("node.branches", "").replace("branches: ", "")
    assert json.loads(done.stdout)["findings"][0]["case"].startswith("hidden-")
    assert str(10 * 1111) in shown and str(12 * 1111) not in shown
    for case in bundled("maze").cases:
        if len(case.data) > 1:
            assert (case.name in shown, format_maze(case.data).replace("/", " ") in shown) == (not case.hidden,) * 2


def test_watch_grades_each_save():
    Path("work.py").write_text(starting_with("1 / 0"))
    command = [sys.executable, "-m", "grader", "submit", "work.py", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        first = "".join(takewhile(lambda line: "Watching" not in line, watcher.stdout))
        Path("work.py").write_text(REFERENCE)
        second = "".join(takewhile(lambda line: "Watching" not in line, watcher.stdout))
        watcher.send_signal(signal.SIGINT)
    assert ("ZeroDivisionError" in first, "100/100" in second, watcher.returncode) == (True, True, 0)


def test_open_hands_the_page_to_the_browser():
    opener = Path("browser").absolute()
    opener.write_text('#!/bin/sh\necho "$1" > opened\n')
    opener.chmod(0o755)
    cli("submit", SAMPLES / "never_marks.py", "--open", env=os.environ | {"BROWSER": f"{opener} %s"})
    assert Path("opened").read_text().strip() == Path("never_marks-feedback.html").absolute().as_uri()


def test_the_version_is_the_packages():
    assert cli("--version").stdout.split() == ["grade", version("recursion-grader")]
