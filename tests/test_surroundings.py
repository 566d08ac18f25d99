"""Machines that differ from the developer's."""

import json
import os
import subprocess
import sys
from pathlib import Path

from courses import write_double
from helpers import REFERENCE, SAMPLES, cli

C_LOCALE = {"LC_ALL": "C", "LANGUAGE": "", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def test_spaces_and_korean_in_paths_under_a_c_locale():
    folder = Path("내 과제 (1)").absolute()
    folder.mkdir()
    (folder / "미로 풀이.py").write_text("# 미로\n" + REFERENCE, "utf-8")
    environment = os.environ | C_LOCALE | {"TMPDIR": str(folder), "XDG_CACHE_HOME": str(folder)}
    for flags in ([], ["--lang", "ko"], ["--json"]):
        done = cli("submit", "미로 풀이.py", *flags, cwd=folder, env=environment)
        assert (done.returncode, done.stderr) == (0, "")
    assert "# 미로" in (folder / "미로 풀이-feedback.html").read_text("utf-8")


def test_a_working_folder_and_home_that_cannot_be_written(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path), "XDG_CACHE_HOME": "/proc/absent"}
    done = cli("submit", SAMPLES / "correct_in_a_class.py", "--json", cwd="/proc", env=environment)
    assert done.returncode == 0
    assert Path(json.loads(done.stdout)["html"]).is_relative_to(tmp_path)


WITHOUT_UNIX = """
import subprocess, sys  # the standard library chooses its own platform's modules first
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "termios"]))
import sysconfig; sysconfig.get_config_vars()
sys.platform = "other"
from grader.cli import COMMANDS, main
for name in COMMANDS:
    __import__(f"grader.cli.{name}")
raise SystemExit(main(sys.argv[1:]))
"""


def test_the_path_for_other_platforms_imports_no_unix_module():
    command = [sys.executable, "-c", WITHOUT_UNIX, "submit", SAMPLES / "never_marks.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "missing-visited-mark" in done.stdout and "NOT active" in done.stdout


def test_bank_check_under_the_spawn_start_method():
    script = (
        "import multiprocessing as m, sys; m.set_start_method('spawn'); from grader.cli import main; sys.exit(main())"
    )
    write_double()
    command = [sys.executable, "-c", script, "bank", "check", "double.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
