import os
import unicodedata
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from classes import RIGHT, WRONG, batch, grades, notebook, taken, write_class, zipped
from helpers import bundled
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UsageError
from grader.intake import tree
from grader.intake.names import origin_of

pytestmark = pytest.mark.usefixtures("workers_in_threads")

USES_HELPER = "import steps\n" + RIGHT
STUB = bundled("maze").stub(bundled("maze").registry.languages["python"])


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("ruizeva_52_9001_my_maze-1.py", ("canvas", "52", "ruizeva", "my_maze-1.py", "", False)),
        ("ruizeva_LATE_52_9001_2_maze.py", ("canvas", "52", "ruizeva", "2_maze.py", "", True)),
        ("Ruiz_Eva_52_link.html", ("canvas", "52", "Ruiz_Eva", "link.html", "", False)),
        ("LATE_anon_12345_9001_maze.py", ("canvas", "", "anon_12345", "maze.py", "", True)),
        ("김하늘_52_9001_미로.py", ("canvas", "52", "김하늘", "미로.py", "", False)),
        ("Eva Ruiz_52_assignsubmission_file", ("moodle", "52", "Eva Ruiz", "", "", False)),
        ("Eva Ruiz_52_assignsubmission_file_", ("moodle", "52", "Eva Ruiz", "", "", False)),
        ("Eva Ruiz_52_assignsubmission_file_a_1_2_b.py", ("moodle", "52", "Eva Ruiz", "a_1_2_b.py", "", False)),
        ("Default group_assignsubmission_file", ("moodle", "", "Default group", "", "", False)),
        ("A_1_e_r_attempt_2027-03-01-09-05-00_m.py", ("blackboard", "A_1_e_r", "", "m.py", "2027-03-01 09:05:00", False)),
        ("7-88 - Eva Ruiz-Li - Mar 1, 2027 115 PM", ("brightspace", "7", "Eva Ruiz-Li", "", "2027-03-01 13:15", False)),
        ("7-88 - Eva - Mar 1, 2027 904 p.m.", ("brightspace", "7", "Eva", "", "2027-03-01 21:04", False)),
        ("7-88 - er - Eva - Mar 1, 2027 1205 AM - a - b.py", ("brightspace", "7", "er - Eva", "a - b.py", "2027-03-01 00:05", False)),
    ],
)  # fmt: skip
def test_platform_names(entry, expected):
    origin = origin_of(entry)
    assert (origin.platform, origin.id, origin.name, origin.file, origin.time, origin.late) == expected


PIECES = ["_", "-", " - ", "12", "0", "²", "LATE", "anon_ab123", "_assignsubmission_file", "_attempt_", "/", "..", "\\"]
PIECES += ["2027-13-45-99-00-00", "Feb 31, 2027 904 PM", "7-8", ".py", ".txt", ".zip", ".ipynb", "text.html", "é", "\n"]
NAMES = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), min_size=1, max_size=9).map("".join)


@given(st.lists(NAMES.filter(lambda name: name[:1] not in ("", "\0")), max_size=6))
def test_any_names_give_each_student_a_submission_or_a_cause(names):
    intake, chosen = taken(write_class(dict.fromkeys((name.partition("\0")[0] for name in names), RIGHT), "any.zip"))
    assert [student.key for student in intake.students] == list(chosen)
    assert "grader-fault" not in chosen.values()


@given(st.integers(0, 700), st.binary(min_size=1, max_size=4))
def test_a_damaged_zip_gives_students_or_a_message(at, noise):
    whole = zipped({"이.py": "x = 1", "b.zip": zipped({"c/maze.py": "y = 2"}), "d.ipynb": notebook("z = 3")})
    Path("c.zip").write_bytes(whole[:at] + noise + whole[at + len(noise) :])
    with suppress(UsageError):
        assert "grader-fault" not in taken("c.zip")[1].values()


@pytest.mark.parametrize(
    "files",
    [
        {"maze-1.py": RIGHT},
        {"maze (1).py": RIGHT, "report.pdf": "%PDF"},
        {"Maze.PY.txt": RIGHT},
        {"lab.zip": zipped({"lab/maze.py": RIGHT, "__MACOSX/lab/._maze.py": "\0"})},
        {".git/hooks/maze.py": WRONG, "tests/test_maze.py": "import maze", "src/미로.py": RIGHT, "main.py": "pass"},
        {"maze.py": STUB, "mine.py": RIGHT},
        {"maze.py": "", "mine.py": RIGHT},
        {"maze.py": RIGHT, "maze (1).py": WRONG, "old/maze.py": WRONG, "draft.py": WRONG},
        {"a.py": RIGHT, "b.py": RIGHT},
        {"maze.py": "def findMazePath(x, y):\r\n    # TODO\r\n    pass\r\n", "maze_final.py": RIGHT},
        {"maze.py": 'def findMazePath(x, y):\n    """Fill in."""\n    return False\nN = 2', "src/maze.py": RIGHT},
        {"Maze.java": "class Maze { boolean findMazePath(int x, int y) { /* ? */ return false; } }", "a.py": RIGHT},
        {"a.zip": zipped({"-1" * 30_000 + "x.py": RIGHT, "aid.py": ""})},
        {"maze.py": RIGHT, "data.py": "#" * 300_000, "broken.zip": "no"},
    ],
)
def test_the_answer_is_found(files):
    _intake, chosen = taken(write_class({f"eva/{name}": text for name, text in files.items()}))
    assert chosen["eva"].source.decode() == RIGHT


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"": ""}, "empty"),
        ({"maze.py": ""}, "empty"),
        ({"maze.py": "\ufeff \r\n"}, "empty"),
        ({"maze.ipynb": notebook("")}, "empty"),
        ({"maze.py": b"\0" * 4096}, "unreadable"),
        ({"Maze.java": "%PDF-1.7 text"}, "unreadable"),
        ({"maze.py": "{\\rtf1 def findMazePath(x, y):}"}, "unreadable"),
        ({"maze.pdf": "%PDF"}, "no-source"),
        ({"first.py": WRONG, "second.py": RIGHT}, "ambiguous"),
        ({"maze.py": "#" * 300_000, "old.py": WRONG}, "too-large"),
        ({"maze.py": USES_HELPER, "steps.py": "#" * 300_000}, "too-large"),
        ({"maze.py": STUB, "work.zip": "no"}, "unreadable"),
        ({"maze.ipynb": "[" * 100_000}, "unreadable"),
        ({"a.zip": zipped({"maze.py": RIGHT}, zipfile.ZIP_BZIP2)}, "unreadable"),
        ({"a.zip": zipped({"d/" * 5000 + "maze.py": RIGHT})}, "too-large"),
        ({"a.zip": zipped({"../maze.py": RIGHT})}, "unreadable"),
        ({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"maze.py": RIGHT})})})})}, "too-large"),
        ({"a.zip": zipped(dict.fromkeys(map(str, range(5001)), ""), zipfile.ZIP_STORED)}, "too-large"),
    ],
)
def test_work_that_cannot_be_graded_has_a_cause(files, cause):
    assert taken(write_class({f"eva/{name}": text for name, text in files.items()}))[1] == {"eva": cause}


def test_a_file_that_cannot_be_decoded_is_flagged_on_every_run():
    source = write_class({"eva.py": RIGHT.encode() + b"x = '\x81\x20\x8d'"})
    for _run in range(2):
        assert batch(source) == 1
        assert (grades()["eva"]["score"], grades()["eva"]["cause"]) == ("", "encoding")


def test_a_language_that_crashes_on_one_student_flags_only_them(monkeypatch):
    monkeypatch.setattr(type(bundled("maze").registry.languages["python"]), "companions", lambda *_: 1 / 0)
    chosen = taken(write_class({"eva/maze.py": USES_HELPER, "eva/steps.py": "", "bo.py": RIGHT}))[1]
    assert (chosen["eva"], chosen["bo"].name) == ("grader-fault", "bo.py")


def test_a_flat_folder_has_no_helpers_and_hides_nothing():
    files = {"eva.py": USES_HELPER, "steps.py": WRONG, "s-1.py": RIGHT, "s-2.py.txt": RIGHT, "lab_3_2027_li.py": RIGHT}
    intake, chosen = taken(write_class(files | {"bo.pdf": "", "expected.yaml": "", ".DS_Store": ""}))
    assert list(chosen) == ["bo", "eva", "lab_3_2027_li", "s-1", "s-2", "steps"]
    assert chosen["eva"].files == {}
    assert [line.partition(":")[0] for line in intake.set_aside] == [".DS_Store", "expected.yaml"]


def test_canvas_namesakes_uploads_and_renamed_helpers():
    files = {
        "kimhana_11_901_maze.py": WRONG,
        "kimhana_11_950_maze-1.py": USES_HELPER,
        "kimhana_11_951_steps-2.py": "NEW = 1",
        "kimhana_LATE_12_902_maze.py": RIGHT,
        "liubo_13_text.html": "<p>sorry</p>",
    }
    intake, chosen = taken(write_class(files, "submissions.zip"))
    assert [(each.id, each.late) for each in intake.students] == [("11", False), ("12", True), ("13", False)]
    assert (chosen["kimhana_11"].source.decode(), chosen["kimhana_11"].files) == (USES_HELPER, {"steps.py": b"NEW = 1"})
    assert chosen["liubo_13"] == "no-source"


def test_the_newest_attempt_counts():
    early, late = "Lab_3_e_ruiz_attempt_2027-03-01-09-05-00", "Lab_3_e_ruiz_attempt_2027-03-02-08-00-00"
    receipt = "Name: Eva Ruiz (e_ruiz)\nAssignment: Lab_3\n"
    files = {f"{early}.txt": receipt, f"{early}_maze.py": WRONG, f"{late}.txt": receipt, f"{late}_mine.py": RIGHT}
    intake, chosen = taken(write_class(files, "blackboard.zip"))
    assert (intake.students[0].name, chosen["e_ruiz"].source.decode()) == ("Eva Ruiz", RIGHT)

    files = {"7-88 - Bo - Mar 1, 2027 1105 AM/maze.py": WRONG, "7-88 - Bo - Mar 1, 2027 115 PM/maze.py": RIGHT}
    assert taken(write_class(files | {"index.html": ""}, "brightspace.zip"))[1]["Bo_7"].source.decode() == RIGHT


@pytest.mark.parametrize(
    ("name", "form", "encoding"),
    [("김하늘", "NFD", "utf-8"), ("김하늘", "NFC", "cp949"), ("José", "NFD", "utf-8"), ("Müller", "NFC", "cp850")],
)
def test_names_in_zips_from_macos_and_windows(name, form, encoding):
    raw = unicodedata.normalize(form, name).encode(encoding)
    stand_in = "Q" * len(raw)
    data = zipped({f"lab/{stand_in}.py": RIGHT, "lab/bo.py": RIGHT, "__MACOSX/lab/._bo.py": ""})
    Path("lab.zip").write_bytes(data.replace(stand_in.encode(), raw))
    assert set(taken("lab.zip")[1]) == {name, "bo"}


@pytest.mark.parametrize(
    "names",
    [["eva/maze.py", "eva/aid.py"], ["eva/src/a.py"], ["c/eva/a.py"], ["c/eva.py"], ["x/y/eva/a.py", "x/y/README.md"]],
)
def test_a_class_of_one_is_told_from_a_wrapping_folder(names):
    assert list(taken(write_class(dict.fromkeys(names, RIGHT), "c.zip"))[1]) == ["eva"]


def test_links_are_not_followed():
    Path("canary").mkdir()
    Path("canary/maze.py").write_text(RIGHT)
    folder = write_class({"eva/": ""})
    (folder / "eva/maze.py").symlink_to(Path("canary/maze.py").absolute())
    (folder / "bo").symlink_to(Path("canary").absolute())
    os.mkfifo(folder / "li.py")
    assert taken(folder)[1] == {"bo": "no-source", "eva": "unreadable", "li": "unreadable"}

    link = zipfile.ZipInfo("eva.py")
    link.external_attr = 0o120777 << 16
    intake, chosen = taken(write_class({link: "canary/maze.py", "../bo.py": RIGHT, "/li.py": RIGHT}, "c.zip"))
    assert (chosen, len(intake.set_aside)) == ({"eva": "unreadable"}, 2)


@pytest.mark.parametrize(("limit", "value"), [("ENTRIES", 2), ("ENTRIES", 19), ("EXPANDED_BYTES", 100)])
def test_a_download_past_a_limit_is_refused(monkeypatch, limit, value):
    monkeypatch.setattr(tree, limit, value)
    with pytest.raises(UsageError, match="more than"):
        taken(write_class({f"{n}.py": RIGHT for n in range(20)}, "c.zip"))


@pytest.mark.parametrize(
    "stems",
    [
        ["task_4_270417_maze", "task_4_270418_maze"],
        ["hw_2_270417_eva", "hw_2_270418_bo", "HW_2_270419_li"],
        ["eva_2027_1_maze", "bo_2027_1_maze"],
    ],
)
def test_ordinary_names_are_not_canvas(stems):
    intake, chosen = taken(write_class({f"{stem}.py": RIGHT for stem in stems}))
    assert (set(chosen), {student.platform for student in intake.students}) == (set(stems), {""})


def test_a_number_in_a_canvas_name_is_not_the_user_id():
    stems = ["ruiz_51_7001", "liu_52_7002_270417", "kim_53_7003", "lab_4_54_7004", "lab_4_55_7005"]
    intake, _chosen = taken(write_class({f"{stem}_maze.py": RIGHT for stem in stems}, "submissions.zip"))
    assert sorted(student.platform_id for student in intake.students) == ["51", "52", "53", "54", "55"]


@pytest.mark.parametrize("name", ["all.zip", "all"])
def test_a_wrapped_class_may_hold_the_starting_file(name):
    files = {f"week3/{stem}.py": RIGHT for stem in ("eva", "bo", "li", "maze")}
    assert set(taken(write_class(files, name))[1]) == {"eva", "bo", "li", "maze"}


def test_one_students_project_is_not_a_class():
    files = {"maze.py": "import grid, steps\n" + RIGHT, "grid.py": "", "steps.py": "", "test_a.py": "", "main.py": ""}
    assert list(taken(write_class({f"eva/{name}": text for name, text in files.items()}, "c.zip"))[1]) == ["eva"]


@pytest.mark.parametrize(
    "source",
    [
        "findMazePath = lambda x, y: x < y",
        "def findMazePath(x, y):\n    pass\n    return x < y",
        "def findMazePath(x, y): return False or x < y",
    ],
)
def test_short_work_is_not_a_placeholder(source):
    assert taken(write_class({"eva/maze.py": source, "eva/old.py": WRONG}))[1]["eva"].source.decode() == source


def test_what_was_passed_over_is_named():
    files = {"group/eva.py": RIGHT, "group/bo.py": RIGHT, "li/small.py": "def typo(x): 1", "li/old.py": RIGHT}
    attempts = [f"7-88 - Cy - {day}.3.2027 0904 - maze.py" for day in (1, 2)]
    assert batch(write_class(files | dict(zip(attempts, (RIGHT, WRONG), strict=True)))) == 1
    assert {key: row["note"].partition(": ")[2] for key, row in grades().items()} == {
        "Cy_7": ", ".join(attempts) + ".",
        "group": "eva.py.",
        "li": "small.py.",
    }


def test_packages_are_graded_and_written_with_their_paths():
    main = "from aid.deep import steps\n" + RIGHT + "assert steps.ONE\n"
    files = {"maze.py": main, "aid/__init__.py": "", "aid/deep/steps.py": "ONE = 1", "aid/odd:name/x.py": ""}
    source = write_class({f"eva/src/{name}": text for name, text in files.items()} | {"bo.py": RIGHT}, "c.zip")
    assert batch(source, "-j", 1, "--sources") == 0
    assert grades()["eva"]["score"] == "100"
    folder = Path("out/sources/eva")
    assert {file.relative_to(folder).as_posix() for file in folder.rglob("*.py")} == {
        name.replace(":", "_") for name in files
    }
