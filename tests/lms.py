"""A stand-in LMS on loopback. It checks what the LTI 1.3 specifications tell a platform to check, with no code in
common with the tool, and is as particular as Moodle about scores. A person's `role` may be a kind that Canvas or
Moodle treats in its own way: see ROLES."""

import json
import secrets
import threading
import time
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from html import escape

import jwt
import requests
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, abort, request
from werkzeug.serving import make_server

LTI = "https://purl.imsglobal.org/spec/lti"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
SCORE, MEMBERS = f"{LTI}-ags/scope/score", f"{LTI}-nrps/scope/contextmembership.readonly"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
USER = "http://purl.imsglobal.org/vocab/lis/v2/system/person#User"
CANVAS = "https://canvas.instructure.com/lti/submission"
MOODLE = "/mod/lti/services.php"
PEOPLE = {
    "1": {"name": "Prof Example", "email": "prof@example.invalid", "role": "Instructor"},
    "2": {"name": "Ana Example", "number": "ana"},
    "3": {"name": "Ben Example", "login": "BEN"},
}
ROLES = {
    "Moodle's assistant": ([ROLE + "Instructor"], ["Learner"]),
    "Moodle's teacher, switched to student": ([ROLE + "Learner"], ["Instructor"]),
    "Canvas's Test Student": ([ROLE + "Learner", USER, TEST_USER], [ROLE + "Learner", TEST_USER]),
    "Canvas's administrator": (["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Administrator", USER], None),
}
"""The roles at a launch, and those in the list of members."""


def roles_of(person):
    role = person.get("role", "Learner")
    return ROLES.get(role, ([ROLE + role], [role]))


@cache
def key(name="the platform's"):
    return rsa.generate_private_key(65537, 2048)


@contextmanager
def listening(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server.port
    finally:
        server.shutdown()


def require(condition, status=400):
    if not condition:
        abort(status)


def posting(url, fields, target="_self"):
    inputs = "".join(f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in fields.items())
    return f'<form method="post" action="{escape(url)}" target="{target}">{inputs}</form><script>document.forms[0].submit()</script>'


class Lms:
    def __init__(self):
        self.url, self.people = "", {sub: dict(each) for sub, each in PEOPLE.items()}
        self.tools, self.hints, self.tokens, self.used = {}, {}, {}, set()
        self.grades, self.stamps, self.scores, self.items, self.paths = {}, {}, [], [], []
        self.registration_token, self.configuration, self.interruptions = secrets.token_hex(), {}, {}
        self.submissions, self.services = [], ""
        self.app = Flask(__name__)
        self.app.before_request(self._intercept)
        for path in "configuration_page", "register", "keys", "auth", "token", "members", "chosen", "course":
            self.app.add_url_rule(f"/{path}", view_func=getattr(self, path), methods=["GET", "POST"])
        self.app.add_url_rule("/items/<item>/scores", view_func=self.score, methods=["POST"])
        self.app.add_url_rule(f"{MOODLE}/items/<item>/scores", view_func=self.score, methods=["POST"])

    def _intercept(self):
        """`interruptions` maps a path to a function that answers in its place."""
        self.paths.append(request.path)
        return self.interruptions.get(request.path, lambda: None)()

    def settings(self, client):
        urls = {"login_url": "auth", "token_url": "token", "keys_url": "keys"}
        return {"issuer": self.url, "client_id": client, "deployments": "7"} | {
            name: f"{self.url}/{path}" for name, path in urls.items()
        }

    def configuration_page(self):
        paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        urls = {name: f"{self.url}/{path}" for name, path in (paths | {"registration_endpoint": "register"}).items()}
        return {"issuer": self.url, f"{LTI}-platform-configuration": {}} | urls | self.configuration

    def register(self):
        require(request.headers.get("Authorization") == f"Bearer {self.registration_token}", 401)
        tool = request.json
        require(tool["token_endpoint_auth_method"] == "private_key_jwt" and "id_token" in tool["response_types"])
        require(tool[f"{LTI}-tool-configuration"]["domain"] in tool["initiate_login_uri"])
        client = f"client-{secrets.token_hex(4)}"
        self.tools[client] = tool
        return {"client_id": client, f"{LTI}-tool-configuration": {"deployment_id": "7"}}

    def keys(self):
        return {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(key().public_key(), as_dict=True) | {"kid": "k"}]}

    def login_fields(self, sub, client=None, signer=None, **changes):
        """What starts a launch. `changes` replace claims, by their short names, and None takes one out."""
        client, hint = client or next(iter(self.tools)), secrets.token_hex()
        self.hints[hint] = sub, signer or key(), changes
        return {"iss": self.url, "client_id": client, "login_hint": sub, "lti_message_hint": hint}

    def course(self):
        """A page with the tool in a frame."""
        client = next(iter(self.tools))
        fields = self.login_fields(request.args["sub"], **json.loads(request.args.get("changes", "{}")))
        frame = '<iframe name="tool" style="width: 100%; height: 90vh"></iframe>'
        return frame + posting(self.tools[client]["initiate_login_uri"], fields, "tool")

    def auth(self):
        asked, fixed = request.values, {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        require(all(asked[name] == value for name, value in fixed.items()) and asked["prompt"] == "none")
        require(asked["redirect_uri"] in self.tools[asked["client_id"]]["redirect_uris"])
        self._once(asked["nonce"])
        sub, signer, changes = self.hints.pop(asked["lti_message_hint"], (None, None, None))
        if not sub:  # as Canvas answers a login that is stale
            error = {"error": "launch_no_longer_valid", "error_description": "The launch has <expired>"}
            return self._answer(error)
        require(sub == asked["login_hint"])
        claims = self._claims(sub, asked["client_id"], asked["nonce"])
        full = {name.rpartition("/")[2]: name for name in claims}
        claims |= {full.get(name, name): value for name, value in changes.items()}
        claims = {name: value for name, value in claims.items() if value is not None}
        return self._answer({"id_token": jwt.encode(claims, signer, "RS256", {"kid": "k"})})

    def _answer(self, fields):
        fields, to = fields | {"state": request.values["state"]}, request.values["redirect_uri"]
        return fields if request.accept_mimetypes.best == "application/json" else posting(to, fields)

    def _claims(self, sub, client, nonce):
        person, now = self.people[sub], int(time.time())
        return {
            "iss": self.url,
            "aud": client,
            "sub": sub,
            "nonce": nonce,
            "iat": now,
            "exp": now + 60,
            "name": person["name"],
            "email": person.get("email"),
            f"{LTI}/claim/version": "1.3.0",
            f"{LTI}/claim/message_type": "LtiResourceLinkRequest",
            f"{LTI}/claim/deployment_id": "7",
            f"{LTI}/claim/roles": roles_of(person)[0],
            f"{LTI}/claim/context": {"id": "10", "title": "Algorithms"},
            f"{LTI}/claim/resource_link": {"id": "20", "title": "Lab 1"},
            f"{LTI}/claim/custom": {"assignment": "double", "due": "$Canvas.assignment.dueAt.iso8601"},
            f"{LTI}/claim/lis": {"person_sourcedid": person.get("number")},
            f"{LTI}/claim/ext": {"user_username": person.get("login")},
            f"{LTI}/claim/launch_presentation": {"locale": "en"},
            f"{LTI}-ags/claim/endpoint": self.endpoint(client),
            f"{LTI}-nrps/claim/namesroleservice": {"context_memberships_url": f"{self.url}/members"},
            f"{LTI}-dl/claim/deep_linking_settings": {
                "deep_link_return_url": f"{self.url}/chosen",
                "accept_types": ["ltiResourceLink"],
                "accept_presentation_document_targets": ["iframe"],
                "data": 'opaque "<data>"',
            },
        }

    def endpoint(self, client, item="1"):
        return {"scope": [SCORE], "lineitem": f"{self.url}{self.services}/items/{item}?client={client}"}

    def _once(self, value):
        require(value not in self.used)
        self.used.add(value)

    def _signed_by_tool(self, token, audience, once):
        """Like Moodle, it fetches the tool's keys while the tool waits for the answer."""
        client = jwt.decode(token, options={"verify_signature": False})["iss"]
        keys = jwt.PyJWKSet.from_dict(requests.get(self.tools[client]["jwks_uri"], timeout=10).json())
        public = keys[jwt.get_unverified_header(token)["kid"]].key
        claims = jwt.decode(token, public, ["RS256"], {"require": ["exp", "iat", once]}, audience=audience)
        self._once(claims[once])
        return claims

    def token(self):
        form = request.form
        require(form["grant_type"] == "client_credentials" and form["client_assertion_type"].endswith(":jwt-bearer"))
        claims, token = self._signed_by_tool(form["client_assertion"], f"{self.url}/token", "jti"), secrets.token_hex()
        require(set(form["scope"].split()) <= set(self.tools[claims["sub"]]["scope"].split()))
        require(claims["iss"] == claims["sub"])
        self.tokens[token] = claims["sub"], form["scope"].split()
        return {"access_token": token, "token_type": "Bearer", "expires_in": 3600}

    def _authorise(self, scope):
        client, scopes = self.tokens.get(request.authorization.token) or abort(401)
        require(scope in scopes and client == request.args.get("client", client), 401)

    def members(self):
        """Two to a page. As in Canvas, only `rlid` leaves out those who were not assigned an activity."""
        self._authorise(MEMBERS)
        start, activity = int(request.args.get("start", 0)), request.args.get("rlid", "")
        members = [
            {"user_id": sub, "roles": roles_of(each)[1], "status": each.get("status", "Active")}
            | {"name": each["name"], "email": each.get("email"), "lis_person_sourcedid": each.get("number")}
            | {"ext_user_username": each.get("login")}
            for sub, each in self.people.items()
            if roles_of(each)[1] and activity not in each.get("unassigned", ())
        ]
        more = (
            {"Link": f'<{self.url}/members?start={start + 2}&rlid={activity}>; rel="next"'}
            if members[start + 2 :]
            else {}
        )
        return {"members": members[start : start + 2]}, more

    def score(self, item):
        self._authorise(SCORE)
        require(request.mimetype == "application/vnd.ims.lis.v1.score+json", 415)
        score = request.json
        require("role" not in self.people[score["userId"]] and score["scoreMaximum"] > 0 and score["activityProgress"])
        stamp, cell = datetime.fromisoformat(score["timestamp"]), (item, score["userId"])
        require(stamp.tzinfo and "." in score["timestamp"] and stamp.timestamp() < time.time() + 30)
        require(stamp.timestamp() > time.time() - 30 or "scoreGiven" not in score)
        require(int(stamp.timestamp()) > self.stamps.get(cell, 0), 409)
        self.stamps[cell] = int(stamp.timestamp())
        self.grades[cell] = score.get("scoreGiven") if score["gradingProgress"] == "FullyGraded" else None
        self.scores.append(score)
        if score["activityProgress"] != "Initialized" and score.get(CANVAS, {}).get("new_submission") is not False:
            self.submissions.append(score["userId"])  # as Canvas makes one
        return ""

    def chosen(self):
        claims = self._signed_by_tool(request.form["JWT"], self.url, "nonce")
        require(claims[f"{LTI}/claim/message_type"] == "LtiDeepLinkingResponse")
        require(claims[f"{LTI}/claim/deployment_id"] == "7" and claims[f"{LTI}-dl/claim/data"] == 'opaque "<data>"')
        self.items += claims[f"{LTI}-dl/claim/content_items"]
        return "<h1>Added</h1>"


@contextmanager
def running_lms():
    lms = Lms()
    with listening(lms.app) as port:
        lms.url = f"http://127.0.0.1:{port}"
        yield lms
