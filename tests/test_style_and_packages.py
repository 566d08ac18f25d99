"""The check `style`, packages that are missing, and what a project's skeletons and given files hold."""

from pathlib import Path

import pytest
from exercises import exercise
from helpers import grade_text
from serving import served, write_served_course
from suites import assignment, write

from grader import GraderError
from grader.assignment import packages
from grader.cli import main

RIGHT = "def max(a, b):\n    return a if a > b else b\n"
UNTIDY = "import os  # noqa\n" + RIGHT + "list = []\n"
CASES = "cases: [call: 'max(1, 2)']"


def test_style_findings_have_lines_and_cost_the_points_but_a_name_that_the_task_sets_does_not():
    task = exercise(RIGHT, f"checks: [{{name: style, points: 5}}]\n{CASES}")
    report = grade_text(UNTIDY, task)
    assert (report.score, [(each.code, each.line) for each in report.findings]) == (100, [("style", 1), ("style", 4)])
    assert grade_text(RIGHT, task).score == 105


@pytest.mark.parametrize("keys", [CASES, f"questions: [{{name: a, points: 100, {CASES}}}]"])
def test_style_without_points_makes_remarks(keys):
    report = grade_text(UNTIDY, exercise(RIGHT, f"checks: [name: style]\n{keys}"))
    assert (report.passed, report.max_score, [each.line for each in report.remarks]) == (True, 100, [1, 4])


@pytest.mark.parametrize(
    "command",
    [
        "submit class/a.py -a task.yaml",
        "batch class -a task.yaml --out grades",
        "bank check task.yaml",
        "bank export task.yaml --for students",
    ],
)
@pytest.mark.parametrize(("keys", "name"), [("imports: [absent_pkg]", "absent_pkg"), ("checks: [name: style]", "ruff")])
def test_a_missing_package_is_named_before_anyone_is_graded(command, keys, name, capsys, monkeypatch):
    monkeypatch.setattr(packages, "_is_installed", lambda package: package != name)
    exercise(RIGHT, f"{keys}\n{CASES}")
    write("class", {"a.py": RIGHT, "b.py": UNTIDY})
    assert main(command.split())
    assert name in "".join(capsys.readouterr()) and not Path("grades/grades.csv").exists()


PROJECT = {
    "solution/shop.py": "from random import randint\nfrom money import Coin\ndef price(n, tax):\n    return Coin(n + randint(0, 0))\n",
    "solution/money.py": "class Coin(int):\n    pass\n",
    "test_shop.py": "from shop import Coin, price, randint\ndef test_it():\n    assert price(1, 0) == Coin(1)\n",
}
KEYS = "reference: solution\nwork: [shop.py]\ntests: [test_shop.py]\n"


def test_a_skeleton_keeps_the_from_imports_that_the_tests_rely_on():
    task = assignment(KEYS, PROJECT)
    assert "from random import randint\nfrom money import Coin\n" in task.stub(task.language)


def test_a_solution_under_other_names_is_not_given_unless_the_task_names_it():
    others = {
        "solution/other.py": "def cost(a, b):\n    return a\n",
        "solution/show.py": "def show(a):\n    print(a)\n",
    }
    assert set(assignment(KEYS, PROJECT | others).stubs.given) == {"money.py", "show.py", "test_shop.py"}
    assert "other.py" in assignment(KEYS + "statement: You may use other.py.", PROJECT | others).stubs.given


def test_a_site_with_a_missing_package_does_not_start():
    course = write_served_course(more="imports: [absent_pkg]")
    with pytest.raises(GraderError, match="absent_pkg"), served(course):
        pass


def test_codes_that_ruff_lacks_are_all_named_on_opening_and_may_be_ignored():
    with pytest.raises(GraderError, match="no rule T4, VNE"):
        exercise(RIGHT, f"checks: [{{name: style, options: {{select: [E, T4, F, VNE]}}}}]\n{CASES}")
    task = exercise(RIGHT, f"checks: [{{name: style, options: {{ignore: [W503, F401, ANN101]}}}}]\n{CASES}")
    assert [remark.line for remark in grade_text(UNTIDY, task).remarks] == [4]
