"""A made-up course behind the real application, and people who visit it."""

import base64
import json
import re
import threading
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from courses import write_course
from helpers import wait_until
from werkzeug.serving import make_server

from grader.course.term import open_term
from grader.intake import times
from grader.records import attempts, queue, tokens
from grader.server.app import create_app
from grader.server.site import Site

RIGHT = "def double(n):\n    return 2 * n\n"
WRONG = "def double(n):\n    return n + 2\n"
WRONG_IF_HIDDEN = "def double(n):\n    return 2 * abs(n)\n"
SECRET = "7654321"
ASSIGNMENT = f"""format: 1
title: {{en: Twice, ko: 두 배}}
kind: function
reference: answer.py
statement: Return twice n.
cases:
  - call: double(3)
  - call: double(0)
  - {{call: double(-{SECRET}), hidden: true}}
"""


def hours_from_now(hours):
    return f"{times.now() + timedelta(hours=hours):%Y-%m-%d %H:%M} UTC"


def write_served_course(*entries, more="", **keys):
    """Its assignment is `double`, due tomorrow. `more` is added to that file. The staff are prof and tutor."""
    Path("answer.py").write_text(RIGHT)
    Path("double.yaml").write_text(ASSIGNMENT + more, "utf-8")
    entries = [{"assignment": "double.yaml", "due": hours_from_now(24)} | entry for entry in entries or [{}]]
    return write_course(*entries, **{"staff": ["prof", "tutor"]} | keys)


class Served:
    """Nothing is graded until `grade` is called, or inside `listening`."""

    def __init__(self, term, url, **options):
        self.site = Site(term, url)
        self.app = create_app(self.site, **{"workers": 1} | options)
        self.queue, self.store = self.app.extensions["queue"], term.store
        self._waiters, self.queue.checks.waiters = self.queue.checks.waiters, threading.Semaphore(0)

    def invite(self, person):
        with self.store.writing() as db:
            return tokens.invite(db, person, by="test")

    def visit(self, person=None):
        return Visit(self, person)

    def attempts(self):
        with self.store.reading() as db:
            return attempts.all_attempts(db)

    def due(self):
        with self.store.reading() as db:
            return queue.pending(db, list(self.site.assignments))

    def grade(self, until=None):
        """Until nothing is left to do."""

        def idle():
            return not self.due() and all(each.outcome and not each.hints_due for each in self.queue.checks.all())

        wait_until(lambda: self.queue.step() or (until or idle)())

    @contextmanager
    def listening(self, port=0):
        """On a free port, with the background work running. Yields the address."""
        self.queue.checks.waiters = self._waiters  # only now can a request wait for a verdict
        server = make_server("127.0.0.1", port, self.app, threaded=True)
        self.site.url = f"http://127.0.0.1:{server.port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            with self.site.background.running():
                yield self.site.url
        finally:
            server.shutdown()
            server.server_close()


@contextmanager
def served(file, url="http://localhost", **options):
    with open_term(file.absolute()) as term:
        course = Served(term, url, **options)
        with course.site.background.at_exit:
            yield course


class Visit:
    """One person's browser and terminal. Without a person, a stranger's."""

    def __init__(self, course, person):
        self.client = course.app.test_client()
        self.token = course.invite(person) if person else ""
        if person:
            assert self.post("/sign-in", token=self.token).status_code == 303

    def get(self, path, **options):
        return self.client.get(path, **options)

    def csrf(self):
        return re.search(r'name="csrf_token" value="([^"]+)"', self.get("/sign-in").text)[1]

    def post(self, path, **form):
        return self.client.post(path, data={"csrf_token": self.csrf()} | form)

    def script_headers(self):
        """What the scripts of a signed-in page send."""
        found = re.search(r'data-tag="(\w+)"', self.get("/sign-in").text)
        return {"X-Visitor": found[1]} if found else {}

    def save(self, texts, version="a.1", base="", topic="work/double"):
        sent = {"topic": topic, "version": version, "base": base, "texts": texts}
        return self.client.post("/drafts", json=sent, headers=self.script_headers())

    def from_editor(self, action, texts, assignment="double", **more):
        path = f"/assignments/{assignment}/editor/{action}"
        return self.client.post(path, json={"texts": texts} | more, headers=self.script_headers())

    def editor(self, assignment="double"):
        """What the editor opens with."""
        return json.loads(
            re.search(r'id="editor-settings">(.*?)</script>', self.get(f"/assignments/{assignment}").text)[1]
        )

    def hand_in(self, code=RIGHT, assignment="double", **form):
        return self.post(f"/assignments/{assignment}", **{"action": "hand-in", "code": code} | form)

    def api(self, path, code=None, language="en", **more):
        headers = {"Authorization": f"Bearer {self.token}", "Accept-Language": language}
        if code is None:
            return self.client.get(f"/api/{path}", headers=headers)
        sent = {"name": "double.py", "source": base64.b64encode(code.encode()).decode()} | more
        return self.client.post(f"/api/{path}", json=sent, headers=headers)
