"""Registration, launches and Deep Linking, against the stand-in LMS."""

import json
import time
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
import requests
from flask import Response, redirect
from linked import ANA, BEN, PROF, STAFF, double, inputs, linked, words
from lms import ROLE, key, running_lms
from playwright.sync_api import expect

from grader.records import history, tables
from grader.server.lti import client, tool
from grader.server.lti.platforms import origin, registered

pytestmark = pytest.mark.usefixtures("workers_in_threads")

ASSIGNMENT = "/assignments/double"


@pytest.fixture
def fresh():
    with linked() as both:
        yield both


@pytest.fixture
def both(fresh):
    assert fresh.register().status_code == 200
    assert fresh.lands_on(PROF) == f"/staff{ASSIGNMENT}"
    return fresh


def platforms(both):
    with both.site.store.reading() as db:
        return registered(db)


def test_only_staff_can_register_and_their_link_works_once(fresh):
    for visitor, status in (fresh.app.test_client(), 401), (fresh.signed_in("ana"), 403):
        assert fresh.post("/lti/invitations", visitor, addresses=fresh.lms.url).status_code == status
        assert fresh.post("/lti/platforms", visitor, **fresh.lms.settings("x")).status_code == status
    replaced, invitation = fresh.invitation(), fresh.invitation()
    assert [fresh.register(each).status_code for each in ("made-up", replaced)] == [403, 403]
    assert fresh.lms.paths == []
    assert "org.imsglobal.lti.close" in fresh.register(invitation).text
    assert fresh.register(invitation).status_code == 403
    assert [each.client_id for each in platforms(fresh).values()] == list(fresh.lms.tools)
    with fresh.site.store.reading() as db:
        assert (history.changes(db)[-1].by, history.changes(db)[-1].action) == (STAFF, "lms")


def test_a_registration_link_ends_when_its_author_leaves_the_staff(fresh):
    invitation = fresh.invitation()
    fresh.edit(double(), staff=["ta"])
    assert (fresh.register(invitation).status_code, platforms(fresh)) == (403, {})


def test_registration_contacts_only_the_address_that_the_staff_named(fresh):
    lms, invitation = fresh.lms, fresh.invitation()
    with running_lms() as other:
        answers = [fresh.register(invitation, at=other.url)]
        for name in "issuer", "token_endpoint", "jwks_uri", "registration_endpoint":
            lms.configuration = {name: f"{other.url}/register"}
            answers.append(fresh.register(invitation))
        lms.interruptions["/configuration_page"] = lambda: redirect(f"{other.url}/configuration_page")
        answers.append(fresh.register(invitation))
        assert all(f"{other.url} is not a registered address" in words(each) for each in answers)
        assert (other.paths, lms.tools, platforms(fresh)) == ([], {}, {})
    for answer in "<html>", [], {}, ("", 500):
        lms.interruptions["/configuration_page"] = lambda answer=answer: answer
        assert fresh.register(invitation).status_code == 502
    lms.configuration, lms.interruptions = {}, {}
    assert fresh.register(invitation).status_code == 200


@pytest.mark.parametrize(
    "url, expected",
    [
        ("HTTPS://LMS.example.invalid:443/my/?a=b", "https://lms.example.invalid"),
        ("http://localhost:8080", "http://localhost:8080"),
        ("http://lms.example.invalid", ""),
        ("https://lms.example.invalid@other.invalid/", ""),
        ("https://lms.example.invalid\\.other.invalid/", ""),
        ("https://lms.example.invalid; script-src *", ""),
        ("lms.example.invalid", ""),
    ],
)
def test_an_address_is_https_or_on_this_machine(url, expected):
    assert origin(url) == expected


def test_the_tool_makes_its_key_once_and_publishes_only_the_public_half(fresh):
    with fresh.site.store.writing() as db:
        db.execute(tables.secrets.delete().filter_by(name="lti"))
    (first,) = fresh.app.test_client().get("/lti/keys").json["keys"]
    fresh.restart()
    assert fresh.app.test_client().get("/lti/keys").json["keys"] == [first]
    assert set(first) == {"kty", "kid", "alg", "use", "n", "e"}


def test_registration_by_hand_and_removal(fresh):
    lms, settings = fresh.lms, fresh.lms.settings("typed")
    assert "fill in: Client ID" in words(fresh.post("/lti/platforms", **settings | {"client_id": " "}))
    assert "not an HTTPS address" in words(fresh.post("/lti/platforms", **settings | {"keys_url": "keys"}))
    lms.tools["typed"] = {"redirect_uris": [fresh.tool.url("launch")]}
    fresh.post("/lti/platforms", **{name: f" {value}\n" for name, value in settings.items()})
    assert (fresh.lands_on(PROF), fresh.lands_on(ANA)) == (f"/staff{ASSIGNMENT}", ASSIGNMENT)
    fresh.post("/lti/remove", platform=next(iter(platforms(fresh))))
    assert "not registered" in words(fresh.app.test_client().get("/lti/login", query_string=lms.login_fields(ANA)))


def test_a_launch_signs_in_by_number_login_or_email(both):
    assert both.browser.get("/lti/").status_code == 200
    for sub, name in (ANA, "Ana Example"), (BEN, "Ben Example"):
        assert both.lands_on(sub) == ASSIGNMENT
        page = both.browser.get(ASSIGNMENT)
        assert name in page.text and page.headers["Content-Security-Policy"].endswith(f"ancestors {both.lms.url}")
    assert both.lands_on(ANA, custom=[], launch_presentation={"locale": "ko-KR"}) == "/"
    assert '<html lang="ko">' in both.browser.get(ASSIGNMENT).text
    assert "gone, which is not in the course" in words(both.launch(ANA, custom={"assignment": "gone"}))


def test_a_launch_that_breaks_any_rule_signs_nobody_in(both):
    now, ours = int(time.time()), next(iter(both.lms.tools))
    for changes in (
        {"signer": key("another")},
        {"iss": "https://other.invalid"},
        {"aud": "other"},
        {"aud": "other", "azp": ours},
        {"aud": [ours, "other"], "azp": "other"},
        {"aud": []},
        {"exp": now - 60},
        {"exp": None},
        {"iat": now + 600},
        {"nonce": "made-up"},
        {"deployment_id": "8"},
        {"version": "1.1"},
        {"message_type": "Other"},
        {"roles": None},
        {"roles": 5},
        {"resource_link": "x"},
    ):
        assert both.launch(ANA, **changes).status_code == 400, changes
        assert both.browser.get(ASSIGNMENT).status_code == 401
    for fields in {}, {"id_token": "a.b.c", "state": "x"}:
        assert both.browser.post("/lti/launch", data=fields).status_code == 400
    assert both.lands_on(ANA, iat=now + 10, aud=["other", ours], azp=ours) == ASSIGNMENT


def test_a_launch_works_once_soon_and_in_the_browser_that_began_it(both, monkeypatch):
    browser, fields = both.authorised(ANA)
    assert "blocks cookies" in words(both.app.test_client().post("/lti/launch", data=fields))
    assert [browser.post("/lti/launch", data=fields).status_code for _ in range(2)] == [303, 400]
    monkeypatch.setattr(tool, "LOGIN_SECONDS", 0)
    assert both.launch(ANA).status_code == 400


def test_a_silent_platform_is_given_up_on(both, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.05)
    both.lms.interruptions["/keys"] = lambda: time.sleep(2)
    assert "did not answer (ReadTimeout)" in words(both.launch(ANA))


@pytest.mark.parametrize("status", [200, 302])
def test_an_answer_that_never_ends_is_given_up_on(both, monkeypatch, status):
    def endless(piece, pause):
        while True:
            time.sleep(pause)
            yield piece

    def answer_with(piece, pause):
        both.lms.interruptions["/keys"] = lambda: Response(endless(piece, pause), status, {"Location": "/keys"})
        return words(both.launch(ANA))

    monkeypatch.setattr(client, "MAX_MEGABYTES", 1)
    assert "1 MB)" in answer_with(b" " * 65536, 0)
    monkeypatch.setattr(client, "WHOLE_SECONDS", 0.2)
    assert "did not answer (Timeout)" in answer_with(b" ", 0.02)


def test_an_assistants_launch_leads_to_their_section_and_changes_nothing(both):
    both.lms.people["4"] = {"name": "Lee Example", "role": "Instructor", "email": "lee@example.invalid"}
    both.edit(double(), staff=[STAFF, {"id": "lee@example.invalid", "role": "assistant", "sections": ["B"]}])
    page = both.lands_on("4")
    assert "Cho Example" in (page := both.browser.get(page).text) and "Ana Example" not in page
    assert both.browser.get("/lti/").status_code == 403
    assert both.launch("4", message_type="LtiDeepLinkingRequest").status_code == 403
    assert both.launch("4", context={"id": "11"}).status_code == 403


def test_another_course_of_the_lms_gives_no_way_in(both):
    elsewhere = {"context": {"id": "11", "title": "<i>Sandbox</i>"}}
    both.lms.people["4"] = {"name": "Dee Example", "role": "Instructor", "number": "ta"}
    both.edit(double(), staff=[STAFF, "ta"])
    assert "does not know you as staff" in words(both.launch("4", **elsewhere))
    refusal = both.launch(ANA, **elsewhere)
    assert "not ready" in words(refusal) and 'href="/' not in refusal.text
    assert refusal.headers["Content-Security-Policy"].endswith(f"frame-ancestors {both.lms.url}")
    assert both.launch(ANA, **elsewhere, roles=[ROLE + "Instructor"]).status_code == 403
    assert "<i>Sandbox</i>" in both.page() and "Dee Example" in both.page()
    both.post("/lti/match", platform=next(iter(platforms(both))), sub="4", person="ta")
    assert both.lands_on("4", **elsewhere) == f"/staff{ASSIGNMENT}"
    assert both.lands_on(ANA, **elsewhere) == ASSIGNMENT


def test_nobody_takes_another_persons_place(both):
    both.lands_on(ANA)
    for sub, person in enumerate(
        (
            {"number": "ana"},
            {"number": "ben", "login": "cho"},
            {"email": STAFF},
            {"name": "Cho Example"},
            {"number": "cho", "role": "Mentor"},
        ),
        start=4,
    ):
        both.lms.people[str(sub)] = {"name": "Eve Example"} | person
        assert both.launch(str(sub)).status_code == 403, person
    both.lms.people[ANA]["number"] = "cho"
    both.lands_on(ANA)
    assert "Ana Example" in both.browser.get(ASSIGNMENT).text


def test_only_a_real_and_later_due_date_extends(both):
    def due_after(text):
        both.lands_on(ANA, custom={"assignment": "double", "due": text})
        return both.site.term.transcript("ana").standings["double"].rules.due.isoformat()

    usual = both.site.term.course.assignments["double"].due.isoformat()
    unexpanded = "$Canvas.assignment.dueAt.iso8601", "$ResourceLink.submission.endDateTime"
    for text in *unexpanded, "", None, "2099-02-01T00:00:00Z", "2099-03-01T23:59:59+09:00":
        assert due_after(text) == usual
    assert due_after("2099-03-04T06:59:59Z") == "2099-03-04T06:59:59+00:00"
    assert both.site.term.transcript("ben").standings["double"].rules.due.isoformat() == usual


def test_deep_linking_is_for_staff_and_returns_only_to_the_platform(both):
    assert both.launch(ANA, message_type="LtiDeepLinkingRequest").status_code == 403
    both.edit(double(points=15))
    fields = inputs(both.launch(PROF, message_type="LtiDeepLinkingRequest"))
    for changes in {"return_url": "https://other.invalid/"}, {"assignment": "gone"}:
        assert both.browser.post("/lti/choose", data=fields | changes).status_code == 400
    token = inputs(both.browser.post("/lti/choose", data=fields))["JWT"]
    assert requests.post(f"{both.lms.url}/chosen", {"JWT": token}, timeout=10).ok
    (item,) = both.lms.items
    assert (item["title"], item["custom"]["assignment"], item["lineItem"]["scoreMaximum"]) == ("Double", "double", 15)


def test_a_frame_that_keeps_no_cookie_offers_a_new_tab_before_the_login_is_spent(both):
    browser, framed = both.app.test_client(use_cookies=False), {"Sec-Fetch-Dest": "iframe"}
    fields = both.lms.login_fields(ANA)
    page = browser.post("/lti/login", data=fields, headers=framed, follow_redirects=True)
    link = page.text.partition('<a href="')[2].partition('" target="_blank"')[0].replace("&amp;", "&")
    asked = parse_qs(urlsplit(browser.get(link).location).query)
    assert asked["lti_message_hint"] == [fields["lti_message_hint"]] and fields["lti_message_hint"] in both.lms.hints


def test_in_a_frame_of_a_browser_that_blocks_third_party_cookies(both, browser):
    with browser.new_context() as context:
        page = context.new_page()
        frame, problems = page.frame_locator("iframe"), []
        page.on("pageerror", lambda error: problems.append(error))
        changes = json.dumps({"message_type": "LtiDeepLinkingRequest"})
        page.goto(f"{both.lms.url}/course?{urlencode({'sub': PROF, 'changes': changes})}")
        frame.get_by_role("button", name="Double").click()
        expect(frame.get_by_role("heading")).to_have_text("Added")

        page.goto(f"{both.lms.url}/course?sub={ANA}")
        expect(frame.get_by_role("navigation", name="Course")).to_contain_text("Ana Example")
        frame.get_by_role("button", name="한국어").click()  # a form needs both the cookie and its CSRF token
        expect(frame.get_by_role("button", name="English")).to_be_visible()
        expect(frame.locator("nav").first).to_contain_text("Ana Example")
        blocked = "document.cookie = 'plain=1; Secure; SameSite=None', document.cookie === ''"
        assert page.frame("tool").evaluate(blocked) and problems == []


@pytest.mark.slow
def test_a_student_does_the_homework_inside_the_frame(both, browser):
    code = "def double(n):\n    return n + 2\n"
    with both.site.background.running(), browser.new_context() as context:
        page = context.new_page()
        frame, problems = page.frame_locator("iframe"), []
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(f"{both.lms.url}/course?sub={ANA}")
        frame.locator(".ace_line").first.wait_for(state="attached")
        frame.locator("#editor").evaluate("(box, code) => ace.edit(box).setValue(code)", code)
        frame.locator("#code .draft >> text=Draft saved").wait_for()
        context.clear_cookies()
        page.reload()
        frame.locator("#editor >> text=return").wait_for()
        assert page.frame("tool").evaluate("ace.edit('editor').getValue()") == code
        # Playwright's mouse does not reach another site's frame in Firefox.
        frame.locator("#check").dispatch_event("click")
        frame.get_by_text("Watch it run").dispatch_event("click")
        frame.frame_locator("iframe").locator("#step").dispatch_event("click")
        frame.locator("#hand-in").dispatch_event("click")
        frame.locator("#receipt").wait_for()
        assert problems == []
