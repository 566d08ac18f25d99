import zipfile
from pathlib import Path

import pytest
from classes import RIGHT, batch, grades, table, write_class

pytestmark = pytest.mark.usefixtures("workers_in_threads")


def override(*rows):
    write_class({"overrides.csv": "\n".join(["student,score,note", *rows])}, "out")


def test_canvas_gets_scaled_scores_by_its_own_ids():
    files = {"kimhana_11_901_maze.py": RIGHT, "kimhana_LATE_12_902_maze.py": RIGHT, "liubo_13_903_maze.pdf": ""}
    override("12,99.99,")
    assert batch(write_class(files, "submissions.zip"), "--points", 20, "--canvas", "Lab 3 (604)") == 1
    assert table("out/canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab 3 (604)"],
        ["Points Possible", "", "", "", "", "20"],
        ["kimhana", "11", "", "", "", "20"],
        ["kimhana", "12", "", "", "", "19.99"],
    ]
    assert [row["late"] for row in grades().values()] == ["no", "yes", "no"]
    assert batch("submissions.zip", "--canvas", "Lab Final Score") == 2


HEADINGS = 'Identifier,"Full name",Group,Grade,"Maximum Grade","Last modified (grade)","Feedback comments"\n'


def test_moodle_gets_its_worksheet_back_with_only_grades_and_our_comment_changed(capsys):
    names = ["Eva Ruiz_71", "Eva Ruiz_72", "Team Owl_73", "Gone_99"]
    source = write_class({f"{name}_assignsubmission_file/maze.py": RIGHT for name in names}, "moodle.zip")
    Path("sheet.csv").write_text(
        HEADINGS + 'Participant 71,Eva Ruiz,,,20.00,-,"- Nice. [grade] Old"\nParticipant 72,Eva Ruiz,,,20.00,-,\n'
        "Participant 73,Bo Liu,,3.00,20.00,-,Kept\nParticipant 74,=Li,Team Owl,,20.00,-,\n"
    )
    override("Eva Ruiz_72,55,")
    assert batch(source, "--moodle", "sheet.csv") == 0
    assert table("out/moodle.csv") == [
        table("sheet.csv")[0],
        ["Participant 71", "Eva Ruiz", "", "20.00", "20.00", "-", "- Nice."],
        ["Participant 72", "Eva Ruiz", "", "11.00", "20.00", "-", ""],
        ["Participant 73", "Bo Liu", "", "3.00", "20.00", "-", "Kept"],
        ["Participant 74", "'=Li", "Team Owl", "20.00", "20.00", "-", ""],
    ]
    assert "no row for 1 with a score: Gone_99" in capsys.readouterr().out
    with zipfile.ZipFile("out/moodle-feedback.zip") as archive:
        page = archive.read("Eva Ruiz_72_assignsubmission_file_/feedback.html")
    assert page == Path("out/feedback/Eva Ruiz_72.html").read_bytes()

    Path("sheet.csv").write_text('ID,Name,Bewertung,Bestwertung,Geändert\nTeilnehmer/in71,Eva Ruiz,,"10,00",-\n')
    assert batch(source, "--moodle", "sheet.csv", "--points", 7.5) == 0
    assert table("out/moodle.csv")[1] == ["Teilnehmer/in71", "Eva Ruiz", "7,50", "10,00", "-"]

    assert batch(source) == 0
    assert not Path("out/moodle.csv").exists()


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("id,name\n1,Eva\n", "No row starts with an identifier"),
        (HEADINGS + "Participant 71,Eva,,,10.00,-,\n", "sheet.csv:2: Moodle ignores grades above 10.00"),
        ("Identifier,Full name,Grade,Scale\nParticipant 71,Eva,,Pass\n", "no maximum grade"),
    ],
)
def test_a_worksheet_that_moodle_would_not_take_is_refused(sheet, message, capsys):
    Path("sheet.csv").write_text(sheet)
    assert batch(write_class({"eva.py": RIGHT}), "--moodle", "sheet.csv", "--points", 20) == 2
    assert message in capsys.readouterr().err


def test_a_number_that_the_worksheet_gives_to_another_name_gets_nothing(capsys):
    names = ["Team Owl_71", "Participant_72"]
    source = write_class({f"{name}_assignsubmission_file/maze.py": RIGHT for name in names}, "moodle.zip")
    Path("sheet.csv").write_text(HEADINGS + "Participant 71,Al,,,20.00,-,\nParticipant 72,Bo Liu,,,20.00,-,\n")
    assert batch(source, "--moodle", "sheet.csv") == 0
    assert [row[3] for row in table("out/moodle.csv")[1:]] == ["", "20.00"]
    assert "no row for 1 with a score: Team Owl_71" in capsys.readouterr().out
    with zipfile.ZipFile("out/moodle-feedback.zip") as archive:
        assert archive.namelist() == ["Participant_72_assignsubmission_file_/feedback.html"]


def test_moodles_number_is_not_written_as_an_sis_id():
    source = write_class({f"{name}_assignsubmission_file/maze.py": RIGHT for name in ("Al Stone_5", "Bo Liu_6")})
    Path("roster.csv").write_text("id,name\n5,Eva Ruiz\n8,Bo Liu\n")
    assert batch(source, "--roster", "roster.csv", "--canvas", "Lab") == 0
    assert [row[:4] for row in table("out/canvas.csv")[2:]] == [["Al Stone", "", "", ""], ["Bo Liu", "", "8", "8"]]
