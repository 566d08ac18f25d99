"""The roster and the scores, against the stand-in LMS."""

import time
from pathlib import Path

import pytest
from courses import write_double
from flask import redirect
from linked import ANA, BEN, PROF, double, inputs, linked
from lms import CANVAS, running_lms

from grader.model.sums import StaffMark
from grader.records import grants, marks
from grader.records.facts import Extension
from grader.records.tables import lti_accounts
from grader.server.lti import scores

pytestmark = pytest.mark.usefixtures("workers_in_threads")

SCORES = "/items/1/scores"


def connected(both):
    both.register()
    both.lands_on(PROF)
    assert both.later() == {}
    return both


@pytest.fixture
def both():
    with linked() as each:
        yield connected(each)


def test_scores_reach_students_who_never_launched_and_outlast_a_restart(database):
    with linked(database) as both:
        lms = connected(both).lms
        lms.interruptions[SCORES] = lambda: ("", 503)
        both.score("ana", 75), both.score("ben", 100), both.score("cho", 25)
        assert both.later() == {}
        page = both.page()
        assert "have not arrived: 2" in page and "HTTP 503" in page and "75 / 100" in page
        assert "no score is sent for them: 1" in page
        for path in "/staff", "/staff/assignments/double":
            assert both.staff.get(path).text.count("have not reached the LMS") == 1
        lms.interruptions.clear()
        both.restart()
        both.sender.work()
        assert lms.scores == []  # it is too soon to try again
        both.post("/lti/retry")
        both.sender.work()
        assert len(lms.scores) == 2 and both.later() == {ANA: 75, BEN: 100} and len(lms.scores) == 2
        assert "No score is waiting" in both.page() and "have not reached" not in both.staff.get("/staff").text
        both.post("/lti/remove", platform=inputs(both.staff.get("/lti/"))["platform"])
        assert "Algorithms" not in both.page()


def test_a_second_score_waits_for_the_next_second_and_a_lower_one_wins(both):
    for score in 100, 25:
        both.score("ana", score)
        both.sender.work()
    time.sleep(scores.GAP_SECONDS)
    both.sender.work()
    assert [each["scoreGiven"] for each in both.lms.scores] == [100, 25] and both.lms.paths.count(SCORES) == 2


def test_withheld_results_stay_here_until_they_are_released(both):
    both.edit(double(show_hidden="on-release"))
    both.score("ana", 75, public=100)
    assert both.later() == {} and SCORES not in both.lms.paths
    for shown, expected in (True, 75), (False, None):
        with both.site.store.writing() as db:
            grants.release(db, "double", by="test", shown=shown)
        both.site.scores_changed("double")
        assert both.later() == {ANA: expected}


def test_a_score_that_waits_is_not_sent_once_it_is_withheld(both):
    both.lms.interruptions[SCORES] = lambda: ("", 503)
    both.score("ana", 75, public=100)
    both.later()
    both.lms.interruptions.clear()
    both.edit(double(show_hidden="after-due"))
    assert both.later() == {ANA: None}


def test_a_deadline_is_noticed_and_an_extension_takes_its_zero_back(both, monkeypatch):
    both.edit(double(show_hidden="after-due", due="2020-03-01 23:59"))
    both.score("ana", 75, "2020-03-02 12:00", public=100)
    assert both.later() == {ANA: 65, BEN: 0}
    with both.site.store.writing() as db:  # as a command would, which tells the server nothing
        due = both.site.term.course.assignments["double"].due.replace(year=2099)
        for student in "ana", "ben":
            grants.extend(db, Extension(assignment="double", student=student, due=due), by="test")
    monkeypatch.setattr(scores, "CHECK_ALL_SECONDS", 0)
    assert both.later() == {ANA: None, BEN: None}


def test_grace_days_do_not_give_away_another_assignments_hidden_results(both):
    quiz = write_double("quiz") | {"due": "2020-02-01 23:59", "keep": "best", "show_hidden": "on-release"}
    both.edit(quiz, double(due="2020-03-01 23:59"), grace_days=1)
    both.score("ana", 75, "2020-02-01 12:00", "quiz", public=100)
    both.score("ana", 100, "2020-02-02 12:00", "quiz", public=100)
    both.score("ana", 100, "2020-03-02 12:00")
    assert both.site.term.transcript("ana").standings["double"].score == 90
    assert both.later()[ANA] == 100


def test_work_that_awaits_marking_does_not_erase_the_grade(both):
    both.score("ana", 75)
    assert both.later() == {ANA: 75}
    both.score("ana", 100, by_hand={"style": 10})
    assert both.later() == {ANA: 75}
    with both.site.store.writing() as db:
        marks.add(db, "double", StaffMark("ana", "style", 5), by="test")
    both.site.scores_changed("double", "ana")
    assert both.later() == {ANA: 105} and both.lms.scores[-1]["scoreMaximum"] == 110


def test_only_a_new_attempt_is_a_new_submission_to_canvas(both):
    def lose_the_answer():
        both.lms.score("1")
        return "", 504

    both.score("ana", 75)
    both.later()
    with both.site.store.writing() as db:
        marks.add(db, "double", StaffMark("ana", "bonus", 5), by="test")
    both.site.scores_changed("double", "ana")
    both.later()
    both.score("ana", 100)
    both.lms.interruptions[SCORES] = lose_the_answer
    both.later()
    both.lms.interruptions.clear()
    both.later()
    assert [each[CANVAS]["new_submission"] for each in both.lms.scores] == [True, False, True, False]
    assert both.lms.scores[0]["submission"] == {"submittedAt": "2027-03-01T03:00:00.000+00:00"}


def test_each_failure_is_explained_and_the_score_arrives_afterwards(both):
    lms = both.lms
    both.score("ana", 75)
    with running_lms() as other:
        for path, answer, expected in (
            ("/token", ("", 404), "private address"),
            ("/token", "<html>", "not what LTI 1.3 describes"),
            (SCORES, ("", 409), "newer grade"),
            (SCORES, ("", 422), "unpublished"),
            (SCORES, "<html>", "not what LTI 1.3 describes"),
            (SCORES, redirect(f"{lms.url}/keys"), "HTTP 302"),
            (SCORES, redirect(other.url + SCORES, 307), "not a registered address"),
        ):
            lms.interruptions = {path: lambda answer=answer: answer}
            assert both.later() == {} and expected in both.page()
        assert other.paths == []
    lms.interruptions.clear()
    lms.tokens.clear()
    assert both.later() == {} and "HTTP 401" in both.page()
    assert both.later() == {ANA: 75}


def test_services_at_another_address_wait_until_the_staff_add_it(both):
    with running_lms() as school:
        school.tokens, client = both.lms.tokens, next(iter(both.lms.tools))
        both.lands_on(ANA, endpoint=school.endpoint(client))
        both.score("ana", 75)
        both.later()
        assert school.paths == [] and f"{school.url} is not a registered address" in both.page()
        both.post("/lti/platforms", **both.lms.settings(client), addresses=school.url)
        both.sender.work()
        assert school.grades == {("1", ANA): 75}


def test_two_registrations_at_one_issuer_keep_their_own_tokens(both):
    both.register()
    second = list(both.lms.tools)[1]
    both.lands_on(PROF, client=second, endpoint=both.lms.endpoint(second, "2"))
    both.score("ana", 75)
    both.later()
    assert both.lms.grades == {("1", ANA): 75, ("2", ANA): 75}


def test_no_score_goes_to_a_teacher_a_leaver_or_a_disconnected_course(both):
    both.lms.people[ANA]["role"], both.lms.people[BEN]["status"] = "Instructor", "Inactive"
    both.lms.people["4"] = {"name": "Cho Example", "number": "cho"}
    both.post("/lti/refresh")
    for student in "ana", "ben", "cho":
        both.score(student, 75)
    assert both.later() == {"4": 75} and both.lms.paths.count(SCORES) == 1
    both.post("/lti/connect", **inputs(both.staff.get("/lti/")))
    both.score("cho", 100)
    assert both.later() == {"4": 75}
    both.lands_on(PROF)
    assert both.later() == {"4": 100}


def test_a_deleted_activity_can_be_forgotten(both):
    both.lms.interruptions[SCORES] = lambda: ("", 404)
    both.score("ana", 75)
    both.later()
    assert "may have been deleted" in both.page()
    both.post("/lti/forget-activity", link=inputs(both.staff.get("/lti/"))["link"])
    both.later()
    assert both.lms.paths.count(SCORES) == 1 and "until a graded activity for them is opened: double" in both.page()


def test_a_wrong_match_is_put_right_in_the_gradebook_too(both):
    both.score("ana", 75)
    both.later()
    account = {"platform": inputs(both.staff.get("/lti/?find=ben"))["platform"], "sub": BEN}
    assert both.post("/lti/match", **account, person="nobody").status_code == 400
    both.post("/lti/match", **account, person="ANA")
    assert both.later() == {ANA: None, BEN: 75} and both.launch(ANA).status_code == 403


def test_no_account_keeps_a_score_that_was_another_persons(both):
    both.score("ana", 75), both.score("ben", 100)
    assert both.later() == {ANA: 75, BEN: 100}
    both.score("cho", 25, by_hand={"style": 5})  # which has no score until it is marked
    both.post("/lti/match", platform=inputs(both.staff.get("/lti/?find=ben"))["platform"], sub=BEN, person="cho")
    assert both.later() == {ANA: 75, BEN: None}
    with both.site.store.writing() as db:  # as an upgrade takes back a doubtful match
        db.execute(lti_accounts.update().filter_by(sub=ANA).values(person=None, name="Mal Other"))
    both.tool.recheck()
    assert both.later() == {ANA: None, BEN: None}


def test_a_team_and_the_total_reach_the_lms(both):
    Path("teams.csv").write_text("student,team\nana,Red\nben,Red\n")
    both.edit(double(teams="teams.csv"), letters={"A": 90, "F": 0})
    total = {"custom": {"assignment": "total"}, "resource_link": {"id": "21"}}
    assert both.lands_on(PROF, endpoint=both.lms.endpoint(next(iter(both.lms.tools)), "2"), **total) == "/"
    both.later()
    both.score("ana", 95)
    assert both.later() == {ANA: 95, BEN: 95} and both.lms.grades["2", BEN] == 95
    assert [score.get("comment") for score in both.lms.scores].count("A") == 2
    both.edit(double(teams="teams.csv", show_hidden="on-release"), letters={"A": 90, "F": 0})
    assert both.later() == {ANA: None, BEN: None} and both.lms.grades["2", BEN] is None


def test_a_launch_gives_nothing_before_the_assignment_opens(both):
    both.edit(double(opens="2099-02-01"))
    both.score("ana", 75)
    refusal = both.launch(ANA)
    assert refusal.status_code == 403 and "2099-02-01 00:00" in refusal.text and "Double" not in refusal.text
    assert both.browser.get("/assignments/double").status_code == 404 and both.later() == {}
    assert both.lands_on(PROF) == "/staff/assignments/double"


def test_the_lmss_students_become_a_roster(both):
    both.lms.people |= {"4": {"name": "=민수, 김", "number": "20270002"}, "5": {"name": "No Ids"}}
    both.lms.people |= {sub: {"name": "Twin", "number": "cho"} for sub in "67"}
    both.post("/lti/refresh")
    assert "=민수, 김" in both.page() and [both.launch(sub).status_code for sub in "4567"] == [403] * 4
    roster = both.staff.get("/lti/roster.csv").data.decode("utf-8-sig")
    assert "ben,Ben Example,,A" in roster and "'=민수" in roster
    both.edit(double(), roster=roster)
    assert [both.launch(sub).status_code for sub in "4567"] == [303, 303, 403, 403]


def test_a_failed_list_of_members_is_shown_and_removes_nobody(both):
    both.lms.interruptions["/members"] = lambda: {"members": "none"}
    both.post("/lti/refresh")
    both.score("ana", 75)
    assert "could not be fetched" in both.page() and both.later() == {ANA: 75}
