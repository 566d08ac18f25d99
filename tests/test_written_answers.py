"""Reports and the text of notebooks reach the marker, through a batch and through the site."""

import base64
import io
import json
import re
import shutil
from pathlib import Path

import pytest
from classes import grades, write_class
from courses import file_into_course, write_course, write_double
from helpers import ROOT
from serving import RIGHT, served, write_served_course

from grader.assignment import notebooks
from grader.cli import main
from grader.course.term import open_term
from grader.publish import written
from grader.records import tables

pytestmark = pytest.mark.usefixtures("workers_in_threads")

PNG, PDF = b"\x89PNG made up", b"%PDF-1.4 made up"
ENCODED = base64.b64encode(PNG).decode()
HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(1)> ![far](//example.invalid/a.png) [a](javascript:b)"
ANA = "/staff/assignments/double/students/ana"


def notebook(text):
    outputs = [{"output_type": "stream", "text": "noise"}, {"data": {"image/png": ENCODED + "\n"}}, None]
    cells = [
        {"cell_type": "code", "source": RIGHT, "outputs": outputs},
        {"cell_type": "markdown", "source": [text, "\n\n![a](attachment:a%20b.png)"], "attachments": {"a b.png": {"image/png": ENCODED}}},
    ]  # fmt: skip
    return json.dumps({"cells": cells}).encode()


def drawn(documents):
    return written.written_answers(documents, lambda path: f"files/{path}").partition("</style>")[2]


def test_nothing_in_an_answer_runs_or_loads():
    names = "a.md", "b.txt", "<script>.pdf"
    html = drawn(dict.fromkeys(names, HOSTILE.encode()) | {"c.ipynb": notebook(HOSTILE), "d.svg": b"<svg onload=a()/>"})
    assert not re.search(r"<script|<svg|<iframe|<[^>]*(onerror|javascript:|example.invalid)", html)
    assert html.count(f'src="data:image/png;base64,{ENCODED}"') == 2 and "noise" not in html


def test_a_picture_is_shown_once_and_a_page_has_limits(monkeypatch):
    assert drawn({"r/a.md": b"![](figures/p.png)", "p.png": PNG}).count("<img") == 1
    assert ENCODED in drawn({"a.md": f"![](data:image/png;base64,{ENCODED})".encode()})
    assert "결과는 하나씩 커집니다" in drawn({"a.txt": "결과는 하나씩 커집니다".encode("cp949")})
    monkeypatch.setattr(written, "PICTURE_BYTES", 3 * len(PNG))
    assert drawn({"a.md": b"![](p.png) " * 50, "p.png": PNG}).count("<img") == 3
    assert "only part of it" in drawn({"a.txt": b"word " * 50_000})


def test_a_notebook_that_is_sent_keeps_its_text_and_says_where_a_picture_had_no_room(monkeypatch):
    Path("work.ipynb").write_bytes(notebook("My **answer**"))
    monkeypatch.setattr(notebooks, "SENT_PICTURES", 100)
    html = drawn({"work.ipynb": notebooks.read_notebook(Path("work.ipynb"))})
    assert "<strong>answer</strong>" in html and html.count("<img") == html.count("A picture was left out") == 1


def test_the_site_keeps_them_for_the_marker():
    with served(write_served_course()) as course:
        ana, prof = course.visit("ana"), course.visit("prof")
        for text in "First thought", "Second thought":
            files = {"double.ipynb": notebook(text), "report.pdf": PDF, "essay.docx": b"PK\3\4 made up"}
            ana.hand_in("", files=[(io.BytesIO(data), name) for name, data in files.items()])
        course.grade()
        assert "double.ipynb, report.pdf, essay.docx" in ana.get("/attempts/2").text
        page = prof.get(ANA).text
        assert "Second thought" in page and '<iframe src="/staff/attempts/2/documents/report.pdf' in page
        pdf, word = (prof.get(f"/staff/attempts/2/documents/{name}") for name in ("report.pdf", "essay.docx"))
        assert (pdf.data, pdf.mimetype, word.mimetype) == (PDF, "application/pdf", "application/octet-stream")
        assert "frame-ancestors 'self'" in pdf.headers["Content-Security-Policy"]
        assert "<del>First thought" in prof.get("/staff/attempts/2/changes").text
        first, second = course.attempts()
        assert first.submission == second.submission and second.verdict.score == 100


def test_a_batch_shows_them_beside_the_rubric_and_notices_a_new_report():
    shutil.copytree(ROOT / "submissions/halvings/with_a_report", "class/ana")
    shutil.copy(ROOT / "examples/halvings.ipynb", "class/ben.ipynb")
    batch = ["batch", "class", "-a", "halvings", "--out", "out", "-j1"]
    Path("class/ana/more.pdf").write_bytes(PDF)
    assert main(batch) == 0
    ana, ben = (Path(f"out/instructor/{who}.html").read_text("utf-8") for who in ("ana", "ben"))
    assert "grows by <strong>one</strong>" in ana and "Too few values to show it" in ana and "is one more" in ben
    assert Path("out/instructor", re.search(r'<iframe src="(.*?)#', ana)[1]).read_bytes() == PDF
    with open("out/marks.csv", "a") as sheet:
        sheet.write("ana,explanation,,,,,Wrong or missing\nana,evidence,,,,,Too few values to show it\n")
    assert main(batch) == 0 and (grades("out")["ana"]["score"], grades("out")["ana"]["note"]) == ("105", "")
    Path("class/ana/more.pdf").write_bytes(PDF + b" again")
    assert main(batch) == 0 and "New work came in" in grades("out")["ana"]["note"]


def test_a_download_that_was_filed_before_reports_were_kept_gains_them_and_no_attempt():
    file = write_course(write_double())
    name = "Lab_ana_attempt_2027-03-01-10-00-00_"
    download = write_class({f"{name}double.py": RIGHT, f"{name}report.pdf": PDF}, "download.zip")
    assert file_into_course(download) == 0
    with open_term(file) as term, term.store.writing() as db:
        db.execute(tables.attempts.update().values(documents=None))
    assert file_into_course(download) == 0 and "<iframe" in Path("out/instructor/ana.html").read_text("utf-8")
    with open_term(file) as term:
        assert len(term.transcript("ana").standings["double"].attempts) == 1


def test_a_report_is_kept_where_the_code_cannot_be_graded():
    write_course(write_double())
    file_into_course(write_class({"ana/double.py": "", "ana/report.md": "My *reasons*", "ben.py": RIGHT}, "class"))
    assert "My <em>reasons</em>" in Path("out/instructor/ana.html").read_text("utf-8")
