from datetime import datetime

import pytest
from babel.dates import format_datetime
from classes import RIGHT, WRONG, taken, write_class
from hypothesis import given
from hypothesis import strategies as st

from grader.intake.times import LANGUAGES, stated_time


def attempts(files):
    """By student, each attempt's time, lateness and files."""
    return {
        key: [(each.time, each.late, [node.name[-4:] for _origin, node in each.entries]) for each in found]
        for key, found in taken(write_class(files, "download.zip"))[0].attempts.items()
    }


@pytest.mark.parametrize("word", ["attempt", "poging", "intento", "시도", "lần thử"])
def test_blackboard_in_any_language_gives_every_attempt(word):
    early, late = f"Lab_3_e_ruiz_{word}_2027-03-01-09-05-07", f"Lab_3_e_ruiz_{word}_2027-03-02-08-00-00"
    receipt = "姓名\uff1aEva Ruiz \uff08e_ruiz\uff09\r\n"
    files = {f"{early}.txt": receipt, f"{early}_a.py": WRONG, f"{late}.txt": receipt, f"{late}_b.py": RIGHT}
    assert attempts({f"wrapper/{name}": text for name, text in files.items()}) == {
        "e_ruiz": [(datetime(2027, 3, 1, 9, 5, 7), None, ["a.py"]), (datetime(2027, 3, 2, 8), None, ["b.py"])]
    }
    (student,) = taken("download.zip")[0].students
    assert (student.name, student.note) == ("Eva Ruiz", "The newest attempt counts. Earlier attempts: 1.")


def test_a_name_before_a_time_is_not_taken_for_blackboards_word():
    names = [f"hw_1_{who}_2027-03-01-09-05-0{n}_maze.py" for n, who in enumerate(["kim", "kim", "lee"])]
    assert list(attempts(dict.fromkeys(names, RIGHT)).values()) == [[(None, None, ["e.py"])]] * 3


def test_brightspace_and_canvas_say_what_they_know():
    files = {"7-88 - Bo - 2. März 2027 0904 - b.py": RIGHT, "7-88 - Bo - 28. Februar 2027 2359 - a.py": WRONG}
    assert attempts(files) == {
        "Bo_7": [(datetime(2027, 2, 28, 23, 59), None, ["a.py"]), (datetime(2027, 3, 2, 9, 4), None, ["b.py"])]
    }
    assert attempts({"kim_LATE_11_901_a.py": RIGHT, "liu_12_902_a.py": RIGHT}) == {
        "kim_11": [(None, True, ["a.py"])],
        "liu_12": [(None, False, ["a.py"])],
    }


@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(LANGUAGES),
    st.sampled_from(["EEEE, d MMMM y, HH:mm", "EEEE, d MMMM y, h:mm a", "MMM d, y h:mm a"]),
)
def test_a_time_in_words_is_read_rightly_or_not_at_all(time, language, pattern):
    found = stated_time(format_datetime(time, pattern, locale=language))
    assert found == time.replace(second=0, microsecond=0) or (found is None and language not in ("en", "ko", "de"))


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("lunes, 1 de marzo de 2027, 12:05 a. m.", "2027-03-01 00:05"),
        ("2027년 3월 1일 오후 12:05", "2027-03-01 12:05"),
        ("2027年 03月 1日(月曜日) 21:05", "2027-03-01 21:05"),
        ("maanantai, 1. marraskuuta 2027, 21.05", "2027-11-01 21:05"),
        ("2027-03-01 21:05:59", "2027-03-01 21:05"),
        ("목요일, 4 12월 2026, 7:35 AM", "2026-12-04 07:35"),
        ("jan. 18, 2027 7:33 em", "2027-01-18 19:33"),
        ("3/15/27 21:05", "2027-03-15 21:05"),
        ("03/04/2027 21:05", None),
        ("31 February 2027, 9:05 PM", None),
        ("1 March 2027", None),
    ],
)
def test_times(text, time):
    assert stated_time(text) == (time and datetime.fromisoformat(time))
