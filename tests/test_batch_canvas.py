from pathlib import Path

import pytest
from classes import RIGHT, WRONG, batch, grades, table, taken, write_class

from grader.cli import main

pytestmark = pytest.mark.usefixtures("workers_in_threads")

EXPORT = """Student,ID,SIS User ID,SIS Login ID,Section,Lab (9)
    Points Possible,,,,,20
"Stone, Robert",11,S-1,rstone,Monday,
"Kim, Hana",12,S-2,hkim,Friday,
"Kim, Hana",13,11,hkim2,Friday,
"""


def users(names, download="class"):
    students = taken(write_class(dict.fromkeys(names, RIGHT), download))[0].students
    return sorted(student.platform_id for student in students if student.platform == "canvas"), len(students)


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["kim_11_901_maze.py", "kim_11_902_steps.py"], ["11"]),
        (["kim_11_901_maze.py", "kim_12_902_maze.py"], ["11", "12"]),
        (["kim_11_901_a.py", "kim_11_902_b.py", "kim_12_903_a.py"], ["11", "12"]),
        (["kim_11_901_maze.py", "park_11_950_maze-1.py", "liu_12_902_maze.py"], ["11", "12"]),
        (["kim_11_901_maze.py", "kim_11_20_905_old.py", "liu_12_902_maze.py"], ["11", "12"]),
        (["kim_11_901_a_b_attempt_2027-03-01-09-05-00_maze.py", "kim_11_903_a.py", "liu_12_902_a.py"], ["11", "12"]),
        (["kim_11_901_Kim_4_assignsubmission_file_maze.py", "liu_12_902_maze.py"], ["11", "12"]),
    ],
)
def test_one_user_id_is_one_student(names, ids):
    assert users(names) == (ids, len(ids))


def test_one_name_and_one_number_is_canvas_only_with_other_evidence():
    assert users(["algo_1_270417_eva.py", "algo_1_270418_bo.py"]) == ([], 2)
    assert users(["algo_1_270417_maze.py", "algo_1_270418_maze.py"], "submissions.zip") == ([], 2)
    assert users(["eva_1_270417_a.py", "bo_1_270418_a.py", "cy_2_270419_a.py"], "sections") == ([], 3)
    assert users(["kim_11_901_a.py", "kim_11_902_b.py"], "submissions (1).zip") == (["11"], 1)


@pytest.mark.parametrize(
    ("later", "text", "chosen"),
    [
        ("maze-1.py", RIGHT, RIGHT),
        ("maze_fixed.py", RIGHT, "ambiguous"),
        ("try_it.py", "from maze import *\nprint(findMazePath(0, 0))", WRONG),
    ],
    ids=range(3),
)
def test_a_later_upload_wins_or_is_flagged(later, text, chosen):
    files = {"kim_11_901_maze.py": WRONG, f"kim_11_950_{later}": text, "liu_12_902_maze.py": RIGHT}
    found = taken(write_class(files))[1]["kim_11"]
    assert (found if isinstance(found, str) else found.source.decode()) == chosen


def identities(files, roster, override):
    Path("roster.csv").write_text(roster)
    write_class({"overrides.csv": f"student,score,note\n{override},50,"}, "out")
    batch(write_class(dict.fromkeys(files, RIGHT)), "-j", 1, "--roster", "roster.csv", "--canvas", "Lab")
    return [row[:4] for row in table("out/canvas.csv")[2:]]


def test_the_id_in_canvas_own_export_decides():
    files = ["stonebob_11_901_maze.py", "kimhana_12_902_maze.py", "kimhana_77_903_maze.py"]
    assert identities(files, EXPORT, "hkim2") == [
        ["Kim, Hana", "12", "", ""],
        ["kimhana", "77", "", ""],
        ["Stone, Robert", "11", "", ""],
        ["Kim, Hana", "13", "11", "hkim2"],
    ]
    assert (grades()["stonebob_11"]["note"], grades()["13"]["cause"]) == ("", "no-submission")


@pytest.mark.parametrize(
    ("files", "roster", "who", "rows"),
    [
        (["rstone.py"], EXPORT, "12", [["Stone, Robert", "11", "S-1", "rstone"], ["Kim, Hana", "12", "S-2", "hkim"]]),
        (["liubo_11_901_a.py"], "id,name\n11,Bo Liu\n12,Al", "12", [["Bo Liu", "11", "", ""], ["Al", "12", "", ""]]),
        (["liubo_11_901_a.py"], "id,name\n7,Bo Liu\n8,Al", "8", [["Bo Liu", "11", "", ""], ["Al", "", "8", "8"]]),
        (["liubo_11_901_a.py"], "name\nBo Liu\nAl", "Al", [["Bo Liu", "11", "", ""], ["Al", "", "", ""]]),
    ],
    ids=range(4),
)
def test_a_rosters_ids_go_in_the_right_columns(files, roster, who, rows):
    assert identities(files, roster, who) == rows


def test_a_title_that_canvas_ignores_gets_a_warning_and_names_are_harmless(capsys):
    Path("ref.py").write_text("def one():\n    return 1\n")
    Path("t.yaml").write_text(
        "{format: 1, title: Final Grade, kind: function, reference: ref.py, cases: [call: one()]}"
    )
    Path("roster.csv").write_text("id,name\n11,=\x1b[31mKim\n")
    source = write_class({"31mkim_11_901_a.py": Path("ref.py").read_text()})
    assert main(["batch", str(source), "-a", "t.yaml", "--out", "out", "-j", "1", "--roster", "roster.csv"]) == 0
    assert "ignore a column called `Final Grade`" in capsys.readouterr().out
    assert table("out/canvas.csv")[2][0] == "'=\\x1b[31mKim"


GROUPS = """name,canvas_user_id,user_id,login_id,group_name,canvas_group_id,Team (project)
"Ruiz, Eva",52,S-1,eruiz,Team 1,7,Team 1
"Liu, Bo",53,S-2,bliu,Team 1,7,
"Ito, Cy",54,S-3,cito,Ito Cy,8,Team 1
"Fox, Di",55,S-4,dfox,Ito Cy,8,
"""


@pytest.mark.parametrize(
    ("name", "graded", "unsure"),
    [
        ("team1_53", ["52", "53"], False),
        ("team1_54", ["52", "54"], False),
        ("team1_52", ["52"], True),
        ("team1_55", ["55"], True),
        ("itocy_54", ["54"], False),
    ],
)
def test_a_groups_grade_reaches_the_members_that_the_roster_names(name, graded, unsure):
    Path("roster.csv").write_text(GROUPS)
    assert batch(write_class({f"{name}_901_maze.py": RIGHT}, "submissions.zip"), "-j1", "--roster", "roster.csv") == 0
    assert [(row[1], row[5]) for row in table("out/canvas.csv")[2:]] == [(each, "100") for each in graded]
    assert sum(row["status"] == "missing" for row in grades().values()) == 4 - len(graded)
    assert ("who is in the group" in grades()[name]["note"]) == unsure
