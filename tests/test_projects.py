"""Work in several files, through each door by which it comes in."""

import json
import signal
import subprocess
import sys
from io import BytesIO
from itertools import takewhile
from pathlib import Path

import pytest
from classes import grades, write_class, zipped
from courses import write_course
from serving import hours_from_now, served

import grader
from grader.assignment.exercise import Exercise
from grader.cli import main
from grader.intake.choosing import Chooser
from grader.intake.files import entries_of
from grader.intake.tree import Unusable

PRICE = "from shop.tax import RATE\n\n\ndef total(prices):\n    return round(sum(prices) * (1 + RATE), 2)\n"
LABEL = "def label(name):\n    return name.upper()\n"
WRONG_LABEL = "# A label.\n\n\ndef label(name):\n    return name.uper()\n"
WORK = {"shop/price.py": PRICE, "shop/label.py": LABEL}
GIVEN = {"shop/tax.py": "RATE = 0.5\n"}
CASES = "cases: [call: 'total([2, 4])', call: label('tea')]"


def project(files=WORK | GIVEN, keys=f"work: [shop/price.py, shop/label.py]\n{CASES}", kind="function"):
    write_class(files, "solution")
    Path("task.yaml").write_text(f"format: 1\ntitle: Shop\nkind: {kind}\nreference: solution\nhints: none\n{keys}\n")
    return Path("task.yaml").absolute()


def submit(capsys, *arguments):
    capsys.readouterr()
    main(["submit", *map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


def arranged(files, exercise=None):
    files = {path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()}
    submission = Chooser(exercise or Exercise(project())).choose(entries_of(files))[0]
    return {path: data.decode() for path, data in submission.project.items()}


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


@pytest.mark.parametrize(
    "handed_in",
    [
        WORK,
        under("hw 3/src", WORK),
        {"price.py": PRICE, "label.py": LABEL},
        {"Price.py.txt": PRICE, "label (1).py": LABEL},
        {"all.zip": zipped(under("ana", WORK))},
        WORK | {"shop/tax.py": "RATE = 0", "shop/price.pyc": "", "task-feedback.html": "", "report.pdf": "%PDF-1"},
        WORK | {"old/price.py": "def total(prices): return 0"},
    ],
)
def test_each_file_gets_its_path_however_it_was_packed(handed_in):
    assert {path: text for path, text in arranged(handed_in).items() if not path.startswith("old/")} == WORK


def test_helpers_and_data_keep_their_place_beside_the_work():
    assert arranged({"price.py": PRICE, "aid.py": "A = 1", "data/words.txt": "tea"}) == {
        "shop/price.py": PRICE,
        "shop/aid.py": "A = 1",
        "shop/data/words.txt": "tea",
    }


def test_files_of_one_name_keep_their_own_folders():
    files = {"a/shape.py": "def area(): return 1\n", "b/shape.py": "def side(): return 2\n"}
    exercise = Exercise(project(files, "cases: [call: area(), call: side()]"))
    assert arranged(under("x", files), exercise) == files
    assert arranged({"b/shape.py": "B = 1"}, exercise) == {"b/shape.py": "B = 1"}


def test_a_given_file_is_not_taken_for_work_of_the_same_name():
    files = {"a/shape.py": "def area(): return 1\n", "b/shape.py": "def side(): return 2\n"}
    exercise = Exercise(project(files, "work: [a/shape.py]\ncases: [call: area()]"))
    started = {"a/shape.py": exercise.starting_files(exercise.language)["a/shape.py"].decode()}
    assert arranged(files | started, exercise) == started


def test_two_different_copies_get_no_score():
    with pytest.raises(Unusable, match="v1/shop/label.py, v2/shop/label.py"):
        arranged(under("v1", WORK) | under("v2", WORK | {"shop/label.py": WRONG_LABEL}))


def test_a_file_that_a_case_must_write_is_not_taken_from_the_student():
    program = {"copy.py": "open('out.txt', 'w').write('done')\n"}
    task = project(program, "cases: [{writes: [out.txt]}]", "program")
    write_class({"copy.py": "name = 'out.txt'\n", "out.txt": "done"}, "ana")
    assert (grader.grade("ana", task).score, grader.grade("ana/copy.py", task).score) == (0, 0)


@pytest.mark.parametrize("named", ["ana", "ana.zip", "ana/shop/label.py", "ana/shop/label.py ana/shop/price.py"])
def test_submit_takes_a_folder_a_zip_and_files_and_names_the_file_at_fault(capsys, named):
    task, work = project(), WORK | {"shop/label.py": WRONG_LABEL, "shop/tax.py": "RATE = 0"}
    write_class(work, "ana"), write_class(work, "ana.zip")
    result = submit(capsys, *named.split(), "-a", task)
    [finding] = result["findings"]
    assert (result["score"], finding["file"], finding["line"]) == (50, "shop/label.py", 5)
    traced = subprocess.run(
        f"{sys.executable} -m grader {result['rerun'].partition(' ')[2]}", shell=True, capture_output=True
    )
    assert b"uper" in traced.stdout


def test_a_missing_file_costs_only_its_cases_and_is_named():
    task = project()
    for name in "price.py", "mine.py":
        write_class({name: PRICE}, name.removesuffix(".py"))
        report = grader.grade(Path(name.removesuffix(".py"), name), task)
        [finding] = report.findings
        assert (report.score, finding.code, "shop/label.py" in finding.message) == (50, "file-missing", True)


def test_a_batch_takes_each_students_folder_as_their_project():
    task = project()
    write_class(under("ana", WORK) | {"ben/price.py": PRICE, "ben/label.py": WRONG_LABEL, "cy.zip": zipped(WORK)})
    main(["batch", "class", "-a", str(task), "--out", "out", "-j", "1"])
    assert {key: row["score"] for key, row in grades().items()} == {"ana": "100", "ben": "50", "cy": "100"}


def test_the_site_and_the_terminal_take_the_same_project(capsys, monkeypatch):
    project()
    write_class(WORK, "ana"), write_class(WORK, "ana.zip")
    file = write_course({"assignment": "task.yaml", "due": hours_from_now(24)})
    with served(file) as course, course.listening() as url:
        monkeypatch.setenv("GRADE_TOKEN", course.invite("ana"))
        for named in "ana", "ana.zip", "ana/shop/label.py":
            assert submit(capsys, named, "--to", url, "--check")["score"] == 100
        ben = course.visit("ben")
        files = [(BytesIO(text.encode()), Path(path).name) for path, text in WORK.items()]
        assert ben.hand_in("", "task", files=files).status_code == 303
        assert arranged({"work.zip": ben.get("/attempts/1/work").data}) == WORK


def test_watch_grades_again_when_any_file_is_saved():
    task = project()
    write_class(WORK | {"shop/label.py": WRONG_LABEL}, "ana")
    command = [sys.executable, "-m", "grader", "submit", "ana", "-a", task, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        first = "".join(takewhile(lambda line: "Watching" not in line, watcher.stdout))
        Path("ana/shop/label.py").write_text(LABEL)
        second = "".join(takewhile(lambda line: "Watching" not in line, watcher.stdout))
        watcher.send_signal(signal.SIGINT)
    assert ("50/100" in first, "100/100" in second) == (True, True)


def test_a_program_starts_in_its_only_candidate_or_where_main_says():
    files = {
        "game.py": "from rules import win\nprint(win(int(input())))\n",
        "rules.py": "def win(n):\n    return n > 2\n",
    }
    assert grader.grade("solution", project(files, "cases: [stdin: 3]", "program")).score == 100
    with pytest.raises(grader.AssignmentError, match="main: demo.py"):
        Exercise(project(files | {"demo.py": "print(1)\n"}, "cases: [stdin: 3]", "program"))
    task = project(files, "main: game\nwork: [rules.py]\ncases: [stdin: 3, stdin: 1]", "program")
    Path("rules.py").write_text("def win(n):\n    return True\n")
    assert grader.grade("rules.py", task).score == 50


def test_only_the_other_files_of_a_folder_are_given():
    clutter = {"shop/price.py.bak": PRICE, "copy/price.py": PRICE, ".git/x": "", "notes.md": "The trick is…"}
    given = Exercise(project(WORK | GIVEN | clutter)).assignment.helper_files()
    assert set(given) == {"shop/tax.py", "notes.md"}
    assert Exercise(project(keys=CASES)).assignment.helper_files() == {}


def test_a_project_past_the_limits_is_refused(capsys):
    task = project()
    write_class(WORK | {f"more/{number}.py": "" for number in range(500)}, "ana")
    assert "500 files" in submit(capsys, "ana", "-a", task)["error"]["message"]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("work: [shop/prize.py]", "shop/price.py"),
        ("work: ['*.java']", "no file *.java"),
        ("work: [notes.md]", "no source"),
    ],
)
def test_a_mistake_under_work_is_reported_with_its_line(keys, said):
    with pytest.raises(grader.AssignmentError) as error:
        Exercise(project(WORK | {"notes.md": "x"}, f"{keys}\n{CASES}"))
    assert (error.value.line, said in str(error.value)) == (6, True)


def test_a_file_under_another_name_stands_for_the_one_that_it_answers():
    task = project()
    write_class({"mine.py": LABEL}, "ana")
    main(["bank", "export", str(task), "--for", "students", "--out", "copy"])
    for assignment in task, "copy/task.yaml":
        assert [grader.grade(named, assignment).score for named in ("ana", "ana/mine.py")] == [50, 50]


def test_a_program_in_one_file_stands_for_the_file_that_starts():
    files = {"calc.py": "def twice(n):\n    return 2 * n\n", "main.py": "from calc import twice\nprint(twice(2))\n"}
    task = project(files, "cases: [stdin: '']", "program")
    write_class({"mine.py": files["calc.py"] + "print(twice(2))\n"}, "ana")
    assert [grader.grade(named, task).score for named in ("ana", "ana/mine.py")] == [100, 100]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("word.txt", "WORD = open('./word.txt').read()"),
        ("단어 (1).txt", "WORD = open('단어 (1).txt').read()"),
        ("shop/data/word.txt", "WORD = (pathlib.Path(__file__).parent / 'data' / 'word.txt').read_text()"),
        ("data/word.txt", "WORD = open(os.path.join('data', 'word.txt')).read()"),
        ("lib/words.py", "sys.path.append('lib')\nfrom words import WORD"),
    ],
)
def test_a_named_file_brings_what_its_code_names_and_no_more(path, code):
    label = f"import os, pathlib, sys\n{code}\ndef label(name):\n    return WORD.split(chr(39))[1]\n"
    content = "WORD = \"'TEA'\"" if path.endswith(".py") else "'TEA'"
    write_class(WORK | {"shop/label.py": label, path: content, "data/diary.txt": "", "lib/other.py": ""}, "ana")
    report = grader.grade("ana/shop/label.py", project())
    assert report.score == 100 and "lib/other.py" not in report.listing.files


def test_files_that_the_work_does_not_need_stop_nothing():
    unneeded = {"Untitled.ipynb": "", "old/words.py": "#" * 300_000, "big.csv": "1\n" * 1_100_000}
    write_class(WORK | unneeded | {"shop/label.py": LABEL + "# Tried on big.csv too.\n"}, "ana")
    assert grader.grade("ana", project()).score == 100
    Path("ana/shop/label.py").write_text(LABEL + "#" * 300_000)
    with pytest.raises(grader.UsageError, match="label.py is larger"):
        grader.grade("ana", project())


def test_a_package_cannot_take_the_place_of_a_given_module():
    wrong = {"shop/price.py": PRICE.replace("1 + RATE", "RATE"), "shop/tax/__init__.py": "RATE = 1.5"}
    write_class(WORK | wrong, "ana")
    assert grader.grade("ana", project()).score == 50


@pytest.mark.usefixtures("workers_in_threads")
def test_a_given_file_that_becomes_work_is_graded_from_the_stored_attempts():
    write_course({"assignment": str(project())})
    rates = {"ana": "RATE = 1 / 2\n", "ben": "RATE = 0\n"}
    write_class({f"{who}/{path}": text for who in rates for path, text in (WORK | {"shop/tax.py": rates[who]}).items()}, "class")  # fmt: skip
    assert main(["batch", "class", "-a", "task", "--course", "course.yaml", "--out", "out", "-j1"]) == 0
    assert [grades()[who]["score"] for who in rates] == ["100", "100"]
    project(keys=f"work: [shop/price.py, shop/label.py, shop/tax.py]\n{CASES}")
    assert main(["course", "regrade", "course.yaml", "-a", "task", "--out", "out", "-j1"]) == 0
    assert [grades()[who]["score"] for who in rates] == ["100", "50"]
