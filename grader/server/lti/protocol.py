"""The library's login and launch, fitted to this site, and the claims that we read from a launch."""

from typing import Any

import jwt
import msgspec
from flask import request
from flask.typing import ResponseReturnValue
from msgspec import Struct, field
from pylti1p3.contrib.flask.cookie import FlaskCookieService
from pylti1p3.contrib.flask.message_launch import FlaskMessageLaunch
from pylti1p3.contrib.flask.oidc_login import FlaskOIDCLogin
from pylti1p3.contrib.flask.request import FlaskRequest
from pylti1p3.contrib.flask.session import FlaskSessionService
from pylti1p3.deployment import Deployment
from pylti1p3.exception import LtiException
from pylti1p3.registration import Registration
from pylti1p3.tool_config.abstract import ToolConfAbstract

from grader.server.lti.client import Client
from grader.server.lti.platforms import Platform, id_of
from grader.server.lti.tool import tool

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
CLOCK_SKEW_SECONDS = 30


class NamedClaim(Struct):
    id: str = ""
    title: str | None = None


class Launch(Struct, kw_only=True):
    """Platforms send null for what they do not know, and PHP writes an empty object as []."""

    sub: str
    name: str | None = None
    email: str | None = None
    kind: str = field(name=CLAIM + "message_type")
    deployment: str = field(name=CLAIM + "deployment_id")
    roles: list[str] = field(name=CLAIM + "roles", default_factory=list)
    context: NamedClaim = field(name=CLAIM + "context", default_factory=NamedClaim)
    link: NamedClaim = field(name=CLAIM + "resource_link", default_factory=NamedClaim)
    custom: dict[str, Any] = field(name=CLAIM + "custom", default_factory=dict)
    lis: dict[str, Any] = field(name=CLAIM + "lis", default_factory=dict)
    moodle: dict[str, Any] = field(name=CLAIM + "ext", default_factory=dict)
    presentation: dict[str, Any] = field(name=CLAIM + "launch_presentation", default_factory=dict)
    grades: dict[str, Any] = field(name="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint", default_factory=dict)
    members: dict[str, Any] = field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default_factory=dict
    )
    deep_linking: dict[str, Any] = field(
        name="https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings", default_factory=dict
    )


def in_frame() -> bool:
    """Tells whether the page is in a frame. Browsers say so only where they also accept a Secure cookie."""
    return request.headers.get("Sec-Fetch-Dest") == "iframe"


def start_login(platform: Platform) -> ResponseReturnValue:
    asked = _request()
    login = FlaskOIDCLogin(asked, _Configuration(platform), session_service=_Logins(asked))
    response: ResponseReturnValue = login.redirect(tool().url("launch"))
    return response


def sender(platforms: dict[str, Platform]) -> Platform | None:
    """Returns the platform that the posted token claims to come from. Nothing has been checked yet."""
    claims = jwt.decode(request.form.get("id_token", ""), options={"verify_signature": False})
    return platforms.get(id_of(claims["iss"], _client_id(claims)))


def has_state_cookie() -> bool:
    return bool(FlaskCookieService(_request()).get_cookie(request.form.get("state", "")))  # type: ignore[no-untyped-call]


def checked_launch(platform: Platform) -> Launch:
    asked = _request()
    with Client(platform.origins) as client:
        message = _Message(asked, _Configuration(platform), session_service=_Logins(asked), requests_session=client)
        claims = message.validate().get_launch_data()
    return msgspec.convert({name: value for name, value in claims.items() if value not in (None, [])}, Launch)


def _client_id(claims: Any) -> str:
    audience = claims["aud"]
    return str(claims.get("azp") or (audience[0] if isinstance(audience, list) else audience))


def _request() -> FlaskRequest:
    """A secure request gets a partitioned cookie, which a frame keeps even where third-party cookies are blocked."""
    secure = tool().site.url.startswith("https:") or in_frame()
    return FlaskRequest(session={}, request_is_secure=secure)  # type: ignore[no-untyped-call]


class _Logins(FlaskSessionService):
    """The library never uses a nonce up. All else that it would keep goes into a session that is thrown away."""

    def save_nonce(self, nonce: str) -> None:
        tool().nonces.add(nonce)

    def check_nonce(self, nonce: str) -> bool:
        return tool().nonces.use(nonce)


class _Configuration(ToolConfAbstract[FlaskRequest]):
    """The library's configuration, which holds only the platform that this request is from."""

    def __init__(self, platform: Platform) -> None:
        self._platform = platform

    def find_registration_by_issuer(self, iss: str, *_arguments: Any, **_options: Any) -> Registration:
        return tool().registration(self._platform)

    def find_deployment(self, iss: str, deployment_id: str) -> Deployment | None:
        allowed = self._platform.deployments.split()
        return Deployment().set_deployment_id(deployment_id) if deployment_id in allowed or not allowed else None

    find_registration_by_params = find_registration_by_issuer

    def find_deployment_by_params(
        self, iss: str, deployment_id: str, *_arguments: Any, **_options: Any
    ) -> Deployment | None:
        return self.find_deployment(iss, deployment_id)


class _Message(FlaskMessageLaunch):
    def get_client_id(self) -> str:
        return _client_id(self._get_jwt_body())

    def validate_jwt_signature(self) -> "_Message":
        """The library accepts a token that never expires, and refuses one from a clock that is a second ahead."""
        key, _algorithm = self.get_public_key()
        try:
            jwt.decode(
                self._get_id_token(),
                key,
                algorithms=["RS256"],
                audience=self.get_client_id(),
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "iat"]},
            )
        except jwt.PyJWTError as error:
            raise LtiException(str(error)) from None
        return self
