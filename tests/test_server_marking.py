"""The staff's changes: the rules of a mark, two editors at once, extensions and gradebooks."""

import pytest
from courses import scored
from serving import served, write_served_course

from grader.records import history, marks

pytestmark = pytest.mark.usefixtures("workers_in_threads")

ANA = "/staff/assignments/double/students/ana"


@pytest.fixture
def course():
    with served(write_served_course({"due": "2020-03-01 23:59"}, more="by_hand: {style: 10}\n")) as course:
        for student, score in ("ana", 50), ("ben", 50), ("cho", 100):
            scored(course.site.term, student, "2020-03-01 10:00", score, "double", {"style": 10})
        yield course


def given(course):
    with course.store.reading() as db:
        return [(each.mark.target, each.mark.points, each.mark.comment, each.by) for each in marks.all_marks(db)]


def score(course, student):
    return course.site.term.transcript(student).standings["double"].score


def test_two_editors_never_overwrite_each_other_unawares(course):
    prof, tutor = course.visit("prof"), course.visit("tutor")
    assert prof.post(ANA, newest=1, item="style", points="8").status_code == 303
    assert tutor.post(ANA, newest=1, item="Style", points="3").status_code == 409
    prof.post(ANA, newest=1, mark=1, version=1, item="style", points="9")
    late = tutor.post(ANA, newest=1, mark=1, version=1, item="style", points="3", comment="my words")
    assert late.status_code == 409 and "prof changed this mark first" in late.text and "my words" in late.text
    assert tutor.post(ANA, mark=1, version=1, action="remove").status_code == 409
    assert given(course) == [("ana", 9, "", "prof")]
    tutor.post(ANA, newest=1, mark=1, version=2, item="style", points="3,5")
    assert given(course) == [("ana", 3.5, "", "tutor")] and score(course, "ana") == 53.5
    tutor.post(ANA, mark=1, version=3, action="remove")
    with course.store.reading() as db:
        assert [each.by for each in history.changes(db) if each.action == "mark"] == ["prof", "prof", "tutor", "tutor"]


def test_a_form_follows_the_rules_of_a_sheet(course):
    prof = course.visit("prof")
    for form, words in [
        ({"item": "style", "points": "11"}, "between 0 and 10"),
        ({"points": "nan"}, "must be blank"),
        ({"comment": "x", "line": "-1"}, "not a line number"),
        ({"comment": "x" * 2001}, "longer than the limit"),
        ({"item": "style"}, "Give points"),
        ({"item": "style", "points": "1", "target": "cause:wrong-answer"}, "one student at a time"),
        ({"comment": "x", "target": "ben"}, "not in that group"),
        ({"points": "-1", "final": "1"}, "from 0 to 110"),
        ({"comment": "x", "newest": 0}, "New work came in"),
    ]:
        response = prof.post(ANA, **{"newest": 1} | form)
        assert (response.status_code, words in response.text) == (400, True), form
    assert given(course) == []


def test_marks_for_a_group_a_final_score_and_the_next_student(course):
    prof = course.visit("prof")

    def next_after(student):
        return prof.get(f"/staff/assignments/double/next?after={student}").location.rpartition("/")[2]

    for _twice in range(2):
        prof.post(ANA, newest=1, target="cause:wrong-answer", points="+5", comment="Close!")
    assert len(given(course)) == 1 and next_after("cho") == "ana"
    assert ["Close!" in course.visit(who).get("/assignments/double").text for who in ("ben", "cho")] == [True, False]
    prof.post(ANA, newest=1, points="77", final="1", comment="for staff")
    assert score(course, "ana") == 77 and next_after("cho") == "ben"
    assert "for staff" not in course.visit("ana").get("/assignments/double").text
    for newest, student in (2, "ben"), (3, "cho"):
        prof.post(ANA.replace("ana", student), newest=newest, item="style", points="10")
    assert next_after("") == "double"
    assert "ana,77,70\r\nben,65,59.09\r\ncho,110,100" in prof.get("/staff/gradebooks/term.csv").text
    assert prof.get("/staff/gradebooks/term.xlsx").data.startswith(b"PK")


def test_an_extension_reopens_an_assignment(course):
    prof, ana, changed = course.visit("prof"), course.visit("ana"), []
    course.site.on_scores_changed.append(lambda *what: changed.append(what))
    path = "/staff/assignments/double/extensions"
    for who, due in ("nobody", "2099-01-01"), ("ana", "soon"), ("ana", "2020-01-01"), ("", ""):
        assert prof.post(path, who=who, due=due).status_code == 400
    assert ana.hand_in().status_code == 403
    prof.post(path, who="Ana Example", due="2099-01-01 12:00")
    assert "2099-01-01 12:00 (Asia/Seoul)" in ana.get("/assignments/double").text and ana.hand_in().status_code == 303
    prof.post(f"{path}/revoke", student="ana")
    assert ana.hand_in().status_code == 403 and changed == [("double", None)] * 2
    assert prof.get("/staff/history").text.count("2099-01-01 12:00") == 2
