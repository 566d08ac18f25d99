"""Nothing that an instructor wrote in the output folder is lost, and damage there can be put right."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from classes import grades, write_class
from helpers import ROOT
from test_batch_marks import RIGHT, batch

from grader.cli import main

pytestmark = pytest.mark.usefixtures("workers_in_threads")


def copies():
    files = (file for file in Path("out/replaced").rglob("*") if file.is_file())
    return {"/".join(file.parts[3:]): file.read_text() for file in files}


def sql(statement):
    with closing(sqlite3.connect("out/grades.sqlite")) as store, store:
        return store.execute(statement).fetchall()


def test_files_that_staff_made_or_edited_are_kept_and_no_others(capsys):
    write_class({"ana.py": RIGHT, "bo.py": RIGHT + "\n"})
    mine = {
        "grades.csv": "a",
        "grades.previous.csv": "b",
        "feedback/ana.html": "c",
        "instructor": "d",
        "index.html/e": "e",
    }
    write_class(mine, "out")
    assert (batch(), batch("limits: {seconds: 3}"), batch()) == (0, 0, 0)
    assert copies() == mine
    assert "feedback/ana.html -> " in capsys.readouterr().out

    shutil.rmtree("out/replaced")
    edited = {"grades.csv": "sorted in Excel", "feedback/bo.html": "with my remarks"}
    write_class(edited, "out")
    Path("outside.html").write_text("linked")
    Path("out/index.html").unlink()
    Path("out/index.html").symlink_to(Path("outside.html").absolute())
    Path("class/bo.py").unlink()
    assert batch() == 0
    assert copies() == edited | {"index.html": "linked"} and list(grades()) == ["ana"]


def test_an_override_of_the_first_release_is_not_taken_out_of_a_new_maximum(capsys):
    shutil.copytree(ROOT / "tests" / "released", ".", dirs_exist_ok=True)
    old, command = (
        Path("out/grades.sqlite").read_bytes(),
        ["batch", "class", "-a", "triangle.yaml", "--out", "out", "-j1"],
    )
    Path("triangle.yaml").write_text(Path("triangle.yaml").read_text() + "by_hand: {style: 4}\n")
    assert (main(command), main(command)) == (2, 2)
    assert "overrides.csv:2: The score 18 was out of 20, but the maximum is now 24" in capsys.readouterr().err
    assert Path("out/grades.old.sqlite").read_bytes() == old and grades()["ben"]["max_score"] == "20"
    Path("out/overrides.csv").write_text("student,score,note\nben,18 of 20,\n")
    assert main(command) == 0 and grades()["ben"]["score"] == "21.6"
    assert "The maximum went from 20 to 24" in capsys.readouterr().out

    Path("out/overrides.csv").write_text("student,score,note\nben,22,\n")
    assert main(command) == 0
    shutil.copy(ROOT / "tests" / "released" / "triangle.yaml", ".")
    assert main(command) == 2 and "22 was out of 24" in capsys.readouterr().err


@pytest.mark.parametrize("edited", [[], ["grades.csv"]])
def test_of_the_first_releases_output_only_what_was_edited_is_set_aside(edited):
    shutil.copytree(ROOT / "tests" / "released", ".", dirs_exist_ok=True)
    Path("out/grades.previous.csv").write_text("from an earlier run")
    for file in Path("out").iterdir():
        seconds = 1_700_000_000 + (600 if file.name in edited else 1 if file.name == "grades.sqlite" else 0)
        os.utime(file, (seconds, seconds))
    assert main(["batch", "class", "-a", "triangle.yaml", "--out", "out", "-j1"]) == 0
    assert list(copies()) == edited and grades()["ben"]["score"] == "18"


def test_a_second_section_does_not_take_the_first_ones_default_folder(capsys):
    def download(*names):
        write_class({f"{name}.py": RIGHT for name in names}, "submissions.zip")
        return main(["batch", "submissions.zip", "-a", "task.yaml", "-j1"])

    write_class({"ana.py": RIGHT})
    batch()
    assert (download("ana"), download("ana", "bo", "kim"), download("kim", "cy", "di")) == (0, 0, 2)
    assert "another class" in capsys.readouterr().err
    assert list(grades("submissions-task-grades")) == ["ana", "bo", "kim"]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        (".lock", lambda file: file.write_text("not a database " * 20)),
        ("grades.sqlite", lambda file: file.write_bytes(file.read_bytes()[:5000])),
        ("grades.sqlite", lambda file: sql("DROP TABLE folders")),
        ("grades.sqlite", lambda file: sql("UPDATE folders SET state = x'7b'")),
    ],
)
def test_a_damaged_file_is_named_and_the_advice_works(name, damage, capsys):
    write_class({"ana.py": RIGHT})
    write_class({"marks.csv": "student,item,points,comment\nana,style,-1,\n"}, "out")
    assert batch() == 0
    damage(Path("out", name))
    assert batch() == 2 and f"{Path('out', name)} is damaged" in capsys.readouterr().err
    Path("out", name).unlink()
    assert batch() == 0 and grades()["ana"]["score"] == "99"


@pytest.mark.parametrize("column", ["verdict", "page"])
def test_a_damaged_result_is_graded_again(column, capsys):
    write_class({"ana.py": RIGHT})
    assert batch() == 0
    sql(f"UPDATE results SET {column} = substr({column}, 1, 30)")
    capsys.readouterr()
    assert batch() == 0 and "Graded now: 1." in capsys.readouterr().out


def test_staff_see_the_code_of_work_with_no_verdict():
    write_class({"ana/one.py": RIGHT + "# <first>", "ana/two.py": RIGHT + "# second", "bo.py": RIGHT})
    assert batch() == 1 and grades()["ana"]["cause"] == "ambiguous"
    page = Path("out/instructor/ana.html").read_text("utf-8")
    assert "# &lt;first&gt;" in page and "# second" in page
