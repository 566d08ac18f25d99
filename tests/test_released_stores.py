"""The stores that commit 22b9860 wrote open whole: a marked batch, a course on either database, and its backup."""

import csv
import os
import shutil
import signal
from contextlib import closing
from pathlib import Path

import pytest
from classes import grades, table
from courses import course_command
from helpers import ROOT
from msgspec.structs import replace
from serving import Visit, served

from grader.cli import main
from grader.course.course import Course
from grader.model.project import Submission
from grader.records import attempts, opening
from grader.records.database import Store, sqlite_url
from grader.records.facts import UNUSABLE, StoredAttempt
from grader.records.fingerprint import work_digest
from grader.records.workers.summary import verdict_of

pytestmark = pytest.mark.usefixtures("workers_in_threads")

RELEASED = ROOT / "tests" / "released"
BATCH = ["batch", "class", "-a", "double.yaml", "--out", "out", "-j1"]


@pytest.fixture
def term(database):
    """The course, with its store in PostgreSQL or in SQLite, as the release left it."""
    shutil.copytree(RELEASED / "term", ".", dirs_exist_ok=True)
    if database:
        Path("course.yaml").write_text(Path("course.yaml").read_text() + f"database: {database}\n")
        old, new = Store(sqlite_url(Path("course.sqlite"))), Store(Course(Path("course.yaml")).store_url)
        with closing(old), closing(new), old.reading() as source, new.writing() as target:
            opening.migrate(target, "lti")
            opening.copy_rows(source, target)
        Path("course.sqlite").unlink()


def visit(course, person):
    """Signs in with the link that the release printed."""
    with open("links.csv", encoding="utf-8") as file:
        token = next(row["token"] for row in csv.DictReader(file) if row["student"] == person)
    visitor = Visit(course, None)
    visitor.token = token
    assert visitor.post("/sign-in", token=token).status_code == 303
    return visitor


def assert_whole(capsys):
    Path("term.csv").unlink(missing_ok=True)
    assert course_command("book") == 0 and table("term.csv") == table(RELEASED / "term/term.csv")
    capsys.readouterr()
    assert course_command("history") == 0
    assert capsys.readouterr().out == (RELEASED / "term/history.csv").read_text()
    with served(Path("course.yaml")) as course:
        assert course.due() == []
        ana, ben, prof = (visit(course, person) for person in ("ana", "ben", "prof"))
        assert "<strong>98</strong>" in (page := ana.get("/attempts/2").text) and "Say what" in page
        assert "See the lecture" in (page := ben.get("/attempts/3").text) and "7654321" not in page
        assert '"score": 100' in ben.api("attempts/5").json["exports"]["json"]  # its hidden results are withheld
        assert "7654321" in prof.get("/staff/attempts/5").text
        assert "2026-03-04 23:59" in (page := prof.get("/staff/assignments/double/settings").text)
        assert "They are released" in page and "another version of the grader graded: 4" in page
        assert "lms.example.invalid" in prof.get("/lti/").text


def test_a_course_opens_whole_with_no_regrade(term, capsys):
    assert_whole(capsys)
    assert main(["batch", "download", "-a", "double", "--course", "course.yaml"]) == 0
    said = capsys.readouterr().out
    assert "Graded now: 0. Already graded: 4." in said and "-a double --all" in said and "moved" not in said
    assert table("double-grades/grades.csv") == table(RELEASED / "term/double-grades/grades.csv")
    assert "See the lecture" in Path("double-grades/feedback/ben.html").read_text("utf-8")
    assert not Path("double-grades/replaced").exists()

    assert course_command("regrade", "-a", "double", "--all") == 0
    said = capsys.readouterr().out
    assert "Graded now: 2." in said and "--all" not in said and grades("double-grades")["ben"]["score"] == "10"


def test_a_released_course_takes_a_rubric_and_a_question_and_keeps_its_marks(term):
    text = Path("double.yaml").read_text()
    Path("double.yaml").write_text(text + "by_hand: {style: {points: 5, levels: [{points: 4, text: Clear}]}}\n")
    with served(Path("course.yaml")) as course:
        ana, prof, page = visit(course, "ana"), visit(course, "prof"), "/staff/assignments/double/students/ana"
        assert prof.post(page, action="give", item="style", level="Clear", newest=2).status_code == 303
        assert ana.post("/assignments/double/questions", text="Why not 5?").status_code == 303
        assert (
            "<strong>102</strong>" in (shown := prof.get(page).text) and "Why not 5?" in shown and "Say what" in shown
        )


def test_an_edit_from_before_the_upgrade_is_still_noticed(capsys):
    shutil.copytree(RELEASED / "term", ".", dirs_exist_ok=True)
    Path("twice.yaml").write_text(Path("twice.yaml").read_text().replace("-765", "765"))
    assert course_command("book") == 0 and "scores in twice are outdated" in capsys.readouterr().out
    assert course_command("regrade", "-a", "twice") == 0 and grades("twice-grades")["ben"]["score"] == "100"


def test_a_backup_opens_whole(database, capsys):
    for name in ("term.backup", "links.csv", *(["course.yaml"] if database else [])):
        shutil.copy(RELEASED / "term" / name, ".")
    if database:
        Path("course.yaml").write_text(Path("course.yaml").read_text() + f"database: {database}\n")
    assert main(["course", "restore", "term.backup", "course.yaml"]) == 0
    assert Path("term.backup").read_bytes() == (RELEASED / "term/term.backup").read_bytes()
    assert_whole(capsys)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_an_upgrade_copies_the_store_first_and_survives_a_kill(term, capsys, monkeypatch):
    def migrate_and_die(db, revision, migrate=opening.migrate):
        migrate(db, revision)
        if revision != "lti":
            os.kill(os.getpid(), signal.SIGKILL)

    if not (child := os.fork()):
        try:
            monkeypatch.setattr(opening, "migrate", migrate_and_die)
            course_command("book")
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    (copy,) = Path().glob("course-before-*.backup")
    shutil.copytree(RELEASED / "term", "other", ignore=shutil.ignore_patterns("course.sqlite"))
    assert main(["course", "restore", str(copy), "other/course.yaml"]) == 0
    assert_whole(capsys)
    monkeypatch.chdir("other")
    assert_whole(capsys)


def test_the_backup_from_before_an_upgrade_restores_into_an_empty_folder(capsys, monkeypatch):
    shutil.copytree(RELEASED / "term", ".", dirs_exist_ok=True)
    course_command("book")
    (copy,) = Path().glob("course-before-*.backup")
    assert main(["course", "restore", str(copy), "other/course.yaml"]) == 0
    shutil.copy("links.csv", "other")
    monkeypatch.chdir("other")
    assert_whole(capsys)


def test_a_marked_batch_keeps_its_grades_marks_and_history(capsys):
    shutil.copytree(RELEASED / "marked", ".", dirs_exist_ok=True)
    history = table("out/history.csv")
    for _again in range(2):
        assert main(BATCH) == 0
        assert table("out/grades.csv") == table(RELEASED / "marked/out/grades.csv")
    assert [row[1:] for row in table("out/history.csv")] == [row[1:] for row in history]
    assert "moved" not in capsys.readouterr().out and not Path("out/replaced").exists()
    assert Path("out/grades.old.sqlite").read_bytes() == (RELEASED / "marked/out/grades.sqlite").read_bytes()


@pytest.fixture
def renamed_mistakes(monkeypatch):
    """Today's grader has another name for the mistake that the release called `wrong-answer`."""

    def renamed(report, **options):
        verdict = verdict_of(report, **options)
        return replace(verdict, findings=tuple(replace(finding, code="slip") for finding in verdict.findings))

    monkeypatch.setattr("grader.records.workers.work.verdict_of", renamed)


def test_a_batch_keeps_a_groups_mark_though_the_mistake_has_another_name(renamed_mistakes):
    shutil.copytree(RELEASED / "marked", ".", dirs_exist_ok=True)

    def score():
        assert main(BATCH) == 0
        return next(row[1] for row in table("out/grades.csv") if row[0] == "ben")

    assert score() == "30" and "See the lecture" in Path("out/feedback/ben.html").read_text("utf-8")
    marks = Path("out/marks.csv").read_text("utf-8")
    Path("out/marks.csv").write_text(marks + "cause:slip,effort,7,,\n", "utf-8")
    assert score() == "32"
    Path("out/marks.csv").write_text(marks.replace("effort,5", "effort,6"), "utf-8")
    assert score() == "31"
    Path("class/ben.py").write_text(Path("class/ben.py").read_text() + "# again\n")
    assert score() == "25"


def test_a_course_keeps_a_groups_mark_though_the_mistake_has_another_name(term, renamed_mistakes):
    assert course_command("regrade", "-a", "double", "--all") == 0
    assert "slip" in Path("double-grades/grades.csv").read_text("utf-8")
    assert course_command("book") == 0 and table("term.csv") == table(RELEASED / "term/term.csv")


def test_files_that_the_release_did_not_keep_are_no_new_work():
    """Its batch left a digest of the main file and what that imports."""
    imported = {"aid.py": b"TWO = 2"}
    with opening.open_store(sqlite_url(Path("grades.sqlite"))) as store, store.writing() as db:
        for student in "ana", "ben":
            old = work_digest(Submission("double.py", b"import aid", imported))
            attempts.insert(db, StoredAttempt(student=student, assignment="batch", state=UNUSABLE), None, old)
        files = {"ana": imported | {"scratch.py": b"", "notes.txt": b"Hi"}, "ben": {"aid.py": b"TWO = 1 + 1"}}
        work = [(StoredAttempt(student=who, assignment="batch"), Submission("double.py", b"import aid", files[who])) for who in files]  # fmt: skip
        for _again in range(2):
            attempts.keep_only(db, "batch", work)
            assert [attempt.id for attempt in attempts.all_attempts(db) if not attempt.void] == [1, 3]
