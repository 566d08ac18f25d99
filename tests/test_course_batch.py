"""`grade batch --course` and the commands around it, through the real sandbox."""

import os
import re
import signal
import subprocess
import sys
import time
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
from classes import grades, table, write_class
from courses import ANSWERS, ROSTER, blackboard, course_command, file_into_course, write_course, write_double
from helpers import ROOT

from grader.cli import main
from grader.course.term import open_term
from grader.intake.people import FAULT, Problem
from grader.records import attempts, history
from grader.records.facts import GRADED

pytestmark = pytest.mark.usefixtures("workers_in_threads")


def scores(folder="out"):
    return {student: row["score"] for student, row in grades(folder).items()}


def book():
    assert course_command("book") == 0
    return {row[0]: row[1:] for row in table("term.csv")[1:]}


def changes():
    with open_term(Path("course.yaml")) as term, term.store.reading() as db:
        return history.changes(db)


def page(student, folder="feedback"):
    return Path("out", folder, f"{student}.html").read_text("utf-8")


def headline(student):
    return re.sub(r"<[^>]*>|[^0-9./]", "", re.search(r'(?s)<p class="score">.*?</p>', page(student))[0])


def test_downloads_add_up_and_a_deadline_moves_without_running_code(database, capsys, monkeypatch):
    double = write_double()
    write_course(double, database=database)
    first = blackboard(("ana", "03-01-20-00", 75), ("ana", "03-09-09-00", 100), ("ben", "03-03-09-00", 100))
    assert file_into_course(first) == 0
    assert scores() == {"ana": "75", "ben": "80", "cho": ""} and grades()["ben"]["late"] == "yes"
    assert headline("ben") == "80/100" and "Days late: 2." in page("ben")
    assert "(2027-03-09 09:00) does not count" in page("ana")

    monkeypatch.setattr("grader.publish.batch.open_pool", None)  # from here on, no worker may be needed
    before, written = changes(), Path("out/grades.csv").read_bytes()
    assert file_into_course(first) == 0
    assert changes() == before and Path("out/grades.csv").read_bytes() == written
    assert file_into_course(blackboard(("cho", "03-01-09-00", 100), ("dee", "03-01-09-00", 100), name="b.zip")) == 1
    assert scores() == {"ana": "75", "ben": "80", "cho": "100", "dee": ""}
    assert grades()["dee"]["cause"] == "not-in-roster"

    write_course(double | {"due": "2027-03-08 23:59"}, database=database, roster=ROSTER + "dee,Dee Example,B\n")
    assert book() == {"ana": ["90", "90"], "ben": ["100", "100"], "cho": ["100", "100"], "dee": ["", ""]}
    assert file_into_course("b.zip") == 0 and scores()["dee"] == "100"
    assert "ben: 80 -> 100 (the late penalty changed)" in capsys.readouterr().out


def test_marks_survive_a_regrade_and_a_lost_folder_and_are_flagged_by_new_work(capsys):
    write_course(write_double(extra="by_hand: {style: 20}\n"))
    download = blackboard(("ana", "03-02-09-00", 75), ("ben", "03-01-09-00", 100))
    file_into_course(download)
    assert book()["ana"] == ["unfinished", ""] and grades()["ana"]["status"] == "unfinished"

    Path("out/marks.csv").write_text("student,item,points,comment\nAna Example,style,15,Tidy <b>\n")
    Path("out/overrides.csv").write_text("student,score,note\nben,60,Agreed\n")
    assert course_command("regrade", "-a", "double", "--out", "out") == 0
    assert scores() == {"ana": "78", "ben": "60", "cho": ""} and "Tidy &lt;b&gt;" in page("ana")

    before = changes()
    Path("out/marks.csv").write_text("student,item,points,comment\nana,style,3,\nben,style,21,\n")
    assert file_into_course(blackboard(("cho", "03-01-09-00", 25), name="b.zip")) == 2
    assert "marks.csv:3:" in capsys.readouterr().err and changes() == before

    Path("double.yaml").write_text(Path("double.yaml").read_text().replace("-4", "4"))
    assert course_command("regrade", "-a", "double") == 0
    assert scores("double-grades") == {"ana": "103", "ben": "60", "cho": ""}
    assert table("double-grades/marks.csv")[1][:4] == ["ana", "style", "15", "Tidy <b>"]
    Path("out/marks.csv").unlink()
    file_into_course(blackboard(("ana", "03-02-10-00", 100), name="c.zip"))
    assert scores()["ana"] == "103" and "New work came in" in grades()["ana"]["note"]
    capsys.readouterr()
    assert course_command("history", "--student", "ana") == 0
    actions = [line.split(",")[2] for line in capsys.readouterr().out.splitlines()]
    assert actions == ["change", "attempt #1", "mark", "score of attempt #1", "final score", "attempt #3"]


def test_nothing_gives_hidden_results_away_until_the_release():
    write_course(write_double() | {"show_hidden": "on-release", "canvas": "Lab (1)", "points": 10})
    # The two answers differ only on the hidden case, and are written alike but for one word.
    download = blackboard(("ana", "03-01-09-00", 75), ("ben", "03-01-09-00", 100))
    file_into_course(download)

    def without_the_code(student):
        return re.sub(r"(?s)<script.*?</script>|<ol[^>]* id=\"source\".*?</ol>", "", page(student))

    assert scores()["ana"] == "75" and "double(-4)" in page("ana", "instructor")
    assert headline("ana") == "100/100" and "public cases only" in page("ana")
    assert without_the_code("ana") == without_the_code("ben")
    assert book()["ana"] == ["75", "75"] and not Path("out/canvas.csv").exists()
    assert table("term-canvas.csv")[0][-1] == "Section"

    assert course_command("release", "-a", "double") == 0
    file_into_course(download)
    assert headline("ana") == "75/100" and "double(-4)" not in page("ana")
    book()
    assert table("out/canvas.csv")[2] == table("term-canvas.csv")[2] == ["Ana Example", "", "ana", "ana", "", "7.5"]


def test_canvas_states_lateness_but_no_time(capsys):
    write_course(write_double())
    old = {"exampleana_11_901_double.py": ANSWERS[75], "exampleben_12_902_double.py": ANSWERS[75]}
    new = {
        "exampleana_11_903_double.py": ANSWERS[100],
        "exampleben_LATE_12_904_double.py": ANSWERS[100],
        "examplecho_LATE_13_905_double.py": ANSWERS[100],
    }
    assert file_into_course(write_class(new, "new.zip")) == 1
    assert "grade course amend course.yaml 2 --time" in capsys.readouterr().out
    assert file_into_course(write_class(old, "old.zip")) == 1
    assert scores() == {"ana": "100", "ben": "75", "cho": ""} and "may be late" in grades()["ben"]["note"]
    assert [row[1] for row in table("out/canvas.csv")[2:]] == ["11", "12"]

    assert course_command("amend", "2-3", "99", "--time", "2027-03-02 09:00") == 2 and book()["cho"][0] == "unfinished"
    assert course_command("amend", "2-3", "--time", "2027-03-02 09:00") == 0
    assert course_command("amend", "1", "--void") == 0
    assert file_into_course("new.zip") == 0
    assert scores() == {"ana": "75", "ben": "90", "cho": "90"}


def test_moodles_worksheet_gives_the_times_and_gets_the_final_scores():
    write_course(write_double())
    download = write_class({"Ana Example_71_assignsubmission_file/double.py": ANSWERS[100]}, "moodle.zip")
    file_into_course(download)
    assert scores()["ana"] == "100" and "no time" in grades()["ana"]["note"]
    Path("sheet.csv").write_text(
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        'Participant 71,Ana Example,Submitted for grading,,20.00,"Tuesday, 2 March 2027, 9:00 AM",-\n'
    )
    file_into_course(download, "--moodle", "sheet.csv", "--sources")
    assert table("out/moodle.csv")[1][3] == "18.00" and Path("out/sources/ana/double.py").read_text() == ANSWERS[100]
    names = zipfile.ZipFile("out/moodle-feedback.zip").namelist()
    assert names == ["Ana Example_71_assignsubmission_file_/feedback.html"]


def test_one_assignments_marks_do_not_reach_another(capsys):
    write_course(write_double(), write_double("twice"))
    Path("out").mkdir()
    Path("out/marks.csv").write_text("student,item,points,comment\nana,style,-5,\n")
    file_into_course(blackboard(("ana", "03-01-09-00", 100)))
    assert scores()["ana"] == "95" and "New work" not in grades()["ana"]["note"]
    assert course_command("regrade", "-a", "twice", "--out", "out") == 2
    assert "holds the marks of double" in capsys.readouterr().err


def test_a_fault_of_the_grader_is_no_score_and_is_tried_again(monkeypatch):
    write_course(write_double() | {"attempts": 2})
    file_into_course(blackboard(("ana", "03-01-09-00", 25)))
    with monkeypatch.context() as broken:
        broken.setattr("grader.records.workers.pool.outcome_of", lambda future: Problem(FAULT, "The worker died."))
        assert file_into_course(blackboard(("ana", "03-01-10-00", 100), name="b.zip")) == 3
    assert (scores()["ana"], grades()["ana"]["cause"]) == ("", FAULT)
    assert course_command("regrade", "-a", "double", "--out", "out") == 0 and scores()["ana"] == "100"


def test_a_killed_batch_resumes_beside_another():
    students = [f"s{number:02}" for number in range(12)]
    write_course(write_double(), roster="id\n" + "\n".join(students))
    for name, section in ("a", students[:8]), ("b", students[4:]):
        write_class({f"{student}.py": f"# {student}\n{ANSWERS[100]}" for student in section}, name)

    def start(name):
        command = ["batch", name, "-a", "double", "--course", "course.yaml", "--out", f"out-{name}", "-j", "1"]
        return subprocess.Popen([sys.executable, "-m", "grader", *command], stdout=subprocess.DEVNULL)

    killed, other = start("a"), start("b")
    with open_term(Path("course.yaml")) as term:
        while killed.poll() is None:
            with term.store.reading() as db:
                if any((each.download, each.state) == ("a", GRADED) for each in attempts.all_attempts(db)):
                    os.kill(killed.pid, signal.SIGKILL)
            time.sleep(0.02)
    assert other.wait() in (0, 1)
    assert main(["batch", "a", "-a", "double", "--course", "course.yaml", "--out", "out-a", "-j", "1"]) == 0
    assert book() == {student: ["100", "100"] for student in students}
    assert sum(each.action.startswith("attempt") for each in changes()) == 12


def test_submitting_imports_nothing_of_a_course_and_postgresql_names_its_extra(capsys, monkeypatch):
    check = "import sys, grader.cli.submit; print([m for m in sys.modules if m.startswith(('sqlalchemy', 'alembic', 'grader.course'))])"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "[]\n"
    monkeypatch.setitem(sys.modules, "psycopg", None)
    write_course(database="postgresql://grade@127.0.0.1/course")
    assert course_command("book") == file_into_course("download.zip") == 2
    advice = capsys.readouterr().err
    assert advice.count(sys.executable) == advice.count('"psycopg[binary]>=') == 2
    assert "dask" not in advice and "recursion-grader" not in advice


@pytest.mark.slow
def test_a_small_term_agrees_with_a_second_calculation(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    assert import_module("term").play(30, assignments=3) > 100
    with open_term(Path("course.yaml")) as term:
        whole = term.enrolled()
        for id_ in term.course.assignments:
            alone = [transcript.standings for transcript in term.enrolled(about=id_)]
            assert alone == [{id_: transcript.standings[id_]} for transcript in whole]


def test_a_canvas_groups_work_is_filed_for_each_member():
    write_course(write_double(), roster="id,name,team\nana,Ana Example,Owl\nben,Ben Example,Owl\ncho,Cho Example,Elk\n")
    files = {"owl_12_901_double.py": ANSWERS[75], "elk_LATE_13_902_double.py": ANSWERS[25]}
    file_into_course(write_class(files, "submissions.zip"), "--canvas", "Lab")
    assert scores() == {"ana": "75", "ben": "75", "cho": ""} and "return n * n" in page("cho", "instructor")
    assert [row[1:3] for row in table("out/canvas.csv")[2:]] == [["", "ana"], ["", "ben"]]


def test_an_extension_that_extends_nothing_and_a_leaver_are_named(capsys):
    write_course(write_double(), extended="ana,double,2026-03-05,\nben,double,2027-03-05,")
    file_into_course(blackboard(("cho", "03-01-09-00", 75)))
    book()
    assert "so they change nothing: ana." in capsys.readouterr().out
    write_course(write_double(), roster=ROSTER.replace("cho,Cho Example,B\n", ""))
    course_command("regrade", "-a", "double", "--out", "out")
    assert "cho: 75 -> blank (no longer in the roster)" in capsys.readouterr().out


def test_a_folder_with_no_times_gets_one_warning_and_an_excused_student_is_not_missing(capsys):
    write_course(write_double() | {"due": "2020-03-01"}, extended="ben,double,excused")
    file_into_course(write_class({"ana.py": ANSWERS[100], "ben.py": ANSWERS[100]}, "class"))
    summary, dashboard = capsys.readouterr().out, Path("out/index.html").read_text("utf-8")
    assert "Excused:\n  ben\n" in summary and "In the roster only:\n  cho: " in summary
    assert summary.count("lateness was not checked") == 1 and "Scored, with a note" not in summary
    assert "Need you" not in dashboard and 'data-group="missing">1<' in dashboard
    book()
    warnings = capsys.readouterr().out
    assert "lateness was not checked: 1." in warnings and "with a note" not in warnings
