"""The demonstration course is a class in mid-term, and each page of it passes axe-core and fits a phone."""

import re
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import SAMPLES, cli
from serving import served

from grader.server import demo

WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
HOMEWORK, STAFF = "/assignments/digits", "/staff/assignments/digits"


def check(page):
    page.click("#check")
    page.wait_for_selector(".verdict")


def run(page):
    page.click("#run")
    page.wait_for_selector(".verdict")


def replay(page):
    check(page)
    page.click("#panels [value=replay]")
    page.goto(page.locator("#replay iframe").evaluate("frame => frame.src"))
    page.click("#step")


def receipt(page):
    page.click("text=How your score adds up")
    page.click("#step")


def check_in_the_form(page):
    page.fill("[name=code]", "def count_digits(n):\n    return n\n")
    page.click("[name=action][value=check]")
    page.wait_for_selector(".finding")
    page.wait_for_selector("#watch", state="detached")  # until then, the page may load itself again


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def click(selector):
    return lambda page: page.click(selector)


PAGES = {
    "check": (demo.STUDENT, HOMEWORK, check),
    "receipt": (demo.STUDENT, HOMEWORK, receipt),
    "dashboard": (demo.INSTRUCTOR, STAFF, unfold),
    "sign-in": (demo.STUDENT, "/sign-in", None),
    "refusal": (demo.STUDENT, "/nothing", None),
    "assignments": (demo.STUDENT, "/assignments", None),
    "task": (demo.STUDENT, HOMEWORK, None),
    "task with pictures": (demo.STUDENT, "/assignments/maze", None),
    "attempts": (demo.STUDENT, HOMEWORK, click("#panels [value=history]")),
    "dialog": (demo.STUDENT, HOMEWORK, click("#start-again")),
    "run": (demo.STUDENT, HOMEWORK, run),
    "replay": (demo.STUDENT, HOMEWORK, replay),
    "plain form": (demo.STUDENT, HOMEWORK + "?plain=1", unfold),
    "plain check": (demo.STUDENT, HOMEWORK + "?plain=1", check_in_the_form),
    "assistant's front page": (demo.ASSISTANT, "/staff", None),
    "assistant's marking": (demo.ASSISTANT, f"{STAFF}/students/cho", None),
    "front page": (demo.INSTRUCTOR, "/staff", None),
    "marking": (demo.INSTRUCTOR, f"{STAFF}/students/ana", unfold),
    "other attempt": (demo.INSTRUCTOR, "/staff/attempts/1", None),
    "changes": (demo.INSTRUCTOR, f"{STAFF}/students/ana", click("#compare")),
    "settings": (demo.INSTRUCTOR, f"{STAFF}/settings", None),
    "term": (demo.INSTRUCTOR, "/staff/term", unfold),
    "questions": (demo.INSTRUCTOR, "/staff/questions", None),
    "history": (demo.INSTRUCTOR, "/staff/history", None),
    "LMS": (demo.INSTRUCTOR, "/staff", click(".menu >> text=LMS")),
}
QUICK = ("check", "dashboard")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with served(demo.write_course(tmp_path_factory.mktemp("demo")), workers=2) as course, course.listening():
        demo.fill(course.site)
        demo.wait_for_scores(course.site)
        yield course


def assert_accessible(page):
    """Runs all of axe-core's default rules on a wide, light screen and on a dark phone. The page must fit both."""
    found = []
    page.wait_for_load_state()
    for size, scheme in (WIDE, "light"), (PHONE, "dark"):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        for violation in Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]:
            places = [node["target"] for node in violation["nodes"]]
            found.append(f"{scheme}: {violation['id']} at {places[:4]}: {violation['nodes'][0]['failureSummary']}")
        if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            found.append(f"{scheme}: the page scrolls sideways")
    assert not found, "\n".join(found)


@pytest.mark.slow
def test_the_demonstration_prints_a_link_for_each_role_and_no_warning():
    command = [sys.executable, "-m", "grader", "serve", "--demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            said = "".join(takewhile(lambda line: "Ctrl-C" not in line, server.stdout))
        finally:
            server.terminate()
    assert said.count("/sign-in#") == 3 and "store" not in said


def test_the_feedback_page_is_accessible(page):
    cli("submit", SAMPLES / "never_marks.py", "--html", "feedback.html")
    page.goto(Path("feedback.html").absolute().as_uri())
    page.click("#wrong")
    assert_accessible(page)


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in PAGES]
)
def test_a_page_of_the_site_is_accessible(browser, course, name):
    person, path, then = PAGES[name]
    with browser.new_context(viewport=WIDE) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto(f"{course.site.url}/sign-in#{course.invite(person)}")
        page.wait_for_selector("#sign-out")
        assert len(page.goto(course.site.url + path).body()) < 300_000
        if then:
            then(page)
        assert_accessible(page)


def test_the_demonstration_has_work_marks_and_a_question(course):
    prof = course.visit(demo.INSTRUCTOR)
    front = prof.get("/staff").text
    assert "Questions to answer: 1" in front and "Waiting to be graded" not in front and "Errors of" not in front
    for assignment in course.site.assignments:
        bars = re.findall(r'class="column"><b>(\d+)', prof.get(f"/staff/assignments/{assignment}").text)
        assert len(bars) > 1, assignment
    assert "Yun Example</a>" in prof.get("/staff/term").text.partition('id="stopped"')[2]


def test_the_task_shows_points_and_the_way_to_ask_about_a_grade(course):
    task = re.search(r'(?s)id="task".*?</section>', course.visit("ben").get(HOMEWORK).text)[0]
    words = " ".join(re.sub(r"(?s)<style>.*?</style>|<[^>]+>", " ", task).split())
    assert "Points Count the digits 30 Add the digits 50 The largest digit (bonus) +5 Base cases" in words
    assert "Style marked by the staff 10 Easy to read 7 Some" in words and "Full marks 100" in words
    assert words.index("Ask about this grade") < words.index("Write each function")
    assert 'id="points"' not in course.visit("ben").get("/assignments/gcd").text
