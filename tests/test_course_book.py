"""The term's gradebooks, its page and its backup."""

import shutil
from pathlib import Path

import openpyxl
import pytest
from classes import table, write_class
from courses import course_command, new_database, scored, write_course, write_double

from grader.cli import main
from grader.course.term import open_term
from grader.model.sums import StaffMark
from grader.records import marks, tables

pytestmark = pytest.mark.usefixtures("workers_in_threads")

ROSTER = "id,name,section\nana,Đặng Ana,A\nben,=1+1,A\ncho,<img src=x onerror=boom()>,B\n"
ENTRIES = [
    {"due": "2020-03-01 23:59", "canvas": "Lab 1 (7)", "points": 20},
    {"assignment": "hanoi", "due": "2020-03-08 23:59", "weight": 2},
    {"assignment": "power", "due": "2020-03-15 23:59"},
]


def made_up_term(*more, **keys):
    with open_term(write_course(*ENTRIES, *more, roster=ROSTER, extended="ben,hanoi,excused", **keys)) as term:
        scored(term, "ana", "2020-03-02 09:00", 90, cause="missing-return")
        scored(term, "ana", "2020-03-08 09:00", 50, "hanoi", cause="missing-return")
        scored(term, "ana", "2020-03-15 09:00", 100, "power", by_hand={"style": 10})
        scored(term, "cho", "2020-03-01 09:00", 100)
        with term.store.writing() as db:
            marks.add(db, "maze", StaffMark("ana", "tests", 1.5, "<b>Good</b>"), by="kim")


def test_the_three_gradebooks_agree():
    made_up_term()
    assert course_command("book", "--out", "books/spring.csv") == 0
    assert table("books/spring.csv") == [
        ["student", "maze", "hanoi", "power", "total"],
        ["ana", "81.5", "50", "unfinished", "60.5"],
        ["ben", "0", "excused", "0", "0"],
        ["cho", "100", "0", "0", "25"],
    ]
    sheet = openpyxl.load_workbook("books/spring.xlsx")["grades"]
    assert [cell.value for cell in sheet[2]][:7] == ["ana", "Đặng Ana", "A", 81.5, 50, "unfinished", 60.5]
    assert (sheet["B3"].value, sheet["B3"].data_type) == ("=1+1", "s")
    assert [row[5:] for row in table("books/spring-canvas.csv")[:4]] == [
        ["Lab 1 (7)", "hanoi", "power"], ["20", "100", "110"], ["16.3", "50", ""], ["0", "EX", "0"],
    ]  # fmt: skip


def test_no_file_of_the_instructors_is_lost():
    made_up_term()
    assert course_command("book") == course_command("book") == 0 and not list(Path().glob("*kept*"))
    Path("term.xlsx").write_text("my own formulas")
    assert course_command("book") == 0 and Path("term.kept-1.xlsx").read_text() == "my own formulas"
    assert course_command("book", "--out", "roster.csv") == 2 and Path("roster.csv").read_text("utf-8") == ROSTER


def test_the_terms_page(page):
    made_up_term()
    course_command("book")
    page.goto(Path("term.html").absolute().as_uri())
    assert page.locator("#assignments tbody tr").first.locator(".heat").all_inner_texts() == ["91", "82", "100"]
    assert page.locator("#recurring tbody td").all_inner_texts() == ["1", "1", "1", ""]
    assert page.locator("#stopped a").all_inner_texts() == ["=1+1", "<img src=x onerror=boom()>"]
    assert max(bar.bounding_box()["height"] for bar in page.locator(".histogram svg").all()) > 100
    page.check("#noted")
    assert page.locator(".student:visible").count() == 1
    page.uncheck("#noted")
    page.fill("#search", "dang")
    page.locator(".student:visible summary").click()
    assert "<b>Good</b>" in page.locator(".student:visible").inner_text()
    page.locator("#stopped a").last.click()
    page.locator("#s-cho dl").wait_for()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def contents(course):
    with open_term(Path(course)) as term, term.store.reading() as db:
        records = {each.name: sorted(map(tuple, db.execute(each.select()))) for each in tables.metadata.sorted_tables}
        return records, [each.total for each in term.transcripts()]


def test_a_backup_restores_into_either_database(database, postgresql, monkeypatch, capsys):
    monkeypatch.setattr("grader.records.opening.ROWS_AT_ONCE", 2)
    made_up_term(write_double(), database=database)
    assert course_command("backup", "--out", "safe/term.backup") == 0
    assert [file.name for file in Path("safe").iterdir()] == ["term.backup"]
    before = contents("course.yaml")
    assert main(["course", "restore", "safe/term.backup", "course.yaml"]) == 2
    assert "already holds records" in capsys.readouterr().err

    # The folder is lost. Only the course file is typed again, to name the other kind of database.
    text = Path("course.yaml").read_text().replace(f"database: {database}\n", "")
    Path("new").mkdir()
    Path("new/course.yaml").write_text(text if database else f"{text}database: {new_database(postgresql)}\n")
    assert main(["course", "restore", "safe/term.backup", "new/course.yaml"]) == 0
    assert contents("new/course.yaml") == before and Path("new/solution.py").exists()
    with open_term(Path("new/course.yaml")) as term:
        assert scored(term, "ben", "2020-03-01 09:00", 100) == 5


def test_a_backup_alone_brings_back_the_whole_course():
    made_up_term()
    course_command("backup")
    (backup,) = Path().glob("course-*.backup")
    assert main(["course", "restore", str(backup), "new/course.yaml"]) == 0
    assert contents("new/course.yaml") == contents("course.yaml")


PROJECT = {
    "hw/shop.yaml": "format: 1\ntitle: Shop\nkind: tests\nreference: solution\nwork: [shop/price.py, shop/label.py]\ntests: [test_shop.py]\n",
    "hw/solution/shop/price.py": "from shop.tax import RATE\n\ndef price(n):\n    return n * RATE\n",
    "hw/solution/shop/tax.py": "RATE = 2\n",
    "hw/solution/shop/label.py": "NAME = 1\n",
    "hw/solution/data/notes.txt": "given",
    "hw/starter/shop/price.py": "def price(n):\n    pass\n",
    "hw/test_shop.py": "from shop.price import price\n\ndef test_price():\n    assert price(2) == 4\n",
}


@pytest.mark.parametrize(("more", "status"), [("stub: starter\n", 0), ("stub: starter\nlimit: 5\n", 2)])
def test_a_backup_holds_all_of_a_project_even_one_with_a_mistake(more, status, capsys):
    files = PROJECT | {"hw/shop.yaml": PROJECT["hw/shop.yaml"] + more}
    write_class(files, ".")
    made_up_term({"assignment": "hw/shop.yaml"})
    assert course_command("backup", "--out", "term.backup") == status
    assert ("Files of shop may be missing" in capsys.readouterr().err) == bool(status)
    assert main(["course", "restore", "term.backup", "new/course.yaml"]) == 0
    assert {path: Path("new", path).read_text() for path in files} == files


def test_a_course_that_has_not_begun_gets_its_files_saved_but_one_that_lost_its_store_gets_no_backup(capsys):
    write_course(write_double())
    assert course_command("backup", "--out", "files.backup") == 2 and "holds no grades" in capsys.readouterr().err
    assert main(["course", "restore", "files.backup", "new/course.yaml"]) == 0 and Path("new/solution.py").exists()
    made_up_term()
    Path("course.sqlite").rename("moved.sqlite")
    assert course_command("backup", "--out", "empty.backup") == 2 and not Path("empty.backup").exists()


def test_a_backup_beside_the_course_shows_that_its_store_is_lost(capsys):
    made_up_term()
    assert course_command("backup") == 0
    Path("course.sqlite").unlink()
    assert course_command("book") == 2 and ".backup shows that" in capsys.readouterr().err


def test_a_backup_holds_linked_files_and_those_outside_the_folder(monkeypatch):
    write_double()
    Path("term").mkdir()
    monkeypatch.chdir("term")
    made_up_term({"assignment": "../double.yaml"})
    Path("roster.csv").rename("week3.csv")
    Path("roster.csv").symlink_to("week3.csv")
    assert course_command("backup", "--out", "term.backup") == 0
    assert main(["course", "restore", "term.backup", "../new/course.yaml"]) == 0
    assert Path("../new/roster.csv").read_text() == Path("week3.csv").read_text()
    assert {file.name for file in Path("../new/outside").rglob("*.*") if file.is_file()} == {
        "double.yaml",
        "solution.py",
    }


@pytest.mark.parametrize("file", ["roster.csv", "course.sqlite", "half.backup"])
def test_what_is_no_backup_is_refused(file, capsys):
    made_up_term()
    course_command("backup", "--out", "whole.backup")
    with open(shutil.copy("whole.backup", "half.backup"), "r+b") as half:
        half.truncate(40_000)
    assert main(["course", "restore", file, "new/course.yaml"]) == 2
    assert "not a backup" in capsys.readouterr().err and not Path("new").exists()
