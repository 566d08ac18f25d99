"""Which accounts of the stand-in LMS get in, and for how long."""

import csv
import re

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from linked import ANA, BEN, PROF, STAFF, double, linked, words
from sqlalchemy import select

from grader.records import history
from grader.records.migrations.versions import matches
from grader.records.tables import lti_accounts, lti_contexts, lti_invitations

pytestmark = pytest.mark.usefixtures("workers_in_threads")

STUDENTS_PAGE, GRADEBOOK = "/assignments/double", "/staff/gradebooks/term.csv"
ELSEWHERE = {"context": {"id": "11", "title": "Art history"}}


@pytest.fixture
def both():
    with linked() as both:
        both.register()
        both.lands_on(PROF)
        yield both


def rows(both, table):
    with both.site.store.reading() as db:
        return db.execute(select(table)).all()


def matched(both):
    return {account.sub: account.person for account in rows(both, lti_accounts) if account.person}


def match(both, sub, person):
    return both.post("/lti/match", platform=rows(both, lti_accounts)[0].platform, sub=sub, person=person)


def offered(both):
    return re.findall(r'type="checkbox" name="match" value="(\w+)"', both.staff.get("/lti/").text)


def changes(both):
    with both.site.store.reading() as db:
        return [(change.by, change.after) for change in history.changes(db) if " = " in change.after]


def downloaded(both):
    return list(csv.reader(both.staff.get("/lti/roster.csv").data.decode("utf-8-sig").splitlines()))[1:]


@pytest.mark.parametrize(
    "ids", [{"login": "lee"}, {"number": "lee"}, {"email": "lee"}, {"login": "ta@example.invalid"}], ids=str
)
def test_staff_without_a_full_email_address_wait_for_approval(both, ids):
    both.edit(double(), staff=[STAFF, {"id": "lee", "name": "Lee Example"}, "ta@example.invalid"])
    both.lms.people["4"] = {"name": "Lee Example", "role": "Instructor"} | ids
    assert [both.launch("4", **where).status_code for where in ({}, ELSEWHERE)] == [403, 403]
    assert both.browser.get(GRADEBOOK).status_code == 401
    assert "Approve all" not in both.page()
    both.post("/lti/approve", match=offered(both))
    both.lands_on("4")
    assert both.browser.get(GRADEBOOK).status_code == 200


@pytest.mark.parametrize(
    "account, admitted",
    [
        ({"name": "Dee Ann Example", "number": "01004"}, True),
        ({"name": "EXAMPLE, Dee", "login": "1004"}, True),
        ({"name": "민수 김", "number": "1005"}, True),
        ({"name": "D. E.", "email": "Dee@example.invalid"}, True),
        ({"name": "Zoe Other", "number": "1004"}, False),
        ({"name": "Zoe Ann Example", "number": "1004"}, False),
        ({"name": "Dee", "login": "1004"}, False),
        ({"name": "민지 김", "number": "1005"}, False),
        ({"name": "Zoe Other", "login": "dee@example.invalid"}, False),
        ({"name": "", "number": "1006"}, False),
    ],
    ids=ascii,
)
def test_a_number_or_a_login_needs_the_name_too(both, account, admitted):
    roster = "id,name,email\n1004,Dee Ann Example,dee@example.invalid\n1005,김민수,\n1006,,\n"
    both.edit(double(), roster=roster)
    both.lms.people["4"] = account
    assert both.launch("4").status_code == (303 if admitted else 403)
    assert len(offered(both)) == (0 if admitted else 1)


def test_doubtful_matches_are_approved_in_one_step_and_all_are_in_the_history(both):
    both.lms.people[ANA]["name"], both.lms.people[BEN]["name"] = "Annie E", "Benny E"
    both.lms.people |= {sub: {"name": f"Zoe {sub}", "number": "cho"} for sub in "45"}
    both.later()
    assert "only one account" in words(both.post("/lti/approve", match=offered(both)))
    assert matched(both) == {PROF: STAFF}
    both.post("/lti/approve", match=re.search(r'<button name="match" value="(.*?)"', both.staff.get("/lti/").text)[1])
    assert matched(both) == {PROF: STAFF, ANA: "ana", BEN: "ben"}
    for key in offered(both):  # the second is no longer on offer
        both.post("/lti/approve", match=key)
    match(both, "5", "ana")
    assert changes(both) == [
        ("LMS", f"Prof Example ({STAFF}, #1) = {STAFF}"),
        (STAFF, "Annie E (ana, #2) = ana"),
        (STAFF, "Benny E (BEN, #3) = ben"),
        (STAFF, "Zoe 4 (cho, #4) = cho"),
        (STAFF, "Annie E (ana, #2) = -"),
        (STAFF, "Zoe 5 (cho, #5) = ana"),
    ]


def test_refusing_the_rival_lets_the_right_account_in(both):
    both.lms.people["4"] = {"name": "Zoe Other", "number": "ana"}
    both.later()
    assert "wait for your approval" in words(both.staff.get("/", follow_redirects=True))
    both.post("/lti/approve", match=offered(both)[-1], refuse="yes")
    assert (both.launch("4").status_code, both.lands_on(ANA)) == (403, STUDENTS_PAGE)
    assert "wait for your approval" not in words(both.staff.get("/", follow_redirects=True))


@pytest.mark.parametrize("by_launch", [True, False])
def test_a_cleared_number_is_forgotten(both, by_launch):
    both.lms.people["4"] = {"name": "Zoe Other", "number": "ana"}
    both.later()
    assert both.launch(ANA).status_code == 403
    both.lms.people["4"]["number"] = None if by_launch else ""
    both.launch("4") if by_launch else both.post("/lti/refresh")
    assert both.lands_on(ANA) == STUDENTS_PAGE


def test_the_downloaded_roster_gives_no_account_anothers_id(both):
    both.lands_on(ANA)
    numbers = {"4": "ANA", "5": "cho", "6": "77", "7": "077", "8": STAFF, "9": "88"}
    both.lms.people |= {sub: {"name": f"Zoe {sub}", "number": number} for sub, number in numbers.items()}
    both.later()
    ids = {name: id_.partition("-")[0] for id_, name, *_rest in downloaded(both)}
    assert ids == {"Ana Example": "ana", "Ben Example": "ben", "Cho Example": "cho", "Zoe 9": "88"} | {
        f"Zoe {sub}": "lms" for sub in "4678"
    }
    both.edit(double(), roster=both.staff.get("/lti/roster.csv").text)
    both.later()
    assert set(matched(both)) == set("12346789")


@pytest.mark.parametrize("sub, page", [(ANA, STUDENTS_PAGE), (PROF, GRADEBOOK)])
@pytest.mark.parametrize("change", ["undo", "other person", "other account", "disconnect", "remove"])
def test_taking_back_the_way_in_signs_the_browser_out_at_once(both, sub, page, change):
    both.later()
    both.lands_on(sub)
    by_link, (context,) = both.signed_in(matched(both)[sub]), rows(both, lti_contexts)
    assert both.browser.get(page).status_code == 200
    {
        "undo": lambda: match(both, sub, ""),
        "other person": lambda: match(both, sub, "cho"),
        "other account": lambda: match(both, BEN, matched(both)[sub]),
        "disconnect": lambda: both.post("/lti/connect", context=context.id, connected="no"),
        "remove": lambda: both.post("/lti/remove", platform=context.platform),
    }[change]()
    assert [browser.get(page).status_code for browser in (both.browser, by_link)] == [401, 200]


def test_matches_that_the_first_release_made_by_a_number_or_a_login_are_taken_back(database):
    with linked(database) as both:
        both.register()
        both.edit(double(), staff=[STAFF, "lee"])
        both.lms.people |= {"4": {"name": "Lee", "role": "Instructor", "login": "lee"}}
        both.lms.people |= {"5": {"name": "Zoe Other", "number": "cho"}}
        both.lms.people[BEN]["name"] = "Benny"
        both.lands_on(PROF)
        both.later()
        with both.site.store.writing() as db:
            for sub, person in ("4", "lee"), ("5", "cho"), (BEN, "ben"):
                db.execute(lti_accounts.update().filter_by(sub=sub).values(person=person))
            history.record(db, STAFF, "lms", "", "ben", after="Benny = ben")
        both.lands_on("4", **ELSEWHERE)
        both.post("/lti/invitations", both.browser, addresses=both.lms.url)
        with both.site.store.writing() as db, Operations.context(MigrationContext.configure(db)):
            matches.take_back_matches()
        both.restart()
        both.later()
        assert matched(both) == {PROF: STAFF, ANA: "ana", BEN: "ben"} and len(offered(both)) == 2
        assert [context.title for context in rows(both, lti_contexts) if context.connected] == ["Algorithms"]
        assert (both.browser.get(GRADEBOOK).status_code, rows(both, lti_invitations)) == (401, [])


def test_a_sign_in_that_names_no_account_of_the_lms_ends(both):
    with both.browser.session_transaction() as session:
        del session["launch"]
    assert both.browser.get(GRADEBOOK).status_code == 401
