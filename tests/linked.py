"""A course's site and the stand-in LMS, on two sites of this machine. The tests run the background work by hand."""

import html
import json
import re
from contextlib import contextmanager
from functools import cache
from urllib.parse import urlsplit

import jwt.algorithms
import requests
from courses import scored, write_course, write_double
from lms import listening, running_lms
from pylti1p3.dynamic_registration import generate_key_pair

from grader.course.course import Course
from grader.course.term import Term, open_term
from grader.records import tokens
from grader.records.tables import lti_scores
from grader.server.app import create_app
from grader.server.lti.scores import Sender
from grader.server.lti.setup import Rosters
from grader.server.site import Site

PROF, ANA, BEN = "1", "2", "3"
STAFF = "prof@example.invalid"

# The key is loaded for each signature, and checking its primes each time takes longer than all the rest.
jwt.algorithms.load_pem_private_key = cache(jwt.algorithms.load_pem_private_key)


@cache
def key_pair():
    """One for all the tests, because it is slow to make."""
    return json.dumps(generate_key_pair(2048))


def words(response):
    return html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", response.text))


def inputs(response):
    return {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', response.text)}


class Linked:
    def __init__(self, term, lms, url, database):
        self.lms, self.database, self.site = lms, database, Site(term, url)
        with term.store.writing() as db:
            tokens.secret(db, "lti", key_pair)
        self.restart()
        self.staff = self.signed_in(STAFF)

    def restart(self):
        self.app = create_app(self.site)
        self.tool = self.app.extensions["lti"]
        self.sender, self.rosters = Sender(self.tool), Rosters(self.tool)

    def signed_in(self, person):
        client = self.app.test_client()
        with self.site.store.writing() as db:
            token = tokens.invite(db, person, by="test")
        self.post("/sign-in", client, token=token)
        return client

    def post(self, path, client=None, **fields):
        client = client or self.staff
        return client.post(path, data={"csrf_token": inputs(client.get("/sign-in"))["csrf_token"]} | fields)

    def page(self):
        return words(self.staff.get("/lti/"))

    def edit(self, *entries, **keys):
        file = write_course(*entries, database=self.database, **{"staff": [STAFF]} | keys)
        self.site.term = Term(Course(file), self.site.store)

    def invitation(self, addresses=None):
        answer = self.post("/lti/invitations", addresses=addresses or self.lms.url)
        return re.search(r"invitation=(\w+)", answer.text)[1]

    def register(self, invitation=None, at=None):
        asked = {"openid_configuration": f"{at or self.lms.url}/configuration_page"}
        asked |= {"invitation": invitation or self.invitation(), "registration_token": self.lms.registration_token}
        return self.app.test_client().get("/lti/register", query_string=asked)

    def authorised(self, sub, **changes):
        """A browser, and what the LMS has it post to the tool."""
        browser = self.app.test_client()
        login = browser.post("/lti/login", data=self.lms.login_fields(sub, **changes))
        assert login.location.startswith(f"{self.lms.url}/auth?"), words(login)
        return browser, requests.get(login.location, headers={"Accept": "application/json"}, timeout=10).json()

    def launch(self, sub, **changes):
        self.browser, fields = self.authorised(sub, **changes)
        return self.browser.post("/lti/launch", data=fields)

    def lands_on(self, sub, **changes):
        answer = self.launch(sub, **changes)
        assert answer.status_code == 303, words(answer)
        return urlsplit(answer.location).path

    def score(self, student, score, time="2027-03-01 12:00", assignment="double", **details):
        attempt = scored(self.site.term, student, time, score, assignment, **details)
        self.site.scores_changed(assignment, student)
        return attempt

    def later(self):
        """As if every wait had passed. Returns the LMS's grades in its first activity."""
        with self.site.store.writing() as db:
            db.execute(lti_scores.update().values(next_try=0))
        self.lms.stamps.clear()
        self.rosters.work()
        self.sender.work()
        return {sub: grade for (item, sub), grade in self.lms.grades.items() if item == "1"}


def double(**keys):
    return {"assignment": "double.yaml", "due": "2099-03-01 23:59"} | keys


@contextmanager
def linked(database="", host="localhost"):
    write_double()
    with (
        open_term(write_course(double(), database=database, staff=[STAFF])) as term,
        running_lms() as lms,
        listening(lambda *call: both.app(*call)) as port,
    ):
        # Two ports of 127.0.0.1 would be one site to a browser, and hide every fault with cookies.
        both = Linked(term, lms, f"http://{host}:{port}", database)
        yield both
