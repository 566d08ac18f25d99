"""A marking team: assistants, rubrics, groups, questions about a grade, comparing attempts, and the staff's lists."""

import re
from pathlib import Path

import pytest
from courses import ROSTER, scored
from serving import ASSIGNMENT, RIGHT, WRONG, served, write_served_course

from grader.assignment.exercise import Exercise
from grader.course.marks import read_marks
from grader.errors import AssignmentError, UsageError
from grader.intake.people import Student
from grader.model.sums import StaffMark
from grader.records import attempts, history, mark_schemes, marks, sheets
from grader.records.facts import UNUSABLE, MarkScheme, StoredAttempt
from grader.server import presence

pytestmark = pytest.mark.usefixtures("workers_in_threads")

HOME = "/staff/assignments/double"
ANA, BEN, CHO = (f"{HOME}/students/{who}" for who in ("ana", "ben", "cho"))
RUBRIC = """by_hand:
  style: {points: 5, levels: [{points: 5, text: Clear}, {points: 2, text: Hard to follow}]}
  tests: 10
"""
STAFF = [{"id": "prof", "name": "Prof. Kim"}, {"id": "lee", "name": "Lee", "role": "assistant", "sections": ["A"]}]


@pytest.fixture
def course(request):
    """Ana, Ben and Cho have each handed in work that scores 50."""
    Path("teams.csv").write_text("student,team\nana,Red\nben,Red\ncho,Red\n")
    entry = {"due": "2020-03-01 23:59"} | getattr(request, "param", {})
    with served(write_served_course(entry, more=RUBRIC, staff=STAFF, roster=ROSTER + "dev,Dev,B\n")) as course:
        for student in "ana", "ben", "cho":
            scored(course.site.term, student, "2020-03-01 10:00", 50, "double", {"style": 5, "tests": 10})
        set_scale(course, RUBRIC)
        yield course


def set_scale(course, by_hand):
    Path("edited.yaml").write_text(ASSIGNMENT + by_hand, "utf-8")
    with course.store.writing() as db:
        mark_schemes.save(
            db, "double", mark_schemes.as_worded(MarkScheme(automatic_max=100), Exercise(Path("edited.yaml")))
        )


def standing(course, student):
    return course.site.term.transcript(student).standings["double"]


def points(course, student):
    return [(mark.item, mark.points) for mark in standing(course, student).sum.marks if mark.points is not None]


def send(visit, page, **form):
    """Sends a form of the page as it is now."""
    text = visit.get(page).text
    now = re.search(rf'value="{form.get("item")}"><input type="hidden" name="versions" value="(.*?)"', text)
    newest = re.search(r'name="newest" value="(\d+)"', text)[1]
    return visit.post(page, **{"newest": newest, "versions": now[1] if now else ""} | form)


def give(visit, page, item="style", **form):
    return send(visit, page, action="give", item=item, **form)


def test_an_assistant_sees_and_marks_only_their_sections(course):
    prof, lee = course.visit("prof"), course.visit("lee")
    send(prof, CHO, comment="Only for Cho")
    course.visit("cho").post("/assignments/double/questions", text="Only for Cho")
    for path in "/staff", HOME, ANA, "/staff/history", "/staff/history?student=cho", "/staff/questions":
        page = lee.get(path)
        assert page.status_code == 200 and not re.search(r"Cho\b|Dev\b|/settings|/staff/term|/lti", page.text), path
    assert "Ben Example" in lee.get(HOME).text and give(lee, ANA, level="Clear").status_code == 303
    assert lee.get(f"{HOME}/next?after=ben").location.endswith("/ana")
    assert send(lee, ANA, target="cause:wrong-answer", comment="For all").status_code == 400
    send(prof, ANA, target="cause:wrong-answer", points="-1")
    assert lee.post(ANA, mark=3, version=1, action="remove").status_code == 400
    assert points(course, "cho") == [("", -1)]


def test_an_item_has_one_value_and_a_level_follows_the_rubric(course):
    prof, lee = course.visit("prof"), course.visit("lee")
    send(prof, ANA, item="style", points="3", line="2", comment="Here")
    assert send(lee, ANA, item="style", points="1").status_code == 409
    assert give(lee, ANA, level="Clear", versions="").status_code == 409
    assert give(lee, ANA, level="No such").status_code == give(lee, ANA, points="6").status_code == 400
    for page in ANA, BEN:
        give(lee, page, level="Hard to follow")
    give(prof, CHO, points="2")
    assert send(prof, CHO, item="style", comment="Long lines").status_code == 303
    assert [mark.comment for mark in standing(course, "ana").sum.marks] == ["Hard to follow\nHere"]
    set_scale(course, RUBRIC.replace("points: 2", "points: 3"))
    set_scale(course, RUBRIC.replace("points: 2, text: Hard", "points: 4, text: Not easy"))
    assert [points(course, who) for who in ("ana", "ben", "cho")] == [[("style", 4)], [("style", 4)], [("style", 2)]]
    assert "Not easy to follow" in course.visit("ben").get("/assignments/double").text
    give(lee, BEN, points="")
    assert standing(course, "ben").sum.marks == ()


def test_rows_of_a_sheet_keep_their_sum_but_are_not_added_to_the_sites(course):
    prof = course.visit("prof")
    give(prof, ANA, level="Clear")
    with course.store.writing() as db:
        rows = [StaffMark("ana", "style", 4, line=1), StaffMark("ana", "style", -1, "Long", 2)]
        assert len(sheets.take(db, "double", "marks.csv", rows, by="kim", reserved=["style"])) == 1
    assert points(course, "ana") == [("style", 4), ("style", -1)] and 'value="3" aria-label' in prof.get(ANA).text
    give(prof, ANA, level="Hard to follow")
    assert [(mark.points, mark.comment) for mark in standing(course, "ana").sum.marks] == [
        (2, "Hard to follow"),
        (None, "Long"),
    ]


def test_a_sheet_names_levels_and_teams():
    def read(rows):
        Path("marks.csv").write_text("student,item,points,comment,level\n" + rows)
        mark_scheme = MarkScheme("", 20, {"style": 5}, levels={"style": {"Clear": 5}})
        students = [Student(key="ana"), Student(key="ben")]
        return read_marks(
            Path("marks.csv"), students, mark_scheme, lambda who: ("ana", "ben") if who == "team:Red" else ()
        )

    assert read("team:Red,style,,,clear\nben,style,1,,") == [
        StaffMark("ana", "style", 5, level="Clear"),
        StaffMark("ben", "style", 1),
    ]
    for row, cause in ("ana,style,,,Clean", "no level `Clean`"), ("ana,style,4,,Clear", "gives 5 points"):
        with pytest.raises(UsageError, match=f"marks.csv:2: .*{cause}"):
            read(row)


@pytest.mark.parametrize(
    ("level", "cause"),
    [("{points: 6, text: B}", "at most 5"), ("{points: 1, text: a}", "twice"), ("{points: 1, txet: B}", "`text`")],
)
def test_a_bad_rubric_gets_its_line_and_cause(level, cause):
    write_served_course(
        more=f"by_hand:\n  style:\n    points: 5\n    levels:\n    - {{points: 5, text: A}}\n    - {level}"
    )
    with pytest.raises(AssignmentError, match=f"double.yaml:15: .*{cause}"):
        Exercise(Path("double.yaml"))


@pytest.mark.parametrize(
    ("by_hand", "flag"),
    [
        ("by_hand: {style: 5, tests: 10}", "level that is no longer"),
        (RUBRIC.replace("tests: 10", "tests: 6"), "has 8 points, but is now worth 6"),
        (RUBRIC.replace("tests", "checks"), "`tests` is no longer in `by_hand`"),
    ],
)
def test_an_edit_flags_the_marks_that_no_longer_fit(course, by_hand, flag):
    prof = course.visit("prof")
    give(prof, ANA, level="Clear")
    give(prof, ANA, "tests", points="8")
    assert standing(course, "ana").flags == [] and prof.get(f"{HOME}/next").location.endswith("/ben")
    for _again in range(2):
        set_scale(course, by_hand)
    assert flag in standing(course, "ana").flags[-1] and standing(course, "ana").sum.earned == 63
    assert prof.get(f"{HOME}/next").location.endswith("/ana")


def test_points_with_no_item_are_no_silent_bonus(course):
    prof = course.visit("prof")
    assert "have no item" in send(prof, ANA, points="4").text and points(course, "ana") == []
    assert send(prof, ANA).status_code == 303
    send(prof, ANA, points="+4")
    assert "4 points have no item" in standing(course, "ana").flags[0]


def test_work_that_only_awaits_its_marks_needs_no_attention(course):
    prof = course.visit("prof")
    page = prof.get(HOME).text
    assert 'data-mark="1">3<' in page and "Still to mark: style, tests." in page and "Need you" not in page
    assert "Still to mark: style, tests." in prof.get("/staff/term").text
    send(prof, ANA, points="+4")
    assert 'data-attention="1">1<' in prof.get(HOME).text


def test_a_fix_is_offered_as_a_group_in_one_language(search_for_fixes):
    with served(write_served_course()) as course:
        course.visit("ana").api("attempts", WRONG)
        course.grade()
        assert course.visit("prof").get(ANA).text.count('<option value="fix:') == 1


def test_a_groups_mark_is_at_each_finding_says_its_reach_and_can_leave_one_out(course):
    prof = course.visit("prof")
    send(prof, ANA, target="cause:wrong-answer", points="-2", comment="Look", line="7")
    assert [mark.line for mark in standing(course, "ben").sum.marks] == [1]
    assert "Remove for all 3" in prof.get(ANA).text
    prof.post(BEN, mark=1, version=1, action="except")
    send(prof, ANA, mark=1, version=1, target="cause:wrong-answer", points="-3")
    assert "Saved. Students affected: 2." in prof.get(ANA).text
    assert [points(course, who) for who in ("ben", "cho")] == [[], [("", -3)]]
    prof.post(BEN, mark=1, version=2, action="include")
    assert points(course, "ben") == [("", -3)]
    prof.post(BEN, mark=1, version=2, action="remove")
    assert "Removed. Students affected: 3." in prof.get(ANA).text


@pytest.mark.parametrize("course", [{"teams": "teams.csv"}], indirect=True)
def test_a_team_is_marked_together_and_a_personal_mark_stays(course):
    prof, lee, team = course.visit("prof"), course.visit("lee"), ("ana", "ben", "cho")
    give(lee, ANA, level="Clear", team=1)
    assert [points(course, who) for who in team] == [[("style", 5)], [("style", 5)], []]
    give(prof, BEN, points="1")
    give(prof, ANA, level="Hard to follow", team=1)
    assert "Not changed for Ben Example" in prof.get(ANA).text
    assert [points(course, who) for who in team] == [[("style", 2)], [("style", 1)], [("style", 2)]]
    send(prof, ANA, comment="Good teamwork", team=1)
    assert [(mark.comment, mark.stale) for mark in standing(course, "ben").sum.marks][-1] == ("Good teamwork", False)
    prof.post(ANA, mark=4, version=1, action="remove", team=1)
    assert [len(standing(course, who).sum.marks) for who in team] == [1, 1, 1]


def test_markers_see_each_other_and_are_sent_to_different_students(course, monkeypatch):
    prof, lee = course.visit("prof"), course.visit("lee")
    assert [visit.get(f"{HOME}/next").location for visit in (lee, prof)] == [ANA, BEN]
    assert "Lee is marking" in prof.get(HOME).text and "Left to mark: 3" in prof.get(ANA).text
    assert lee.get("/staff/markers/double/ana").json == {"others": ["Prof. Kim"]}
    monkeypatch.setattr(presence, "SECONDS", 0)
    assert lee.get("/staff/markers/double/ana").json == {"others": []}


def test_a_student_asks_and_both_see_the_thread(course):
    ana, lee, path = course.visit("ana"), course.visit("lee"), "/assignments/double/questions"
    assert "Ask about this grade" in ana.get("/assignments/double").text
    too_long = ana.post(path, text="why " * 600)
    assert too_long.status_code == ana.post(path, text=" ").status_code == 400 and "why why" in too_long.text
    for _twice in range(2):
        ana.post(path, text="Why <b>50</b>?")
    assert "Questions to answer: 1" in lee.get("/staff").text
    assert "Waiting for an answer (1)" in lee.get("/staff/questions").text
    lee.post("/staff/questions/double/ana", text="See line 1.")
    for page in ana.get("/assignments/double"), ana.get("/attempts/1"), lee.get(ANA):
        assert page.text.count("Why &lt;b&gt;50&lt;/b&gt;?") == page.text.count("See line 1.") == 1
    assert "Waiting for an answer (0)" in lee.get("/staff/questions").text
    assert "Why" not in course.visit("ben").get("/assignments/double").text
    assert [ana.post(path, text=str(number)).status_code for number in range(11)] == [303] * 10 + [400]


def test_an_attempt_is_compared_with_the_one_before():
    with served(write_served_course()) as course:
        ana, prof = course.visit("ana"), course.visit("prof")
        ana.api("attempts", WRONG, name="first.py")
        ana.api("attempts", RIGHT)
        course.grade()
        assert "/staff/attempts/2/changes" in prof.get(ANA).text
        page = prof.get("/staff/attempts/2/changes").text
        assert re.findall(r"<(del|ins)>(.*?)</", page) == [("del", "    return n + 2"), ("ins", "    return 2 * n")]
        assert re.search(r"Passes now.*double\(3\)", page) and "Fails now" not in page
        assert "first attempt" in prof.get("/staff/attempts/1/changes").text


def test_the_dashboard_says_who_is_missing_ungraded_and_left_out(course):
    prof = course.visit("prof")
    assert 'data-group="missing">1<' in prof.get(HOME).text
    for who, due in ("dev", "2099-01-01"), ("cho", "excused"):
        prof.post(f"{HOME}/extensions", who=who, due=due)
    give(prof, ANA, level="Clear")
    give(prof, ANA, "tests", points="0")
    page = prof.get(HOME).text
    assert 'data-group="missing"' not in page and 'data-mark="1">1<' in page
    assert re.search(r"1 of 4\. Left out:\s+Marking is not finished \(1\), excused \(1\), Not due yet \(1\)", page)
    assert "<summary>maze.py" in prof.get(CHO).text
    send(prof, BEN, points="60", final="1")
    assert "Everyone who handed in has been marked" in prof.get(f"{HOME}/next", follow_redirects=True).text
    with course.store.writing() as db:
        unusable = StoredAttempt(student="dev", assignment="double", state=UNUSABLE, cause="empty", download="a.zip")
        attempts.insert(db, unusable, None, "key")
    assert 'data-group="ungraded">1<' in prof.get(HOME).text and prof.get(f"{HOME}/next").location.endswith("/dev")


def test_the_history_has_names_a_search_and_pages(course):
    with course.store.writing() as db:
        for number in range(120):
            history.record(db, "lee", "mark", "double", "ben", after=f"note-{number}.")
        marks.add(db, "double", StaffMark("cho", comment="Well done"), by="prof")
    prof = course.visit("prof")
    page = prof.get("/staff/history?search=ben+EXAMPLE+lee&page=2").text
    assert "Page 2 of 2" in page and page.count("note-") == 20 and "search=ben+EXAMPLE+lee" in page
    page = prof.get("/staff/history?search=kim+well&page=99").text
    assert "Changes: 1." in page and "Cho Example" in page


def test_a_marker_goes_through_a_filter_by_keyboard_on_one_screen(browser):
    roster = ROSTER + "dev,Dev Example,A\n"
    with served(write_served_course(more=RUBRIC, staff=STAFF, roster=roster)) as course:
        for who in "ana", "ben", "cho", "dev":
            course.visit(who).api("attempts", RIGHT + "# more\n" * 100)
        course.grade()
        course.visit("lee").get(BEN)
        with course.listening() as url, browser.new_context(viewport={"width": 1366, "height": 650}) as context:
            page = context.new_page()
            page.goto(f"{url}/sign-in#{course.invite('prof')}")
            page.wait_for_selector(".list")
            page.goto(f"{url}{HOME}#section=A")
            page.click("#students tbody a")
            for name in "Ana Example", "Dev Example":
                page.wait_for_selector(f"#whose h2:text('{name}') >> xpath=/ancestor::body//*[@class='item current']")
                for part in "#source li", "#item-2", "[value=next]":
                    assert page.locator(part).first.evaluate("part => part.getBoundingClientRect().bottom") <= 650
                page.keyboard.type("27\n\n")
            page.wait_for_selector("#finished")
            assert "section=A" in page.url
        assert [standing(course, who).score for who in ("ana", "ben", "cho", "dev")] == [109, None, None, 109]
