"""Making, checking and exporting an assignment of several files."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from helpers import edited
from test_project_handouts import LABEL, PRICE, STUB, VISIBLE, contents, project

from grader.assignment.exercise import Exercise
from grader.bank.checker import Checker
from grader.bank.handout import bundles, students
from grader.bank.handout.files import write
from grader.cli import main
from grader.grading.grade import grade_submission
from grader.intake.local import chosen

WORK = {"price.py": PRICE, "label.py": LABEL}
SHOP = WORK | {"rates.py": "TAX = 2\n"}
TESTS = VISIBLE + "def test_tax():\n    import yaml\n    from rates import TAX\n    assert yaml.safe_load('2') == TAX\n"


def put(folder, files):
    write({path: text.encode() if isinstance(text, str) else text for path, text in files.items()}, Path(folder))
    return Path(folder)


def score(assignment, folder):
    exercise = Exercise(Path(assignment))
    return grade_submission(exercise, chosen(exercise, [Path(folder)])[0]).score


def new(*arguments):
    assert main(["bank", "new", "shop", *arguments]) == 0
    return yaml.safe_load(Path("assignments/shop.yaml").read_text("utf-8"))


@pytest.mark.parametrize(
    "arguments",
    [
        ("--from", "old/src", "--tests", "old/tests"),
        ("--from", "old/src/label.py", "--tests", "old/tests"),
        ("--from", "old/src", "--tests", "old/tests/test_shop.py", "--work", "price.py", "l*.py"),
    ],
)
def test_a_project_and_its_tests_become_an_assignment(arguments):
    clutter = {"src/NOTES.md": "How I solved it.", "src/price_old.py": PRICE + "#", "src/test_exam.py": "import pytest"}
    put("old", {f"src/{path}": text for path, text in SHOP.items()} | {"tests/test_shop.py": TESTS} | clutter)
    keys = new(*arguments)
    assert (sorted(keys["work"]), keys["imports"]) == (["label.py", "price.py"], ["yaml"])
    assert main(["start", "assignments/shop.yaml"]) == 0
    assert set(contents("shop")) == {*SHOP, "tests/test_shop.py"}
    assert (score("assignments/shop.yaml", "shop"), score("assignments/shop.yaml", put("mine", WORK))) == (50, 100)


def test_a_second_module_that_the_tests_import_is_work_and_their_own_helper_is_given():
    test = "import one, two, fake_clock\ndef test_one(): assert one.f() == 1\ndef test_two(): assert two.g() == 2\n"
    files = {
        "one.py": "def f(): return 1",
        "two.py": "from table import T\ndef g(): return T[0]",
        "table.py": "T = [2]",
    }
    put("old", files | {"fake_clock.py": "def now(): return 0", "test_it.py": test})
    assert sorted(new("--from", "old/one.py", "--tests", "old/test_it.py")["work"]) == sorted(files)
    assert set(Exercise(Path("assignments/shop.yaml")).stubs.given) == {"fake_clock.py", "test_it.py"}


def test_a_file_that_is_the_same_in_the_starting_folder_is_given():
    put("done", SHOP | {"test_shop.py": VISIBLE})
    put("start", SHOP | {"price.py": STUB})
    assert new("--from", "done", "--tests", "done/test_shop.py", "--stub", "start")["work"] == ["price.py"]
    assert Checker(Path("assignments/shop.yaml")).basics().problems == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "empty"], "has no source file"),
        (["--from", "done", "--work", "prise.py"], "Did you mean `price.py`?"),
        (["--from", "done", "--stub", "done"], "The solution is in done"),
        (["--from", "done", "--stub", "nowhere"], "There is no folder nowhere"),
        (["--from", "done", "--tests", "done"], "name the test files"),
        (["--from", "done", "--tests", "nowhere"], "Cannot read"),
    ],
)
def test_a_project_that_cannot_be_used_writes_nothing(arguments, message, capsys):
    put("done", SHOP), put("empty", {"notes.txt": ""})
    assert main(["bank", "new", "shop", *arguments]) == 2
    assert message in capsys.readouterr().err and not Path("assignments").exists()


def test_a_program_of_two_files_goes_from_its_folder_to_a_student_copy():
    files = {"play.py": "from sums import twice\nprint(twice(int(input())))\n", "sums.py": "def twice(n): return 2 * n"}
    assert new("--from", str(put("done", files)))["kind"] == "program"
    write(students.student_copy(Exercise(Path("assignments/shop.yaml"))), Path("copy"))
    wrong = put("wrong", files | {"sums.py": "def twice(n): return -1"})
    assert (score("copy/shop.yaml", "done"), score("copy/shop.yaml", wrong)) == (100, 0)


def test_the_check_mutates_every_file_of_the_work_and_no_given_one():
    files = {
        "solution/price.py": "from rates import tax\ndef total(n):\n    return n + tax()\n",
        "solution/label.py": "def label(n):\n    return 'dear' if n > 9 else 'cheap'\n",
        "solution/rates.py": "def tax(n=5):\n    return 1 if n < 7 else 2\n",
    }
    log = Checker(project(files, cases=[{"call": "total(3)"}, {"call": "label(2)"}, {"call": "label(30)"}])).mutants()
    said = "\n".join(log.problems + log.notes)
    assert str(Path("solution/label.py")) in said and "n >= 9" in said and "rates.py" not in said


def test_a_sample_is_a_folder_and_its_label_may_name_the_file():
    checker = Checker(project())
    wrong = {"late/label.py": LABEL, "late/price.py": "def total(amounts):\n    return 1 / 0\n"}
    labels = {"expected.yaml": "late: {finding: exception, file: label.py, line: 2}"}
    put("submissions/shop", {f"right/{path}": text for path, text in WORK.items()} | wrong | labels)
    assert checker.sample_names() == ["late", "right"]
    assert "right: passes" in checker.sample("right").problems[0]
    assert "but it gets `exception` at line 2 in price.py" in checker.sample("late").problems[0]


def hosted(bundle, files, exporter):
    command = [sys.executable, "-m", "grader.bank.handout.hosted", bundle, put(f"work{len(files)}", files), exporter]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="the sites run Linux")
@pytest.mark.parametrize("site", ["gradescope", "classroom50"])
def test_an_autograder_grades_the_whole_upload_and_flags_a_doubt_for_staff(site):
    files = {"solution/label.py": edited(LABEL, "}: {", "} é {"), "starter/price.py": STUB}
    exercise = Exercise(project(files, stub="starter"))
    bundle = getattr(bundles, site)(exercise, [exercise.language])
    write(bundle, Path("bundle"))
    assert any(b"SECRET_sum" in content for content in bundle.values()) == (site == "gradescope")
    right = {"hw/price.py": PRICE, "hw/label.py": files["solution/label.py"], "hw/rates.py": "TAX = 9"}
    result = hosted("bundle", right, site)
    assert result["score"] == 100 and "For staff" not in json.dumps(result)
    misread = {"price.py": PRICE, "label.py": files["solution/label.py"].replace("é", "가").encode("cp949")}
    [entry] = [test for test in hosted("bundle", misread, site)["tests"] if "For staff: encoding" in test.values()]
    assert entry.get("visibility") == ("hidden" if site == "gradescope" else None)
