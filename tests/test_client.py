"""The command's requests to a site, against small servers on loopback."""

import socket

import pytest
from flask import Flask, redirect, request
from lms import listening

from grader.cli import client
from grader.errors import UsageError


@pytest.fixture
def site(monkeypatch):
    """A server that gives `answers` in turn, and notes in `asked` what it got."""
    monkeypatch.setattr(client, "RETRY", client.RETRY.new(backoff_factor=0))
    app = Flask(__name__)
    app.answers, app.asked = [], []

    @app.before_request
    def answer():
        app.asked.append((request.environ["RAW_URI"], request.data, request.headers.get("Proxy-Authorization")))
        return app.answers.pop(0)

    with listening(app) as port:
        app.url = f"http://127.0.0.1:{port}"
        yield app


def test_a_hand_in_is_sent_whole_again_while_the_site_restarts(site):
    site.answers, body = [("", 502), ("", 503), {"id": 7}], b"x" * 100_000
    assert client.Server(site.url, "token").ask("attempts", body) == {"id": 7}
    assert site.asked == [("/api/attempts", body, None)] * 3


@pytest.mark.parametrize(
    ("answer", "message", "tries"),
    [
        (("", 504), "HTTP 504. Check the address", 6),
        (({"message": "Slow down."}, 429, {"Retry-After": "1"}), "Slow down.", 1),
        (redirect("/elsewhere", 307), "not a course's site", 1),
    ],
)
def test_only_an_outage_is_tried_again(site, answer, message, tries):
    site.answers = [answer] * 10
    with pytest.raises(UsageError, match=message):
        client.Server(site.url, "token").ask("me")
    assert len(site.asked) == tries


def test_a_closed_port_gives_the_systems_own_reason(site):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(client.Unreachable, match=r"\d: \[\w+ \d+\] .*refused.*\. Check"):
            client.Server(f"http://127.0.0.1:{closed.getsockname()[1]}", "token").ask("me")


@pytest.mark.parametrize("bypassed", [False, True])
def test_the_systems_proxy_is_used(site, monkeypatch, bypassed):
    site.answers = [{}]
    monkeypatch.setenv("http_proxy", site.url.replace("//", "//kim:a%40b@"))
    monkeypatch.setenv("no_proxy", "127.0.0.1" if bypassed else "")
    client.Server(site.url, "token").ask("me")
    assert site.asked == [("/api/me", b"", None) if bypassed else (f"{site.url}/api/me", b"", "Basic a2ltOmFAYg==")]
