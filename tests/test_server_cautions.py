"""A student knows where they stand, and what a hand-in will cost before it is made."""

import io
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from courses import scored
from serving import RIGHT, WRONG, WRONG_IF_HIDDEN, hours_from_now, served, write_served_course

from grader.cli import main
from grader.intake import times

pytestmark = pytest.mark.usefixtures("workers_in_threads")
FACTORIAL = "def factorial(n):\n    return n * factorial(n - 1) if n else 1\n"


@pytest.fixture
def terminal(capsys, monkeypatch):
    """Hands a file in with someone there to answer, and gives what was said."""

    def hand_in(course, source, answer, name="double.py"):
        Path(name).write_text(source)
        with monkeypatch.context() as patch:
            patch.setenv("GRADE_TOKEN", course.invite("ana"))
            patch.setattr(sys, "stdin", io.StringIO(answer))
            for stream in sys.stdin, sys.stdout:
                patch.setattr(stream, "isatty", lambda: True)
            main(["submit", name, "-a", "double", "--to", course.site.url])
        return "".join(capsys.readouterr())

    return hand_in


def test_back_from_a_receipt_says_so_and_spends_nothing():
    with served(write_served_course({"attempts": 3})) as course:
        ana = course.visit("ana")
        check = ana.hand_in(action="check").location.partition("?")[0]
        form = {"check": check.rpartition("/")[2], "key": check.rpartition("/")[2], "sure": ""}
        assert f'name="key" value="{form["key"]}"' in ana.get(check).text
        receipt = ana.hand_in("", **form).location
        ana.hand_in(WRONG)
        page = ana.get(check).text
        assert (
            "This work is handed in" in page and "Nothing was handed in" not in page and 'value="hand-in"' not in page
        )
        assert ana.hand_in("", **form).location == receipt and len(course.attempts()) == 2


def test_the_whole_cost_of_late_work_comes_first_and_stays(terminal):
    entries = {"due": hours_from_now(-30)}, {"assignment": "maze", "due": hours_from_now(-10)}
    with served(write_served_course(*entries, grace_days=1)) as course, course.listening():
        scored(course.site.term, "ana", (times.now() - timedelta(hours=1)).isoformat(), 100)
        ana, taken = course.visit("ana"), "whose score falls from 100/100 to 90/100"
        assert all(text in ana.get("/assignments/double").text for text in (taken, "at most 90/100"))
        held = ana.hand_in().location
        for _reload in range(2):
            assert all(text in ana.get(held).text for text in ("Not handed in yet", taken, "will be 90/100"))
        said = terminal(course, RIGHT, "n\n")
        assert taken in said and "will be 90/100" in said and len(course.attempts()) == 1
        receipt = terminal(course, RIGHT, "y\n").partition("Receipt")[2]
        assert "your score is 90/100" in receipt and "short of grace days, and scores 90/100" in receipt


def test_what_lateness_costs_a_teammate_is_asked_about_even_if_the_sender_is_on_time():
    Path("teams.csv").write_text("student,team\nana,Red\nben,Red\n")
    entries = {"due": hours_from_now(-30), "teams": "teams.csv"}, {"assignment": "maze", "due": hours_from_now(-10)}
    with served(write_served_course(*entries, grace_days=1, extended=f"ana,double,{hours_from_now(5)},")) as course:
        scored(course.site.term, "ben", (times.now() - timedelta(hours=1)).isoformat(), 100)
        ana = course.visit("ana")
        asked = ana.from_editor("hand-in", {"double.py": RIGHT}).json
        assert asked["message"].splitlines() == [
            "For a teammate, being late costs 10% of the maximum.",
            "Grace days that it uses of a teammate: 1.",
            "That lowers a teammate's score in another assignment.",
        ]
        assert 'name="days_late" value="2"' in ana.get(ana.hand_in().location).text and len(course.attempts()) == 1
        assert ana.from_editor("hand-in", {"double.py": RIGHT}, days_late=asked["days_late"]).status_code == 200
        assert "For a teammate, being late costs 10% of the maximum." in ana.api("attempts/2").json["hand_in"]["notes"]


def test_an_excused_student_is_shown_no_penalty():
    with served(write_served_course({"due": hours_from_now(-30)}, extended="ana,double,excused,")) as course:
        ana = course.visit("ana")
        receipt = ana.hand_in().location
        course.grade()
        texts = [ana.get(path).text.partition("<body>")[2] for path in ("/assignments/double", receipt)]
        texts.append(str(ana.api("attempts/1").json["hand_in"]["notes"]))
        assert not [text for text in texts for words in ("20%", "10%", "Days late", "Late penalty") if words in text]


def test_a_limited_attempt_is_not_spent_on_mistaken_work_without_asking(terminal):
    with served(write_served_course({"attempts": 2}, {"assignment": "factorial"})) as course, course.listening():
        ana = course.visit("ana")
        assert "does not load" in ana.get(ana.hand_in("def double(n:\n").location).text
        asked = ana.from_editor("hand-in", {"double.py": FACTORIAL})
        assert asked.status_code == 409 and "your work for Factorial, not for Twice" in asked.json["message"]
        assert "cannot find `double`" in terminal(course, "def twice(n):\n    return 2 * n\n", "\n")
        assert course.attempts() == []
        assert ana.from_editor("hand-in", {"factorial.py": "def ("}, "factorial").status_code == 200
        assert "[y/N]" not in terminal(course, WRONG, "") and "Receipt" in terminal(course, "def (", "y\n")


def test_a_worse_attempt_leaves_the_comments_and_the_list_shows_new_ones():
    with served(write_served_course({"keep": "best"})) as course:
        ana, prof = course.visit("ana"), course.visit("prof")
        receipt = ana.hand_in().location
        course.grade()
        prof.post("/staff/assignments/double/students/ana", comment="Neat", line="2", newest="1")
        prof.post("/staff/questions/double/ana", text="See my comment")
        assert "New comments: 2" in ana.get("/assignments").text
        worse = ana.hand_in(WRONG).location
        course.grade()
        assert f'href="{receipt}">See the one that counts: #1' in ana.get(worse).text
        assert '<span class="staff-comment"><b>Comment</b> Neat' in ana.get(receipt).text
        assert "New comments" not in ana.get("/assignments").text
        assert "line 2 · Receipt #1" in ana.get("/assignments/double").text, "the editor has the newer code"


@pytest.mark.parametrize("by_hand", ["", "by_hand: {style: 5}\n"], ids=["automatic", "by hand"])
def test_only_points_by_hand_wait_for_marking_and_the_automatic_score_shows_meanwhile(by_hand):
    with served(write_served_course(more=by_hand)) as course:
        ana, prof = course.visit("ana"), course.visit("prof")
        ana.hand_in()
        course.grade()
        page = ana.get("/assignments").text
        assert "<b>100</b>/100" in page.partition('class="list"')[2]
        assert ("Marking is not finished" in page) == bool(by_hand)
        for path in "/staff", "/staff/assignments/double":
            assert ("Left to mark" in prof.get(path).text) == bool(by_hand)
        assert prof.get("/staff/assignments/double/next").location.endswith("/ana")


@pytest.mark.parametrize(("hours", "is_open"), [(-1, True), (-50, False)])
def test_the_list_says_whether_missing_work_can_still_come(hours, is_open):
    with served(write_served_course({"due": hours_from_now(hours)}, late={"days": 2})) as course:
        assert ("You can still hand in late" in course.visit("ana").get("/assignments").text) == is_open


def test_a_student_keeps_their_language_in_the_total_and_their_menu_on_a_missing_page():
    with served(write_served_course()) as course:
        ana = course.visit("ana")
        assert "<td>두 배</td>" in ana.get("/assignments", headers={"Accept-Language": "ko"}).text
        missing = ana.get("/nowhere")
        assert missing.status_code == 404 and "Sign out" in missing.text
        assert course.visit().get("/nowhere").status_code == 404


def test_withheld_results_are_called_provisional():
    with served(write_served_course({"show_hidden": "on-release", "keep": "best"})) as course:
        ana = course.visit("ana")
        paths = "/assignments", "/assignments/double", ana.hand_in(WRONG_IF_HIDDEN).location
        course.grade()

        def said():
            texts = [*(ana.get(path).text for path in paths), str(ana.api("attempts/1").json["hand_in"])]
            return {"the attempt that counts are provisional" in text for text in texts}

        assert said() == {True}
        course.visit("prof").post("/staff/assignments/double/release", shown="1")
        assert said() == {False}


def test_someone_who_is_signed_out_lands_on_the_page_that_they_asked_for():
    with served(write_served_course()) as course:
        for person, wanted, landed in (
            ("ana", "/assignments/double", "/assignments/double"),
            ("prof", "/staff/term", "/staff/term"),
            ("ana", "/staff/term", "/"),
        ):
            visit = course.visit()
            assert "Open your link again" in visit.get(wanted).text
            assert visit.post("/sign-in", token=course.invite(person)).location == landed
        assert "return n + 2" in course.visit().hand_in(WRONG).text
