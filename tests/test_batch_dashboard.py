import base64
import hashlib
import re
from pathlib import Path

import pytest
from classes import RIGHT, WRONG, batch, write_class
from helpers import bundled
from msgspec.structs import replace

from grader.intake.people import Person, Problem, Student
from grader.model.results import QuestionScore, StoredFinding, Verdict
from grader.model.sums import Sum
from grader.model.verdicts import Fix
from grader.publish.dashboard import Links, navigation, render_dashboard, write_dashboard
from grader.publish.gradebook import Gradebook

SCRIPTED = "<img src=x onerror=boom()> #1 100%"
NAMES = {7: "Đặng Thị Hoa", 8: "Søren Łukasz O'Neil", 9: "Işık Straße"}


def column(page, number):
    return page.locator(f"tbody tr:visible td:nth-child({number})").all_inner_texts()


def names(page):
    return page.locator("tbody tr:visible td:first-child > a").all_inner_texts()


def made_up(n):
    """Every second one is in section A, every fifth is late, every fourth fails `height` and every tenth `tally`."""
    fix = Fix((2,), summary="`<=` in place of `<`") if n % 8 == 0 else None
    wrong = {"height": ("wrong-base-case", fix)} if n % 4 == 0 else {}
    wrong |= {"tally": ("wrong-base-case", None)} if n % 10 == 0 else {}
    findings = tuple(StoredFinding(code, "Base case", "See.", 2, name, fix) for name, (code, fix) in wrong.items())
    questions = tuple(QuestionScore(name, 0 if name in wrong else 50, 50) for name in ("height", "tally"))
    return Student(
        key=f"s{n:03}",
        name=NAMES.get(n, f"Student {n:03}"),
        ids=(f"s{n:03}", f"login{n}x@example.edu"),
        section="AB"[n % 2],
        late=n % 5 == 0,
        verdict=Verdict(100 - 50 * len(wrong), 100, findings, questions=questions),
        sum=Sum(automatic=100 - 50 * len(wrong), automatic_max=100),
    )


def book_of(students):
    return Gradebook(bundled("maze"), 100, students, {each.key: each.key for each in students})


@pytest.fixture
def large(page):
    """The dashboard of 400 made-up students, whose staff pages hold only their links and their name."""
    students = [made_up(n) for n in range(400)]
    students[1].verdict, students[1].problem = None, Problem("empty", "Empty.")
    students[1].sum = Sum(automatic=None, automatic_max=100)
    students[3].notes, students[11].earlier_attempts = ["Not found in the roster."], 2
    students[13].notes, students[13].sum = ["Not found in the roster."], replace(students[13].sum, override=100)
    students[17].members = (Person(("m-17",), "Member Moe", "C"),)
    pages = {f"instructor/{s.key}.html": f"{navigation(s, '../index.html')}<h1>{s.key}</h1>" for s in students}
    write_class({name: f"<meta charset=utf-8>{text}" for name, text in pages.items()}, "out")
    with open("out/index.html", "wb") as stream:
        write_dashboard(book_of(students), stream)
    page.goto(Path("out/index.html").absolute().as_uri())
    return page


def test_the_dashboard_groups_sorts_searches_and_links(page):
    batch(write_class({"Zoë.py": RIGHT, f"{SCRIPTED}.py": WRONG, "김하늘.py": WRONG, "bo.pdf": ""}))
    page.goto(Path("out/index.html").absolute().as_uri())
    assert page.locator("#causes summary b").all_inner_texts() == ["2 students"]
    assert page.locator("#cases li > :last-child").all_inner_texts() == ["33%", "33%", "100%"]
    assert [count for count in page.locator(".histogram b").all_inner_texts() if count] == ["2", "1"]

    page.click("th >> text=Score")
    assert column(page, 1) == ["bo", SCRIPTED, "김하늘", "Zoë"]
    page.click("th >> text=Score")
    assert column(page, 2)[0] == "100"
    for typed, found in (("zoe", "Zoë"), ("김하느", "김하늘"), ("no-source", "bo")):
        page.fill("#search", typed)
        assert column(page, 1) == [found]
    page.click("#causes >> text=List these students")
    assert column(page, 1) == [SCRIPTED, "김하늘"]

    page.click("text=student's page")
    page.wait_for_selector("#source")
    assert "secret" not in page.inner_text("body")
    page.go_back()
    page.click("tbody a")
    page.wait_for_selector("h3:has-text('secret')")
    page.click("text=Next student")
    page.wait_for_selector("#whose h2:has-text('김하늘')")


def test_search_ignores_accents_and_knows_every_id(large):
    found = {"dang thi": NAMES[7], "Soren lukasz oneil": NAMES[8], "isik strasse": NAMES[9], "ĐẶNG": NAMES[7]}
    for typed, name in (found | {"login399x@": "Student 399", "m-17": "Student 017"}).items():
        large.fill("#search", typed)
        assert names(large) == [name]


def test_filters_combine(large):
    large.check("[name=attention]")
    assert names(large) == ["Student 001", "Student 003"]
    large.click("#clear")
    large.select_option("[name=section]", "C")
    assert names(large) == ["Student 017"]
    large.select_option("[name=section]", "A")
    large.check("[name=late]")
    assert large.inner_text("#count") == "40 / 400"
    large.select_option("[name=question]", "height")
    assert names(large) == [f"Student {n:03}" for n in range(0, 400, 20)]


def test_causes_and_fixes_are_grouped_by_question(large):
    def summaries(section):
        return [" ".join(text.split()) for text in large.locator(f"{section} summary").all_inner_texts()]

    assert summaries("#causes") == ["100 students Base case height", "40 students Base case tally"]
    assert summaries("#fixes") == ["50 students need <= in place of < height"]
    assert column(large, 3)[0].split() == [
        "height:",
        "wrong-base-case",
        "Fix:",
        "<=",
        "in",
        "place",
        "of",
        "<",
        "tally:",
        "wrong-base-case",
    ]
    large.locator("#causes >> text=List these students").nth(1).click()
    assert large.inner_text("#count") == "40 / 400"
    large.click("#fixes summary")
    large.click("#fixes >> text=List these students")
    assert large.inner_text("#count") == "50 / 400"


def test_the_filter_survives_back_and_leads_from_student_to_student(large):
    def at(key, place):
        large.wait_for_selector(f"h1:has-text('{key}')")
        assert large.inner_text("#neighbours span") == place

    def unchanged():
        large.wait_for_selector("th[aria-sort=descending]")
        assert (large.input_value("#search"), large.is_checked("[name=late]")) == ("student 39", True)
        assert names(large) == ["Student 395", "Student 390"]

    large.check("[name=late]")
    large.fill("#search", "student 39")
    large.click("th >> text=Student", click_count=2)
    large.click("tbody a")
    at("s395", "1 / 2")
    assert large.get_attribute("[rel=prev]", "href") is None
    large.go_back()
    unchanged()
    large.click("tbody a")
    large.click("text=Next student")
    at("s390", "2 / 2")
    assert large.get_attribute("[rel=next]", "href") is None
    large.go_back()
    at("s395", "1 / 2")
    large.click("text=Class overview")
    unchanged()

    large.goto(Path("out/instructor/s301.html").absolute().as_uri())
    large.click("text=Previous student")
    at("s300", "301 / 400")
    large.click("text=Class overview")
    large.wait_for_selector("tbody a:focus:has-text('Student 300')")


def test_printing_keeps_every_row(large):
    assert len(names(large)) == 200
    large.emulate_media(media="print")
    assert len(names(large)) == 400


def test_the_page_takes_its_callers_links_and_works_under_a_strict_policy(page):
    html = "".join(render_dashboard(book_of([made_up(n) for n in range(9)]), Links(lambda each: f"/see/{each.key}")))
    hashes = {
        tag: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for tag, text in re.findall(r"(?s)<(script|style)>(.*?)</\1>", html)
    }
    policy = "; ".join(f"{tag}-src 'sha256-{digest}'" for tag, digest in hashes.items())
    strict = html.replace("<head>", f'<head><meta http-equiv="Content-Security-Policy" content="{policy}">')
    Path("index.html").write_text(strict, encoding="utf-8")
    refusals = []
    page.on("console", lambda message: refusals.append(message.text))
    page.goto(Path("index.html").absolute().as_uri())
    page.fill("#search", "dang")
    assert (page.locator("tbody a").count(), refusals) == (1, [])
    assert "/see/s007#search=dang" in page.get_attribute("tbody a", "href")


def test_thousands_of_students_can_be_searched_on_a_phone(page):
    students = [
        Student(key=f"student{n:04}", verdict=Verdict(n % 101, 100), sum=Sum(automatic=n % 101, automatic_max=100))
        for n in range(5000)
    ]
    with open("index.html", "wb") as stream:
        write_dashboard(book_of(students), stream)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(Path("index.html").absolute().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.fill("#search", "student4999")
    assert column(page, 2) == ["50"]
    page.fill("#search", "student4")
    page.click("#more")
    assert page.locator("tbody tr:not(.later)").count() == 1000
