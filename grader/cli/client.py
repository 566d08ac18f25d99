"""Talks to a course's server, and keeps sign-ins."""

import json
import os
import ssl
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError

from grader.errors import GraderFault, UsageError
from grader.files import cannot_write
from grader.i18n import _, current_language

TIMEOUT_SECONDS = 60
HANDSHAKE_SECONDS = 8
"""A plain HTTP port never answers a client that opens with TLS, so only the silence shows that mistake."""
TEMPORARY_ERRORS = (502, 503, 504)
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
"""An address on this machine means plain HTTP, which is what `grade serve` itself speaks."""


class Refused(UsageError):
    def __init__(self, status: int, details: dict[str, Any]) -> None:
        super().__init__(str(details["message"]))
        self.status, self.details = status, details


class Unreachable(UsageError):
    """Whether the server got the request is not known."""


class _Retry(urllib3.Retry):
    def increment(self, *arguments: Any, **details: Any) -> "_Retry":
        """Gives up at once where something listens, but no secure connection can be made."""
        if (error := details.get("error")) and _tls_problem(error):
            raise error
        return super().increment(*arguments, **details)


RETRY = _Retry(5, allowed_methods=None, status_forcelist=TEMPORARY_ERRORS, backoff_factor=0.5, raise_on_status=False,
               respect_retry_after_header=False)  # fmt: skip
"""It pauses for 15 seconds in all, which is long enough for the server to restart."""


class Server:
    def __init__(self, url: str, token: str) -> None:
        if not (token.isascii() and token.isalnum()):
            raise UsageError(_("This link does not work. Copy all of it, or ask your instructor for a new one."))
        self.url, self._token = url, token

    def ask(self, path: str, body: bytes | None = None) -> dict[str, Any]:
        """Sends a request to the server, and returns its answer.

        Every request may be repeated: a hand-in carries a key.
        """
        headers = {"Authorization": f"Bearer {self._token}", "Accept-Language": current_language()}
        headers |= {"Content-Type": "application/json", "Content-Length": str(len(body or b""))}
        try:
            with _connections(self.url) as connections:
                response = connections.request(
                    "GET" if body is None else "POST",
                    f"{self.url}/api/{path}",
                    body=body and BytesIO(body),  # in pieces, so that the timeout is for silence and not for all of it
                    headers=headers,
                    timeout=urllib3.Timeout(connect=HANDSHAKE_SECONDS, read=TIMEOUT_SECONDS),
                    retries=RETRY,
                    redirect=False,  # it would take the token to another host, and turn a hand-in into a GET
                )
        except HTTPError as error:
            if problem := _tls_problem(error):
                message = _(
                    "Cannot make a secure connection to {url} ({reason}). "
                    "Use the address in your personal link. It may start with http://."
                )
                raise Unreachable(message.format(url=self.url, reason=problem)) from None
            reason = str(_root_of(error))
        else:
            if response.status not in TEMPORARY_ERRORS:
                return self._read(response.status, response.data)
            reason = f"HTTP {response.status}"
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


def _connections(url: str) -> urllib3.PoolManager:
    """Makes a connection pool that uses the system's proxy, which urllib3 does not look for by itself."""
    site = urlsplit(url)
    proxy = getproxies().get(site.scheme)
    if not proxy or proxy_bypass(site.netloc):
        return urllib3.PoolManager()
    address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    headers = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
    return urllib3.ProxyManager(address.url, proxy_headers=headers)


def _root_of(error: BaseException) -> BaseException:
    """Returns the system's own error, which urllib3 wraps in up to three of its own."""
    inner = error.__cause__ or next((part for part in error.args if isinstance(part, BaseException)), None)
    return _root_of(inner) if inner else error


def _tls_problem(error: BaseException) -> str:
    root = _root_of(error)
    if isinstance(root, ssl.SSLError) and not isinstance(root, ssl.SSLEOFError):  # a restart closes the connection
        return str(getattr(root, "verify_message", None) or getattr(root, "reason", root))
    return "timeout" if isinstance(root, TimeoutError) and "handshake" in str(root) else ""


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
