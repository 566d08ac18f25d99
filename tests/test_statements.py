"""Statements: plain text and Markdown, through every door."""

import base64
import json
from pathlib import Path

import pytest
from helpers import bundled, cli

from grader.assignment.exercise import Exercise
from grader.feedback.markdown import to_html
from grader.feedback.plain_text import reflowed
from grader.publish.task import task_html
from grader.records.facts import MarkScheme
from grader.records.fingerprint import fingerprint

PICTURE = b"\x89PNG made up"
TASK = '''# Twice

Return $2 \\times n$, as in `C:\\users` or `"""` or `*/`.

![a plot](../pictures/my plot.png)

| n | twice |
| --- | --- |
| 3 | 6 |
'''
YAML = """format: 1
title: Twice
kind: function
reference: answer.py
statement: {en: texts/task.md, ko: texts/task.ko.md}
stub: |
  def double(n):
      '''
      {{statement}}
      '''
cases:
  - call: double(3)
  - {call: double(7654321), hidden: true}
""".replace("'''", '"""')
INSIDE = base64.b64encode(PICTURE).decode()


@pytest.fixture
def twice():
    for name, text in {"twice.yaml": YAML, "answer.py": "def double(n):\n    return 2 * n\n"}.items():
        Path(name).write_text(text)
    Path("texts").mkdir()
    Path("pictures").mkdir()
    Path("texts/task.md").write_bytes(TASK.replace("\n", "\r\n").encode("utf-8-sig"))
    Path("texts/task.ko.md").write_text("**두 배(twice)**를 반환하세요.\n", "utf-8")
    Path("pictures/my plot.png").write_bytes(PICTURE)
    return Path("twice.yaml")


def test_the_feedback_page_draws_the_markdown_in_the_readers_language(twice):
    cli("submit", "answer.py", "-a", "twice.yaml", "--html", "en.html")
    page = Path("en.html").read_text("utf-8")
    assert all(part in page for part in ("<h3>Twice</h3>", "<math", "<td>6</td>", INSIDE))
    cli("submit", "answer.py", "-a", "twice.yaml", "--html", "ko.html", "--lang", "ko")
    assert "<strong>두 배(twice)</strong>를" in Path("ko.html").read_text("utf-8")


def test_start_writes_the_task_beside_a_stub_that_loads(twice):
    Path("home").mkdir()
    Path("home/task.md").write_text("Another assignment's.")
    assert cli("start", "twice.yaml", "home/work.py").returncode == 0
    compile(Path("home/work.py").read_text("utf-8"), "work.py", "exec")
    assert Path("home/task.md").read_text() == "Another assignment's."
    assert "![a plot](my%20plot.png)" in Path("home/twice-task/task.md").read_text("utf-8")
    assert Path("home/twice-task/my plot.png").read_bytes() == PICTURE


def test_a_student_copy_has_the_task_and_grades_without_it(twice):
    made = cli(
        "bank",
        "export",
        "twice.yaml",
        "--for",
        "students",
        "--out",
        "copy",
        "--install-url",
        "https://example.org/g.whl",
    )
    assert made.returncode == 0, made.stderr
    assert INSIDE in Exercise(Path("copy/twice.yaml")).task.html()
    assert any(INSIDE in cell["source"] for cell in json.loads(Path("copy/twice.ipynb").read_bytes())["cells"])
    Path("copy/task.md").unlink()
    assert cli("submit", "answer.py", "-a", "copy/twice.yaml").returncode == 0


@pytest.mark.parametrize(
    ("missing", "place"), [("texts/task.md", "twice.yaml:5"), ("pictures/my plot.png", "task.md:5")]
)
def test_a_missing_file_stops_the_author_and_not_the_grading(twice, missing, place):
    Path(missing).unlink()
    checked = cli("bank", "check", "twice.yaml")
    assert checked.returncode and place in checked.stdout and Path(missing).name in checked.stdout
    assert cli("submit", "answer.py", "-a", "twice.yaml").returncode == 0


def test_a_hidden_case_in_the_markdown_fails_the_check(twice):
    Path("texts/task.ko.md").write_text("<!-- double(7654321) -->")
    assert "appears in the title, statement or stub" in cli("bank", "check", "twice.yaml").stdout


def test_editing_the_markdown_regrades_nobody(twice):
    before = fingerprint(Exercise(twice))
    Path("texts/task.md").write_text("Other words.")
    assert fingerprint(Exercise(twice)) == before


def test_the_examples_are_public_cases_with_no_students_answer(twice):
    html = task_html(Exercise(twice), MarkScheme())
    assert "double(3)\nexpected: 6</pre>" in html and "7654321" not in html
    maze = task_html(bundled("maze"), MarkScheme())
    assert "data:image/svg+xml" in maze and "One right answer" in maze and "Yours" not in maze


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) <a href='javascript:alert(1)'>a</a> <a href='data:text/html,x'>a</a>",
        r"$\text{<img src=x onerror=alert(1)>}$ $\href{javascript:alert(1)}{x}$",
        "![a](https://example.org/a.png) <div style='position:fixed' id='main'>a</div>",
    ],
)
def test_markdown_runs_and_loads_nothing(text):
    html = to_html(text + "\n\nThe end.")
    assert not any(sign in html for sign in ("<script", "<img", "href=", "style=", "id="))
    assert html.endswith("<p>The end.</p>\n")


@pytest.mark.parametrize("text", ["List<String> and a < b", "from $5 to $10", r"$\frac{$"])
def test_what_only_looks_like_markup_stays_text(text):
    assert to_html(text).striptags() == text.removeprefix("$").removesuffix("$")


def test_plain_text_reflows_and_keeps_the_breaks_that_were_meant():
    wrapped = "Read `n`, and then print *one* line for each of the moves that the\ndiscs make, in order."
    text = f"{wrapped} For two:\nA B\nA C\n\n- first\n- <second>\n\n    x = 1\n      y"
    assert reflowed(text).split("\n") == [
        '<p class="lines">Read <code>n</code>, and then print *one* line for each of the moves that the discs make, in order. For two:',
        "A B",
        "A C</p>",
        '<p class="lines">- first',
        "- &lt;second&gt;</p>",
        '<pre tabindex="0">x = 1',
        "  y</pre>",
    ]
