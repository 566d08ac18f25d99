"""Registering a platform, by a link for its administrator (Dynamic Registration) or by typing its settings."""

import secrets
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, abort, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from pylti1p3.dynamic_registration import DynamicRegistration
from sqlalchemy import select

from grader.i18n import N_, _
from grader.intake import times
from grader.records.tables import lti_invitations
from grader.server.access import ANYONE, STAFF, open_to, person, visitor
from grader.server.lti import platforms, scores
from grader.server.lti.client import FOREIGN, REFUSED, Client, Failure, answering
from grader.server.lti.platforms import Platform, id_of, origin
from grader.server.lti.tool import MEMBERS_SCOPE, SCORE_SCOPE, tool
from grader.server.pages import render
from grader.server.site import site

blueprint = Blueprint("lti_registering", __name__, url_prefix="/lti")
INVITATION_LIFETIME = timedelta(days=7)
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
REQUIRED = {
    "issuer": N_("Issuer (platform ID)"),
    "client_id": N_("Client ID"),
    "login_url": N_("Authentication request URL"),
    "token_url": N_("Access token URL"),
    "keys_url": N_("Public keyset URL"),
}
OPTIONAL = {
    "deployments": N_("Deployment IDs, with spaces between. Empty allows any."),
    "addresses": N_("Other addresses of the LMS, such as the one where students open it"),
    "audience": N_("Audience of the access token, if the LMS names one"),
}


@blueprint.post("/invitations")
@open_to(STAFF)
def invite() -> ResponseReturnValue:
    """Makes a link for registering a platform.

    The staff name the addresses now, so whoever holds the link cannot point this server at any other.
    """
    addresses, token = " ".join(_origins(request.form["addresses"].split() or [""])), secrets.token_hex(20)
    row = {"digest": id_of(token), "addresses": addresses, "author": visitor().id, "issued": times.now().isoformat()}
    with site().store.writing() as db:
        db.execute(lti_invitations.delete())
        db.execute(lti_invitations.insert(), row)
    return render("lti_invitation.html", link=f"{tool().url('register')}?invitation={token}", addresses=addresses)


@blueprint.get("/register")
@open_to(*ANYONE)
def register() -> ResponseReturnValue:
    """The platform opens this in a frame of its administrator, who is not signed in here: the link is the permit."""
    g.framed_by = "*"  # so that a refusal can be read there
    digest, oldest = id_of(request.args.get("invitation", "")), (times.now() - INVITATION_LIFETIME).isoformat()
    with site().store.reading() as db:
        query = select(lti_invitations).filter_by(digest=digest).where(lti_invitations.c.issued > oldest)
        invitation = db.execute(query).first()
    if not invitation or person(invitation.author).role != STAFF:
        abort(403, _("This registration link is too old or was used. Ask the course's staff for a new one."))
    if not request.args.get("openid_configuration"):
        abort(400, _("Paste this link into the LMS, where it asks for the registration URL of a tool."))
    try:
        with answering():
            platform: Platform = _Registration(invitation.addresses.split()).register()  # type: ignore[assignment]
    except Failure as failure:
        abort(400 if failure.problem == FOREIGN else 502, str(failure))
    with site().store.writing() as db:
        if not db.execute(lti_invitations.delete().filter_by(digest=digest)).rowcount:
            abort(409, _("This page is too old. Open it from the LMS again."))
        platforms.register(db, platform, by=invitation.author)
    return render("lti_registered.html")


@blueprint.post("/platforms")
@open_to(STAFF)
def save() -> ResponseReturnValue:
    values = {name: " ".join(request.form.get(name, "").split()) for name in (*REQUIRED, *OPTIONAL)}
    if missing := [label for name, label in REQUIRED.items() if not values[name]]:
        abort(400, _("Go back and fill in: {field}").format(field=_(missing[0])))
    _origins([values["login_url"], values["token_url"], values["keys_url"]])
    values["addresses"] = " ".join(_origins(values["addresses"].split()))
    # A hosted LMS has one issuer for all its schools, and none of these addresses is the one that frames this site.
    hosted = origin(values["issuer"]) != origin(values["login_url"]) or values["issuer"].endswith(".instructure.com")
    if hosted and not values["addresses"]:
        label = OPTIONAL["addresses"]
        abort(400, _("Go back and fill in: {field}").format(field=_(label)))
    values["deployments"] = " ".join(values["deployments"].replace(",", " ").split())
    with site().store.writing() as db:
        platforms.register(db, Platform(**values), by=visitor().id)
        scores.retry_now(db)
    flash(_("The LMS is registered."), "good")
    return redirect(url_for("lti_staff.page"), 303)


def _origins(urls: list[str]) -> list[str]:
    for url in urls:
        if not origin(url):
            message = _("`{url}` is not an HTTPS address. Go back and write it like https://lms.example.edu")
            abort(400, message.format(url=url))
    return sorted(set(map(origin, urls)))


class _Registration(DynamicRegistration):
    def __init__(self, origins: list[str]) -> None:
        self._origins = origins
        self.client_name = site().term.course.settings.title

    def get_request_session(self) -> Client:
        return Client(self._origins)

    def get_openid_configuration_endpoint(self) -> str:
        return request.args["openid_configuration"]

    def get_registration_token(self) -> Any:
        return request.args.get("registration_token")

    def get_openid_configuration(self) -> dict[str, Any]:
        """Checks the configuration before anything is registered, so that a refusal leaves nothing behind."""
        with self.get_request_session() as client:
            token = self.get_registration_token()
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            response = client.get(self.get_openid_configuration_endpoint(), headers=headers)
        if not response.ok:
            raise Failure(REFUSED, f"HTTP {response.status_code}")
        found: dict[str, Any] = response.json()
        urls = [found[name] for name in ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")]
        if foreign := {origin(url) or url for url in urls} - set(self._origins):
            raise Failure(FOREIGN, " ".join(sorted(foreign)))
        return found

    def get_initiate_login_uri(self) -> str:
        return tool().url("login")

    def get_jwks_uri(self) -> str:
        return tool().url("keys")

    def get_target_link_uri(self) -> str:
        return tool().url("launch")

    def get_redirect_uris(self) -> list[str]:
        return [tool().url("launch")]

    def get_domain(self) -> str:
        return urlsplit(site().url).netloc

    def get_logo_uri(self) -> str:
        return ""

    def get_scopes(self) -> list[str]:
        return [SCORE_SCOPE, MEMBERS_SCOPE]

    def get_claims(self) -> list[str]:
        return ["iss", "sub", "name", "email"]

    def get_messages(self) -> list[dict[str, Any]]:
        message = {"type": "LtiDeepLinkingRequest", "target_link_uri": tool().url("launch"), "label": self.client_name}
        return [message | {"placements": ["ContentArea", "assignment_selection"]}]

    def lti_registration_data(self) -> dict[str, Any]:
        data = super().lti_registration_data()
        del data["logo_uri"]
        # Otherwise Canvas sends no email address and no student number.
        data[TOOL_CONFIGURATION]["https://canvas.instructure.com/lti/privacy_level"] = "public"
        return data

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> Platform:
        return Platform(
            issuer=openid_configuration["issuer"],
            client_id=str(openid_registration["client_id"]),
            login_url=openid_configuration["authorization_endpoint"],
            token_url=openid_configuration["token_endpoint"],
            keys_url=openid_configuration["jwks_uri"],
            audience=str(openid_configuration.get("authorization_server") or ""),
            deployments=str(openid_registration[TOOL_CONFIGURATION].get("deployment_id") or ""),
            addresses=" ".join(self._origins),
        )
