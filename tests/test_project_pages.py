"""Every output of work in several files says which file it means."""

import json
from io import BytesIO
from pathlib import Path

import pytest
from classes import write_class
from helpers import wait_until
from msgspec.structs import replace
from serving import served, write_served_course

from grader import Fix
from grader.assignment.exercise import Exercise
from grader.grading.grade import grade_submission
from grader.grading.redaction import redact
from grader.i18n import speaking
from grader.model.project import Submission

PRICE = "from shop.label import label\n\n\ndef tag(name, price):\n    return label(name) + f' {price}'\n"
LABEL = "# A label.\n\n\ndef label(name):\n    return name.upper()\n"
WORK = {"shop/price.py": PRICE, "shop/label.py": LABEL.replace("upper", "uper")}


@pytest.fixture
def task():
    write_class({"shop/price.py": PRICE, "shop/label.py": LABEL}, "solution")
    keys = "work: [shop/price.py, shop/label.py]\nhints: fix\ncases: [call: \"tag('tea', 3)\"]\n"
    Path("task.yaml").write_text("format: 1\ntitle: Shop\nkind: function\nreference: solution\n" + keys)
    return Exercise(Path("task.yaml").absolute())


def graded(task, files=WORK):
    """With the fix of the typing mistake."""
    others = {path: text.encode() for path, text in files.items() if path != "shop/price.py"}
    report = grade_submission(task, Submission("price.py", files["shop/price.py"].encode(), others, "shop/price.py"))
    fix = Fix((5,), LABEL, kinds=("name",), file="shop/label.py")
    return redact(replace(report, selector="task.yaml", findings=(replace(report.findings[0], fix=fix),)))


def visit(page, task, report):
    Path("page.html").write_text(task.export("html", report), "utf-8")
    page.goto(Path("page.html").absolute().as_uri())


def test_json_and_each_text_name_the_file(task):
    report = graded(task)
    [finding] = json.loads(task.export("json", report))["findings"]
    assert (finding["file"], finding["line"]) == ("shop/label.py", 5)
    assert (finding["fix"]["file"], finding["fix"]["lines"], finding["fix"]["source"]) == ("shop/label.py", [5], LABEL)
    texts = (
        task.export("text", report),
        json.loads(task.export("gradescope", report))["output"],
        json.loads(task.export("classroom50", report))["tests"][0]["output"],
    )
    for text in texts:
        assert "line 5 of shop/label.py | return name.uper()" in text and "On line 5 of shop/label.py, the" in text
    assert "shop/label.py\n  def label(name):\n-     return name.uper()\n+     return name.upper()\n" in texts[1]
    assert "Graded files: shop/price.py, shop/label.py" in texts[1]


def test_the_page_lists_every_file_and_the_replay_follows_a_call_into_another(task, page):
    visit(page, task, graded(task))
    assert page.inner_text("header .muted") == "2 files · 0 of 1 cases pass"
    assert page.locator("#files summary").all_inner_texts() == ["shop/label.py", "shop/price.py"]
    assert page.locator("#files .blamed, .finding .blamed").all_inner_texts() == ["    return name.uper()"] * 2
    assert page.inner_text(".evidence .label") == "line 5 of shop/label.py"
    assert page.inner_text(".change summary") == "Show the change · shop/label.py"
    seen = []
    for _step in range(3):
        page.click("#step")
        seen.append((page.inner_text("#follow .label"), page.inner_text("#follow .now").strip()))
    assert seen == [
        ("shop/price.py", "def tag(name, price):"),
        ("shop/price.py", "return label(name) + f' {price}'"),
        ("shop/label.py", "return name.uper()"),
    ]
    assert page.inner_text("#narration").startswith("Stopped on line 5 of shop/label.py.")
    assert page.locator("#stack small").all_inner_texts() == ["shop/label.py", "shop/price.py"]
    page.keyboard.press("Home")
    assert page.inner_text("#follow .label") == "shop/price.py"


@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_project_fits_a_phone_and_its_paths_stay_text(task, page, language):
    path = "shop/" + "long_" * 30 + '"><img src=x>.py'
    page.set_viewport_size({"width": 340, "height": 700})
    with speaking(language):
        visit(page, task, graded(task, WORK | {path: "x = 1\n"}))
    page.click("#wrong")
    assert page.locator("#files summary").last.inner_text() == path and page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_large_project_keeps_its_blamed_file_and_names_those_without_room(task):
    filler = {f"a{number}.py": ("#" + '"' * 200 + "\n") * 70 for number in range(30)}
    report = graded(task, WORK | filler)
    feedback = task.feedback(report)
    listed = [file.path for file in feedback.files]
    assert listed[:2] == ["shop/label.py", "shop/price.py"] and feedback.files[-1].cut
    assert sorted([*listed, *feedback.unlisted]) == sorted(WORK | filler)
    page = task.export("html", report)
    assert feedback.unlisted[-1] in page and len(page.encode()) < 1_000_000


@pytest.mark.usefixtures("workers_in_threads", "task")
def test_staff_comment_on_a_line_of_any_file(browser):
    file = write_served_course({"assignment": "task.yaml"})
    with served(file) as course, course.listening() as url, browser.new_context() as context:
        ana, work = course.visit("ana"), WORK | {"notes.txt": "First\nSecond\n"}
        ana.hand_in("", "task", files=[(BytesIO(text.encode()), Path(path).name) for path, text in work.items()])
        wait_until(lambda: not course.due())
        page = context.new_page()
        page.goto(f"{url}/sign-in#{course.invite('prof')}")
        page.wait_for_selector(".list")
        page.goto(f"{url}/staff/assignments/task/students/ana")
        page.click("#reading > details > summary >> text=notes.txt")
        for path, line in ("notes.txt", 2), ("shop/label.py", 4), ("shop/price.py", 1):
            page.click(f"#reading [data-file$='{path}'] li >> nth={line - 1}")
            page.keyboard.type(f"About {path}")
            page.click("[value=save]")
            comment = page.locator(f"[data-file$='{path}'] li >> nth={line - 1} >> .staff-comment")
            assert comment.text_content() == f"Comment About {path}"
        assert page.locator("#reading .staff-comment").count() == 3
        page.click(".given:has-text('About shop/label.py') .edit")
        assert page.input_value("#mark [name=file]") == "shop/label.py"
        assert page.inner_text("#reading .now").startswith("def label(name):")
        page.click("#wrong")
        assert page.inner_text("#follow .label") == "shop/label.py"
        own = ana.get("/assignments/task").text
        assert "line 4 of shop/label.py" in own
