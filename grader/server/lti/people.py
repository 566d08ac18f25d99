"""Which person of the course an account of a platform is, and who studies in each of the platform's courses."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.roles import StudentRole, TeacherRole, TeachingAssistantRole
from sqlalchemy import Connection, Row, select

from grader.classroom.matching import id_key
from grader.course.course import Course
from grader.course.store.history import record
from grader.course.store.tables import lti_accounts, lti_contexts, lti_learners
from grader.server.lti.client import GARBLED, Failure
from grader.server.lti.platforms import Platform, id_of, registered
from grader.server.lti.protocol import CLAIM
from grader.server.lti.tool import Tool

NOBODY = ""
MEMBERS_SECONDS, RETRY_SECONDS = 3600, 300
MAX_PAGES = 2000


class Account(Struct, frozen=True, kw_only=True):
    sub: str
    name: str
    number: str
    login: str
    email: str
    teaches: bool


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
        """A platform refuses a score for anyone else."""
        return StudentRole({CLAIM + "roles": self.roles}).check() and not self.teaches  # type: ignore[no-untyped-call]

    def account(self) -> Account:
        ids = self.lis_person_sourcedid, self.ext_user_username, self.email
        number, login, email = (str(each or "").strip() for each in ids)
        name = self.name or login or email
        return Account(sub=str(self.user_id), name=name, number=number, login=login, email=email, teaches=self.teaches)


def usual_id(account: Row[Any]) -> str:
    """Returns the id that a roster would most likely give this account."""
    return str(account.number or account.login or account.email or _opaque_id(account))


def _opaque_id(account: Row[Any]) -> str:
    """A bare `sub` such as 5 could be another student's id in the roster."""
    return "lms-" + id_of(account.platform, account.sub)[:12]


def remember(db: Connection, platform: Platform, accounts: Sequence[Account]) -> None:
    query = select(lti_accounts).filter_by(platform=platform.id)
    known = {row.sub: row for row in db.execute(query.filter_by(sub=accounts[0].sub) if len(accounts) == 1 else query)}
    for sub, account in {each.sub: asdict(each) for each in accounts}.items():
        if sub not in known:
            db.execute(lti_accounts.insert(), {"platform": platform.id, **account})
        # A platform may tell less in its list of members than in a launch.
        elif changed := {key: value for key, value in account.items() if value not in ("", getattr(known[sub], key))}:
            db.execute(lti_accounts.update().filter_by(platform=platform.id, sub=sub).values(changed))


def person_of(db: Connection, course: Course, platform: Platform, sub: str) -> str:
    """Returns the id of the account's person, or NOBODY if the course's files name no such person."""
    query = select(lti_accounts.c.person).filter_by(platform=platform.id, sub=sub)
    if not in_course(course, db.scalar(query)):
        match(db, course, platform)
    person = db.scalar(query)
    return str(person) if in_course(course, person) else NOBODY


def in_course(course: Course, person: str | None) -> bool:
    return person in course.students or person in course.staff


def match(db: Connection, course: Course, platform: Platform) -> None:
    """Matches accounts to people permanently, by id and never by name. Any doubt is left to the staff.

    Some platforms let users edit their own number. So a number never makes anyone staff, and a person who has an
    account cannot be claimed by a second one.
    """
    students, staff = defaultdict(set), defaultdict(set)
    for student, person in course.students.items():
        for each in person.ids:
            if each != person.canvas_id:  # a launch never has it, so an equal number would be someone else's
                students[id_key(each)].add(student)
    for member in course.staff:
        staff[id_key(member)].add(member)
    accounts, claims = db.execute(select(lti_accounts).filter_by(platform=platform.id)).all(), {}
    for account in accounts:
        if account.person != NOBODY and not in_course(course, account.person):
            ids = [account.login, account.email] + ([] if account.teaches else [account.number, _opaque_id(account)])
            index = staff if account.teaches else students
            claims[account.sub] = {person for each in ids if each for person in index[id_key(each)]}
    wanted = Counter(account.person for account in accounts)
    wanted.update(person for people in claims.values() for person in people)
    for sub, people in claims.items():
        if len(people) == 1 and wanted[found := people.pop()] == 1:
            db.execute(lti_accounts.update().filter_by(platform=platform.id, sub=sub).values(person=found))


def assign(db: Connection, account: Row[Any], person: str, *, by: str) -> None:
    """Matches an account as the staff say. Any other account of that person at this platform becomes nobody."""
    at_platform = lti_accounts.update().filter_by(platform=account.platform)
    db.execute(at_platform.filter_by(person=person).values(person=NOBODY))
    db.execute(at_platform.filter_by(sub=account.sub).values(person=person))
    record(db, by, "lms", "", person or account.person or "", account.person or "", f"{account.name} = {person or '-'}")


def enrol(db: Connection, context: str, member: Member) -> None:
    row = {"context": context, "sub": str(member.user_id)}
    db.execute(lti_learners.delete().filter_by(**row))
    if member.studies:
        db.execute(lti_learners.insert(), row)


def fetch_members(tool: Tool, *, now: bool = False) -> bool:
    """Asks each connected course that has not been asked for a while. Returns whether there was one."""
    with tool.site.store.reading() as db:
        platforms = registered(db)
        contexts = db.execute(select(lti_contexts).filter_by(connected=True)).all()
    due = [each for each in contexts if each.members_url and (now or _stale(each))]
    for context in due:
        platform, this = platforms[context.platform], lti_contexts.update().filter_by(id=context.id)
        try:
            members = _members(tool, platform, context.members_url)
        except Failure as failure:
            with tool.site.store.writing() as db:
                db.execute(this.values(fetched=time.time(), problem=failure.problem, detail=failure.detail))
            continue
        with tool.site.store.writing() as db:
            if db.execute(this.values(fetched=time.time(), problem="", detail="")).rowcount:
                remember(db, platform, [each.account() for each in members if each.studies or each.teaches])
                match(db, tool.site.term.course, platform)
                db.execute(lti_learners.delete().filter_by(context=context.id))
                if learners := {str(each.user_id) for each in members if each.studies}:
                    db.execute(lti_learners.insert(), [{"context": context.id, "sub": sub} for sub in learners])
    return bool(due)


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
                return [each for each in members if each.status in (None, "Active")]
    raise Failure(GARBLED, f"> {MAX_PAGES} pages")
