"""Talks to a course's server, and keeps sign-ins. It needs only the standard library."""

import json
import os
import ssl
import time
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from grader.errors import GraderFault, UsageError
from grader.files import cannot_write
from grader.i18n import _, current_language

TIMEOUT_SECONDS = 60
HANDSHAKE_SECONDS = 8
"""A plain HTTP port never answers a client that opens with TLS, so only the silence shows that mistake."""
RETRY_SECONDS = (0.5, 1, 2, 4, 8)
"""These pauses are long enough for the server to restart."""
TEMPORARY_ERRORS = (502, 503, 504)
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
"""An address on this machine means plain HTTP, which is what `grade serve` itself speaks."""


class Refused(UsageError):
    def __init__(self, status: int, details: dict[str, Any]) -> None:
        super().__init__(str(details["message"]))
        self.status, self.details = status, details


class Unreachable(UsageError):
    """Whether the server got the request is not known."""


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would take the token to another host, and turn a hand-in into a GET."""

    def redirect_request(self, *_arguments: Any) -> None:
        return None


class _NoHttps(Exception):
    """Something listens at the address, but no secure connection can be made. Trying again would not help."""


class _SecureConnection(HTTPSConnection):
    def connect(self) -> None:
        HTTPConnection.connect(self)
        self.sock.settimeout(HANDSHAKE_SECONDS)
        host = getattr(self, "_tunnel_host", None) or self.host  # behind a proxy, `host` is the proxy
        try:
            self.sock = ssl.create_default_context().wrap_socket(self.sock, server_hostname=host)
        except ssl.SSLEOFError:  # a server that is restarting closes the connection
            raise
        except (TimeoutError, ssl.SSLError) as error:
            raise _NoHttps(getattr(error, "verify_message", None) or getattr(error, "reason", "timeout")) from None
        self.sock.settimeout(self.timeout)


class _SecureHandler(HTTPSHandler):
    def https_open(self, request: Request) -> HTTPResponse:
        return self.do_open(_SecureConnection, request)


class Server:
    def __init__(self, url: str, token: str) -> None:
        if not (token.isascii() and token.isalnum()):
            raise UsageError(_("This link does not work. Copy all of it, or ask your instructor for a new one."))
        self.url, self._token = url, token

    def ask(self, path: str, body: bytes | None = None) -> dict[str, Any]:
        """Every request may be repeated: a hand-in carries a key."""
        headers = {"Authorization": f"Bearer {self._token}", "Accept-Language": current_language()}
        request = Request(f"{self.url}/api/{path}", body, headers | {"Content-Type": "application/json"})
        for pause in (*RETRY_SECONDS, 0):
            try:
                with build_opener(_NoRedirects, _SecureHandler).open(request, timeout=TIMEOUT_SECONDS) as response:
                    return self._read(response.status, response.read())
            except _NoHttps as error:
                message = _(
                    "Cannot make a secure connection to {url} ({reason}). "
                    "Use the address in your personal link. It may start with http://."
                )
                raise Unreachable(message.format(url=self.url, reason=error)) from None
            except HTTPError as error:
                with error:
                    if error.code not in TEMPORARY_ERRORS:
                        return self._read(error.code, error.read())
                reason: object = f"HTTP {error.code}"
            except (OSError, HTTPException) as error:
                reason = getattr(error, "reason", error)
            time.sleep(pause)
        message = _("Cannot reach {url}: {reason}. Check the address and your connection.")
        raise Unreachable(message.format(url=self.url, reason=reason))

    def _read(self, status: int, body: bytes) -> dict[str, Any]:
        try:
            answer = json.loads(body)
        except ValueError:
            answer = None
        if not isinstance(answer, dict) or (status >= 300 and "message" not in answer):
            message = _("{url} is not a course's site (HTTP {status}). Check the address.")
            raise UsageError(message.format(url=self.url, status=status))
        if status >= 300:
            raise GraderFault(answer["message"]) if status >= 500 else Refused(status, answer)
        return answer


def site_and_token(text: str) -> tuple[str, str]:
    """Reads a site's address or a personal link. The token is empty for an address."""
    address, _hash, token = text.strip().partition("#")
    try:
        scheme = "http" if urlsplit(f"//{address}").hostname in THIS_MACHINE else "https"
        parts = urlsplit(address if "://" in address else f"{scheme}://{address}")
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and address.isascii()
    except ValueError:
        usable = False
    if not usable:
        raise UsageError(_("Give the address of the course's site, such as https://grade.example.edu."))
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/sign-in')}", token


def signed_in(text: str) -> Server:
    url, token = site_and_token(text)
    token = token or os.environ.get("GRADE_TOKEN", "").strip() or saved_tokens().get(url, "")
    if not token:
        raise UsageError(_("You are not signed in to {url}. Run: grade login {url}").format(url=url))
    return Server(url, token)


def tokens_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "recursion-grader", "sign-ins.json")


def saved_tokens() -> dict[str, str]:
    try:
        return {str(url): str(token) for url, token in json.loads(tokens_file().read_bytes()).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def save_tokens(tokens: dict[str, str]) -> None:
    file = tokens_file()
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.write_text(json.dumps(tokens, indent=2), "utf-8")
    except OSError as error:
        raise cannot_write(file, error) from None
