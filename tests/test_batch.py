import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from classes import CASES, RIGHT, WRONG, batch, grades, write_class
from helpers import SAMPLES, cli, edited, need, small_maze_assignment, wait_until
from test_sandbox import hide_landlock

from grader.assignment.exercise import Exercise
from grader.cli import main
from grader.records.fingerprint import fingerprint
from grader.records.workers import pool

# A check whose behaviour a comment in the submission chooses.
PLUGIN = """
import os, time
from grader import Check, hookimpl

def run(attempt, options):
    print("plugins may print")
    if "# crash" in attempt.source and not os.path.exists("mended"):
        raise RuntimeError("/home/teacher/secret")
    if "# die" in attempt.source:
        os._exit(9)
    while "# stall" in attempt.source and not os.path.exists("mended"):
        open("stalled", "w").write(str(os.getpid()))
        time.sleep(0.05)
    return []

@hookimpl
def grader_checks():
    return [Check("moody", run)]
"""
WITH_PLUGIN = "plugins: [plugin.py]\nchecks: [{name: moody, points: 0}]\n"


def stored():
    with suppress(sqlite3.Error), closing(sqlite3.connect("file:out/grades.sqlite?mode=ro", uri=True)) as store:
        return store.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def test_the_demonstration_needs_no_flag_and_its_output_is_not_intake(monkeypatch, capsys):
    Path("lab").mkdir()
    for name in ("never_marks.py", "correct_in_a_class.py", "expected.yaml"):
        shutil.copy(SAMPLES / name, "lab")
    Path("lab/msgspec.py").write_text("open('canary', 'w')")
    monkeypatch.chdir("lab")
    assert (main(["batch", "."]), main(["batch", "."])) == (0, 0)
    found = {student: row["cause"] for student, row in grades("lab-maze-grades").items()}
    assert found == {"correct_in_a_class": "", "never_marks": "missing-visited-mark", "msgspec": "function-missing"}
    said = capsys.readouterr().out
    assert "expected.yaml" in said and "Graded now: 0. Already graded: 3." in said
    assert not Path("canary").exists()


def test_every_student_has_a_row_and_a_page_without_secrets(tmp_path):
    files = {"eva.py": RIGHT, "Eva.py": WRONG, "=cmd.py": RIGHT, "bo.pdf": "", "li/maze.py": RIGHT + "import aid\n"}
    Path("roster.csv").write_text("id,name\n00417,Absent\n")
    assert batch(write_class(files | {"li/aid.py": "A = 1"}), "--roster", "roster.csv", "--sources") == 1
    rows = grades()
    assert {
        student: (row["score"], row["status"], row["cause"]) for student, row in rows.items() if student != "Eva"
    } == {
        "eva": ("100", "graded", ""),
        "'=cmd": ("100", "graded", ""),
        "li": ("100", "graded", ""),
        "bo": ("", "flagged", "no-source"),
        "00417": ("", "missing", "no-submission"),
    }
    pages = {row["feedback"].lower(): Path("out", row["feedback"]).read_text() for row in rows.values()}
    assert len(pages) == 6 and "bo.pdf" in pages["feedback/bo.html"]
    assert not any("secret" in page or str(tmp_path) in page for page in pages.values())
    staff = {
        key: Path("out", row["feedback"].replace("feedback", "instructor")).read_text() for key, row in rows.items()
    }
    assert all("secret" in staff[key] and f"<h2>{key}</h2>" in staff[key] for key in ("eva", "Eva", "li"))
    assert "<h2>Absent</h2>" in staff["00417"] and "bo.pdf" in staff["bo"]
    data = json.loads(Path("out/grades.json").read_text())
    assert [each["failed_cases"] for each in data["students"] if each["student"] == "Eva"] == [["shut", "secret"]]
    assert sorted(os.listdir("out/sources/li")) == ["aid.py", "maze.py"]


@pytest.mark.usefixtures("workers_in_threads")
def test_a_rerun_does_what_changed_keeps_overrides_and_says_what_moved(capsys):
    folder = write_class({"00417.py": WRONG, "bo.py": WRONG + "\n", "eva.py": RIGHT, "li.py": WRONG + "\n\n"})
    assert batch(folder) == 0
    first = grades()["bo"]["score"]
    Path("out/overrides.csv").write_text("Student;Score;Note\n417;87,5;Talked it through\n")
    Path("out/feedback/mine.html").write_text("not the grader's")
    (folder / "bo.py").write_text(RIGHT)
    (folder / "eva.py").unlink()
    capsys.readouterr()
    assert batch(folder) == 0
    said = capsys.readouterr().out
    assert "Graded now: 1. Already graded: 2." in said and f"bo: {first} -> 100 (the submission changed" in said
    assert "eva: 100 -> blank" in said
    assert sorted(os.listdir("out/feedback")) == ["00417.html", "bo.html", "li.html", "mine.html"]

    assert batch(folder, extra="rubric: {answer: 80, path: 5, dead_ends: 15, recursion: 0}") == 0
    said = capsys.readouterr().out
    assert "Graded now: 3." in said and f"li: {first} -> 90 (the assignment changed)" in said
    assert (grades()["00417"]["score"], grades()["00417"]["note"]) == ("87.5", "Talked it through")
    assert "87.5 out of 100" in Path("out/feedback/00417.html").read_text()


def test_a_change_in_anything_that_a_grade_depends_on_changes_the_fingerprint():
    write_class({"plugin.py": PLUGIN, "given.txt": "", "aid.py": ""}, ".")
    file = small_maze_assignment(WITH_PLUGIN + "files: [given.txt]")
    Path("solution.py").write_text("import aid\n" + RIGHT)
    before = fingerprint(Exercise(file))
    file.write_text(file.read_text() + "\n# a remark\nby_hand: {style: 5}")
    assert fingerprint(Exercise(file)) == before
    parts = {file: "assignment", "given.txt": "assignment", "aid.py": "reference", "plugin.py": "plugins"}
    for changed, part in parts.items():
        before = fingerprint(Exercise(file))
        Path(changed).write_text(
            Path(changed).read_text() + ("\nimports: [math]" if changed == file else "\n# changed")
        )
        assert [name for name, now in fingerprint(Exercise(file)).items() if now != before[name]] == [part]


def test_a_student_copy_is_refused(capsys):
    assert main(["bank", "export", str(small_maze_assignment("", CASES)), "--for", "students", "--out", "copy"]) == 0
    assert main(["batch", str(write_class({"eva.py": RIGHT})), "-a", "copy/small.yaml"]) == 2
    assert "is a student copy" in capsys.readouterr().err


@pytest.mark.parametrize("row", ["nobody,5,x", "eva,101,x", "eva,nan,x", "eva,,x"])
def test_a_bad_override_stops_the_run_with_its_line(row, capsys):
    write_class({"overrides.csv": f"student,score,note\n{row}\n"}, "out")
    assert batch(write_class({"eva.py": RIGHT})) == 2
    assert "overrides.csv:2: " in capsys.readouterr().err


def test_a_fault_is_blank_touches_nobody_else_and_is_tried_again():
    Path("plugin.py").write_text(PLUGIN)
    folder = write_class({"a.py": RIGHT + "# crash", "b.py": RIGHT + "# die", "c.py": RIGHT})
    assert batch(folder, extra=WITH_PLUGIN) == 3
    assert [(row["score"], row["cause"]) for row in grades().values()] == [*[("", "grader-fault")] * 2, ("100", "")]
    assert "teacher" in grades()["a"]["note"] and "teacher" not in Path("out/feedback/a.html").read_text()
    Path("mended").touch()
    (folder / "b.py").unlink()
    assert batch(folder, extra=WITH_PLUGIN) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ties a process to a core")
@pytest.mark.parametrize("spare", [0, 1])
def test_workers_take_a_core_each_only_when_there_is_one_worker_for_each_core(spare):
    ours = os.sched_getaffinity(0)
    noting = '    open("cores", "a").write(f"{os.getpid()} {sorted(os.sched_getaffinity(0))}\\n")\n'
    Path("plugin.py").write_text(edited(PLUGIN, '    print("plugins may print")\n', noting))
    folder = write_class({f"{n}.py": f"{RIGHT}# {n}" for n in range(4)})
    assert batch(folder, "-j", len(ours) + spare, extra=WITH_PLUGIN) == 0
    cores = dict(line.split(" ", 1) for line in Path("cores").read_text().splitlines())
    assert cores.pop(str(os.getpid())) == str(sorted(os.sched_getaffinity(0))) == str(sorted(ours))
    if spare:
        assert set(cores.values()) == {str(sorted(ours))}
    else:
        assert len(cores) == len(set(cores.values()) & {str([core]) for core in ours}) > 0


def test_a_stuck_worker_is_stopped(monkeypatch):
    Path("plugin.py").write_text(PLUGIN)
    monkeypatch.setattr(pool, "SPARE_SECONDS", 2 - 4 * 3 * 2)
    assert batch(write_class({"a.py": RIGHT + "# stall"}), extra=WITH_PLUGIN) == 3
    assert "stuck on this submission" in grades()["a"]["note"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes_and_a_second_run_is_refused(ending, capsys):
    Path("plugin.py").write_text(PLUGIN)
    folder = write_class({"a.py": RIGHT, "b.py": WRONG, "c.py": RIGHT + "# stall"})
    command = ["-m", "grader", "batch", folder, "-a", small_maze_assignment(WITH_PLUGIN, CASES), "--out", "out", "-j1"]
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as first:
        try:
            wait_until(lambda: stored() == 2 and Path("stalled").exists())
            assert main(list(map(str, command[2:]))) == 2
            assert "Another `grade batch` is running" in capsys.readouterr().err
        finally:
            first.send_signal(ending)
        assert b"Traceback" not in first.stderr.read()  # which ends only when the worker has ended too
    assert not Path("out/grades.csv").exists()
    Path("mended").touch()
    assert batch(folder, extra=WITH_PLUGIN) == 0
    assert "Graded now: 1. Already graded: 2." in capsys.readouterr().out


def test_a_full_disk_loses_nothing(capsys):
    resource = pytest.importorskip("resource")
    folder = write_class({f"{n}.py": RIGHT for n in range(12)})
    assert batch(write_class({"0.py": RIGHT}, "first")) == 0
    arguments = ("batch", folder, "-a", small_maze_assignment("", CASES), "--out", "out", "-j1")
    full = cli(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)))
    assert (full.returncode, "the same command then resumes" in full.stderr) == (2, True)
    kept = stored()
    assert kept and batch(folder) == 0
    assert f"Already graded: {kept}." in capsys.readouterr().out
    assert [row["score"] for row in grades().values()] == ["100"] * 12


JAVA = """
public class Maze {
    static int N = 1;
    static int[][] maze = {{0}};

    static boolean findMazePath(int x, int y) {
        if (!Bounds.hold(x, y, N) || maze[x][y] != 0) return false;
        maze[x][y] = 3;
        if (x + y == 2 * N - 2 || findMazePath(x + 1, y) || findMazePath(x, y + 1)
                || findMazePath(x - 1, y) || findMazePath(x, y - 1)) return true;
        maze[x][y] = 2;
        return false;
    }
}
"""
BOUNDS = "class Bounds { static boolean hold(int x, int y, int n) { return x >= 0 && y >= 0 && x < n && y < n; } }"


def test_a_class_may_mix_languages_and_a_missing_jdk_is_no_zero(monkeypatch):
    files = {"liubo_1_901_Maze-1.java": JAVA, "liubo_1_902_Bounds-1.java": BOUNDS, "ruizeva_2_903_maze.py": RIGHT}
    with monkeypatch.context() as bare:
        bare.setenv("PATH", "")
        bare.delenv("JAVA_HOME", raising=False)
        assert batch(write_class(files)) == 1
    assert [(row["score"], row["cause"]) for row in grades().values()] == [("", "cannot-run"), ("100", "")]
    need(shutil.which("javac"), "no JDK")
    assert batch("class") == 0
    assert [row["score"] for row in grades().values()] == ["100", "100"]


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_without_the_full_sandbox_it_warns_or_if_asked_refuses():
    arguments = ("batch", write_class({"eva.py": RIGHT}), "-a", small_maze_assignment(), "--out", "out")
    assert cli(*arguments, "--require-sandbox", preexec_fn=hide_landlock).returncode == 2
    assert "without these sandbox protections: files" in cli(*arguments, preexec_fn=hide_landlock).stdout
    assert "Graded now: 1." in cli(*arguments, "--require-sandbox").stdout


def test_a_store_from_the_future_is_left_alone(capsys):
    Path("out").mkdir()
    with closing(sqlite3.connect("out/grades.sqlite")) as store:
        store.execute("PRAGMA user_version = 99")
    assert batch(write_class({"eva.py": RIGHT})) == 2
    assert "newer version" in capsys.readouterr().err


def test_korean_paths_in_a_c_locale_without_unix_modules():
    """Only the sandbox's own processes may import them."""
    folder = write_class(
        {"김 하늘/미로.py": edited(RIGHT, "def find", "import aid\ndef find"), "김 하늘/aid.py": ""}, "1 분반"
    )
    script = (
        "import sys, multiprocessing; multiprocessing.set_start_method('spawn');"
        "sys.modules.update(dict.fromkeys(['resource', 'pwd', 'grp', 'termios']));"
        "from grader.cli import main; sys.exit(main())"
    )
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    flags = ["-a", small_maze_assignment(), "--out", "결과 폴더", "--lang", "ko", "--sources"]
    subprocess.run([sys.executable, "-c", script, "batch", folder, *flags], env=plain, check=True)
    assert grades("결과 폴더")["김 하늘"]["score"] == "100"
    assert '<html lang="ko">' in Path("결과 폴더/feedback/김 하늘.html").read_text()
    assert Path("결과 폴더/sources/김 하늘/미로.py").exists()
