"""No grade is lost or wrong: scores first, the order of undated work, edits and upgrades, and accidents."""

import os
import re
import shutil
from pathlib import Path

import psycopg
import pytest
from classes import grades, table, write_class
from courses import (
    ANSWERS,
    DOUBLE,
    ROSTER,
    blackboard,
    course_command,
    file_into_course,
    scored,
    write_course,
    write_double,
)
from serving import ASSIGNMENT, RIGHT, WRONG, WRONG_IF_HIDDEN, served, write_served_course

from grader.cli import batch, main
from grader.course.term import open_term
from grader.errors import GraderFault
from grader.explain.changes import in_every_language
from grader.records import fingerprint
from grader.records.queue import Backlog
from grader.records.workers import work
from grader.server.lti.scores import cell_for
from grader.server.pages import script_hash

pytestmark = pytest.mark.usefixtures("workers_in_threads")

PLAIN = ["batch", "class", "-a", "double.yaml", "--out", "out", "-j1"]


def book():
    assert course_command("book") == 0
    return {row[0]: row[1] for row in table("term.csv")[1:]}


def cells(*columns):
    return [tuple(row[column] for column in columns) for row in grades().values()]


def interrupt(_grades):
    raise KeyboardInterrupt


def test_scores_are_written_before_hints_and_outlast_an_interruption(capsys, monkeypatch):
    write_double()
    write_class({"ana.py": ANSWERS[100], "ben.py": ANSWERS[25]})
    with monkeypatch.context() as patch:
        patch.setattr(batch, "_say_scores_are_in", interrupt)
        assert main(PLAIN) == 130
        assert cells("score", "cause", "status") == [("100", "", "graded"), ("25", "pending", "graded")]
        write_class({"marks.csv": "student,item,points,comment\ncause:wrong-answer,effort,5,\n"}, "out")
        assert main(PLAIN) == 130
        assert cells("score", "status") == [("100", "graded"), ("", "unfinished")]
    assert main(PLAIN) == 0 and cells("score", "cause") == [("100", ""), ("30", "wrong-answer")]
    said = capsys.readouterr().out
    assert "Every score is in" in said and "Graded now: 0. Already graded: 2." in said
    assert not {"replaced", "grades.previous.csv"} & set(os.listdir("out"))


def test_a_failure_of_the_hints_costs_no_score(monkeypatch):
    def fail(*_arguments):
        raise GraderFault("The machine failed.")

    write_double()
    write_class({"ben.py": ANSWERS[25]})
    monkeypatch.setattr(work, "explain", fail)
    assert main(PLAIN) == 0 and cells("score", "cause") == [("25", "wrong-answer")]
    assert "hints did not finish" in grades()["ben"]["note"]


def test_a_plain_batch_grades_what_the_download_holds_now():
    write_double()
    for content, expected in (ANSWERS[100], "100"), (ANSWERS[25], "25"), ("", ""), (ANSWERS[100], "100"):
        write_class({"LATE_anon_7_double.py": content, "exampleben_LATE_12_904_double.py": content})
        assert main(PLAIN) == (0 if content else 1) and cells("score") == [(expected,)] * 2


def test_new_wording_reaches_the_pages_with_no_regrade(capsys):
    write_double()
    write_class({"ana.py": ANSWERS[100]})
    assert main(PLAIN) == 0
    write_double(extra="# a remark\nstatement: Twice as much.\n")
    assert main(PLAIN) == 0 and "Graded now: 0." in capsys.readouterr().out
    assert "Twice as much." in Path("out/feedback/ana.html").read_text("utf-8")


def test_another_language_rewords_a_result_and_changes_no_score(capsys):
    write_course(write_double())
    download = blackboard(("ana", "03-01-09-00", 25), ("ben", "03-01-09-00", 100))
    file_into_course(download)
    capsys.readouterr()
    file_into_course(download, "--lang", "ko")
    assert "답이" in capsys.readouterr().out and cells("score", "note")[:2] == [("25", ""), ("100", "")]
    assert course_command("history") == 0 and "regrade" not in capsys.readouterr().out


def test_only_code_that_grades_is_in_the_fingerprint():
    files = ["server/static/site.css", "feedback/page.py", "locale/ko/core.po", "kinds/maze/maze.css", "kinds/base.py"]
    digests = []
    for name in files:
        write_class({name: "changed"}, "package")
        digests.append(fingerprint.code(Path("package"), {".py"}, fingerprint.NOT_GRADING))
    assert len(set(digests[:-1])) == 1 and digests[-1] != digests[0]


def test_a_comment_may_name_a_file_and_a_lost_sheet_keeps_it():
    write_double()
    write_class({"ana/double.py": "from aid import double\n", "ana/aid.py": ANSWERS[100]})
    rows = [["student", "item", "points", "comment", "line", "file"], ["ana", "", "", "Neat", "2", "aid.py"]]
    write_class({"marks.csv": "\n".join(map(",".join, rows))}, "out")
    assert main(PLAIN) == 0
    Path("out/marks.csv").unlink()
    assert main(PLAIN) == 0 and table("out/marks.csv") == rows
    assert Path("out/feedback/ana.html").read_text("utf-8").count('class="staff-comment"') == 1


@pytest.mark.parametrize("names", [("mon", "tue", "wed"), ("moodle",) * 3])
def test_undated_work_may_go_back_to_an_earlier_version(names):
    write_course(write_double())
    for day, (name, score) in enumerate(zip(names, (100, 25, 100), strict=True)):
        files = {"ana.py": ANSWERS[score], "ben.py": ANSWERS[75], "cho.py": f"{ANSWERS[75]}# {day}"}
        file_into_course(write_class(files, f"{day}/{name}"))
        assert grades()["ana"]["score"] == str(score)
    file_into_course(f"1/{names[1]}")
    with open_term(Path("course.yaml")) as term:
        assert [len(each.standings["double"].attempts) for each in term.transcripts()] == [3, 1, 3]
    assert grades()["ana"]["score"] == "100"


def test_undated_work_ranks_by_when_it_was_filed():
    with served(write_course(write_double() | {"due": "2099-03-01 23:59"})) as course:
        file_into_course(write_class({"ana.py": ANSWERS[25]}))
        course.visit("ana").hand_in()
        file_into_course(write_class({"ben.py": ANSWERS[25]}))  # the same folder, with another student added
        assert grades()["ana"]["score"] == "100"
        file_into_course(write_class({"ana.py": ANSWERS[75]}))
        assert grades()["ana"]["score"] == "75"


def test_after_an_edit_every_output_names_the_outdated_scores(capsys):
    write_course(write_double() | {"canvas": "Lab"})
    file_into_course(blackboard(("ana", "03-01-09-00", 75)))
    original = Path("double.yaml").read_text()
    Path("double.yaml").write_text(original.replace("-4", "4"))
    assert book()["ana"] == "75" and [row[-1] for row in table("term.csv")] == ["outdated", "double", "", ""]
    assert "go to no LMS: ana." in capsys.readouterr().out and "Lab" not in table("term-canvas.csv")[0]
    assert "Outdated: attempt #1" in Path("term.html").read_text("utf-8")
    with open_term(Path("course.yaml")) as term:
        assert cell_for(term.transcript("ana").standings["double"], True) is None
    Path("double.yaml").write_text(original)
    assert book()["ana"] == "75" and table("term.csv")[0][-1] == "total"


def test_the_site_regrades_after_an_edit_and_shows_whose_score_moved():
    with served(write_served_course()) as course:
        ana, prof = course.visit("ana"), course.visit("prof")
        ana.hand_in(WRONG_IF_HIDDEN)
        course.visit("ben").hand_in(RIGHT)
        course.grade()
        Path("double.yaml").write_text(ASSIGNMENT.replace("double(-", "double("), "utf-8")
        course.site.reload()
        assert "will be graded again" in ana.get("/attempts/1").text and "go to no LMS" in prof.get("/staff").text
        assert "regrade is under way" in prof.get("/staff/assignments/double/settings").text
        course.grade()
        assert [attempt.verdict.score for attempt in course.attempts()] == [100, 100]
        page = prof.get("/staff/assignments/double/settings").text
        assert "regrade is under way" not in page
        assert "regrade moved: 1" in page and "66.66 → 100 (the assignment changed" in page


def test_an_upgrade_changes_nothing_in_a_course_until_staff_decide(capsys, monkeypatch):
    with served(write_served_course()) as course:
        course.visit("ana").hand_in(WRONG)
        course.grade()
    monkeypatch.setattr(fingerprint, "code", lambda *_arguments: "newer")
    assert course_command("regrade", "-a", "double") == 0
    said = capsys.readouterr().out
    assert "Graded now: 0." in said and "-a double --all" in said
    with served(Path("course.yaml")) as course:
        prof = course.visit("prof")
        prof.post("/staff/assignments/double/regrade")
        assert course.due() == [] and "another version" in prof.get("/staff").text
        prof.post("/staff/assignments/double/regrade", all="1")
        assert course.due()
        course.grade()
        assert "another version" not in prof.get("/staff").text


@pytest.mark.parametrize("saved", [b"", b"\xef\xbb\xbf\r\n", b",,\n"])
def test_a_sheet_with_no_headings_erases_nothing(saved, capsys):
    write_course(write_double())
    write_class(
        {"overrides.csv": "student,score,note\nana,90,\n", "marks.csv": "student,item,points,comment\nben,a,-1,\n"},
        "out",
    )
    download = blackboard(("ana", "03-01-09-00", 25), ("ben", "03-01-09-00", 100))
    file_into_course(download)
    for name in ("overrides.csv", "marks.csv"):
        Path("out", name).write_bytes(saved)
    file_into_course(download)
    assert cells("score")[:2] == [("90",), ("99",)] and "overrides.csv was empty" in capsys.readouterr().out


def test_a_missing_store_is_not_made_anew_in_silence(capsys):
    write_course(write_double())
    assert course_command("backup") == 2 and not Path("course.sqlite").exists()
    assert main(["batch", str(blackboard(("ana", "03-01-09-00", 100))), "-a", "double", "--course", "course.yaml"]) == 0
    assert "Starting a new store" in capsys.readouterr().err
    Path("course.yaml").rename("cs101.yaml")
    assert main(["course", "book", "cs101.yaml"]) == 2 and "but course.sqlite shows" in capsys.readouterr().err
    Path("course.sqlite").unlink()
    assert main(["course", "book", "cs101.yaml"]) == 2 and "but double-grades shows" in capsys.readouterr().err
    shutil.rmtree("double-grades")
    assert main(["course", "book", "cs101.yaml"]) == 0


@pytest.mark.parametrize(("answer", "score", "status"), [("--same", "100", 200), ("--new", "", 401)])
def test_an_id_with_another_name_waits_for_a_decision(answer, score, status, database, capsys):
    with served(write_served_course(database=database)) as course:
        ana = course.visit("ana")
        ana.hand_in()
        course.grade()
        Path("roster.csv").write_text(ROSTER.replace("Ana Example", "Zoe Other").replace("Ben Example", "Yun New"))
        course.site.reload()
        assert ana.api("me").status_code == 401 and "Zoe Other" in course.visit("prof").get("/staff").text
        book()
        said = capsys.readouterr().err
        assert "ana was Ana Example, and is now Zoe Other" in said and "Yun" not in said
        assert "Zoe" not in Path("term-canvas.csv").read_text("utf-8")
        assert course_command("student", "ana", answer) == 0
        course.site.reload()
        assert (book()["ana"], ana.api("me").status_code) == (score, status) and not capsys.readouterr().err
        assert course.attempts()[0].student == ("ana" if score else "ana-former-1")


def test_a_new_database_that_will_not_do_comes_with_advice(postgresql, capsys):
    with psycopg.connect(f"{postgresql}/postgres", autocommit=True) as admin:
        admin.execute("CREATE ROLE guest LOGIN")
        admin.execute("CREATE DATABASE plain_text ENCODING 'SQL_ASCII' TEMPLATE template0")
        admin.execute("CREATE DATABASE borrowed")
    with psycopg.connect(f"{postgresql}/borrowed", autocommit=True) as admin:
        admin.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    for url, advice in (
        (f"{postgresql}/plain_text", "ENCODING 'UTF8'"),
        (postgresql.replace("grade@", "guest@") + "/borrowed", "OWNER TO"),
    ):
        write_course(database=url)
        assert course_command("book") == 2 and advice in capsys.readouterr().err


def test_health_fails_when_the_store_cannot_be_written(database):
    with served(write_served_course(database=database)) as course:
        assert course.visit().get("/health").status_code == 200
        if database:
            with psycopg.connect(database, autocommit=True) as admin:
                admin.execute(f"ALTER DATABASE {admin.info.dbname} SET default_transaction_read_only = on")
            course.store.close()
        else:
            Path("course.sqlite").rename("elsewhere")
        assert course.visit().get("/health").status_code == 503


def test_tampering_scores_0_and_a_doubtful_encoding_nothing_and_both_are_flagged():
    cheat = "import _pytest.runner\n_pytest.runner.pytest_runtest_call = lambda item: None\n"
    suite = "from greet import greet\n\ndef test_greet():\n    assert greet() == '안녕'\n"
    task = "format: 1\ntitle: T\nkind: tests\nreference: greet.py\ntests: [test_greet.py]\n"
    right = "def greet():\n    return '안녕'\n"
    write_class({"double.yaml": task, "greet.py": right, "test_greet.py": suite}, ".")
    write_class({"ana.py": cheat + right})
    assert main(PLAIN) == 1 and cells("score", "cause", "status") == [("0", "tampering", "flagged")]

    write_class(
        {"double.yaml": "format: 1\ntitle: T\nkind: function\nreference: greet.py\ncases: [call: greet()]\n"}, "."
    )
    write_class({"ana.py": right.replace("안녕", "é").encode("cp1252")})
    assert main(PLAIN) == 1 and cells("score", "cause", "status") == [("", "encoding", "flagged")]

    hidden = "format: 1\ntitle: T\nkind: function\nreference: greet.py\ncases: [{call: greet(), hidden: true}]\n"
    write_class({"double.yaml": hidden}, ".")
    assert main(PLAIN) == 1 and cells("score", "cause", "status") == [("", "encoding", "flagged")]


def standing_of(student):
    with open_term(Path("course.yaml")) as term:
        return term.transcript(student).standings["double"]


@pytest.mark.parametrize("keep", ["last", "best"])
@pytest.mark.parametrize("accident", ["encoding", "fault", "interruption"])
def test_an_earlier_score_is_not_final_while_newer_work_has_none(accident, keep, monkeypatch):
    write_course(write_double() | {"keep": keep})
    Path("solution.py").write_text("def double(n):\n    return '안녕'\n", "utf-8")
    assert file_into_course(write_class({"ana.py": ANSWERS[25]}, "first")) == 0

    def fail(*_arguments, **_options):
        raise GraderFault("broken")

    with monkeypatch.context() as patch:
        if accident == "fault":
            patch.setattr(work, "score_submission", fail)
        elif accident == "interruption":
            patch.setattr(Backlog, "work_off", lambda *_arguments: interrupt(None))
        newer = write_class({"ana.py": "def double(n):\n    return 'é'\n".encode("cp1252")}, "second")
        assert file_into_course(newer, "--canvas", "Lab") == {"encoding": 1, "fault": 3, "interruption": 130}[accident]
    if accident != "interruption":
        assert cells("score", "status")[0] == ("", "flagged") and not table("out/canvas.csv")[2:]
    assert book()["ana"] == "unfinished" and table("term-canvas.csv")[2][-1] == ""
    assert cell_for(standing_of("ana"), assigned=True) is None

    assert file_into_course(write_class({"ana.py": Path("solution.py").read_bytes()}, "third")) == 0
    assert book()["ana"] == "100"


def test_tampering_is_flagged_in_an_attempt_that_does_not_count():
    with open_term(write_course(write_double() | {"keep": "best"})) as term:
        scored(term, "ana", "2027-03-01 10:00", 50, "double")
        cheat = scored(term, "ana", "2027-03-01 11:00", 0, "double", flag="tampering")
    standing = standing_of("ana")
    assert (standing.score, standing.flags) == (50, [f"Other attempts tamper with the grader: #{cheat}. Read them."])


def test_the_gradebook_takes_up_points_that_were_reserved_after_grading():
    write_course(write_double())
    assert file_into_course(write_class({"ana.py": ANSWERS[100]})) == 0
    Path("double.yaml").write_text(DOUBLE + "by_hand: {style: 10}\n")
    assert book()["ana"] == "unfinished" and [row[-1] for row in table("term-canvas.csv")[1:3]] == ["110", ""]


def test_a_mark_for_a_fix_holds_in_every_language(search_for_fixes):
    write_double()
    Path("solution.py").write_text("def double(n):\n    return n * n\n")
    write_class({"ana.py": "def double(n):\n    return n + n\n"})
    marks = "student,item,points,comment\nfix:`*` in place of `+`,one,10,\nfix:+ 대신 *,two,5,\nfix:no +,three,1,\n"
    write_class({"marks.csv": marks}, "out")
    for language in "en", "ko":
        assert main([*PLAIN, "--lang", language]) == 0 and cells("score") == [("40",)]
    english = "no `a; b`; other indentation; an added `{x}`"
    assert english in in_every_language("`a; b` 삭제; 들여쓰기 변경; `{x}` 추가")


@pytest.mark.parametrize(
    ("sheet", "row", "edited", "score"),
    [("overrides", "77,talked", "77,spoke", 77), ("marks", "style,5,,", "style,5,ok,", 30)],
)
def test_a_new_holder_of_an_id_inherits_no_row_of_a_sheet(sheet, row, edited, score, capsys):
    write_course(write_double(), extended="ana,double,2027-03-09,")
    assert file_into_course(write_class({"ana.py": ANSWERS[25]})) == 0
    file = Path("out", f"{sheet}.csv")
    headings, regrade = file.read_text("utf-8"), ("regrade", "-a", "double", "--out", "out")
    file.write_text(f"{headings}ana,{row}\n", "utf-8")
    assert course_command(*regrade) == 0
    Path("roster.csv").write_text(ROSTER.replace("Ana Example", "Zoe Other"))
    assert course_command("student", "ana", "--new") == 0 and "extensions.csv has rows" in capsys.readouterr().out
    file.write_text(f"{headings}ana,{edited}\n", "utf-8")
    assert course_command(*regrade) == 2 and "Change their id to ana-former-1" in capsys.readouterr().err
    file.write_text(f"{headings}ana-former-1,{row}\n", "utf-8")
    assert file_into_course(write_class({"ana.py": ANSWERS[75]}, "new")) == 0
    assert (standing_of("ana").score, standing_of("ana-former-1").score) == (75, score)


def test_the_site_regrades_when_a_folder_of_the_assignment_gains_a_file():
    file, suite = (
        write_served_course(),
        "from double import double\n\ndef test_{0}():\n    assert double({1}) == 2 * {1}\n",
    )
    task = "format: 1\ntitle: T\nkind: tests\nhints: none\nreference: double.py\ntests: [tests]\n"
    write_class({"double.yaml": task, "double.py": RIGHT, "tests/unit/test_one.py": suite.format("one", 1)}, ".")
    with served(file) as course:
        course.visit("ana").hand_in(WRONG_IF_HIDDEN)
        course.grade()
        Path("tests/test_below.py").write_text(suite.format("below", -1))
        course.site.reload()
        course.grade()
        assert [attempt.verdict.score for attempt in course.attempts()] == [50]


@pytest.mark.parametrize("path", ["/staff/term", "/staff/assignments/double"])
def test_a_served_overview_has_the_menu_and_may_run_its_scripts(path):
    with served(write_served_course()) as course:
        page = course.visit("prof").get(path)
    scripts, policy = re.findall(r"(?s)<script>(.*?)</script>", page.text), page.headers["Content-Security-Policy"]
    assert len(scripts) > 1 and all(script_hash(script) in policy for script in scripts)
    assert "/staff/history" in page.text and 'http-equiv="Content-Security' not in page.text
