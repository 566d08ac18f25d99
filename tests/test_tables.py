"""Every table that staff write takes the same spellings."""

from pathlib import Path

import pytest
from courses import blackboard, file_into_course, write_course, write_double

from grader.course.term import open_term
from grader.intake.roster import read_roster

pytestmark = pytest.mark.usefixtures("workers_in_threads")


@pytest.mark.parametrize(
    ("id_", "points"), [("20270417.0", "4.5"), ('"20270417,00"', "4.5E+00"), ("２０２７０４１７", "４．５")], ids=ascii
)
def test_ids_and_numbers_as_programs_and_input_methods_write_them(id_, points):
    roster = "id,name\n20270417,Ana Example\n"
    write_course(write_double(), roster=roster, extended=f"{id_},double,2027-03-20 09:00,")
    assert file_into_course(download := blackboard(("20270417", "03-19-09-00", 75))) == 0
    for sheet, text, score in (
        ("marks", f"student,item,points,comment\n{id_},neat,{points},\n", 79.5),
        ("overrides", f"student,score,note\n{id_},{points},\n", 4.5),
    ):
        Path(f"out/{sheet}.csv").write_text(text, "utf-8")
        assert file_into_course(download) == 0
        with open_term(Path("course.yaml")) as term:
            assert term.transcript("20270417").standings["double"].score == score


def test_a_markdown_fence_is_no_row():
    Path("roster.csv").write_text("```csv\nid,name\nana,Ana Example\n```\n")
    assert [person.ids for person in read_roster(Path("roster.csv"))] == [("ana",)]
