from pathlib import Path

from classes import RIGHT, WRONG, batch, write_class
from helpers import bundled

from grader.classroom.outputs.dashboard import write_dashboard
from grader.classroom.outputs.gradebook import Gradebook
from grader.classroom.records import Student, Verdict

SCRIPTED = "<img src=x onerror=boom()> #1 100%"


def column(page, number):
    return page.locator(f"tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_the_dashboard_groups_sorts_searches_and_links(page):
    batch(write_class({"Zoë.py": RIGHT, f"{SCRIPTED}.py": WRONG, "김하늘.py": WRONG, "bo.pdf": ""}))
    page.goto(Path("out/index.html").absolute().as_uri())
    assert page.locator(".cause summary b").all_inner_texts() == ["2 students"]
    assert page.locator("#cases li > :last-child").all_inner_texts() == ["33%", "33%", "100%"]
    assert [count for count in page.locator(".histogram b").all_inner_texts() if count] == ["2", "1"]

    page.click("th >> text=Score")
    assert column(page, 1) == ["bo", SCRIPTED, "김하늘", "Zoë"]
    page.click("th >> text=Score")
    assert column(page, 2)[0] == "100"
    for typed, found in (("zoe", "Zoë"), ("김하느", "김하늘"), ("no-source", "bo")):
        page.fill("#search", typed)
        assert column(page, 1) == [found]
    page.click("text=List these students")
    assert column(page, 1) == [SCRIPTED, "김하늘"]

    page.click("tbody a")
    page.wait_for_selector("#source")
    assert "secret" not in page.inner_text("body")
    page.go_back()
    page.click("tbody a:has-text('details')")
    page.wait_for_selector("h3:has-text('secret')")


def test_thousands_of_students_can_be_searched_on_a_phone(page):
    students = [Student(key=f"student{n:04}", verdict=Verdict(n % 101, 100)) for n in range(5000)]
    with open("index.html", "wb") as stream:
        write_dashboard(Gradebook(bundled("maze"), 100, students, {each.key: each.key for each in students}), stream)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(Path("index.html").absolute().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.fill("#search", "student4999")
    assert column(page, 2) == ["50"]
    page.fill("#search", "student4")
    page.click("#more")
    assert page.locator("tbody tr").count() == 1000
