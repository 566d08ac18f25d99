"""Drafts, the files in the editor, and runs of a student's own input, as the site's scripts ask for them."""

import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from serving import ASSIGNMENT, RIGHT, SECRET, WRONG, served, write_served_course

from grader.cli import main
from grader.course.backup import back_up, restore
from grader.disk import zipped
from grader.records import attempts
from grader.server import drafts, limits

pytestmark = pytest.mark.usefixtures("workers_in_threads")


def test_a_draft_is_personal_replaces_only_its_base_and_is_in_the_backup(database):
    file = write_served_course(database=database)
    with served(file) as course:
        ana, ben = course.visit("ana"), course.visit("ben")
        assert ana.save({"double.py": "one\0"}).status_code == 200
        assert ana.save({"double.py": "two"}, "a.2", "a.1").status_code == 200
        refused = ana.save({"double.py": "other"}, "b.1", "a.1")
        assert (refused.status_code, refused.json["version"], refused.json["texts"]) == (
            409,
            "a.2",
            {"double.py": "two"},
        )
        assert ana.save({"double.py": "two"}, "b.2", "a.1").status_code == 200
        for path in "/drafts", "/assignments/double/editor/hand-in":
            assert ben.client.post(path, json={}, headers=ana.script_headers()).status_code == 403
        assert ben.editor()["draft"]["texts"] == {} and ben.editor()["draft"]["key"] != ana.editor()["draft"]["key"]
        assert course.attempts() == []
        back_up(course.site.term.course, Path("all.backup"))
    write_served_course()
    for store in Path().glob("course.sqlite*"):
        store.unlink()
    restore(Path("all.backup"), file)
    with served(file) as course:
        assert course.visit("ana").editor()["draft"]["texts"] == {"double.py": "two"}


def test_of_simultaneous_saves_on_one_base_just_one_is_taken():
    with served(write_served_course()) as course, ThreadPoolExecutor(8) as threads:
        tabs = [course.visit("ana") for _tab in range(8)]
        answers = list(threads.map(lambda tab: tab.save({"double.py": tab.token}, tab.token), tabs))
        [taken] = [tab for tab, answer in zip(tabs, answers, strict=True) if answer.status_code != 409]
        assert taken.editor()["draft"]["texts"] == {"double.py": taken.token}


def test_drafts_have_limits_of_their_own(monkeypatch):
    monkeypatch.setattr(limits, "SAVES", 6)
    monkeypatch.setattr(drafts, "DRAFTS", 1)
    with served(write_served_course()) as course:
        ana = course.visit("ana")
        assert "1024 KB" in ana.save({"double.py": "#" * drafts.WORK_BYTES}).json["message"]
        topics = "work/other", "double", "form/one", "form/two"
        assert [ana.save({"text": "x"}, topic=topic).status_code for topic in topics] == [404, 404, 200, 413]
        assert [ana.save(texts).status_code for texts in ({"double.py": 1}, {})] == [400, 429]
        assert ana.hand_in().status_code == 303


def test_the_editor_opens_with_the_latest_work_and_never_drops_a_draft():
    with served(write_served_course()) as course:
        ana, reminder = course.visit("ana"), "Your draft is not handed in"
        ana.save(ana.editor()["stubs"]["python"])
        assert reminder not in ana.get("/assignments").text
        ana.save({"double.py": WRONG}, "a.2", "a.1")
        assert reminder in ana.get("/assignments").text
        ana.api("attempts", RIGHT)
        assert [ana.editor()[key] for key in ("handed_in", "newer", "is_unsent")] == [None, 1, True]
        ana.save({"double.py": RIGHT, "mine.java": "class Double {}"}, "a.3", "a.2")
        assert reminder not in ana.get("/assignments").text
        ana.api("attempts", RIGHT + "# newer")
        assert ana.editor()["handed_in"] == {"double.py": RIGHT + "# newer"}


def test_a_hand_in_from_elsewhere_spares_the_work_in_a_language_that_is_not_shown():
    with served(write_served_course({"assignment": "factorial"})) as course:
        ana = course.visit("ana")
        ana.save(ana.editor("factorial")["stubs"]["java"] | {"factorial.py": "# mine"}, topic="work/factorial")
        ana.hand_in("def factorial(n):\n    return 1\n", "factorial")
        opened = ana.editor("factorial")
        assert (opened["handed_in"], opened["newer"]) == (None, 1)


def test_the_student_is_told_of_a_file_that_is_not_graded_and_keeps_it():
    with served(write_served_course()) as course:
        ana, told = course.visit("ana"), "old.py is graded, not double.py"
        ana.save(texts := {"double.py": "def dubble(n):\n    return 2 * n\n", "old.py": WRONG})
        assert told in ana.from_editor("check", texts).json["caution"]
        assert told in ana.from_editor("hand-in", texts).json["message"] and not course.attempts()
        assert ana.from_editor("hand-in", texts, sure=True).status_code == 200
        opened = ana.editor()
        assert (opened["handed_in"], opened["newer"], opened["is_unsent"]) == (None, None, False)
        helped = {"double.py": "from times import twice as double\n", "times.py": "twice = lambda n: 2 * n\n"}
        assert ana.from_editor("check", helped).json["caution"] == ""


def test_an_uploaded_helper_joins_the_code_and_an_answer_replaces_it():
    with served(write_served_course()) as course:
        ana, own = course.visit("ana"), {"double.py": "from h import f\n\n\ndef double(n):\n    return f(n)\n"}
        helper = "def f(n):\n    return 2 * n\n"
        for name, code, kept in ("h.py", helper, own), ("hw.py", RIGHT, {}), ("misnamed.py", helper, {}):
            form = {"files": (io.BytesIO(code.encode()), name), "texts": json.dumps(own)}
            answer = ana.client.post("/assignments/double/editor/upload", data=form, headers=ana.script_headers())
            assert dict(answer.json["texts"]) == kept | {name: code}


def test_the_editor_is_served_once_by_its_hash():
    with served(write_served_course()) as course:
        ana = course.visit("ana")
        page = ana.get("/assignments/double")
        address, integrity = re.search(r'<script src="(.*?)" integrity="(.*?)"', page.text).groups()
        script = ana.get(address)
    assert f"'{integrity}'" in page.headers["Content-Security-Policy"] and "ace/mode/java" in script.text
    assert (script.cache_control.immutable, script.headers["Vary"]) == (True, "Accept-Encoding")


def upload(visit, files, texts=None):
    form = {"files": [(io.BytesIO(data), name) for name, data in files.items()], "texts": json.dumps(texts or {})}
    return visit.client.post("/assignments/double/editor/upload", data=form, headers=visit.script_headers())


def test_an_upload_goes_through_the_editor_unchanged():
    source = "# coding: cp949\nopen('a.dat', 'rb'), open('b.txt')\nname = '두 배'\n" + RIGHT
    files = {"double.py": source.encode("cp949"), "a.dat": bytes(range(256)), "b.txt": b"one\r\ntwo\r\n"}
    with served(write_served_course()) as course:
        ana = course.visit("ana")
        texts = dict(upload(ana, {"double.py": files["double.py"]}).json["texts"])
        assert texts == {"double.py": source}
        texts = dict(upload(ana, {name: files[name] for name in ("a.dat", "b.txt")}, texts).json["texts"])
        assert "Save your code" in upload(ana, {"double.py": b""}, texts).json["message"]
        assert "Upload it again" in course.visit("ben").from_editor("hand-in", texts).json["message"]
        ana.from_editor("hand-in", texts)
        with course.store.reading() as db:
            assert attempts.submission_of(db, 1).project == files


def test_a_report_from_a_zip_has_one_tab_and_reaches_the_marker():
    with served(write_served_course()) as course:
        ana, packed = course.visit("ana"), zipped({"hw/double.py": RIGHT.encode(), "hw/report.md": b"Why"})
        texts = dict(upload(ana, {"hw.zip": packed}).json["texts"])
        assert texts == {"double.py": RIGHT, "report.md": "Why"}
        ana.from_editor("hand-in", texts | {"report.md": "Because"})
        with course.store.reading() as db:
            assert attempts.documents_of(db, 1) == {"report.md": b"Because"}


@pytest.mark.slow
def test_a_browser_and_a_terminal_take_the_same_files_and_give_a_notebook_back(capsys, monkeypatch):
    cells = [{"cell_type": "markdown", "source": "Mine"}, {"cell_type": "code", "source": RIGHT, "outputs": ["x"]}]
    notebook = json.dumps({"cells": cells, "nbformat": 4}).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("hw/hw.ipynb", notebook)
    notebooks = {"hw.ipynb": notebook, "hw.zip": packed.getvalue(), "big.ipynb": notebook + b" " * (13 << 20)}
    taken = notebooks | {"double.py.txt": RIGHT.encode(), "DOUBLE.PY": RIGHT.encode("utf-16")}
    refused = {"empty.py": b"", "essay.pdf": b"%PDF-", "cut.ipynb": notebook[:-1], "long.py": b"#" * 300_000}
    with served(write_served_course()) as course, course.listening() as url:
        ana = course.visit("ana")
        monkeypatch.setenv("GRADE_TOKEN", ana.token)
        for name, data in (taken | refused).items():
            Path(name).write_bytes(data)
            before = len(course.attempts())
            ana.hand_in("", files=(io.BytesIO(data), name))
            main(["submit", name, "--to", url, "-a", "double"])
            added = course.attempts()[before:]
            assert len(added) == 2 * (name in taken), name
            assert all(ana.get(f"/attempts/{attempt.id}/work").data == data for attempt in added if name in notebooks)


def run(course, visit, source, text, assignment="double"):
    url = visit.from_editor("check", {f"{assignment}.py": source}, assignment, own_input=text).json["url"]
    course.grade()
    summary = visit.get(url).json
    return summary, visit.get(summary["replay"]).text if summary.get("replay") else ""


def test_a_run_shows_the_students_own_result_and_never_runs_the_reference():
    file = write_served_course(
        {}, {"assignment": "maze"}, {"assignment": "shout.yaml"}, {"assignment": "account"}, {"assignment": "koch"}
    )
    Path("loud.py").write_text("print(input() + '!')")
    Path("shout.yaml").write_text("{format: 1, title: Shout, kind: program, reference: loud.py, cases: [stdin: a]}")
    with served(file) as course:
        ana = course.visit("ana")
        summary, replay = run(course, ana, WRONG, "double(4321)")
        assert "4323" in summary["html"] and "4323" in replay
        assert not any(text in summary["html"] + replay for text in ("8642", SECRET, "2 * n", "expected: 4"))
        summary, _replay = run(course, ana, "def double(n):\n    return 1 // n\n", "[double(n) for n in (1, 0)]")
        assert [mark["line"] for mark in summary["marks"]] == [2]
        assert "does not call `triple`" in run(course, ana, WRONG, "triple(1)")[0]["problem"]
        assert ana.from_editor("check", {"double.py": RIGHT}, own_input="1" * 10_001).status_code == 413
        maze = "def findMazePath(x, y):\n    maze[0][0] = 7\n"
        assert "maze = [[7, " in run(course, ana, maze, ana.editor("maze")["sample_input"], "maze")[0]["html"]
        assert (
            "Word? &lt;b&gt;\n&lt;B&gt;"
            in run(course, ana, "print(input('Word? ').upper())", "<b>", "shout")[0]["html"]
        )
        account = "class Account:\n    balance = 41\n"
        assert "balance + 1\n42" in run(course, ana, account, "a = Account()\na.balance + 1", "account")[0]["html"]
        assert (
            "<svg"
            in run(course, ana, "import turtle\ndef koch(a, b):\n    turtle.fd(a)", "koch(9, 0)", "koch")[0]["html"]
        )


def test_there_is_no_run_where_the_kind_takes_no_input():
    file = write_served_course({}, {"assignment": "test-triangle"})
    Path("test_double.py").write_text("from double import double\ndef test_one():\n    assert double(1) == 2\n")
    keys = "module: double\ntests: [test_double.py]\n"
    Path("double.yaml").write_text(ASSIGNMENT.replace("function", "tests").partition("cases:")[0] + keys, "utf-8")
    with served(file) as course:
        ana = course.visit("ana")
        assert 'id="run"' not in ana.get("/assignments/double").text and "test_double.py" in ana.editor()["given"]
        assert ana.from_editor("check", {"double.py": RIGHT}, own_input="double(1)").status_code == 400
        assert 'id="run"' not in ana.get("/assignments/test-triangle").text
