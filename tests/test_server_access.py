"""No one gets in where they do not belong."""

import csv
import io
import logging
import re
import socket
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from courses import ROSTER
from serving import RIGHT, SECRET, WRONG, WRONG_IF_HIDDEN, hours_from_now, served, write_served_course

from grader.cli import main
from grader.errors import UsageError
from grader.intake import times
from grader.records import tokens
from grader.sandbox.session import Session
from grader.server import ace, limits
from grader.server.access import open_to
from grader.server.assignments import require_private

pytestmark = pytest.mark.usefixtures("workers_in_threads")

STUDENTS, OWNER, STAFF = {"owner", "teammate", "other"}, {"owner"}, {"staff"}
TEAM = {"owner", "teammate"}
OWN_MARKERS = {"staff", "assistant"}
MARKERS = OWN_MARKERS | {"other assistant"}
EVERYONE = {"stranger"} | STUDENTS | MARKERS

# Who gets past the door of each route. Any attempt, check or student in its address is the owner's.
RULES = {
    "front.home": EVERYONE,
    "front.health": EVERYONE,
    "front.sign_in_page": EVERYONE,
    "front.sign_in": EVERYONE,
    "front.sign_out": EVERYONE,
    "front.language": EVERYONE,
    "student.overview": STUDENTS,
    "student.assignment": STUDENTS,
    "student.send": STUDENTS,
    "student.starting_file": STUDENTS | MARKERS,
    "student.check": OWNER,
    "student.check_state": OWNER,
    "student.attempt": TEAM,
    "student.attempt_state": TEAM,
    "student.work": TEAM | OWN_MARKERS,
    "workspace.check": STUDENTS,
    "workspace.hand_in": STUDENTS,
    "workspace.upload": STUDENTS,
    "workspace.summary": OWNER,
    "workspace.replay": OWNER,
    "workspace.open_attempt": TEAM,
    "drafts.save": STUDENTS | MARKERS,
    "drafts.newer": STUDENTS | MARKERS,
    "ace.editor": EVERYONE,
    "api.me": STUDENTS | MARKERS,
    "api.files": STUDENTS,
    "api.start_check": STUDENTS,
    "api.check": OWNER,
    "api.hand_in": STUDENTS,
    "api.attempt": TEAM,
    "staff.overview": MARKERS,
    "staff.state": MARKERS,
    "staff.term": STAFF,
    "staff.gradebook": STAFF,
    "history.changes": MARKERS,
    "staff.dashboard": MARKERS,
    "staff.settings": STAFF,
    "staff.extend": STAFF,
    "staff.revoke": STAFF,
    "staff.move_marks": STAFF,
    "staff.regrade": STAFF,
    "staff.release": STAFF,
    "marking.student": OWN_MARKERS,
    "marking.save": OWN_MARKERS,
    "marking.next_unmarked": MARKERS,
    "marking.markers": OWN_MARKERS,
    "attempts.attempt": OWN_MARKERS,
    "attempts.changes": OWN_MARKERS,
    "attempts.document": OWN_MARKERS,
    "asking.ask": STUDENTS,
    "asking.answer": OWN_MARKERS,
    "asking.questions": MARKERS,
    "lti.keys": EVERYONE,
    "lti.login": EVERYONE,
    "lti.launch": EVERYONE,
    "lti_registering.register": set(),  # it needs a one-time link from the staff
    "lti.choose": STAFF,
    "lti_registering.invite": STAFF,
    "lti_registering.save": STAFF,
    "lti_staff.page": STAFF,
    "lti_staff.roster": STAFF,
    "lti_staff.refresh": STAFF,
    "lti_staff.retry": STAFF,
    "lti_staff.match": STAFF,
    "lti_staff.approve": STAFF,
    "lti_staff.set_connected": STAFF,
    "lti_staff.forget_activity": STAFF,
    "lti_staff.remove": STAFF,
}
PEOPLE = {"stranger": None, "owner": "ana", "teammate": "cho", "other": "ben", "staff": "prof"}
PEOPLE |= {"assistant": "lee", "other assistant": "max"}
ASSISTANTS = [{"id": id_, "role": "assistant", "sections": [section]} for id_, section in (("lee", "A"), ("max", "C"))]


def test_every_route_lets_in_just_those_that_its_rule_names(monkeypatch):
    monkeypatch.setattr(limits, "UPLOADS", 1000)
    Path("teams.csv").write_text("student,team\nana,Red\ncho,Red\nben,Blue\n")
    roster = ROSTER + "dev,Dev Example,C\n"
    with served(write_served_course({"teams": "teams.csv"}, staff=["prof", *ASSISTANTS], roster=roster)) as course:
        owner = course.visit("ana")
        owner.post("/assignments/double/questions", text="Why?")
        report = {"files": {"report.md": "V2h5Pw=="}, "names_main": False}
        attempt, check = owner.api("attempts", RIGHT, **report).json["id"], owner.api("checks", RIGHT).json["id"]
        course.grade()
        routes, addresses = list(course.app.url_map.iter_rules()), course.app.url_map.bind("localhost")
        assert {route.endpoint for route in routes} == set(RULES), "give each new route a rule"
        link, found = course.invite("cho"), {}
        visits = {role: course.visit(person) for role, person in PEOPLE.items()}
        for route in routes:
            values = {"assignment": "double", "student": "ana", "id_": check if "check" in route.rule else attempt}
            values["name"] = "term.csv" if "gradebook" in route.rule else "double.py"
            values["name"] = "report.md" if "documents" in route.rule else values["name"]
            values["file"] = ace.script().name
            path = addresses.build(route.endpoint, {name: values.get(name, 1) for name in route.arguments})
            for method in route.methods - {"HEAD", "OPTIONS"}:
                admitted = set()
                for role, person in PEOPLE.items():
                    # The front pages sign in and out, so they get visitors of their own.
                    visit = course.visit(person) if route.endpoint.startswith("front.") else visits[role]
                    form = {"csrf_token": visit.csrf(), "token": link} if method != "GET" else None
                    headers = {"Authorization": f"Bearer {visit.token}"} | (visit.script_headers() if form else {})
                    response = visit.client.open(path, method=method, data=form, headers=headers)
                    assert response.status_code < 500, (route.endpoint, role)
                    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
                    if role == "other assistant":
                        assert not re.search(rb"Ana Example|[/>\"]ana\b|Why\?", response.data), route.endpoint
                    admitted |= {role} if response.status_code not in (401, 403, 404) else set()
                found[route.endpoint, method] = admitted
        assert found == {(endpoint, method): RULES[endpoint] for endpoint, method in found}


def test_no_route_gives_a_student_anything_of_an_assignment_that_has_not_opened(monkeypatch):
    """It was open once, so the student has an attempt and a check to ask for."""
    monkeypatch.setattr(limits, "UPLOADS", 1000)
    with served(write_served_course({}, {"assignment": "maze"})) as course:
        course.app.add_url_rule("/new/<assignment>", view_func=open_to("student")(lambda assignment: "Twice"))
        ana = course.visit("ana")
        attempt, check = ana.api("attempts", RIGHT).json["id"], ana.api("checks", RIGHT).json["id"]
        course.grade()
        write_served_course({"opens": hours_from_now(1)}, {"assignment": "maze"})
        course.site.reload()
        addresses, headers = course.app.url_map.bind("localhost"), {"Authorization": f"Bearer {ana.token}"}
        headers |= ana.script_headers()
        for route in course.app.url_map.iter_rules():
            values = {"assignment": "double", "student": "ana", "id_": check if "check" in route.rule else attempt}
            values = {name: values.get(name, "double.py" if name == "name" else 1) for name in route.arguments}
            for method in route.methods - {"HEAD", "OPTIONS"} if route.endpoint != "front.sign_out" else ():
                form = {"csrf_token": ana.csrf(), "check": check} if method != "GET" else None
                response = ana.client.open(
                    addresses.build(route.endpoint, values), method=method, data=form, headers=headers
                )
                assert not re.search(r"Twice|twice n|double[(./\"]", response.text), route
                assert response.status_code in (403, 404) or not values.keys() & {"assignment", "id_"}, route
        for path in "files", "checks", "attempts":
            named, unknown, guessed = (ana.api(path, RIGHT, assignment=name) for name in ("double", "triple", ""))
            assert (named.status_code, named.text.replace("double", "triple")) == (404, unknown.text)
            assert guessed.status_code == 400 and guessed.json["message"].endswith("one of: maze.")
        assert len(course.attempts()) == 1 and "Twice" in course.visit("prof").get("/staff/assignments/double").text
        later = times.now() + timedelta(hours=1)
        monkeypatch.setattr(times, "now", lambda: later)
        assert "Twice" in ana.get("/assignments").text and ana.get(f"/attempts/{attempt}").status_code == 200


def test_a_route_without_a_rule_is_closed():
    with served(write_served_course()) as course:
        course.app.add_url_rule("/forgotten", view_func=lambda: "open")
        assert [course.visit(who).get("/forgotten").status_code for who in (None, "ana", "prof")] == [401, 403, 403]


def test_forms_need_their_token_and_the_api_takes_no_cookie():
    with served(write_served_course()) as course:
        visits = {"student": course.visit("ana"), "staff": course.visit("prof")}
        addresses = course.app.url_map.bind("localhost")
        for route in course.app.url_map.iter_rules():
            part = (
                "student"
                if route.endpoint.startswith(("asking.ask", "workspace."))
                else route.endpoint.partition(".")[0]
            )
            if "POST" in route.methods and part != "api" and route.endpoint not in ("lti.login", "lti.launch"):
                path = addresses.build(route.endpoint, {"assignment": "double", "student": "ana", "id_": 1})
                response = visits.get(part, visits["staff"]).client.post(
                    path, data={"action": "hand-in", "code": RIGHT}
                )
                assert (response.status_code, "reload it and try again" in response.text) == (400, True), path
        assert visits["student"].get("/api/me").status_code == 401
        assert course.attempts() == []


@pytest.mark.parametrize("url", ["http://localhost", "https://localhost"])
def test_cookies_and_headers(url):
    with served(write_served_course(), url) as course:
        response = course.visit().get("/")
    flags = set(response.headers["Set-Cookie"].split("; "))
    assert {"HttpOnly", "SameSite=Lax"} <= flags and ("Secure" in flags) == url.startswith("https")
    policy = dict(each.split(" ", 1) for each in response.headers["Content-Security-Policy"].split("; "))
    assert "unsafe" not in policy["script-src"] and policy["frame-ancestors"] == "'none'"


def test_links_are_stored_hashed_and_can_be_withdrawn(capsys, caplog):
    caplog.set_level(logging.DEBUG)
    file = write_served_course(url="https://grade.example/algo")
    assert main(["course", "invite", str(file)]) == 0
    rows = {row["student"]: row for row in csv.DictReader(io.StringIO(capsys.readouterr().out))}
    assert list(rows) == ["ana", "ben", "cho", "prof", "tutor"]
    token = rows["ana"]["token"]
    assert rows["ana"] == {"student": "ana", "link": f"https://grade.example/algo/sign-in#{token}", "token": token}
    with served(file) as course:
        ana, ben = course.visit(), course.visit("ben")
        ana.token = token
        ana.post("/sign-in", token=f" {rows['ana']['link']} ")
        assert [ana.get("/assignments").status_code, ana.api("me").json["id"]] == [200, "ana"]
        assert all(token.encode() not in each.read_bytes() for each in Path().glob("course.sqlite*"))
        assert main(["course", "invite", str(file), "--withdraw"]) == 2
        assert main(["course", "invite", str(file), "Ana Example", "--withdraw"]) == 0
        refused = ana.get("/assignments"), ana.api("me"), ana.post("/sign-in", token=token)
        assert [each.status_code for each in refused] == [401] * 3
        assert ben.get("/assignments").status_code == 200
    assert token not in caplog.text + str(capsys.readouterr())


def test_a_sign_in_ends_on_signing_out_with_age_and_on_leaving_the_roster(monkeypatch):
    with served(write_served_course()) as course:
        ana, ben, cho, copy = (course.visit(who) for who in ("ana", "ben", "cho", None))
        name = course.app.config["SESSION_COOKIE_NAME"]
        copy.client.set_cookie(name, ana.client.get_cookie(name).value)
        assert copy.get("/assignments").status_code == 200
        ana.post("/sign-out")
        Path("roster.csv").write_text(re.sub("ben.*\n", "", ROSTER))
        course.site.reload()
        assert [each.get("/assignments").status_code for each in (ana, copy, ben, cho)] == [401, 401, 401, 200]
        monkeypatch.setattr(tokens, "BROWSER_LIFETIME", tokens.BROWSER_LIFETIME * 0)
        assert [cho.get("/assignments").status_code, cho.api("me").status_code] == [401, 200]


def test_limits_are_for_each_student_and_say_what_they_are(monkeypatch):
    monkeypatch.setattr(limits, "UPLOADS", 8)
    with served(write_served_course()) as course:
        ana, ben = course.visit("ana"), course.visit("ben")
        huge = ana.client.post("/assignments/double", data={"code": "#" * (limits.UPLOAD_BYTES + 1)})
        assert (huge.status_code, "limit of 44 MB" in huge.text) == (413, True)
        long = ana.api("attempts", "#" * 300_000)
        assert (long.status_code, "256 KB" in long.json["message"]) == (413, True)
        for path in "../up.py", "/top.py", "a//b.py", "double.py/x.py":
            assert ana.api("attempts", RIGHT, files={path: ""}).status_code == 400
        assert ana.api("checks", RIGHT).status_code == 202
        refused = ana.api("attempts", RIGHT)
        assert refused.status_code == 429 and 0 < int(refused.headers["Retry-After"]) <= 61
        assert ana.get("/assignments").status_code == 200 and course.attempts() == []
        assert ben.api("attempts", RIGHT).status_code == 202


def test_it_does_not_start_without_the_whole_sandbox(monkeypatch, capsys):
    start = Session.start
    monkeypatch.setattr(Session, "start", lambda self: start(self) | {"network": False})
    monkeypatch.setattr("signal.signal", lambda *_arguments: None)
    assert main(["serve", str(write_served_course()), "--port", "0"]) == 2
    assert "lacks these protections: network" in capsys.readouterr().err


def test_it_does_not_start_where_students_could_read_the_course(monkeypatch):
    with served(write_served_course()) as course:
        monkeypatch.setattr(course.site.term.course, "roster_file", Path(sys.modules["csv"].__file__))
        with pytest.raises(UsageError, match="could read .*csv.py"):
            require_private(course.site.term.course)


def test_students_code_reaches_neither_the_course_nor_a_port():
    with served(write_served_course()) as course, socket.create_server(("127.0.0.1", 0)) as listener:
        reads = [
            f"open({str(Path(name).absolute())!r}, 'rb')" for name in ("course.sqlite", "answer.py", "double.yaml")
        ]
        ana = course.visit("ana")
        for action in *reads, f"socket.socket().connect({listener.getsockname()})":
            ana.api("attempts", f"import socket\ndef double(n):\n    {action}\n    return 2 * n\n")
        course.grade(until=lambda: all(each.verdict for each in course.attempts()))
        assert [each.verdict.findings[0].code for each in course.attempts()] == ["forbidden-action"] * 4


def test_withheld_results_show_nowhere_until_they_are_released():
    with served(write_served_course({"show_hidden": "on-release"})) as course:
        ana, prof = course.visit("ana"), course.visit("prof")
        attempt = ana.api("attempts", WRONG_IF_HIDDEN, language="ko").json["id"]
        check = ana.api("checks", WRONG_IF_HIDDEN).json["id"]
        course.grade(until=lambda: course.attempts()[0].verdict)
        assert ana.get(f"/attempts/{attempt}/state").json == {"state": "done"}  # though a hint is being sought
        course.grade()

        def seen():
            paths = "/assignments", "/assignments/double", f"/attempts/{attempt}"
            return [*(ana.get(path).text for path in paths), *ana.api(f"attempts/{attempt}").json["exports"].values()]

        score = f"{course.attempts()[0].verdict.score:g}"
        assert score.startswith("66.6") and not any(score in text or SECRET in text for text in seen())
        prof.post("/staff/assignments/double/release", shown="1")
        assert all(score in text and SECRET not in text for text in seen())
        assert '"passed": true' in ana.api(f"checks/{check}").json["exports"]["json"]
        assert SECRET in prof.get("/staff/assignments/double/students/ana").text


def test_the_site_advises_no_command_that_needs_the_assignments_file():
    with served(write_served_course()) as course:
        ana = course.visit("ana")
        only_on_the_hidden_case = f"def double(n):\n    return 0 if n == -{SECRET} else 2 * n\n"
        handed_in = [ana.api("attempts", code).json["id"] for code in (WRONG, only_on_the_hidden_case)]
        course.grade()
        texts = [text for id_ in handed_in for text in ana.api(f"attempts/{id_}").json["exports"].values()]
    assert len(texts) == 6 and not any("grade trace" in text for text in texts)
    assert any("Try inputs of your own" in text for text in texts)
