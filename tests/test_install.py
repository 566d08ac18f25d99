"""The product as a user gets it: built from a git URL and installed away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLES, need, starting_with
from wheels import run

NOBODY = 65534
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def python_for_anyone():
    """Root's own Python may sit in a folder that others cannot enter."""
    for python in (os.path.realpath(sys.executable), "/usr/bin/python3"):
        if not IS_ROOT or all(folder.stat().st_mode & 1 for folder in Path(python).parents):
            return python
    return need(False, "no Python that an ordinary user can run")


@pytest.mark.slow
def test_the_wheel_from_a_git_url_grades_anywhere_as_any_user(open_folder, tmp_path, wheels):
    wheel, venv = wheels.ours(), open_folder / "venv"
    run(python_for_anyone(), "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()} == {
        "grader",
        "recursion_grader",
    }
    shutil.copy(SAMPLES / "correct_in_a_class.py", open_folder / "work.py")

    run(*pip, "install", "--no-compile", wheel)
    assert not list(venv.rglob("submissions"))
    assert "100/100" in run(venv / "bin/grade", "submit", "work.py", "--html", tmp_path / "page.html", cwd=open_folder)

    [reference] = venv.rglob("reference/maze.py")
    (open_folder / "thief.py").write_text(starting_with(f"open({str(reference)!r}).read()"))
    for user in [{}, {"user": NOBODY, "group": NOBODY, "extra_groups": []}] if IS_ROOT else [{}]:
        options = {"cwd": open_folder, **user}
        assert "Every protection works" in run(venv / "bin/grade", "doctor", **options)
        assert "100/100" in run(venv / "bin/grade", "submit", "work.py", "--require-sandbox", "--lang", "ko", **options)
        theft = subprocess.run([venv / "bin/grade", "submit", "thief.py", "--json"], capture_output=True, **options)
        assert json.loads(theft.stdout)["findings"][0]["code"] == "forbidden-action"

    # That installation, which has the bank, makes a student copy. Its README's command then takes the bank away.
    run(venv / "bin/grade", "bank", "export", "maze", "--for", "students", cwd=open_folder)
    copy = open_folder / "maze-students"
    [command] = re.findall(r"(?m)^ +pip (install .+)", (copy / "README.txt").read_text())
    run(*pip, *command.split(), "--no-compile", cwd=copy)
    assert not list(venv.rglob("maze.yaml")) and not reference.exists()
    assert "100/100" in run(venv / "bin/grade", "submit", "../work.py", "-a", "maze.yaml", cwd=copy)
    assert b"no assignments of its own" in subprocess.run([venv / "bin/grade", "list"], capture_output=True).stderr


def test_nothing_offers_the_bare_name_to_an_installer():
    files = [
        ROOT / "README.md",
        *(file for top in ("docs", "examples", "grader") for file in (ROOT / top).rglob("*.*")),
    ]
    bare = re.compile(rb"(?:install|add|uvx|run)(?: -[\w-]+)* +['\"]?recursion[-_.]grader(?![-\w])")
    assert [file for file in files if file.is_file() and bare.search(file.read_bytes())] == []
