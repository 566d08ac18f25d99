"""What earlier releases wrote still opens and works. The files in released/ are never made again."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, cli

import grader


@pytest.fixture(autouse=True)
def released(plain_surroundings):
    shutil.copytree(ROOT / "tests" / "released", ".", dirs_exist_ok=True)


def test_an_output_folder_keeps_its_grades_and_its_override():
    def scores():
        with open("out/grades.csv", encoding="utf-8-sig") as file:
            return [(row["student"], row["score"], row["max_score"], row["status"]) for row in csv.DictReader(file)]

    before = scores()
    assert cli("batch", "class", "-a", "triangle.yaml", "--out", "out").returncode == 0
    assert scores() == before == [("ana", "20", "20", "graded"), ("ben", "18", "20", "overridden")]
    assert "Explained the fix in person" in Path("out/overrides.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("copy", "right", "hidden"),
    [
        ("copy/triangle.yaml", "triangle.py", 1),
        ("double-copy/double.yaml", "term/solution.py", 1),
        ("maze-copy/maze.yaml", ROOT / "reference/maze.py", 8),
        ("hanoi-copy/hanoi.yaml", ROOT / "reference/hanoi.py", 3),
    ],
)
def test_a_student_copy_still_grades(copy, right, hidden):
    report = grader.grade(right, copy)
    assert (report.passed, report.score, report.withheld) == (True, report.max_score, hidden)
    assert grader.grade(Path(copy).with_suffix(".py"), copy).score == 0


def test_the_json_keeps_every_key_and_its_type():
    def within(old, new):
        if isinstance(old, dict):
            return all(key in new and within(old[key], new[key]) for key in old)
        if isinstance(old, list):
            return all(map(within, old, new))
        return old is None or type(old) is type(new)

    old = json.loads(Path("report.json").read_text())
    new = json.loads(cli("submit", "class/ben.py", "-a", "triangle.yaml", "--json").stdout)
    assert within(old, new)
    assert (new["format"], new["score"], new["cases"]) == (1, old["score"], old["cases"])


def test_plugins_of_all_four_sorts_still_work():
    right = Path("plugin/factor.py").read_text()
    Path("answer.md").write_text("My answer:\n\n" + "".join(f"    {line}\n" for line in right.splitlines()))
    cli("submit", "answer.md", "-a", "plugin/factor.yaml", "--export", "summary", "result.txt")
    assert Path("result.txt").read_text() == "105/105 passed\n"
    Path("wrong.py").write_text("def factor(n):\n    return 2\n" + "#\n" * 30)
    report = grader.grade("wrong.py", "plugin/factor.yaml")
    assert (report.score, [finding.code for finding in report.findings]) == (25, ["wrong-answer", "too-long"])
