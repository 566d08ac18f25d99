"""What Canvas and Moodle do in ways of their own, as the stand-in LMS copies it."""

import socket
from datetime import datetime

import pytest
import requests
from flask import request
from linked import ANA, BEN, PROF, STAFF, double, linked, words
from lms import MOODLE
from playwright.sync_api import expect

from grader.records import attempts, tokens
from grader.records.tables import lti_links
from grader.server.lti.platforms import registered

pytestmark = pytest.mark.usefixtures("workers_in_threads")

SCORES = "/items/1/scores"


@pytest.fixture
def both():
    with linked() as both:
        both.register()
        both.lands_on(PROF)
        yield both


def students(both):
    both.post("/lti/refresh")
    return [line.split(",")[1] for line in both.staff.get("/lti/roster.csv").text.splitlines()[1:]]


def test_only_students_are_listed_as_students(both):
    both.edit(double(), staff=[STAFF, "ta@example.invalid", "lee"])
    both.lms.people |= {
        "4": {"name": "Test Student", "role": "Canvas's Test Student"},
        "5": {"name": "Adi Admin", "role": "Canvas's administrator", "number": "cho"},
        "6": {"name": "Lee Assistant", "role": "Moodle's assistant", "login": "lee"},
        "7": {"name": "Tam Assistant", "role": "Moodle's assistant", "email": "TA@example.invalid"},
    }
    assert [both.launch(sub).status_code for sub in "456"] == [303, 403, 403]
    assert students(both) == ["Ana Example", "Ben Example"]
    assert "Lee Assistant" in both.page() and "Test Student" not in both.page() and "Adi" not in both.page()
    assert both.lands_on("7") == "/staff/assignments/double"


def test_moodles_assistants_are_told_by_the_score_that_it_refuses_them(both):
    both.lms.services = MOODLE
    both.lms.people |= {"6": {"name": "Lee Assistant", "role": "Moodle's assistant"}, "7": {"name": "New Student"}}
    both.lands_on(PROF)
    both.later(), both.later()
    assert students(both) == ["Ana Example", "Ben Example", "New Student"]
    assert both.later() == {"7": None} and [score["userId"] for score in both.lms.scores] == ["7"]
    assert students(both) == ["Ana Example", "Ben Example", "New Student"]


def test_a_student_whom_moodle_refused_once_is_listed_again_and_keeps_their_grade(both):
    both.lms.services = MOODLE
    both.lms.people["7"] = {"name": "New Student"}
    both.lms.interruptions[f"{MOODLE}/items/1/scores"] = lambda: ("", 400)
    both.lands_on(PROF)
    both.later(), both.later()
    assert "New Student" not in students(both)
    both.lms.interruptions.clear()
    both.lms.grades["1", "7"], both.lms.stamps["1", "7"] = 55, datetime(2020, 3, 1).timestamp()
    both.post("/lti/refresh")
    both.rosters.work()
    assert "New Student" in students(both) and both.lms.grades["1", "7"] == 55


def test_a_student_who_teaches_another_course_still_gets_scores(both):
    both.lands_on(ANA)
    both.lms.people[ANA]["role"] = "Instructor"
    assert both.launch(ANA, context={"id": "11"}).status_code == 403
    del both.lms.people[ANA]["role"]
    both.score("ana", 75)
    assert both.later() == {ANA: 75}


def test_student_view_shows_a_students_pages_and_records_nothing(both):
    both.lms.people["4"] = {"name": "Test Student", "role": "Canvas's Test Student"}
    assert both.launch("4", context={"id": "11"}).status_code == 403
    page = both.lands_on("4", custom={"assignment": "double", "due": "2099-04-01T00:00:00Z"})
    assert [both.browser.get(path).status_code for path in (page, "/assignments", "/lti/")] == [200, 200, 403]
    assert "Student View" in both.browser.get(page).text
    code = "def double(n):\n    return 2 * n\n"
    assert both.browser.get(both.post(page, both.browser, code=code).location).status_code == 200
    assert "not hand it in" in words(both.post(page, both.browser, code=code, action="hand-in"))
    with both.site.store.reading() as db:
        assert attempts.all_attempts(db, None) == []
        (platform,) = registered(db)
    both.post("/lti/remove", platform=platform)
    assert both.browser.get(page).status_code == 401


def test_so_does_moodles_switch_of_role(both):
    both.lms.people[PROF]["role"] = "Moodle's teacher, switched to student"
    page = both.lands_on(PROF)
    assert "Student View" in both.browser.get(page).text
    assert both.browser.get("/staff").status_code == 403 and students(both) == ["Ana Example", "Ben Example"]
    with both.site.store.reading() as db:
        (platform,) = registered(db)
    both.post("/lti/match", platform=platform, sub=PROF, person="")
    assert both.browser.get("/assignments").status_code == 401


def test_no_zero_goes_to_a_student_who_was_not_assigned_the_activity(both):
    both.edit(double(due="2020-03-01 23:59"))
    both.lms.people[BEN]["unassigned"] = ["20"]
    both.lands_on(ANA)
    both.sender.work()
    assert both.lms.grades == {}  # who has the activity is not known yet
    assert both.later() == {ANA: 0}
    both.lms.people[ANA]["unassigned"], both.lms.people[BEN]["unassigned"] = ["20"], []
    both.post("/lti/refresh")
    assert both.later() == {ANA: None, BEN: 0}


def test_where_the_lms_cannot_tell_everyone_has_the_activity(both):
    both.edit(double(due="2020-03-01 23:59"))
    both.lms.interruptions["/members"] = lambda: ("", 400) if "rlid=20" in request.url else None
    assert both.later() == {ANA: 0, BEN: 0}


@pytest.mark.parametrize("path, status", [("/token", 503), (SCORES, 503), (SCORES, 422), (SCORES, 401)])
def test_a_score_that_never_arrived_makes_its_submission_at_the_next_try(both, path, status):
    both.later()
    both.score("ana", 75)
    both.lms.interruptions[path] = lambda: ("", status)
    assert both.later() == {}
    both.lms.interruptions.clear()
    assert (both.later(), both.lms.submissions) == ({ANA: 75}, [ANA])


def test_so_does_one_that_found_the_lms_down(both):
    def send_scores_to(url):
        with both.site.store.writing() as db:
            db.execute(lti_links.update().values(lineitem=f"{url}/items/1"))

    both.score("ana", 75)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{closed.getsockname()[1]}"
        both.post("/lti/platforms", **both.lms.settings(next(iter(both.lms.tools))), addresses=down)
        send_scores_to(down)
        assert both.later() == {} and "no connection" in both.page()
    send_scores_to(both.lms.url)
    assert (both.later(), both.lms.submissions) == ({ANA: 75}, [ANA])


def test_the_lmss_own_reason_for_a_failed_login_is_shown(both):
    browser = both.app.test_client()
    login = browser.post("/lti/login", data=both.lms.login_fields(ANA))
    both.lms.hints.clear()
    fields = requests.get(login.location, headers={"Accept": "application/json"}, timeout=10).json()
    assert "The launch has <expired> (launch_no_longer_valid)" in words(browser.post("/lti/launch", data=fields))
    assert "expired>" not in words(both.app.test_client().post("/lti/launch", data=fields))


def test_a_hosted_lms_is_not_registered_without_the_address_that_frames_the_site(both):
    settings = both.lms.settings("hosted") | {"issuer": "https://issuer.example.invalid"}
    assert "where students open it" in words(both.post("/lti/platforms", **settings))
    assert both.post("/lti/platforms", **settings, addresses="https://school.example.invalid").status_code == 303
    assert "https://school.example.invalid" in both.launch(ANA, exp=None).headers["Content-Security-Policy"]


def test_a_link_and_a_frame_take_turns_where_the_lms_shares_the_sites_domain(browser):
    with linked(host="127.0.0.1") as both, browser.new_context() as context:
        both.register()
        page = context.new_page()
        for _twice in range(2):
            with both.site.store.writing() as db:
                token = tokens.invite(db, "cho", by="test")
            page.goto(f"{both.site.url}/sign-in#{token}")
            expect(page.get_by_role("navigation", name="Course")).to_contain_text("Cho Example")
            page.goto(f"{both.lms.url}/course?sub={PROF}")
            expect(page.frame_locator("iframe").get_by_role("link", name="LMS")).to_be_visible()
