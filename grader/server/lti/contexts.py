"""A platform's courses, which the standard calls contexts, and the activities in them that take scores."""

from typing import Any

from sqlalchemy import Connection, Row, select

from grader.course.term import STUDENT_VIEW
from grader.records.history import record
from grader.records.tables import lti_accounts, lti_assigned, lti_contexts, lti_links, lti_scores
from grader.server.lti.matching import NOBODY
from grader.server.lti.platforms import Platform, id_of
from grader.server.lti.protocol import Launch
from grader.server.lti.tool import SCORE_SCOPE


def remember(db: Connection, platform: Platform, context: str, launch: Launch) -> bool:
    """Returns whether it is connected."""
    facts = {"title": launch.context.title or launch.context.id}
    if members_url := launch.members.get("context_memberships_url"):
        facts["members_url"] = str(members_url)
    if not db.execute(lti_contexts.update().filter_by(id=context).values(facts)).rowcount:
        rest = {"members_url": "", "problem": "", "detail": "", "connected": False, "fetched": 0}
        db.execute(lti_contexts.insert(), {"id": context, "platform": platform.id} | rest | facts)
    return bool(db.scalar(select(lti_contexts.c.connected).filter_by(id=context)))


def set_connected(db: Connection, context: str, connected: bool, *, by: str) -> None:
    db.execute(lti_contexts.update().filter_by(id=context).values(connected=connected, fetched=0))
    title = db.scalar(select(lti_contexts.c.title).filter_by(id=context))
    record(db, by, "lms", "", after=f"{title}: {'connected' if connected else 'disconnected'}")


def admits(db: Connection, context: str, sub: str, person: str) -> bool:
    """Tells whether the course is connected, and this account of its platform is matched to this person."""
    platform = select(lti_contexts.c.platform).filter_by(id=context, connected=True).scalar_subquery()
    matched = db.scalar(select(lti_accounts.c.person).filter_by(platform=platform, sub=sub))
    if person == STUDENT_VIEW:
        return bool(db.scalar(select(platform))) and matched != NOBODY
    return bool(matched == person)


def remember_activity(db: Connection, context: str, launch: Launch, assignment: str) -> bool:
    """Returns whether there is a new place for scores."""
    link, lineitem = id_of(context, launch.link.id), str(launch.grades.get("lineitem") or "")
    if not lineitem or SCORE_SCOPE not in (launch.grades.get("scope") or ()):
        return False
    before = db.execute(select(lti_links).filter_by(id=link)).first()
    db.execute(lti_links.delete().filter_by(id=link))
    row = {"id": link, "context": context, "assignment": assignment, "lineitem": lineitem}
    resource = launch.link.id if launch.members.get("context_memberships_url") else None
    db.execute(lti_links.insert(), row | {"title": launch.link.title or assignment, "resource": resource})
    if resource and not (before and before.resource):
        db.execute(lti_contexts.update().filter_by(id=context).values(fetched=0))  # to learn who has this activity
    if before and before.lineitem != lineitem:
        db.execute(lti_scores.delete().filter_by(link=link))
    return not before or (before.assignment, before.lineitem) != (assignment, lineitem)


def forget_activity(db: Connection, link: Row[Any], *, by: str) -> None:
    for table in lti_scores, lti_assigned:
        db.execute(table.delete().filter_by(link=link.id))
    db.execute(lti_links.delete().filter_by(id=link.id))
    record(db, by, "lms", link.assignment, before=link.title)
