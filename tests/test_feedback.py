"""The Feedback record: what is stored, and the pages that are drawn from it later."""

import re
import shutil
import zlib
from html import unescape
from pathlib import Path

import msgspec
import pytest
from exercises import calls, exercise
from helpers import REFERENCE, ROOT, SAMPLES, bundled, grade_text
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.feedback.making import ungraded
from grader.feedback.page import StudentBanner, draw
from grader.feedback.storing import decode, encode
from grader.grading.redaction import redact
from grader.i18n import speaking
from grader.model.sums import StaffMark, Sum
from grader.publish.pages import as_worded_now

RELEASED = ROOT / "tests/released"
DOUBLE = "def double(n):\n    return 2 * n\n"


def words(page):
    """What a reader sees, with the blamed lines, the open folds and the colours of a grid.

    The replay's controls are the page's own, and no part of what was stored.
    """
    page = re.sub(r'(?s)<div class="card" id="replay".*?</span></p>\s*</div>', "", page)
    page = re.sub(r"(?s)<(script|style).*?</\1>|</?b( class=\w+)?>", "", page)
    page = re.sub(r'<li class="(\w+)">|<details[^>]* (open)>|<i class=(\w)>', r" [\1\2\3] ", page)
    return unescape(re.sub(r"<[^>]+>", " ", page)).split()


@pytest.mark.parametrize(
    "source", [REFERENCE, (SAMPLES / "wraps_past_the_edge.py").read_text()], ids=["right", "wrong"]
)
def test_both_views_of_a_maze_are_small_and_draw_what_submit_shows(source):
    maze, report = bundled("maze"), grade_text(source)
    views = redact(report), report
    stored = [encode(maze.feedback(view)) for view in views]
    assert [draw(as_worded_now(decode(data), maze)) for data in stored] == [maze.export("html", view) for view in views]
    assert sum(map(len, stored)) < 13_000


def test_a_students_record_has_nothing_of_a_hidden_case():
    task = exercise(DOUBLE, "cases: [call: double(1), {call: double(4242), hidden: true}]")
    report = grade_text("def double(n):\n    print(n)\n    return 2\n", task)
    own, staff = (zlib.decompress(encode(task.feedback(view))) for view in (redact(report), report))
    assert (b"4242" in own, b"8484" in own, b"4242" in staff, b"8484" in staff) == (False, False, True, True)


def test_a_plugins_drawing_outlives_its_assignment():
    shutil.copytree(RELEASED / "plugin", "lab")
    Path("lab/case.html").write_text(
        "{% macro style() %}.mine { color: red }{% endmacro %}"
        '{% macro case(kind, assignment, result) %}<p class="mine">{{ result.run.value }}</p>{% endmacro %}'
    )
    task = Exercise(Path("lab/factor.yaml").absolute())
    task.kind.template = Path("lab/case.html").absolute()
    stored = encode(task.feedback(redact(grade_text("def factor(n):\n    return '<b>'\n", task))))
    shutil.rmtree("lab")
    page = draw(decode(stored))
    assert ".mine { color: red }" in page and '<p class="mine">&lt;b&gt;</p>' in page


def test_text_that_is_no_unicode_can_be_stored():
    task = exercise(DOUBLE, calls("double(1)"))
    report = grade_text("def double(n):\n    return n\n", task, name="w\udcffrk.py")
    finding = replace(report.findings[0], message="\ud800", title="\ud800", symptoms=("\ud800",))
    page = draw(decode(encode(task.feedback(replace(report, findings=(finding,), notes=("\ud800",))))))
    assert rb"w\udcffrk.py" in page.encode() and rb"\ud800" in page.encode()


def test_the_page_speaks_its_readers_language_around_the_findings():
    task = exercise(DOUBLE, calls("double(1)"))
    feedback = task.feedback(redact(grade_text("def double(n):\n    return m\n", task)))
    with speaking("ko"):
        page = draw(feedback, Sum(automatic=0, automatic_max=100, override=5))
    assert '<html lang="ko">' in page and "여기부터 고치세요" in page and "최종 점수" in page
    assert feedback.topics[0].findings[0].title in page


def test_work_without_a_score_takes_comments_and_a_banner():
    feedback = ungraded("Lab", "Two files.", {"a.py": b"one\n", "b.py": b"one\ntwo\n", "c.png": b"\0"})
    marks = StaffMark("ana", comment="Here", line=2, file="b.py"), StaffMark("ana", comment="Old", line=1, stale=True)
    page = draw(feedback, Sum(automatic=None, automatic_max=10, marks=marks), banner=StudentBanner("<Ana>"))
    assert re.findall(r'<li>(\w+)<span class="staff-comment">.*?</b> (\w+)', page) == [("two", "Here")]
    assert "line 2 of b.py" in page and "<title>&lt;Ana&gt; · Lab</title>" in page and "c.png" not in page


@pytest.mark.parametrize(
    ("named", "said", "beside_its_line"),
    [
        ("", "line 1<", True),
        ("work.py", "line 1<", True),
        ("src\\work.py", "line 1<", True),
        ("k.py", "line 1 of k.py", False),
        ("<notes>.txt", "line 1 of &lt;notes&gt;.txt", False),
    ],
)
def test_a_comment_is_put_only_into_the_file_that_it_names(named, said, beside_its_line):
    marks = (StaffMark("ana", comment="Here", line=1, file=named),)
    page = draw(ungraded("Lab", "", {"src/work.py": b"one\n"}), Sum(automatic=None, automatic_max=10, marks=marks))
    assert said in page and ('one<span class="staff-comment">' in page) == beside_its_line


@pytest.mark.parametrize("name", ["maze", "notebook-ko", "notebook-staff"])
def test_a_page_that_a_release_stored_is_drawn_again_whole(name):
    stored = (RELEASED / "pages" / f"{name}.html.zlib").read_bytes()
    old, feedback = zlib.decompress(stored).decode(), decode(stored)
    with speaking(feedback.language):
        assert words(draw(feedback)) == words(re.sub("`([^`<]+)`", r"<code>\1</code>", old))
    replays = msgspec.json.decode(re.search('id="replay-data">(.*?)</script>', old)[1])["replays"]
    assert [replay.run.steps for replay in feedback.replays] == [replay["steps"] for replay in replays] != []
    assert decode(old.encode()) == feedback


def test_a_record_of_format_1_opens_whole_and_one_of_a_later_format_does_not():
    stored = (RELEASED / "pages" / "project.feedback").read_bytes()
    fields = msgspec.msgpack.decode(zlib.decompress(stored))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(decode(stored))) == fields
    assert "line 5 of shop/label.py" in draw(decode(stored))
    with pytest.raises(msgspec.DecodeError):
        decode(zlib.compress(msgspec.msgpack.encode(fields | {"format": 2})))
