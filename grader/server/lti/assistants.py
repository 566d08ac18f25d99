"""Finds Moodle's non-editing teachers, whom its list of members calls learners.

It tells them apart only by refusing them a score. So an account that fits nobody here is sent an empty one. That is
dated long ago, and so Moodle turns it down wherever it would replace a grade.
"""

import time
from typing import Any

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade
from sqlalchemy import Row

from grader.records.tables import lti_accounts, lti_contexts, lti_learners, lti_links, lti_teachers
from grader.server.lti import matching, people
from grader.server.lti.client import REFUSED, Failure, answering
from grader.server.lti.platforms import Platform, registered
from grader.server.lti.scores import ROUND_SECONDS, learners_in_activities
from grader.server.lti.tool import SCORE_SCOPE, Tool

MOODLE = "/mod/lti/services.php/"
LONG_AGO = "2000-01-01T00:00:00.000+00:00"
TAKEN = "HTTP 200"
ROLES = {"HTTP 400": "Instructor", "HTTP 409": "Learner", TAKEN: "Learner"}
"""What each answer says of the person. 409 means that they have a grade already."""


def find_assistants(tool: Tool, asked: set[tuple[str, str, float]]) -> bool:
    """Asks about each account that is not in `asked`, and adds it there. Returns False if time ran out first.

    A teacher is asked about again with each list of members: Moodle also refuses a student who has left for a while.
    """
    strangers = {}
    with tool.site.store.reading() as db:
        platforms, columns = registered(db), (lti_links.c.context, lti_links.c.lineitem, lti_contexts.c.fetched)
        for members in lti_learners, lti_teachers:
            query = learners_in_activities(*columns, lti_accounts, members=members)
            for row in db.execute(query.where(lti_accounts.c.person.is_(None), lti_links.c.lineitem.contains(MOODLE))):
                strangers[row.context, row.sub, row.fetched if members is lti_teachers else 0] = row, members
    started = time.monotonic()
    for key in strangers.keys() - asked:
        if time.monotonic() - started > ROUND_SECONDS:
            return False
        (row, members), answer = strangers[key], TAKEN
        try:
            _send_empty_score(tool, platforms[row.platform], row)
        except Failure as failure:
            if failure.problem != REFUSED:  # it is down, so this waits for the next list of members
                break
            answer = failure.detail
        if (role := ROLES.get(answer)) and (role == "Learner") != (members is lti_learners):
            member = people.Member(user_id=row.sub, roles=[role])
            with tool.site.store.writing() as db:
                people.remember(db, platforms[row.platform], [member])
                people.enrol(db, row.context, member)
                matching.match(db, tool.site.term.course, platforms[row.platform])
        asked.add(key)
    return True


def _send_empty_score(tool: Tool, platform: Platform, row: Row[Any]) -> None:
    grade = Grade().set_user_id(row.sub).set_timestamp(LONG_AGO).set_score_maximum(100)
    grade.set_activity_progress("Initialized").set_grading_progress("NotReady")
    with tool.connector(platform) as connector, answering():
        AssignmentsGradesService(connector, {"scope": [SCORE_SCOPE], "lineitem": row.lineitem}).put_grade(grade)
