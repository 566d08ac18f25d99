"""Every request to a platform goes through here: only to a registered address, and within limits of time and size."""

import threading
import time
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import msgspec
import requests
from pylti1p3.contrib.flask.service_connector import FlaskServiceConnector
from pylti1p3.exception import LtiException, LtiServiceException
from requests.adapters import HTTPAdapter
from urllib3.exceptions import MaxRetryError

from grader.i18n import N_, _
from grader.server.lti.platforms import origin

TIMEOUT_SECONDS = 10
WHOLE_SECONDS = 30
MAX_MEGABYTES = 16
"""A list of members may come in one piece, at well under 1 KB for each."""
MAX_REDIRECTS = 3
MALFORMED = (AssertionError, AttributeError, LookupError, TypeError, ValueError, msgspec.ValidationError)
"""The library raises these when a message is not shaped as the standard says."""

FOREIGN, SILENT, NO_TOKEN, REFUSED, GARBLED = "foreign", "silent", "no-token", "refused", "garbled"
NO_CONNECTION = "no connection"
PROBLEMS = {
    FOREIGN: N_("{detail} is not a registered address of this LMS. If it belongs to the LMS, add it to its addresses."),
    SILENT: N_("The LMS did not answer ({detail})."),
    NO_TOKEN: N_(
        "The LMS did not let this site in ({detail}). Check that the tool is active there, and that the LMS can "
        "reach this site. By default, Moodle does not connect to a private address or an unusual port."
    ),
    REFUSED: N_("The LMS refused it ({detail})."),
    GARBLED: N_("The answer of the LMS is not what LTI 1.3 describes ({detail})."),
}
ADVICE = {
    "HTTP 400": N_("The person may not be a student there, or the LMS has a newer grade."),
    "HTTP 404": N_("The activity or the course may have been deleted."),
    "HTTP 409": N_("The LMS has a newer grade, or its clock is ahead."),
    "HTTP 422": N_("The assignment may be unpublished or out of attempts, or the person is not a student there."),
}


class Failure(Exception):
    """A request to a platform failed. Its two parts are stored, so that each reader gets it in their own language."""

    def __init__(self, problem: str, detail: str) -> None:
        self.problem, self.detail = problem, detail[:200]

    @property
    def may_have_arrived(self) -> bool:
        """Tells whether the platform may have acted on the request, so that only its answer was lost."""
        if self.problem == SILENT:
            return self.detail != NO_CONNECTION
        return self.problem == GARBLED or (self.problem, self.detail) == (REFUSED, "HTTP 504")

    def __str__(self) -> str:
        return _(PROBLEMS[self.problem]).format(detail=self.detail)


def explained(problem: str, detail: str) -> str:
    """Describes why a score or a request for the members failed, with the likely cause."""
    advice = _(ADVICE[detail]) if problem == REFUSED and detail in ADVICE else ""
    return f"{Failure(problem, detail)} {advice}".strip()


class _Bounded(HTTPAdapter):
    """The timeout of `requests` counts only silence, so it would wait for ever for an answer that trickles."""

    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> requests.Response:
        send, deadline = super().send, time.monotonic() + WHOLE_SECONDS
        answer: Future[requests.Response] = Future()

        def exchange() -> None:
            try:
                answer.set_result(_read_whole(send(request, *arguments, **options), deadline))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=exchange, daemon=True).start()
        if not wait([answer], WHOLE_SECONDS).done:
            raise requests.Timeout
        return answer.result()


def _read_whole(response: requests.Response, deadline: float) -> requests.Response:
    body = BytesIO()
    with response.raw:
        for piece in response.iter_content(1024):
            body.write(piece)
            if body.tell() > MAX_MEGABYTES << 20:
                raise Failure(GARBLED, f"> {MAX_MEGABYTES} MB")
            if time.monotonic() > deadline:
                raise requests.Timeout
    response._content = body.getvalue()  # where `requests` keeps a body that it has read
    return response


class Client(requests.Session):
    def __init__(self, origins: Collection[str]) -> None:
        super().__init__()
        self._origins, self.max_redirects = origins, MAX_REDIRECTS
        for scheme in "http://", "https://":
            self.mount(scheme, _Bounded())

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Each redirect comes through here too."""
        url = str(request.url)
        if origin(url) not in self._origins:
            raise Failure(FOREIGN, origin(url) or url.partition("?")[0])
        try:
            response = super().send(request, **options | {"timeout": TIMEOUT_SECONDS})
        except requests.RequestException as error:
            unsent = any(isinstance(reason, MaxRetryError) for reason in error.args)  # it failed while connecting
            raise Failure(SILENT, NO_CONNECTION if unsent else type(error).__name__) from None
        # A redirect may turn a POST into a GET, whose success would pass for the arrival of a score.
        if request.method == "POST" and response.request.method != "POST":
            raise Failure(REFUSED, f"HTTP {response.history[0].status_code}")
        return response


class Connector(FlaskServiceConnector):
    def _scope_key(self, scopes: Iterable[str]) -> str:
        """Adds the client id to a token's key. Without it, two registrations at one issuer would share a token."""
        return super()._scope_key([*scopes, str(self._registration.get_client_id())])

    def get_access_token(self, scopes: Any) -> str:
        with answering(NO_TOKEN):
            return super().get_access_token(scopes)

    def make_service_request(self, scopes: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return super().make_service_request(scopes, *arguments, **options)
        except LtiServiceException as error:
            if error.response.status_code == 401:  # the token was withdrawn before its time
                self.access_tokens.pop(self._scope_key(scopes), None)
            raise


@contextmanager
def answering(refusal: str = REFUSED) -> Iterator[None]:
    """Turns whatever goes wrong in an exchange with a platform into a Failure."""
    try:
        yield
    except LtiServiceException as error:
        response = error.response
        raise Failure(GARBLED if response.ok else refusal, f"HTTP {response.status_code}") from None
    except (LtiException, *MALFORMED) as error:
        raise Failure(GARBLED, str(error) or type(error).__name__) from None
