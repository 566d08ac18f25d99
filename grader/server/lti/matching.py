"""Which person of the course an account of a platform is.

Some platforms let users edit their own number, and a login is short enough to be someone else's id. So neither is
enough alone, and any doubt is left to the staff.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from grader.course.course import Course
from grader.intake.matching import WORD, id_key, spellings
from grader.intake.tables import letters
from grader.records.history import record
from grader.records.tables import lti_accounts
from grader.server.lti.platforms import Platform, id_of

NOBODY = ""


def person_of(db: Connection, course: Course, platform: Platform, sub: str) -> str:
    """Returns the id of the account's person, or NOBODY if the course's files name no such person."""
    if not in_course(course, matched_to(db, platform, sub)):
        match(db, course, platform)
    person = matched_to(db, platform, sub)
    return str(person) if in_course(course, person) else NOBODY


def matched_to(db: Connection, platform: Platform, sub: str) -> str | None:
    person: str | None = db.scalar(select(lti_accounts.c.person).filter_by(platform=platform.id, sub=sub))
    return person


def in_course(course: Course, person: str | None) -> bool:
    return person in course.students or person in course.staff


def is_open(course: Course, account: Row[Any]) -> bool:
    """Tells whether the account is still to be matched."""
    return account.person != NOBODY and not in_course(course, account.person)


def match(db: Connection, course: Course, platform: Platform) -> None:
    """Matches accounts for good: first by an id that nobody can choose, then students by a number with their name."""
    accounts = select(lti_accounts).filter_by(platform=platform.id)
    sure = [claim for claim in claims(course, db.execute(accounts).all()) if _has_sure_id(course, *claim)]
    for account, person in uncontested(sure):
        assign(db, account, person, by="LMS")
    rest = claims(course, db.execute(accounts).all())
    rivals = Counter(person for _account, person in rest)
    for account, person in uncontested([claim for claim in rest if _has_name(course, *claim)]):
        if rivals[person] == 1:
            assign(db, account, person, by="LMS")


def claims(course: Course, accounts: Sequence[Row[Any]]) -> list[tuple[Row[Any], str]]:
    """Pairs each open account with everyone who shares an id with it and has no account at its platform."""
    students, staff = defaultdict(set), defaultdict(set)
    for student in course.students:
        for key in _keys(course, student):
            students[key].add(student)
    for member in course.staff:
        staff[id_key(member)].add(member)
    taken, found = {(account.platform, account.person) for account in accounts}, []
    for account in accounts:
        if is_open(course, account):
            index = staff if account.teaches else students
            ids = filter(None, (account.number, account.login, account.email, _opaque_id(account)))
            people = {person for id_ in ids for person in index.get(id_key(id_), ())}
            found += [(account, person) for person in sorted(people) if (account.platform, person) not in taken]
    return found


def uncontested(pairs: Sequence[tuple[Row[Any], str]]) -> list[tuple[Row[Any], str]]:
    """Returns the pairs whose account and person are in no other."""
    accounts = Counter((account.platform, account.sub) for account, _person in pairs)
    people = Counter((account.platform, person) for account, person in pairs)
    return [
        (account, person)
        for account, person in pairs
        if accounts[account.platform, account.sub] == people[account.platform, person] == 1
    ]


def assign(db: Connection, account: Row[Any], person: str, *, by: str) -> None:
    """Matches an account. Any other account of that person at this platform becomes nobody."""
    if person:
        holders = select(lti_accounts).filter_by(platform=account.platform, person=person)
        for holder in db.execute(holders.where(lti_accounts.c.sub != account.sub)).all():
            assign(db, holder, NOBODY, by=by)
    db.execute(lti_accounts.update().filter_by(platform=account.platform, sub=account.sub).values(person=person))
    ids = ", ".join(filter(None, (account.number, account.login, account.email, f"#{account.sub}")))
    before = account.person or ""
    record(db, by, "lms", "", person or before, before, f"{account.name} ({ids}) = {person or '-'}")


def roster_rows(course: Course, learners: Sequence[Row[Any]], accounts: Sequence[Row[Any]]) -> Iterator[list[str]]:
    """Yields the id, name, email address and section of the learners, who are among the accounts.

    An id is the key to a person's records, so an account gets none that is, or may be, another's. While a match is in
    doubt, the roster's own row stands for it.
    """
    here = {(account.platform, account.sub) for account in learners}
    doubts = [claim for claim in claims(course, accounts) if (claim[0].platform, claim[0].sub) in here]
    in_doubt = {(account.platform, account.sub) for account, _person in doubts}
    holders = Counter(key for person in (*course.students, *course.staff) for key in _keys(course, person))
    for account in accounts:
        holders.update({id_key(id_) for id_ in (account.number, account.login, account.email, account.person) if id_})
    rows = {}
    for _account, id_ in doubts:
        if student := course.students.get(id_):
            rows[id_] = [id_, student.name, next((other for other in student.ids if "@" in other), ""), student.section]
    for account in learners:
        if account.person in course.staff or (account.platform, account.sub) in in_doubt:
            continue
        own = (id_ for id_ in (account.number, account.login, account.email) if id_ and holders[id_key(id_)] == 1)
        id_, known = account.person or next(own, _opaque_id(account)), course.students.get(account.person)
        rows[id_] = [id_, account.name, account.email, known.section if known else ""]
    yield from rows.values()


def _keys(course: Course, person: str) -> set[str]:
    if student := course.students.get(person):
        # A launch never has Canvas's id, so an equal number would be someone else's.
        return {id_key(id_) for id_ in student.ids if id_ != student.canvas_id}
    return {id_key(person)}


def _has_sure_id(course: Course, account: Row[Any], person: str) -> bool:
    keys = _keys(course, person)
    by_email = "@" in account.email and id_key(account.email) in keys
    return by_email or (person in course.students and _opaque_id(account) in keys)


def _has_name(course: Course, account: Row[Any], person: str) -> bool:
    """Tells whether a student has the account's name. The order may differ, and a middle name may be missing."""
    if person not in course.students:
        return False
    names = account.name, course.students[person].name
    fewer, more = sorted(({letters(word) for word in WORD.findall(name)} for name in names), key=len)
    return bool(spellings(names[0]) & spellings(names[1]) - {""}) or (len(fewer) > 1 and fewer <= more)


def _opaque_id(account: Row[Any]) -> str:
    """A bare `sub` such as 5 could be another student's id in the roster."""
    return "lms-" + id_of(account.platform, account.sub)[:12]
