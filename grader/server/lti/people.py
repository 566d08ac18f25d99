"""The accounts of a platform, and who studies in each of its courses."""

import time
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.roles import TeacherRole, TeachingAssistantRole
from pylti1p3.utils import add_param_to_url
from sqlalchemy import Connection, Row, Table, select

from grader.course.course import Course
from grader.records.tables import lti_accounts, lti_assigned, lti_contexts, lti_learners, lti_links, lti_teachers
from grader.server.lti.client import GARBLED, REFUSED, Failure
from grader.server.lti.matching import match
from grader.server.lti.platforms import Platform, registered
from grader.server.lti.protocol import CLAIM
from grader.server.lti.tool import Tool

MEMBERS_SECONDS, RETRY_SECONDS = 3600, 300
MAX_PAGES = 2000
LEARNER = ("Learner", "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner")
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
NOT_SUPPORTED = ("HTTP 400", "HTTP 403", "HTTP 404", "HTTP 422", "HTTP 501")


class Member(Struct, kw_only=True):
    """A person in the platform's list of members. A launch says the same in other words."""

    user_id: str | int
    roles: list[str] = []
    status: str | None = None
    name: str | None = None
    email: str | None = None
    lis_person_sourcedid: str | int | None = None
    ext_user_username: str | None = None

    @property
    def teaches(self) -> bool:
        return any(role({CLAIM + "roles": self.roles}).check() for role in (TeacherRole, TeachingAssistantRole))

    @property
    def studies(self) -> bool:
        """A platform refuses a score for anyone else. A role in the institution says nothing of this course."""
        return any(role in LEARNER for role in self.roles) and not (self.teaches or self.previews)

    @property
    def previews(self) -> bool:
        """Tells whether this is Canvas's Test Student, as whom a teacher sees the course in Student View."""
        return TEST_USER in self.roles

    def facts(self) -> dict[str, Any]:
        """Returns the columns of the account that the platform told. An empty text is a field that was cleared."""
        ids = {"number": self.lis_person_sourcedid, "login": self.ext_user_username, "email": self.email}
        told = {name: str(value).strip() for name, value in (ids | {"name": self.name}).items() if value is not None}
        if told.get("number", "").startswith("$"):  # Canvas sends the name of a variable that has no value
            told["number"] = ""
        return told | {"teaches": self.teaches}


def remember(db: Connection, platform: Platform, members: Sequence[Member]) -> None:
    """Stores the members' accounts. A platform may tell less in its list than in a launch, so the rest is kept."""
    told = {str(member.user_id): member.facts() for member in members}
    query = select(lti_accounts).filter_by(platform=platform.id)
    known = {row.sub: row for row in db.execute(query.where(lti_accounts.c.sub.in_(told)) if len(told) == 1 else query)}
    for sub, facts in told.items():
        if sub not in known:
            untold = dict.fromkeys(("name", "number", "login", "email"), "")
            db.execute(lti_accounts.insert(), {"platform": platform.id, "sub": sub} | untold | facts)
        elif changed := {name: value for name, value in facts.items() if value != getattr(known[sub], name)}:
            db.execute(lti_accounts.update().filter_by(platform=platform.id, sub=sub).values(changed))


def enrol(db: Connection, context: str, member: Member) -> None:
    row = {"context": context, "sub": str(member.user_id)}
    for table, belongs in (lti_learners, member.studies), (lti_teachers, member.teaches):
        db.execute(table.delete().filter_by(**row))
        if belongs:
            db.execute(table.insert(), row)


def fetch_members(tool: Tool, *, now: bool = False) -> bool:
    """Asks each connected course that has not been asked for a while. Returns whether there was one."""
    with tool.site.store.reading() as db:
        platforms = registered(db)
        contexts = db.execute(select(lti_contexts).filter_by(connected=True)).all()
    due = [context for context in contexts if context.members_url and (now or _stale(context))]
    for context in due:
        platform, this = platforms[context.platform], lti_contexts.update().filter_by(id=context.id)
        try:
            members = _members(tool, platform, context.members_url)
            assigned = _assigned(tool, platform, context, members)
        except Failure as failure:
            with tool.site.store.writing() as db:
                db.execute(this.values(fetched=time.time(), problem=failure.problem, detail=failure.detail))
            continue
        with tool.site.store.writing() as db:
            if db.execute(this.values(fetched=time.time(), problem="", detail="")).rowcount:
                _store_members(db, tool.site.term.course, platform, context.id, members)
                for link in db.scalars(select(lti_links.c.id).where(lti_links.c.id.in_(assigned))).all():
                    _set_subs(db, lti_assigned, assigned[link], link=link)
    return bool(due)


def _store_members(db: Connection, course: Course, platform: Platform, context: str, listed: list[Member]) -> None:
    """Moodle lists an assistant as a learner. We know better if they have launched, or are named as staff."""
    teachers = set(db.scalars(select(lti_teachers.c.sub).filter_by(context=context)))
    members = [
        replace(member, roles=["Instructor"]) if str(member.user_id) in teachers else member for member in listed
    ]
    staff = {id_.casefold() for id_ in course.staff}
    learners = [member for member in members if member.studies and (member.email or "").casefold() not in staff]
    remember(db, platform, [*learners, *(member for member in members if member.teaches)])
    match(db, course, platform)
    _set_subs(db, lti_learners, learners, context=context)


def _set_subs(db: Connection, table: Table, members: Collection[Member], **key: str) -> None:
    db.execute(table.delete().filter_by(**key))
    if members:
        db.execute(table.insert(), [key | {"sub": sub} for sub in {str(member.user_id) for member in members}])


def _assigned(tool: Tool, platform: Platform, context: Row[Any], everyone: list[Member]) -> dict[str, list[Member]]:
    """Returns the members who have each activity. That is everyone, at a platform that cannot tell."""
    with tool.site.store.reading() as db:
        links = db.execute(select(lti_links).filter_by(context=context.id).where(lti_links.c.resource != "")).all()
    assigned = {}
    for link in links:
        try:
            assigned[link.id] = _members(tool, platform, add_param_to_url(context.members_url, "rlid", link.resource))
        except Failure as failure:
            if failure.problem != REFUSED or failure.detail not in NOT_SUPPORTED:
                raise
            assigned[link.id] = everyone
    return assigned


def _stale(context: Row[Any]) -> bool:
    return bool(time.time() - context.fetched > (RETRY_SECONDS if context.problem else MEMBERS_SECONDS))


def _members(tool: Tool, platform: Platform, url: str) -> list[Member]:
    members: list[Member] = []
    with tool.connector(platform) as connector:
        service = NamesRolesProvisioningService(connector, {"context_memberships_url": url})
        for _page in range(MAX_PAGES):
            answer = service.get_nrps_data(url)
            members += msgspec.convert(answer["body"]["members"], list[Member])
            if not (url := answer["next_page_url"]):
                return [member for member in members if member.status in (None, "Active")]
    raise Failure(GARBLED, f"> {MAX_PAGES} pages")
